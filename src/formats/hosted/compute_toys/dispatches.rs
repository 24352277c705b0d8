//! Creates a compute pass for each entry point of a compute.toys shader, with the workgroup count and the number of
//! dispatches that the shader's directives give it.

use super::uniforms::UniformValues;
use crate::diagnostic::{Error, Result, unknown_name_message};
use crate::formats::compute::counts::{CountEvaluator, split_arguments};
use crate::formats::compute::entry_points;
use crate::formats::{LoadContext, formula};
use crate::limits;
use crate::plan::{Dispatch, Formula, Operation};
use crate::project::Pass;
use crate::syntax::Code;
use crate::syntax::lexer::Token;
use crate::syntax::source::Sources;
use crate::syntax::tree::Function;

const DIRECTIVES: [&str; 5] = [
    "storage",
    "workgroup_count",
    "dispatch_count",
    "dispatch_once",
    "calcdefine",
];

/// Returns a compute pass for each `@compute` function of `shader`, in source order.
pub fn compute_passes(
    loading: &mut LoadContext,
    shader: &Pass,
    directives: &[Vec<Token>],
    values: &UniformValues,
) -> Result<Vec<Pass>> {
    let functions = find_entry_points(shader, directives, &loading.files.sources)?;
    let mut passes = Vec::new();
    for (index, function) in functions.iter().enumerate() {
        let dispatch = build_dispatch(loading, shader, function, directives)?;
        let initializers = values.initializers(shader, function);
        let mut pass = entry_points::create_pass(shader, function, dispatch, initializers, &loading.files.sources)?;
        if index + 1 < functions.len() {
            entry_points::remove_unreachable_functions(&mut pass);
        } else {
            pass.code = trim_last_pass(&pass.code, &shader.code, &functions);
        }
        // Unused canvas constants are dropped, because a scene that has any is recompiled whenever the canvas is
        // resized.
        pass.canvas_constants
            .retain(|(name, _)| pass.code.iter().any(|token| token.is(name)));
        passes.push(pass);
    }
    Ok(passes)
}

/// Returns the `@compute` functions of a compute.toys `shader`. It is an error if there are none or too many, or if
/// `directives` include one of halfshade's own, such as `#iChannel0`.
fn find_entry_points<'a>(shader: &'a Pass, directives: &[Vec<Token>], sources: &Sources) -> Result<Vec<&'a Function>> {
    let code = &shader.code;
    let functions: Vec<_> = code
        .tree()
        .functions
        .iter()
        .filter(|function| entry_points::has_compute_attribute(code, function))
        .collect();
    if let Some(extra) = functions.get(limits::COMPUTE_PASSES) {
        let message = format!(
            "this is one compute pass more than the limit of {}",
            limits::COMPUTE_PASSES
        );
        return Err(sources.error(code[extra.name].span, message));
    }
    if let Some(line) = directives.iter().find(|line| line[0].text.starts_with('i')) {
        let message = unknown_name_message("compute.toys directive", &line[0].text, DIRECTIVES);
        return Err(sources.error(line[0].span, message));
    }
    if functions.is_empty() {
        let message = "there is no entry point; write `@compute @workgroup_size(16, 16)` before a function";
        return Err(Error::new(message).with_default_location(sources.file_location(shader.file)));
    }
    Ok(functions)
}

/// Returns `pass_code`, the code of the last compute pass, without the functions that only the other passes need.
///
/// Functions that no entry point calls are kept here, so that they are compiled once and their errors are reported.
/// `shader_code` is the whole shader, and `entry_functions` are its entry points.
fn trim_last_pass(pass_code: &Code, shader_code: &Code, entry_functions: &[&Function]) -> Code {
    let entry_names: Vec<_> = entry_functions
        .iter()
        .map(|function| shader_code.text(function.name))
        .collect();
    let called = entry_points::reachable_functions(shader_code, &entry_names);

    let all_functions = shader_code.tree().functions.iter();
    let mut roots: Vec<_> = all_functions
        .map(|function| shader_code.text(function.name))
        .filter(|name| !called.contains(name))
        .collect();
    if let Some(last_entry_name) = entry_names.last() {
        roots.push(last_entry_name);
    }
    let kept = entry_points::reachable_functions(shader_code, &roots);
    entry_points::without_functions(pass_code, |name| called.contains(name) && !kept.contains(name))
}

