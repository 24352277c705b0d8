//! Refuses a pass that grows too large when a driver inlines every call.

use naga::{Function, Handle, Statement};

use super::frontend::ParsedPass;
use super::ir::for_each_statement;
use crate::diagnostic::Result;
use crate::limits;
use crate::syntax::source::Sources;

/// A limit on the operations of a pass.
#[derive(Clone, Copy)]
pub struct Limit {
    operations: u64,
    /// What messages call it.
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

/// `functions` are those that the entry point reaches, callees first. The error stands at the call that passes `limit`.
pub fn check(parsed: &ParsedPass, functions: &[Handle<Function>], limit: Limit, sources: &Sources) -> Result<()> {
    let module = &parsed.module;
    let mut inlined = vec![0u64; module.functions.len()];
    for &handle in functions {
        let function = &module.functions[handle];
        let mut size = own_operations(function);
        let mut past_limit = None;
        for_each_statement(&function.body, &mut |statement, span| {
            if let Statement::Call { function: callee, .. } = statement {
                size += inlined[callee.index()];
                if size > limit.operations {
                    past_limit.get_or_insert(span);
                }
            }
        });
        if let Some(span) = past_limit {
            let Limit { operations, name } = limit;
            let message = format!("with every call inlined, the code passes {name} of {operations} operations");
            let hint = "a driver copies a function into each of its calls; call it from one place, in a loop";
            return Err(parsed.map.error(span, &message, sources).hint(hint).into());
        }
        inlined[handle.index()] = size;
    }
    log::debug!(
        "the pass has {} operations once it is inlined",
        inlined[parsed.main.index()]
    );
    Ok(())
}

/// Counts the function itself, and each of its expressions that computes something. Constants and variables must not
/// count: naga's SPIR-V reader gives each function an expression for every one in the module, used or not.
fn own_operations(function: &Function) -> u64 {
    let expressions = function.expressions.iter();
    1 + expressions.filter(|(_, one)| !one.needs_pre_emit()).count() as u64
}
