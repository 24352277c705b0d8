//! Turns a function of a shader into a compute pass, and finds the functions that an entry point needs.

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

/// The WGSL built-in values that a compute function may take. The compiler supplies each as the variable `hs_NAME`.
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

/// Finds the WGSL attribute `@name` in the token `range`, and returns the tokens between its parentheses. The result is
/// empty for an attribute without arguments, and None if the attribute is absent.
pub fn attribute_arguments<'a>(code: &'a Code, range: Range<usize>, name: &str) -> Option<&'a [Token]> {
    let attributes = code.tree().attributes_in(range);
    let attribute = attributes
        .iter()
        .find(|attribute| code.text(attribute.start + 1) == name)?;
    // The arguments follow the three tokens `@`, the name and `(`.
    Some(code.get(attribute.start + 3..attribute.end - 1).unwrap_or_default())
}

/// Returns the arguments of a function's `@workgroup_size` attribute, if it has any.
pub fn declared_workgroup_size<'a>(code: &'a Code, function: &Function) -> Option<&'a [Token]> {
    attribute_arguments(code, function.tokens.start..function.name, "workgroup_size").filter(|sides| !sides.is_empty())
}

/// Returns whether a function has WGSL's `@compute` attribute.
pub fn has_compute_attribute(code: &Code, function: &Function) -> bool {
    attribute_arguments(code, function.tokens.start..function.name, "compute").is_some()
}

/// Evaluates a workgroup size from one to three comma-separated constant expressions. Missing sides are 1. Fails if the
/// workgroup would exceed the limit on invocations.
pub fn evaluate_workgroup_size(evaluator: &mut CountEvaluator, tokens: &[Token]) -> Result<[u32; 3]> {
    let limit = limits::WORKGROUP_SIZE;
    let arguments = split_arguments(tokens);
    let mut size = [1; 3];
    for (side, argument) in size.iter_mut().zip(&arguments) {
        *side = evaluator.constant_count(argument, "invocations a workgroup", limit)?;
    }
    if arguments.len() > size.len() || size.iter().product::<u32>() > limit {
        let message = format!("a workgroup has up to three sides, and the limit is {limit} invocations in all");
        return Err(evaluator.loading.files.sources.error(tokens[0].span, message));
    }
    Ok(size)
}

/// Creates a compute pass from a copy of `parent`. The pass gets a generated `mainCompute`, which runs the statements
/// in `prologue` and then calls `function`. Unused functions are not removed.
pub fn create_pass(
    parent: &Pass,
    function: &Function,
    dispatch: Dispatch,
    prologue: Vec<Token>,
    sources: &Sources,
) -> Result<Pass> {
    let code = &parent.code;
    let name = &code[function.name];
    let main_function = generate_main_compute(code, function, prologue, sources)?;
    let code = code.edited(|edits| {
        let [x, y, z] = dispatch.workgroup_size;
        for position in code.free_names() {
            if code[position].is("gl_WorkGroupSize") {
                edits.replace(position, &format!("uvec3({x}, {y}, {z})"));
            }
        }
        edits.insert_tokens(code.len(), main_function);
    });
    Ok(Pass {
        name: name.text.to_string(),
        target: format!("{} {}", parent.target, name.text),
        role: Role::Compute,
        size: Size::Canvas,
        format: None,
        dispatch: Some(dispatch),
        code: without_attributes(&code),
        ..parent.clone()
    })
}

/// Generates the function `mainCompute`, which runs `prologue` and calls `function` with the invocation's ids. Fails if
/// `function` has a parameter that cannot be supplied.
fn generate_main_compute(
    code: &Code,
    function: &Function,
    prologue: Vec<Token>,
    sources: &Sources,
) -> Result<Vec<Token>> {
    let language = code.language();
    let name = &code[function.name];
    let mut arguments = Vec::new();
    for parameter in &function.parameters {
        let Some(argument) = argument_for(code, parameter, function.parameters.len() == 1) else {
            let example = match language {
                Language::Glsl => "uvec3 id",
                Language::Wgsl => "id: vec3u",
            };
            let message =
                format!("a compute pass takes its invocation id as one to three whole numbers, as in `{example}`");
            return Err(sources.error(name.span, message));
        };
        arguments.push(argument);
    }

    let generate = |text: String| tokenize_generated(&text, language, name.span);
    let mut tokens = generate(format!("{} {{", Role::Compute.signature(language)));
    tokens.extend(prologue);
    tokens.push(name.clone());
    tokens.extend(generate(format!("({}); }}", arguments.join(", "))));
    Ok(tokens)
}

