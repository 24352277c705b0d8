//! Tells an instrument, through the glue's variable `is_in_march`, when a pixel is inside its first march.
//!
//! The first march is the camera's ray, and its last step is at the surface. Later ones are for shadows, reflections
//! and further samples, and they call the same distance function, as normals and occlusion do.

use std::collections::HashSet;

use naga::{Function, Handle, Span, Statement};

use super::marches::{self, Call, March};
use super::{Cursor, Instrumenter};
use crate::compile::ir::{self, child_blocks, child_blocks_mut, for_each_statement};

/// `first_march` is the number of the pixel's first march, from 1. It is 0 before that march.
const VARIABLES: &str = "var<private> first_march: u32; var<private> is_in_march: bool;\n";
/// Runs before a march's loop. If that loop has run before, the first march is over.
const START: &str = "(march: u32) { if first_march == march { first_march = 0xffffffffu; } }";
const ENTER: &str = "(march: u32) {
    if first_march == 0u { first_march = march; }
    if first_march == march { is_in_march = true; }
}";
const LEAVE: &str = "(march: u32) { if first_march == march { is_in_march = false; } }";

/// Makes `is_in_march` true while the first march is in its distance function.
pub(super) fn mark_distance_calls(shop: &mut Instrumenter) {
    shop.glue += VARIABLES;
    for (index, march) in marches::find(shop.module, shop.info, shop.functions).iter().enumerate() {
        mark(shop, march, index + 1, &march.distance_calls);
    }
}

/// Makes `is_in_march` true whenever `target` is called by the first march that leads to it. Returns whether any does.
pub(super) fn mark_calls_leading_to(shop: &mut Instrumenter, target: Option<Handle<Function>>) -> bool {
    shop.glue += VARIABLES;
    let leading = functions_leading_to(shop, target);
    let marches = marches::find(shop.module, shop.info, shop.functions);
    let leads_there = |call: &Call| leading.contains(&call.callee);

    // A loop may shade its hit before it ends. What a distance function runs counts only in the march's own steps.
    let is_in_distance_function = marches.iter().flat_map(|march| &march.distance_calls).any(leads_there);
    let mut marked = Vec::new();
    for march in &marches {
        let mut calls = if is_in_distance_function {
            march.distance_calls.clone()
        } else {
            calls_in(shop, march)
        };
        calls.retain(leads_there);
        if !calls.is_empty() {
            marked.push((march, calls));
        }
    }
    for (index, (march, calls)) in marked.iter().enumerate() {
        mark(shop, march, index + 1, calls);
    }
    !marked.is_empty()
}

/// Returns `target` and the functions that call it, directly or not.
fn functions_leading_to(shop: &Instrumenter, target: Option<Handle<Function>>) -> HashSet<Handle<Function>> {
    let mut leading = HashSet::from_iter(target);
    for &handle in shop.functions {
        for_each_statement(&shop.module.functions[handle].body, &mut |statement, _| {
            if matches!(statement, Statement::Call { function, .. } if leading.contains(function)) {
                leading.insert(handle);
            }
        });
    }
    leading
}

fn calls_in(shop: &Instrumenter, march: &March) -> Vec<Call> {
    let mut loops = Vec::new();
    marches::collect_loops(&shop.module.functions[march.function].body, &mut loops);
    let mut calls = Vec::new();
    for block in child_blocks(loops[march.loop_index]) {
        for_each_statement(block, &mut |statement, _| calls.extend(Call::of(statement)));
    }
    calls
}

/// Puts the glue's functions before the march's loop, and around each of `calls` in it.
fn mark(shop: &mut Instrumenter, march: &March, number: usize, calls: &[Call]) {
    let notify = |shop: &mut Instrumenter, at: &mut Cursor, name: &str, definition: &str| {
        let argument = at.number(number);
        shop.call(at, name, &[argument], || definition.to_owned());
    };
    let bracket = |shop: &mut Instrumenter, at: &mut Cursor, statement: Statement, span: Span| {
        if Call::of(&statement).is_some_and(|call| calls.contains(&call)) {
            notify(shop, at, "march_enter", ENTER);
            at.block.push(statement, span);
            notify(shop, at, "march_leave", LEAVE);
        } else {
            at.block.push(statement, span);
        }
    };
    let mut loop_index = 0;
    shop.rewrite(march.function, |shop, at, mut statement, span| {
        if matches!(statement, Statement::Loop { .. }) {
            if loop_index == march.loop_index {
                notify(shop, at, "march_start", START);
                for child in child_blocks_mut(&mut statement) {
                    ir::rewrite_statements(child, &mut |inner, span, block| {
                        let function = &mut *at.function;
                        bracket(shop, &mut Cursor { function, block }, inner, span);
                    });
                }
            }
            loop_index += 1;
        }
        at.block.push(statement, span);
    });
}
