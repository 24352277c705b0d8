//! Counts the loop iterations in each pixel, for `--view cost`.

use naga::{Block, Statement};

use super::instrumenter::{Cursor, InstrumentOutput, Instrumenter};
use crate::compile::rewrite::trip_count::is_lone_break;

/// Makes every loop count its iterations, and makes the pass draw the pixel's total instead of its colour.
pub(super) fn instrument(instrumenter: &mut Instrumenter) -> InstrumentOutput {
    instrumenter.glue += "var<private> iterations: u32;";
    for &handle in instrumenter.functions {
        instrumenter.rewrite_function(handle, |instrumenter, cursor, mut statement, span| {
            if let Statement::Loop { body, .. } = &mut statement {
                let mut increment = Block::new();
                let inner_cursor = &mut Cursor {
                    function: cursor.function,
                    block: &mut increment,
                };
                let define = || "() { iterations += u32(!discarded); }".into();
                instrumenter.call_glue(inner_cursor, "count_iteration", &[], define);
                insert_after_condition(body, increment);
            }
            cursor.block.push(statement, span);
        });
    }
    InstrumentOutput {
        trace_layout: None,
        entry_statements: "hs_main(); hs_color = vec4f(vec3f(f32(iterations)), 1.0);".into(),
    }
}

/// Inserts `code` into a loop's body so that it runs once the loop's condition has passed, or at the very start if the
/// loop has no condition. Both front ends write the condition as an `if` whose `else` is a lone `break`.
fn insert_after_condition(body: &mut Block, code: Block) {
    let after_condition = body.iter_mut().find_map(|statement| match statement {
        Statement::If { accept, reject, .. } if is_lone_break(reject) => Some(accept),
        _ => None,
    });
    match after_condition {
        Some(accept) => accept.splice(0..0, code),
        None => body.splice(0..0, code),
    }
}
