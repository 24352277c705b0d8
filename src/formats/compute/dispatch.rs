//! The `#iCompute` directive, which runs one of the shader's functions as a compute pass.

use super::counts::{CountEvaluator, split_arguments};
use super::entry_points;
use crate::diagnostic::{Error, Result, unknown_name_message};
use crate::formats::LoadContext;
use crate::limits;
use crate::plan::{Dispatch, Formula};
use crate::project::{Pass, Role};
use crate::syntax::Code;
use crate::syntax::lexer::Token;

/// The words that start an option of `#iCompute`.
const OPTION_KEYWORDS: [&str; 3] = ["group", "repeat", "once"];
const USAGE: &str = "write #iCompute FUNCTION COUNT, and after it `group 64`, `repeat 4` or `once`";

/// Creates a compute pass for each of the `#iCompute` `lines` in `parent`. The code that only those passes use is
/// removed from `parent`.
pub fn split_compute_passes(loading: &mut LoadContext, parent: &mut Pass, lines: &[Vec<Token>]) -> Result<Vec<Pass>> {
    let mut passes: Vec<Pass> = Vec::new();
    for line in lines {
        let mut pass = parse_compute_line(loading, parent, line)?;
        let limit = limits::COMPUTE_PASSES;
        if passes.len() == limit {
            let message = format!("this is one compute pass more than the limit of {limit}");
            return Err(loading.files.sources.error(line[0].span, message));
        }
        entry_points::remove_unreachable_functions(&mut pass);
        passes.push(pass);
    }

    let function_names: Vec<&str> = passes.iter().map(|pass| pass.name.as_str()).collect();
    let code = without_compute_functions(&parent.code, &function_names);
    parent.code = without_shared_variables(&code);
    Ok(passes)
}

/// Returns `code` without the functions that only the compute entry points `compute_functions` reach, and without their
/// unused callers. Other unused functions stay, so that the compiler reports their errors.
fn without_compute_functions(code: &Code, compute_functions: &[&str]) -> Code {
    let render_entry_points = [Role::Image, Role::Cube, Role::Sound].map(Role::entry_point);
    let used_by_render = entry_points::reachable_functions(code, &render_entry_points);
    let mut compute_only = entry_points::reachable_functions(code, compute_functions);
    compute_only.retain(|name| !used_by_render.contains(name));

    entry_points::without_functions(code, |name| {
        !used_by_render.contains(name) && !entry_points::reachable_functions(code, &[name]).is_disjoint(&compute_only)
    })
}

/// Returns `code` without GLSL's `shared` variables, which only a compute shader may declare.
fn without_shared_variables(code: &Code) -> Code {
    code.edited(|edits| {
        for global in &code.tree().globals {
            if global.has_qualifier(code, "shared") {
                edits.remove(global.qualifiers.start..global.end + 1);
            }
        }
    })
}

/// Creates the pass for the line `#iCompute FUNCTION X, Y, Z group X, Y, Z repeat N once` in `parent`. Everything after
/// the function's name is optional.
fn parse_compute_line(loading: &mut LoadContext, parent: &Pass, line: &[Token]) -> Result<Pass> {
    let code = &parent.code;
    let sources = &loading.files.sources;
    let usage_error = sources.error(line[0].span, USAGE);
    let Some(name) = line.get(1).filter(|name| name.is_word()) else {
        return Err(usage_error);
    };
    let location = sources.locate(name.span);
    let Some(function) = code.definitions(&name.text).next() else {
        let names = code.tree().functions.iter().map(|function| code.text(function.name));
        let message = unknown_name_message("function", &name.text, names);
        return Err(Error::new(message).with_default_location(location));
    };

    // The first clause is the function's name and the grid. Each later clause is a keyword and its arguments.
    let mut clauses = line[1..].chunk_by(|_, next| !OPTION_KEYWORDS.contains(&next.text.as_str()));
    let counts = split_arguments(&clauses.next().unwrap_or_default()[1..]);
    let mut evaluator = CountEvaluator { loading, code };
    let invocations = evaluate_grid(&mut evaluator, &counts)?;
    let default_workgroup_size = match counts.len() {
        1 => [64, 1, 1],
        0 | 2 => [8, 8, 1],
        3 => [4, 4, 4],
        _ => return Err(usage_error),
    };
    let workgroup_size = match entry_points::declared_workgroup_size(code, function) {
        Some(sides) => entry_points::evaluate_workgroup_size(&mut evaluator, sides)?,
        None => default_workgroup_size,
    };

    let mut dispatch = Dispatch {
        invocations,
        workgroup_size,
        repeats: 1,
        runs_once: false,
        is_top_down: false,
        location: Some(location),
    };
    for clause in clauses {
        match (clause[0].text.as_str(), &clause[1..]) {
            ("group", sides @ [_, ..]) => {
                dispatch.workgroup_size = entry_points::evaluate_workgroup_size(&mut evaluator, sides)?;
            }
            ("repeat", count @ [_, ..]) => {
                dispatch.repeats = evaluator.constant_count(count, "repeats", limits::COMPUTE_REPEATS)?;
            }
            ("once", []) => dispatch.runs_once = true,
            _ => return Err(usage_error),
        }
    }
    entry_points::create_pass(parent, function, dispatch, Vec::new(), &loading.files.sources)
}

/// Evaluates the number of invocations along each axis from the `counts` of an `#iCompute` line. Axes without a count
/// have one invocation. If there are no counts at all, there is one invocation for each pixel of the canvas.
fn evaluate_grid(evaluator: &mut CountEvaluator, counts: &[&[Token]]) -> Result<[Formula; 3]> {
    if counts.is_empty() {
        return Ok([Formula::Width, Formula::Height, Formula::Number(1.0)]);
    }
    let mut grid = [1.0; 3].map(Formula::Number);
    for (axis, tokens) in grid.iter_mut().zip(counts) {
        *axis = evaluator.count(tokens)?;
    }
    Ok(grid)
}
