//! Makes a pass of each entry point, with the grid and the repeats that the site's directives give it.

use super::values::Values;
use crate::diagnostic::{Error, Result, unknown_name_message};
use crate::formats::compute::counts::{CountEvaluator, split_arguments};
use crate::formats::compute::entry_points;
use crate::formats::{LoadContext, formula};
use crate::limits;
use crate::plan::{Dispatch, Formula, Operation};
use crate::project::Pass;
use crate::syntax::lexer::Token;
use crate::syntax::tree::Function;

/// Returns a pass for each `@compute` function of `whole`, in source order.
pub fn compute_passes(
    loading: &mut LoadContext,
    whole: &Pass,
    directives: &[Vec<Token>],
    values: &Values,
) -> Result<Vec<Pass>> {
    let code = &whole.code;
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
        return Err(loading.files.sources.error(code[extra.name].span, message));
    } else if let Some(line) = directives.iter().find(|line| line[0].text.starts_with('i')) {
        let known = [
            "storage",
            "workgroup_count",
            "dispatch_count",
            "dispatch_once",
            "calcdefine",
        ];
        return Err(loading.files.sources.error(
            line[0].span,
            unknown_name_message("compute.toys directive", &line[0].text, known),
        ));
    }
    let names: Vec<_> = functions.iter().map(|function| code.text(function.name)).collect();
    let (run, mut passes) = (entry_points::reachable_functions(code, &names), Vec::new());
    for function in &functions {
        let dispatch = dispatch(loading, whole, function, directives)?;
        let mut pass = entry_points::create_pass(
            whole,
            function,
            dispatch,
            values.statements(whole, function),
            &loading.files.sources,
        )?;
        if passes.len() + 1 < functions.len() {
            entry_points::remove_unreachable_functions(&mut pass);
        } else {
            // The last keeps the functions that nothing runs, so that their mistakes are told.
            let idle = code
                .tree()
                .functions
                .iter()
                .map(|one| code.text(one.name))
                .filter(|name| !run.contains(name));
            let kept =
                entry_points::reachable_functions(code, &idle.chain([code.text(function.name)]).collect::<Vec<_>>());
            pass.code = entry_points::without_functions(&pass.code, |name| run.contains(name) && !kept.contains(name));
        }
        // A scene that has one is compiled again for each size of the canvas.
        pass.canvas_constants
            .retain(|(name, _)| pass.code.iter().any(|token| token.is(name)));
        passes.push(pass);
    }
    if passes.is_empty() {
        let message = "there is no entry point; write `@compute @workgroup_size(16, 16)` before a function";
        return Err(Error::new(message).with_default_location(loading.files.sources.file_location(whole.file)));
    }
    Ok(passes)
}

fn dispatch(
    loading: &mut LoadContext,
    whole: &Pass,
    function: &Function,
    directives: &[Vec<Token>],
) -> Result<Dispatch> {
    let (code, name) = (&whole.code, &whole.code[function.name]);
    let sides = entry_points::declared_workgroup_size(code, function);
    let sides = sides.ok_or_else(|| {
        loading
            .files
            .sources
            .error(name.span, "this entry point needs a @workgroup_size")
    })?;
    let group = entry_points::evaluate_workgroup_size(&mut CountEvaluator { loading, code }, sides)?;
    let sources = &loading.files.sources;
    let count = |word: &Token| {
        let constant = whole
            .canvas_constants
            .iter()
            .find(|(name, _)| word.is(name))
            .map(|(_, formula)| formula.clone());
        let number = formula::parse_literal(&word.text).map(|number| Formula::Number(number.trunc()));
        number
            .or(constant)
            .ok_or_else(|| sources.error(word.span, format!("`{}` is no number and no macro", word.text)))
    };
    // The site's own grid takes a side that is no plain number for 1.
    let covering = |axis: usize, side: Formula| {
        let divisor = split_arguments(sides)
            .get(axis)
            .and_then(|side| formula::parse_literal(&side[0].text))
            .unwrap_or(1.0);
        Formula::Apply(
            Operation::Ceil,
            vec![Formula::Apply(Operation::Divide, vec![side, Formula::Number(divisor)])],
        )
    };
    let (mut grid, mut repeats) = (
        [
            covering(0, Formula::Width),
            covering(1, Formula::Height),
            Formula::Number(1.0),
        ],
        1,
    );
    for line in directives
        .iter()
        .filter(|line| line.get(1).is_some_and(|entry| entry.text == name.text))
    {
        match (line[0].text.as_str(), &line[2..]) {
            ("workgroup_count", [x, y, z]) => grid = [count(x)?, count(y)?, count(z)?],
            ("dispatch_count", [times]) => repeats = count(times)?.evaluate_count([1; 2]),
            ("dispatch_once", []) => repeats = 0,
            ("storage", _) => {}
            _ => {
                let forms = "write #workgroup_count ENTRY X Y Z, #dispatch_count ENTRY N or #dispatch_once ENTRY";
                return Err(sources.error(line[0].span, forms));
            }
        }
        if repeats > limits::COMPUTE_REPEATS {
            return Err(sources.error(
                line[0].span,
                format!("{repeats} is past the limit of {} repeats", limits::COMPUTE_REPEATS),
            ));
        }
    }
    let times_group = |axis: usize| {
        Formula::Apply(
            Operation::Multiply,
            vec![grid[axis].clone(), Formula::Number(group[axis].into())],
        )
    };
    let (invocations, location) = ([0, 1, 2].map(times_group), Some(sources.locate(name.span)));
    Ok(Dispatch {
        invocations,
        workgroup_size: group,
        repeats: repeats.max(1),
        runs_once: repeats == 0,
        is_top_down: true,
        location,
    })
}