/// Returns how the entry point `function` of a compute.toys `shader` is dispatched.
///
/// By default it runs once in each frame, with enough workgroups to cover the canvas. The `directives`
/// `#workgroup_count`, `#dispatch_count` and `#dispatch_once` change that.
fn build_dispatch(
    loading: &mut LoadContext,
    shader: &Pass,
    function: &Function,
    directives: &[Vec<Token>],
) -> Result<Dispatch> {
    let code = &shader.code;
    let name = &code[function.name];
    let Some(size_arguments) = entry_points::declared_workgroup_size(code, function) else {
        let message = "this entry point needs a @workgroup_size";
        return Err(loading.files.sources.error(name.span, message));
    };
    let workgroup_size = entry_points::evaluate_workgroup_size(&mut CountEvaluator { loading, code }, size_arguments)?;

    let sources = &loading.files.sources;
    let count = |word: &Token| parse_count(word, shader, sources);
    let mut workgroup_counts = workgroups_covering_canvas(size_arguments);
    // Zero means that the pass runs only in the first frame.
    let mut repeats = 1;
    for line in directives {
        let [directive, entry_point, arguments @ ..] = &line[..] else {
            continue;
        };
        if entry_point.text != name.text {
            continue;
        }
        match (directive.text.as_str(), arguments) {
            ("workgroup_count", [x, y, z]) => workgroup_counts = [count(x)?, count(y)?, count(z)?],
            ("dispatch_count", [times]) => repeats = count(times)?.evaluate_count([1; 2]),
            ("dispatch_once", []) => repeats = 0,
            // This is a buffer that has the same name as the entry point.
            ("storage", _) => {}
            _ => {
                let usage = "write #workgroup_count ENTRY X Y Z, #dispatch_count ENTRY N or #dispatch_once ENTRY";
                return Err(sources.error(directive.span, usage));
            }
        }
        if repeats > limits::COMPUTE_REPEATS {
            let message = format!("{repeats} is past the limit of {} repeats", limits::COMPUTE_REPEATS);
            return Err(sources.error(directive.span, message));
        }
    }

    let invocations = [0, 1, 2].map(|axis: usize| {
        let size = Formula::Number(workgroup_size[axis].into());
        Formula::Apply(Operation::Multiply, vec![workgroup_counts[axis].clone(), size])
    });
    Ok(Dispatch {
        invocations,
        workgroup_size,
        repeats: repeats.max(1),
        runs_once: repeats == 0,
        is_top_down: true,
        location: Some(sources.locate(name.span)),
    })
}

/// Returns the number of workgroups along x, y and z that covers the canvas, given the `size_arguments` of an entry
/// point's `@workgroup_size`. As on compute.toys, an argument that is not a literal counts as 1.
fn workgroups_covering_canvas(size_arguments: &[Token]) -> [Formula; 3] {
    let arguments = split_arguments(size_arguments);
    let count_along = |axis: usize, canvas_side: Formula| {
        let size = arguments
            .get(axis)
            .and_then(|tokens| formula::parse_literal(&tokens[0].text));
        let quotient = Formula::Apply(
            Operation::Divide,
            vec![canvas_side, Formula::Number(size.unwrap_or(1.0))],
        );
        Formula::Apply(Operation::Ceil, vec![quotient])
    };
    [
        count_along(0, Formula::Width),
        count_along(1, Formula::Height),
        Formula::Number(1.0),
    ]
}

/// Parses one argument of a dispatch directive, after macro expansion. It must be a number, which is rounded towards
/// zero, or one of the constants of `shader` that depend on the canvas size.
fn parse_count(word: &Token, shader: &Pass, sources: &Sources) -> Result<Formula> {
    if let Some(number) = formula::parse_literal(&word.text) {
        return Ok(Formula::Number(number.trunc()));
    }
    match shader.canvas_constants.iter().find(|(name, _)| word.is(name)) {
        Some((_, formula)) => Ok(formula.clone()),
        None => Err(sources.error(word.span, format!("`{}` is neither a number nor a macro", word.text))),
    }
}
