//! Uniformity analysis: proves that all invocations of a workgroup reach each barrier, subgroup operation and quad
//! operation together. A quad operation whose neighbours have left the loop, or taken another branch, can hang a GPU.
//!
//! The rules are those of WGSL's uniformity analysis, except that a private variable is uniform if everything stored in
//! it is. The analysis runs on the linked module, so it covers the glue and the loop guard's exits as well as the
//! user's code.
//!
//! Start at [`prove`]. `walk` analyses one function and produces a `summary` for its callers, by tracking the
//! `dependencies` of each value and of the control `flow`.

mod dependencies;
mod flow;
mod summary;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::HashSet;

use naga::{Function, Handle, Module, Span};

use self::dependencies::Dependency;
pub use self::summary::ExpressionSet;
use self::summary::{MAX_ITERATIONS, ModuleAnalysis};

/// Proves that every operation in `module` which synchronises invocations is in uniform control flow. Otherwise returns
/// the span of an operation that some invocations might not reach.
///
/// Only functions for which `is_user_function` is true have meaningful spans. An operation in any other function is
/// reported at the user's call that leads to it.
pub fn prove(module: &Module, is_user_function: impl Fn(Handle<Function>) -> bool) -> Result<(), Span> {
    let entry_points: Vec<_> = module.entry_points.iter().map(|entry| &entry.function).collect();
    analyze_module(module, &entry_points, None, is_user_function)
}

/// Returns whether the function `main` evaluates the same `expressions` with the same operands, and runs the same
/// loops, whatever the results of those expressions are. This is the uniformity proof, with those results treated as
/// non-uniform.
pub fn ignores_results_of(expressions: &ExpressionSet, module: &Module, main: Handle<Function>) -> bool {
    analyze_module(module, &[&module.functions[main]], Some(expressions), |_| false).is_ok()
}

/// Checks that `entry_points` need nothing non-uniform to be uniform, and otherwise returns the span of an operation
/// that does.
///
/// Each iteration summarises every function, and may find more global variables that are assigned non-uniform values.
/// The analysis repeats until it finds no new ones. See [`ModuleAnalysis::tainted`] for `tainted`.
fn analyze_module(
    module: &Module,
    entry_points: &[&Function],
    tainted: Option<&ExpressionSet>,
    is_user_function: impl Fn(Handle<Function>) -> bool,
) -> Result<(), Span> {
    let mut analysis = ModuleAnalysis {
        module,
        summaries: Vec::new(),
        non_uniform_globals: HashSet::new(),
        tainted,
    };
    for _ in 0..MAX_ITERATIONS {
        analysis.summaries.clear();
        for (handle, function) in module.functions.iter() {
            let summary = walk::summarize(&analysis, function, Some(handle), is_user_function(handle))?;
            analysis.summaries.push(summary);
        }

        let mut found_new_global = false;
        for entry_point in entry_points {
            let summary = walk::summarize(&analysis, entry_point, None, false)?;
            if let Some(&span) = summary.must_be_uniform.get(&Dependency::NON_UNIFORM) {
                return Err(span);
            }
            for (global, dependencies) in summary.globals {
                if dependencies.contains(Dependency::NON_UNIFORM) {
                    found_new_global |= analysis.non_uniform_globals.insert(global);
                }
            }
        }
        if !found_new_global {
            return Ok(());
        }
    }
    Err(Span::UNDEFINED)
}
