//! Estimates from its code alone how much work a pass does for one pixel. That tells whether adaptive shading can gain.

use naga::{Block, Expression, Function, Handle, Module, Statement};

use super::ir::child_blocks;
use super::rewrite::possible_values::PossibleValues;
use super::rewrite::trip_count::TripCounter;

/// A pass with fewer operations costs less to shade than its pixels cost to classify and interpolate.
const MIN_EXPENSIVE_OPERATIONS: u64 = 2000;
/// A texture lookup counts as this many operations.
const LOOKUP_OPERATIONS: u64 = 20;

/// Returns whether a pixel may run enough operations to be worth skipping. A loop with no provable bound may.
///
/// `functions` lists the functions that the entry point reaches, with callees before their callers.
pub fn may_be_expensive(module: &Module, functions: &[Handle<Function>]) -> bool {
    let values = PossibleValues::analyze(module, functions);
    let mut operations_per_call = vec![0; module.functions.len()];
    for &handle in functions {
        let function = &module.functions[handle];
        let counter = TripCounter {
            values: &values,
            handle,
            function,
        };
        let operations = count_operations(&counter, &operations_per_call, &function.body, true);
        if operations >= MIN_EXPENSIVE_OPERATIONS {
            return true;
        }
        operations_per_call[handle.index()] = operations;
    }
    false
}

/// Returns the most operations that `block` can run, up to [`MIN_EXPENSIVE_OPERATIONS`]. `runs_once` says that the
/// block is not inside a loop of its function.
fn count_operations(counter: &TripCounter, operations_per_call: &[u64], block: &Block, runs_once: bool) -> u64 {
    let mut total = 0;
    for (index, statement) in block.iter().enumerate() {
        let is_loop = matches!(statement, Statement::Loop { .. });
        let mut inner = 0;
        for child in child_blocks(statement) {
            inner += count_operations(counter, operations_per_call, child, runs_once && !is_loop);
        }
        total += match statement {
            Statement::Emit(range) => {
                let expressions = range.clone().map(|value| &counter.function.expressions[value]);
                expressions.map(expression_operations).sum()
            }
            Statement::Call { function, .. } => operations_per_call[function.index()],
            Statement::Loop { .. } => {
                let trips = counter.max_trips(&block[..index], statement, runs_once, MIN_EXPENSIVE_OPERATIONS);
                trips.unwrap_or(MIN_EXPENSIVE_OPERATIONS) * inner.max(1)
            }
            _ => inner,
        };
    }
    total.min(MIN_EXPENSIVE_OPERATIONS)
}

/// Returns the weight of one expression. Loads, swizzles and the like only name registers, and cost nothing.
fn expression_operations(expression: &Expression) -> u64 {
    match expression {
        Expression::ImageSample { .. } | Expression::ImageLoad { .. } => LOOKUP_OPERATIONS,
        Expression::Math { .. } => 4,
        Expression::Unary { .. } | Expression::Binary { .. } | Expression::Select { .. } | Expression::As { .. } => 1,
        _ => 0,
    }
}
