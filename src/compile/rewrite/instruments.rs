//! Makes a pass report on itself: how many rounds its loops run, and what a probed line assigns.

use naga::{Block, Statement};

use crate::compile::glue::Linked;
use crate::compile::ir::{Builder, for_each_statement_mut};
use crate::compile::probe::HIT;

/// A round counts once the loop's own condition has let it start.
pub fn count_rounds(linked: &mut Linked) {
    let count = linked.helper("count_round");
    for &handle in &linked.user_functions {
        let function = &mut linked.module.functions[handle];
        for_each_statement_mut(&mut function.body, &mut |statement| {
            let Statement::Loop { body, .. } = statement else { return };
            let mut call = Block::new();
            Builder(&mut function.expressions).call(&mut call, count, &[]);
            // Both front ends write a condition as an `if` whose `else` is a bare `break`.
            let past_condition = body.iter_mut().find_map(|statement| match statement {
                Statement::If { accept, reject, .. } if matches!(reject[..], [Statement::Break]) => Some(accept),
                _ => None,
            });
            match past_condition {
                Some(accept) => accept.splice(0..0, call),
                None => body.splice(0..0, call),
            }
        });
    }
}

/// Fills the stub that the probed line calls.
pub fn connect_probe(linked: &mut Linked) {
    let hit = linked.helper("probe_hit");
    for &handle in &linked.user_functions {
        let function = &mut linked.module.functions[handle];
        if function.name.as_deref().is_some_and(|name| name.trim_end_matches('(') == HIT) {
            function.body = Block::new();
            Builder(&mut function.expressions).call(&mut function.body, hit, &[]);
        }
    }
}
