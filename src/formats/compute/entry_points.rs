//! Makes a pass of each function that is a compute shader's entry point.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::counts::{CountEvaluator, split_arguments};
use crate::diagnostic::Result;
use crate::limits;
use crate::plan::Dispatch;
use crate::project::{Pass, Role, Size};
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::source::Sources;
use crate::syntax::tree::{Declaration, Function};
use crate::syntax::types::{BaseType, Scalar};
use crate::syntax::{Code, Language};

/// Each is the variable `hs_NAME`.
const BUILT_INS: [&str; 9] = [
    "global_invocation_id",
    "local_invocation_id",
    "local_invocation_index",
    "workgroup_id",
    "num_workgroups",
    "subgroup_size",
    "subgroup_invocation_id",
    "subgroup_id",
    "num_subgroups",
];

/// What stands in the brackets of WGSL's attribute `name` within `range`.
pub fn attribute_arguments<'a>(code: &'a Code, range: Range<usize>, name: &str) -> Option<&'a [Token]> {
    let found = code
        .tree()
        .attributes_in(range)
        .iter()
        .find(|one| code.text(one.start + 1) == name)?;
    Some(code.get(found.start + 3..found.end - 1).unwrap_or_default())
}

/// The sides in a function's `@workgroup_size`.
pub fn declared_workgroup_size<'a>(code: &'a Code, function: &Function) -> Option<&'a [Token]> {
    attribute_arguments(code, function.tokens.start..function.name, "workgroup_size").filter(|sides| !sides.is_empty())
}

pub fn evaluate_workgroup_size(counter: &mut CountEvaluator, sides: &[Token]) -> Result<[u32; 3]> {
    let (mut group, most) = ([1; 3], limits::WORKGROUP_SIZE);
    for (side, tokens) in group.iter_mut().zip(split_arguments(sides)) {
        *side = counter.constant_count(tokens, "invocations a workgroup", most)?;
    }
    if split_arguments(sides).len() > group.len() || group.iter().product::<u32>() > most {
        let message = format!("a workgroup has up to three sides, and the limit is {most} invocations in all");
        return Err(counter.loading.files.sources.error(sides[0].span, message));
    }
    Ok(group)
}

/// A pass of `whole` that runs `function`, after the statements `before`. It still has all other functions.
pub fn create_pass(
    whole: &Pass,
    function: &Function,
    dispatch: Dispatch,
    before: Vec<Token>,
    sources: &Sources,
) -> Result<Pass> {
    let (code, name) = (&whole.code, &whole.code[function.name]);
    let ours = |text: &str| tokenize_generated(text, code.language(), name.span);
    let arguments = function
        .parameters
        .iter()
        .map(|parameter| argument(code, parameter, function.parameters.len()));
    let arguments = arguments.collect::<Option<Vec<_>>>().ok_or_else(|| {
        let example = if code.language() == Language::Glsl {
            "uvec3 id"
        } else {
            "id: vec3u"
        };
        let message =
            format!("a compute pass takes its place in the grid as one to three whole numbers, as `{example}`");
        sources.error(name.span, message)
    })?;
    let head = ours(&format!("{} {{", Role::Compute.signature(code.language())));
    let entry = [
        head,
        before,
        vec![name.clone()],
        ours(&format!("({}); }}", arguments.join(", "))),
    ]
    .concat();
    let code = code.edited(|edits| {
        let [x, y, z] = dispatch.workgroup_size;
        for at in code.free_names().filter(|&at| code[at].is("gl_WorkGroupSize")) {
            edits.replace(at, &format!("uvec3({x}, {y}, {z})"));
        }
        edits.insert_tokens(code.len(), entry);
    });
    Ok(Pass {
        name: name.text.to_string(),
        target: format!("{} {}", whole.target, name.text),
        role: Role::Compute,
        size: Size::Canvas,
        format: None,
        dispatch: Some(dispatch),
        code: without_attributes(&code),
        ..whole.clone()
    })
}

/// What to pass for one of an entry point's `count` parameters.
fn argument(code: &Code, parameter: &Declaration, count: usize) -> Option<String> {
    let built_in = |declaration: &Declaration| {
        let name = attribute_arguments(code, declaration.qualifiers.clone(), "builtin")?.first()?;
        BUILT_INS
            .contains(&name.text.as_str())
            .then(|| format!("hs_{}", name.text))
    };
    let ty = code.tree()[parameter.variables.first()?.symbol].ty;
    built_in(parameter).or_else(|| match (ty.base, ty.as_vector()) {
        (BaseType::Struct(index), _) => {
            let fields = code.tree().structs[index]
                .fields
                .iter()
                .map(built_in)
                .collect::<Option<Vec<_>>>()?;
            Some(format!("{}({})", code.type_name(ty), fields.join(", ")))
        }
        (_, Some((Scalar::Int | Scalar::Uint, 1))) if count == 1 => {
            Some(format!("{}(hs_invocation_number)", code.type_name(ty)))
        }
        (_, Some((Scalar::Int | Scalar::Uint, width @ 2..=3))) if count == 1 => Some(format!(
            "{}(hs_global_invocation_id.{})",
            code.type_name(ty),
            &"xyz"[..width.into()]
        )),
        _ => None,
    })
}

/// WGSL's entry points cannot be called, so they become plain functions.
pub fn without_attributes(code: &Code) -> Code {
    let tree = code.tree();
    code.edited(|edits| {
        for function in tree.functions.iter().filter(|function| {
            declared_workgroup_size(code, function).is_some() || has_compute_attribute(code, function)
        }) {
            let head = function.tokens.start..function.body.as_ref().map_or(function.name, |body| body.start);
            tree.attributes_in(head)
                .iter()
                .for_each(|attribute| _ = edits.remove(attribute.clone()));
        }
    })
}

pub fn has_compute_attribute(code: &Code, function: &Function) -> bool {
    attribute_arguments(code, function.tokens.start..function.name, "compute").is_some()
}

/// The names of the functions that those named `roots` lead to, or a global's value.
pub fn reachable_functions<'a>(code: &'a Code, roots: &[&'a str]) -> HashSet<&'a str> {
    let names_in = |range: Range<usize>| code.identifiers_in(range).map(|(at, _)| code.text(at));
    let mut bodies: HashMap<&str, Vec<Range<usize>>> = HashMap::new();
    for function in &code.tree().functions {
        bodies
            .entry(code.text(function.name))
            .or_default()
            .extend(function.body.clone());
    }
    let values = code
        .tree()
        .globals
        .iter()
        .flat_map(|global| &global.variables)
        .filter_map(|one| one.initializer.clone());
    let mut waiting: Vec<_> = roots.iter().copied().chain(values.flat_map(names_in)).collect();
    let mut reached = HashSet::new();
    while let Some(name) = waiting.pop() {
        if let Some(bodies) = bodies.remove(name) {
            reached.insert(name);
            waiting.extend(bodies.into_iter().flat_map(names_in));
        }
    }
    reached
}

pub fn without_functions(code: &Code, is_dropped: impl Fn(&str) -> bool) -> Code {
    code.edited(|edits| {
        for function in code
            .tree()
            .functions
            .iter()
            .filter(|function| is_dropped(code.text(function.name)))
        {
            edits.remove(function.tokens.clone());
        }
    })
}

/// Leaves a compute pass only what it runs. The rest may be for pixels alone, and costs time to compile.
pub fn remove_unreachable_functions(pass: &mut Pass) {
    let needed = reachable_functions(&pass.code, &[Role::Compute.entry_point()]);
    pass.code = without_functions(&pass.code, |name| !needed.contains(name));
}
