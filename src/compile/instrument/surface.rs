//! Maintains the glue variable `is_in_march`, which tells an instrument when a pixel is inside its first ray march.
//!
//! The first march is the camera ray, and its last step is at the surface. Later marches are for shadows, reflections
//! and further samples. They call the same distance function, as do the calculations of normals and ambient occlusion.

use std::collections::HashSet;

use naga::{Function, Handle, Span, Statement};

use super::instrumenter::{Cursor, Instrumenter};
use super::marches::{self, Call, March};
use crate::compile::ir::{self, child_blocks, child_blocks_mut, for_each_statement};

/// `first_march` is the number of the first march that the pixel entered, counted from 1. It is 0 until then.
const VARIABLES: &str = "var<private> first_march: u32; var<private> is_in_march: bool;\n";

/// A glue function that takes the number of a march, and updates `first_march` or `is_in_march`.
struct Hook {
    name: &'static str,
    definition: &'static str,
}

/// Runs before a march's loop. If that loop has run before, the first march is over.
const BEFORE_LOOP: Hook = Hook {
    name: "march_start",
    definition: "(march: u32) { if first_march == march { first_march = 0xffffffffu; } }",
};
const BEFORE_CALL: Hook = Hook {
    name: "march_enter",
    definition: "(march: u32) {
        if first_march == 0u { first_march = march; }
        if first_march == march { is_in_march = true; }
    }",
};
const AFTER_CALL: Hook = Hook {
    name: "march_leave",
    definition: "(march: u32) { if first_march == march { is_in_march = false; } }",
};

impl Hook {
    /// Inserts a call to this glue function at `cursor`, with the number of a ray march as its argument.
    fn insert(&self, instrumenter: &mut Instrumenter, cursor: &mut Cursor, march_number: usize) {
        let argument = cursor.u32_literal(march_number);
        instrumenter.call_glue(cursor, self.name, &[argument], || self.definition.to_owned());
    }
}

/// Makes `is_in_march` true while a pixel's first ray march is calling its distance function.
pub(super) fn mark_distance_calls(instrumenter: &mut Instrumenter) {
    instrumenter.glue += VARIABLES;
    let marches = marches::find_marches(instrumenter.module, instrumenter.info, instrumenter.functions);
    for (index, march) in marches.iter().enumerate() {
        mark_march(instrumenter, march, index + 1, &march.distance_calls);
    }
}

/// Makes `is_in_march` true during the calls that lead to the function `target`, in the first ray march that has such
/// calls. Returns whether any march does.
pub(super) fn mark_calls_leading_to(instrumenter: &mut Instrumenter, target: Option<Handle<Function>>) -> bool {
    instrumenter.glue += VARIABLES;
    let callers = functions_leading_to(instrumenter, target);
    let marches = marches::find_marches(instrumenter.module, instrumenter.info, instrumenter.functions);
    let leads_to_target = |call: &Call| callers.contains(&call.callee);

    // A loop may shade its hit point before it ends. So if the target is in a distance function, only the calls that
    // advance the ray count.
    let is_in_distance_function = marches
        .iter()
        .flat_map(|march| &march.distance_calls)
        .any(leads_to_target);
    let mut marked = Vec::new();
    for march in &marches {
        let mut calls = if is_in_distance_function {
            march.distance_calls.clone()
        } else {
            calls_in_loop(instrumenter, march)
        };
        calls.retain(leads_to_target);
        if !calls.is_empty() {
            marked.push((march, calls));
        }
    }

    for (index, (march, calls)) in marked.iter().enumerate() {
        mark_march(instrumenter, march, index + 1, calls);
    }
    !marked.is_empty()
}

/// Returns `target` and all functions that call it, directly or indirectly. One pass is enough, because callees are
/// listed before their callers.
fn functions_leading_to(instrumenter: &Instrumenter, target: Option<Handle<Function>>) -> HashSet<Handle<Function>> {
    let Some(target) = target else {
        return HashSet::new();
    };
    let mut found = HashSet::from([target]);
    for &handle in instrumenter.functions {
        for_each_statement(&instrumenter.module.functions[handle].body, &mut |statement, _| {
            if matches!(statement, Statement::Call { function, .. } if found.contains(function)) {
                found.insert(handle);
            }
        });
    }
    found
}

/// Returns every function call in the loop of a ray march.
fn calls_in_loop(instrumenter: &Instrumenter, march: &March) -> Vec<Call> {
    let mut loops = Vec::new();
    marches::collect_loops(&instrumenter.module.functions[march.function].body, &mut loops);
    let mut calls = Vec::new();
    for block in child_blocks(loops[march.loop_index]) {
        for_each_statement(block, &mut |statement, _| {
            if let Some(call) = Call::from_statement(statement) {
                calls.push(call);
            }
        });
    }
    calls
}

/// Inserts the hooks that maintain `is_in_march` for one ray march: one before its loop, and a pair around each of
/// `calls` in the loop. `number` identifies the march at run time.
fn mark_march(instrumenter: &mut Instrumenter, march: &March, number: usize, calls: &[Call]) {
    let surround_call = |instrumenter: &mut Instrumenter, cursor: &mut Cursor, statement: Statement, span: Span| {
        if Call::from_statement(&statement).is_some_and(|call| calls.contains(&call)) {
            BEFORE_CALL.insert(instrumenter, cursor, number);
            cursor.block.push(statement, span);
            AFTER_CALL.insert(instrumenter, cursor, number);
        } else {
            cursor.block.push(statement, span);
        }
    };

    let mut loop_index = 0;
    instrumenter.rewrite_function(march.function, |instrumenter, cursor, mut statement, span| {
        if matches!(statement, Statement::Loop { .. }) {
            if loop_index == march.loop_index {
                BEFORE_LOOP.insert(instrumenter, cursor, number);
                for child in child_blocks_mut(&mut statement) {
                    ir::rewrite_statements(child, &mut |inner, span, block| {
                        let function = &mut *cursor.function;
                        surround_call(instrumenter, &mut Cursor { function, block }, inner, span);
                    });
                }
            }
            loop_index += 1;
        }
        cursor.block.push(statement, span);
    });
}
