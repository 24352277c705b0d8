//! Finds the operations that only step or test a loop counter, such as `i++` and `i < 20`.
//!
//! A counter has the same value for every pixel in each iteration. Drivers unroll such a loop, or count on a scalar
//! unit that runs alongside the pixels' own arithmetic, so the counting adds almost nothing to an iteration.

use naga::{BinaryOperator as Op, Block, Expression, Function, Handle, LocalVariable, Statement};

use crate::compile::ir::{child_blocks, for_each_statement};
use crate::compile::rewrite::trip_count::is_lone_break;

/// Returns the expressions that step the counters of `loop_statement`, and those that compare them with their bounds.
///
/// `body` is the whole body of `function`. `is_invariant` says whether a value is the same for all pixels and
/// iterations.
pub(super) fn counter_expressions(
    function: &Function,
    body: &Block,
    loop_statement: &Statement,
    is_invariant: &dyn Fn(Handle<Expression>) -> bool,
) -> Vec<Handle<Expression>> {
    let mut iteration = Vec::new();
    for block in child_blocks(loop_statement) {
        collect_unconditional(block, &mut iteration);
    }
    let mut found = Vec::new();
    for statement in &iteration {
        let Some((counter, step)) = store_to_local(function, statement) else {
            continue;
        };
        if !is_step_of(function, step, counter, is_invariant)
            || !is_same_for_all_pixels(function, body, counter, is_invariant)
        {
            continue;
        }
        let tests = counter_tests(function, &iteration, counter, step, is_invariant);
        if !tests.is_empty() {
            found.push(step);
            found.extend(tests);
        }
    }
    found
}

/// Appends the statements of a loop's `block` that are not inside a branch or an inner loop. The `if` of the loop's own
/// condition does not count as a branch.
fn collect_unconditional<'a>(block: &'a Block, iteration: &mut Vec<&'a Statement>) {
    for statement in block {
        match statement {
            Statement::Block(inner) => collect_unconditional(inner, iteration),
            Statement::If { accept, reject, .. } if is_lone_break(reject) => {
                collect_unconditional(accept, iteration);
            }
            _ => iteration.push(statement),
        }
    }
}

/// Returns the variable and the value, if the statement assigns to a whole local variable.
fn store_to_local(function: &Function, statement: &Statement) -> Option<(Handle<LocalVariable>, Handle<Expression>)> {
    let Statement::Store { pointer, value } = *statement else {
        return None;
    };
    match function.expressions[pointer] {
        Expression::LocalVariable(local) => Some((local, value)),
        _ => None,
    }
}

/// Returns whether `value` reads the local variable `counter`.
fn is_load_of(function: &Function, value: Handle<Expression>, counter: Handle<LocalVariable>) -> bool {
    let Expression::Load { pointer } = function.expressions[value] else {
        return false;
    };
    function.expressions[pointer] == Expression::LocalVariable(counter)
}

/// Returns whether `value` is `counter` plus or minus an amount that is the same for all pixels and iterations.
fn is_step_of(
    function: &Function,
    value: Handle<Expression>,
    counter: Handle<LocalVariable>,
    is_invariant: &dyn Fn(Handle<Expression>) -> bool,
) -> bool {
    match function.expressions[value] {
        Expression::Binary {
            op: Op::Add | Op::Subtract,
            left,
            right,
        } => is_load_of(function, left, counter) && is_invariant(right),
        _ => false,
    }
}

/// Returns whether a loop counter is the same for all pixels: every store to it in the function's `body` either assigns
/// an invariant value or steps it by an invariant amount.
fn is_same_for_all_pixels(
    function: &Function,
    body: &Block,
    counter: Handle<LocalVariable>,
    is_invariant: &dyn Fn(Handle<Expression>) -> bool,
) -> bool {
    let mut is_uniform = true;
    for_each_statement(body, &mut |statement, _| {
        if let Some((local, value)) = store_to_local(function, statement)
            && local == counter
        {
            is_uniform &= is_invariant(value) || is_step_of(function, value, counter, is_invariant);
        }
    });
    is_uniform
}

/// Finds the comparisons in a loop's `iteration` between an invariant bound and the counter, or its stepped value
/// `step`. Returns each comparison followed by its bound.
fn counter_tests(
    function: &Function,
    iteration: &[&Statement],
    counter: Handle<LocalVariable>,
    step: Handle<Expression>,
    is_invariant: &dyn Fn(Handle<Expression>) -> bool,
) -> Vec<Handle<Expression>> {
    let is_counter = |value| value == step || is_load_of(function, value, counter);
    let mut tests = Vec::new();
    for statement in iteration {
        let Statement::Emit(range) = statement else {
            continue;
        };
        for test in range.clone() {
            let Expression::Binary {
                op: Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual | Op::Equal | Op::NotEqual,
                left,
                right,
            } = function.expressions[test]
            else {
                continue;
            };
            if is_counter(left) && is_invariant(right) {
                tests.extend([test, right]);
            } else if is_counter(right) && is_invariant(left) {
                tests.extend([test, left]);
            }
        }
    }
    tests
}
