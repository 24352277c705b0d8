//! Counts the rounds of a pixel's loops.

use naga::{Block, Statement};

use super::{Cursor, Instrumenter};
use crate::plan::trace::TraceLayout;

/// A round counts once the loop's own condition has let it start.
pub(super) fn fit(shop: &mut Instrumenter) -> (Option<TraceLayout>, String) {
    shop.glue += "var<private> rounds: u32;";
    for &handle in shop.functions {
        shop.rewrite(handle, |shop, at, mut statement, span| {
            if let Statement::Loop { body, .. } = &mut statement {
                let mut call = Block::new();
                let inside = &mut Cursor {
                    function: at.function,
                    block: &mut call,
                };
                shop.call(inside, "count_round", &[], || {
                    "() { rounds += u32(!discarded); }".into()
                });
                // Both front ends write a condition as an `if` whose `else` is a bare `break`.
                let past_condition = body.iter_mut().find_map(|statement| match statement {
                    Statement::If { accept, reject, .. } if matches!(reject[..], [Statement::Break]) => Some(accept),
                    _ => None,
                });
                match past_condition {
                    Some(accept) => accept.splice(0..0, call),
                    None => body.splice(0..0, call),
                }
            }
            at.block.push(statement, span);
        });
    }
    (None, "hs_main(); hs_color = vec4f(vec3f(f32(rounds)), 1.0);".into())
}
