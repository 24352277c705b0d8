//! Rejects a pass that would become too large when the driver inlines every function call.

use naga::{Function, Handle, Statement};

use super::frontend::ParsedPass;
use super::ir::for_each_statement;
use crate::diagnostic::Result;
use crate::limits;
use crate::syntax::source::Sources;

/// A limit on the number of operations in a pass after inlining.
#[derive(Clone, Copy)]
pub struct Limit {
    operations: u64,
    /// The name of the limit in error messages.
    name: &'static str,
}

pub const ANY_DRIVER: Limit = Limit {
    operations: limits::INLINED_SIZE,
    name: "the size limit",
};
pub const SOFTWARE_DRIVER: Limit = Limit {
    operations: limits::SOFTWARE_INLINED_SIZE,
    name: "the software driver's size limit",
};

/// Returns an error if a function would have more operations than `limit` with all of its calls inlined. The error
/// points to the call at which the limit is exceeded.
///
/// `functions` lists the functions that the entry point reaches, with callees before their callers.
pub fn check(parsed: &ParsedPass, functions: &[Handle<Function>], limit: Limit, sources: &Sources) -> Result<()> {
    let module = &parsed.module;
    let mut inlined_sizes = vec![0u64; module.functions.len()];
    for &handle in functions {
        let function = &module.functions[handle];
        let mut size = operation_count(function);
        let mut first_call_over_limit = None;
        for_each_statement(&function.body, &mut |statement, span| {
            if let Statement::Call { function: callee, .. } = statement {
                size += inlined_sizes[callee.index()];
                if size > limit.operations {
                    first_call_over_limit.get_or_insert(span);
                }
            }
        });

        if let Some(span) = first_call_over_limit {
            let Limit { operations, name } = limit;
            let message = format!("with every call inlined, the code exceeds {name} of {operations} operations");
            let hint = "a driver copies a function into each of its calls; call it from one place, in a loop";
            return Err(parsed.map.error(span, &message, sources).hint(hint).into());
        }
        inlined_sizes[handle.index()] = size;
    }
    log::debug!(
        "the pass has {} operations once it is inlined",
        inlined_sizes[parsed.main.index()]
    );
    Ok(())
}

/// Returns the size of `function` without its callees: one for the function itself, and one for each expression that
/// computes something.
///
/// Constants and variables must not count, because naga's SPIR-V reader gives each function an expression for every
/// one in the module, whether it is used or not.
fn operation_count(function: &Function) -> u64 {
    let expressions = function.expressions.iter();
    let computations = expressions.filter(|(_, expression)| !expression.needs_pre_emit());
    1 + computations.count() as u64
}
