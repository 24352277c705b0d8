//! Finds the work that only counts a loop's rounds, such as `i < 20` and `i++`.
//!
//! A counter is the same for every pixel in each round. Drivers unroll such a loop, or count on a scalar unit that runs
//! beside the pixels' own arithmetic, so the counting adds next to nothing to a round.

use naga::{BinaryOperator as Op, Block, Expression, Function, Handle, LocalVariable, Statement};

use crate::compile::ir::{child_blocks, for_each_statement};

/// Returns the expressions that step the counters of `loop_statement`, and those that compare them with their bounds.
/// `body` is the whole body of `function`, and `is_steady` tells whether a value is the same for all pixels and rounds.
pub(super) fn counting_in(
    function: &Function,
    body: &Block,
    loop_statement: &Statement,
    is_steady: &dyn Fn(Handle<Expression>) -> bool,
) -> Vec<Handle<Expression>> {
    let mut round = Vec::new();
    for block in child_blocks(loop_statement) {
        add_unconditional(block, &mut round);
    }
    let mut counting = Vec::new();
    for statement in &round {
        let Some((counter, step)) = store_to_local(function, statement) else {
            continue;
        };
        if !is_step_of(function, step, counter, is_steady) || !starts_steady(function, body, counter, is_steady) {
            continue;
        }
        let tests = tests_of(function, &round, counter, step, is_steady);
        if !tests.is_empty() {
            counting.push(step);
            counting.extend(tests);
        }
    }
    counting
}

/// Adds the statements of `block` that are in no branch and in no inner loop.
fn add_unconditional<'a>(block: &'a Block, round: &mut Vec<&'a Statement>) {
    for statement in block {
        match statement {
            Statement::Block(inner) => add_unconditional(inner, round),
            // The loop's own condition.
            Statement::If { accept, reject, .. } if matches!(reject[..], [Statement::Break]) => {
                add_unconditional(accept, round);
            }
            _ => round.push(statement),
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

fn is_load_of(function: &Function, value: Handle<Expression>, counter: Handle<LocalVariable>) -> bool {
    let Expression::Load { pointer } = function.expressions[value] else {
        return false;
    };
    function.expressions[pointer] == Expression::LocalVariable(counter)
}

/// Returns whether `value` is the counter plus or minus a steady amount.
fn is_step_of(
    function: &Function,
    value: Handle<Expression>,
    counter: Handle<LocalVariable>,
    is_steady: &dyn Fn(Handle<Expression>) -> bool,
) -> bool {
    match function.expressions[value] {
        Expression::Binary {
            op: Op::Add | Op::Subtract,
            left,
            right,
        } => is_load_of(function, left, counter) && is_steady(right),
        _ => false,
    }
}

/// Returns whether the counter is only ever stepped or given a steady value.
fn starts_steady(
    function: &Function,
    body: &Block,
    counter: Handle<LocalVariable>,
    is_steady: &dyn Fn(Handle<Expression>) -> bool,
) -> bool {
    let mut is_uniform = true;
    for_each_statement(body, &mut |statement, _| {
        if let Some((local, value)) = store_to_local(function, statement)
            && local == counter
        {
            is_uniform &= is_steady(value) || is_step_of(function, value, counter, is_steady);
        }
    });
    is_uniform
}

/// Returns each comparison of the counter with a steady bound, followed by that bound.
fn tests_of(
    function: &Function,
    round: &[&Statement],
    counter: Handle<LocalVariable>,
    step: Handle<Expression>,
    is_steady: &dyn Fn(Handle<Expression>) -> bool,
) -> Vec<Handle<Expression>> {
    let is_count = |value| value == step || is_load_of(function, value, counter);
    let mut tests = Vec::new();
    for statement in round {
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
            if is_count(left) && is_steady(right) {
                tests.extend([test, right]);
            } else if is_count(right) && is_steady(left) {
                tests.extend([test, left]);
            }
        }
    }
    tests
}
