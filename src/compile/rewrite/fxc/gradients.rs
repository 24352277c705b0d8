//! X3511: FXC unrolls a loop that has a derivative in it and that pixels may leave apart, and fails where it cannot.
//!
//! In such a loop, and in what it calls, a lookup reads level 0 and a derivative is zero. Browsers do the same on Windows.

use naga::{Arena, BinaryOperator, Block, Expression, Function, Handle, Module, SampleLevel, Statement};

use crate::compile::glue::redirect_calls;
use crate::compile::ir;
use crate::compile::rewrite::guard::exits;

/// Each function gets a twin with no derivatives, for such loops to call.
pub fn apply(module: &mut Module) {
    let (mut moved, mut twins) = (Vec::new(), Vec::new());
    // By the new handles.
    let mut twin_of: Vec<Handle<Function>> = Vec::new();
    for (_, mut function, span) in std::mem::take(&mut module.functions).drain() {
        let has_gradients = function
            .expressions
            .iter()
            .any(|(_, expression)| without_gradient(expression).is_some());
        let mut calls_gradients = false;
        ir::for_each_statement(&function.body, &mut |statement, _| {
            if let Statement::Call { function: callee, .. } = statement {
                calls_gradients |= twins[callee.index()] != moved[callee.index()];
            }
        });
        redirect_calls(&mut function, &moved);
        let twin = (has_gradients || calls_gradients).then(|| {
            let mut twin = function.clone();
            flatten(&mut twin.body, &mut twin.expressions, &twin_of, true);
            module.functions.append(twin, span)
        });
        flatten(&mut function.body, &mut function.expressions, &twin_of, false);
        let handle = module.functions.append(function, span);
        let twin = twin.unwrap_or(handle);
        twin_of.resize(handle.index() + 1, twin);
        moved.push(handle);
        twins.push(twin);
    }
    for entry in &mut module.entry_points {
        redirect_calls(&mut entry.function, &moved);
        flatten(
            &mut entry.function.body,
            &mut entry.function.expressions,
            &twin_of,
            false,
        );
    }
}

fn flatten(block: &mut Block, expressions: &mut Arena<Expression>, twin_of: &[Handle<Function>], is_apart: bool) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Emit(range) if is_apart => {
                for at in range.clone() {
                    if let Some(flat) = without_gradient(&expressions[at]) {
                        expressions[at] = flat;
                    }
                }
            }
            Statement::Call { function, result, .. } if is_apart => {
                *function = twin_of[function.index()];
                result
                    .iter()
                    .for_each(|&result| expressions[result] = Expression::CallResult(*function));
            }
            _ => {}
        }
        let has_early_exit = match statement {
            Statement::Loop { body, break_if, .. } => exits(body) + usize::from(break_if.is_some()) > 1,
            _ => false,
        };
        let is_apart = is_apart || has_early_exit;
        ir::child_blocks_mut(statement)
            .into_iter()
            .for_each(|child| flatten(child, expressions, twin_of, is_apart));
    }
}

fn without_gradient(expression: &Expression) -> Option<Expression> {
    let mut flat = expression.clone();
    match &mut flat {
        Expression::ImageSample {
            level: level @ (SampleLevel::Auto | SampleLevel::Bias(_)),
            ..
        } => *level = SampleLevel::Zero,
        &mut Expression::Derivative { expr, .. } => {
            flat = Expression::Binary {
                op: BinaryOperator::Subtract,
                left: expr,
                right: expr,
            }
        }
        _ => return None,
    }
    Some(flat)
}
