//! Lets a discarded pixel run on to the entry point, which a compute shader and an instrumented pass both need.

use naga::{Expression, Span, Statement};

use crate::compile::glue::LinkedModule;
use crate::compile::ir::{self, Builder};

/// `discard` becomes a note to the glue. The pixel then returns, unless its neighbours need it for their derivatives.
pub fn replace(linked: &mut LinkedModule, stays_as_helper: bool) {
    let discard = linked.glue_function("discard_pixel");
    for &handle in &linked.user_functions {
        let function = &mut linked.module.functions[handle];
        let result = function.result.as_ref().map(|result| result.ty);
        let mut has_discard = false;
        ir::rewrite_statements(&mut function.body, &mut |statement, span, block| {
            if !matches!(statement, Statement::Kill) {
                return block.push(statement, span);
            }
            has_discard = true;
            Builder(&mut function.expressions).call(block, discard, &[]);
            if !stays_as_helper {
                let value = result.map(|ty| function.expressions.append(Expression::ZeroValue(ty), Span::UNDEFINED));
                block.push(Statement::Return { value }, span);
            }
        });
        if has_discard {
            ir::ensure_return(function);
        }
    }
}
