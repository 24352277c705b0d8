//! Replaces `discard` so that a discarded pixel still returns to the entry point. A compute shader has no `discard`,
//! and an instrumented pass must still report what it measured.

use naga::{Expression, Span, Statement};

use crate::compile::glue::LinkedModule;
use crate::compile::ir::{self, Builder};

/// Replaces each `discard` with a call that marks the pixel as discarded, followed by a `return`. With
/// `stays_as_helper` there is no `return`, and the pixel keeps running so that its neighbours can take derivatives.
pub fn replace(linked: &mut LinkedModule, stays_as_helper: bool) {
    let discard = linked.glue_function("discard_pixel");
    for &handle in &linked.user_functions {
        let function = &mut linked.module.functions[handle];
        let result_type = function.result.as_ref().map(|result| result.ty);
        let mut has_discard = false;
        ir::rewrite_statements(&mut function.body, &mut |statement, span, block| {
            if !matches!(statement, Statement::Kill) {
                return block.push(statement, span);
            }
            has_discard = true;
            Builder(&mut function.expressions).call(block, discard, &[]);
            if !stays_as_helper {
                let value =
                    result_type.map(|ty| function.expressions.append(Expression::ZeroValue(ty), Span::UNDEFINED));
                block.push(Statement::Return { value }, span);
            }
        });
        if has_discard {
            ir::ensure_return(function);
        }
    }
}