/// Returns the expression to pass for a `parameter` of a compute function, or None if there is none. A parameter may be
/// a `@builtin`, or a struct of those. A function's only parameter may also be an integer, which gets the invocation's
/// linear index, or an integer vector, which gets its position in the grid.
fn argument_for(code: &Code, parameter: &Declaration, is_only_parameter: bool) -> Option<String> {
    let ty = code.tree()[parameter.variables.first()?.symbol].ty;
    if let Some(variable) = built_in_variable(code, parameter) {
        return Some(variable);
    }
    if let BaseType::Struct(index) = ty.base {
        let mut fields = Vec::new();
        for field in &code.tree().structs[index].fields {
            fields.push(built_in_variable(code, field)?);
        }
        return Some(format!("{}({})", code.type_name(ty), fields.join(", ")));
    }

    let (scalar, width) = ty.as_vector()?;
    if !is_only_parameter || !matches!(scalar, Scalar::Int | Scalar::Uint) {
        return None;
    }
    let id = match width {
        1 => "hs_invocation_number",
        2 => "hs_global_invocation_id.xy",
        3 => "hs_global_invocation_id.xyz",
        _ => return None,
    };
    Some(format!("{}({id})", code.type_name(ty)))
}

/// Returns the name of the variable that supplies a parameter or field with a supported `@builtin` attribute.
fn built_in_variable(code: &Code, declaration: &Declaration) -> Option<String> {
    let name = attribute_arguments(code, declaration.qualifiers.clone(), "builtin")?.first()?;
    if !BUILT_INS.contains(&name.text.as_str()) {
        return None;
    }
    Some(format!("hs_{}", name.text))
}

/// Returns `code` with the attributes removed from each WGSL compute entry point and its parameters. WGSL does not
/// allow calls to an entry point, so this turns them into ordinary functions.
pub fn without_attributes(code: &Code) -> Code {
    let tree = code.tree();
    code.edited(|edits| {
        for function in &tree.functions {
            if declared_workgroup_size(code, function).is_none() && !has_compute_attribute(code, function) {
                continue;
            }
            let signature_end = function.body.as_ref().map_or(function.name, |body| body.start);
            for attribute in tree.attributes_in(function.tokens.start..signature_end) {
                edits.remove(attribute.clone());
            }
        }
    })
}

/// Returns the names of the functions in `roots` and of all functions that they call, directly or indirectly. Functions
/// that a global's initialiser calls are always included. The search goes by name, so it includes every overload.
pub fn reachable_functions<'a>(code: &'a Code, roots: &[&'a str]) -> HashSet<&'a str> {
    let names_in = |range: Range<usize>| code.identifiers_in(range).map(|(position, _)| code.text(position));

    let mut unvisited_bodies: HashMap<&str, Vec<Range<usize>>> = HashMap::new();
    for function in &code.tree().functions {
        let bodies = unvisited_bodies.entry(code.text(function.name)).or_default();
        if let Some(body) = &function.body {
            bodies.push(body.clone());
        }
    }

    let mut pending = roots.to_vec();
    for variable in code.tree().globals.iter().flat_map(|global| &global.variables) {
        if let Some(initializer) = &variable.initializer {
            pending.extend(names_in(initializer.clone()));
        }
    }

    let mut reachable = HashSet::new();
    while let Some(name) = pending.pop() {
        if let Some(bodies) = unvisited_bodies.remove(name) {
            reachable.insert(name);
            pending.extend(bodies.into_iter().flat_map(names_in));
        }
    }
    reachable
}

/// Returns `code` without the functions for whose name `should_remove` returns true.
pub fn without_functions(code: &Code, should_remove: impl Fn(&str) -> bool) -> Code {
    code.edited(|edits| {
        for function in &code.tree().functions {
            if should_remove(code.text(function.name)) {
                edits.remove(function.tokens.clone());
            }
        }
    })
}

/// Removes the functions that a compute pass never calls. They may be valid only in a fragment shader, and they take
/// time to compile.
pub fn remove_unreachable_functions(pass: &mut Pass) {
    let needed = reachable_functions(&pass.code, &[Role::Compute.entry_point()]);
    pass.code = without_functions(&pass.code, |name| !needed.contains(name));
}
