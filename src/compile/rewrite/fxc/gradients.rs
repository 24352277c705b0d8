//! Removes derivatives from divergent loops, which are loops that pixels may leave in different iterations.
//!
//! FXC unrolls such a loop if it contains a derivative, and fails with error X3511 if it cannot. So in a divergent
//! loop, and in the functions that it calls, a texture lookup reads mip level 0 and a derivative is zero. Browsers do
//! the same on Windows.

use naga::{Arena, BinaryOperator, Block, Expression, Function, Handle, Module, SampleLevel, Statement};

use crate::compile::glue::redirect_calls;
use crate::compile::ir;
use crate::compile::rewrite::guard::count_exits;

/// Removes the derivatives from all divergent loops in the module.
///
/// Each function that takes derivatives, directly or through calls, gets a copy without them for such loops to call. A
/// callee must precede its callers in naga's arena, so the arena is rebuilt with the copies in place.
pub fn apply(module: &mut Module) {
    // The new handle of each function, by its old index.
    let mut new_handles = Vec::new();
    // The version without derivatives of each function, by its new index. That may be the function itself.
    let mut gradient_free: Vec<Handle<Function>> = Vec::new();
    for (_, mut function, span) in std::mem::take(&mut module.functions).drain() {
        redirect_calls(&mut function, &new_handles);
        let mut copy_handle = None;
        if takes_gradients(&function, &gradient_free) {
            let mut copy = function.clone();
            remove_gradients(&mut copy.body, &mut copy.expressions, &gradient_free, true);
            copy_handle = Some(module.functions.append(copy, span));
        }
        remove_gradients(&mut function.body, &mut function.expressions, &gradient_free, false);
        let handle = module.functions.append(function, span);
        gradient_free.resize(handle.index() + 1, copy_handle.unwrap_or(handle));
        new_handles.push(handle);
    }

    for entry in &mut module.entry_points {
        let function = &mut entry.function;
        redirect_calls(function, &new_handles);
        remove_gradients(&mut function.body, &mut function.expressions, &gradient_free, false);
    }
}

/// Returns whether `function` needs derivatives itself, or calls a function that does. `gradient_free` maps each callee
/// to its version without derivatives, which is the callee itself if it needs none.
fn takes_gradients(function: &Function, gradient_free: &[Handle<Function>]) -> bool {
    let mut expressions = function.expressions.iter();
    let mut found = expressions.any(|(_, expression)| without_gradient(expression).is_some());
    ir::for_each_statement(&function.body, &mut |statement, _| {
        if let Statement::Call { function: callee, .. } = *statement {
            found |= gradient_free[callee.index()] != callee;
        }
    });
    found
}

/// Removes derivatives from the loops in `block` that have an early exit, or with `is_divergent` from all of `block`.
/// Calls in that code are redirected to the version of the callee that `gradient_free` lists.
fn remove_gradients(
    block: &mut Block,
    expressions: &mut Arena<Expression>,
    gradient_free: &[Handle<Function>],
    is_divergent: bool,
) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Emit(range) if is_divergent => {
                for value in range.clone() {
                    if let Some(replacement) = without_gradient(&expressions[value]) {
                        expressions[value] = replacement;
                    }
                }
            }
            Statement::Call { function, result, .. } if is_divergent => {
                *function = gradient_free[function.index()];
                if let Some(result) = *result {
                    expressions[result] = Expression::CallResult(*function);
                }
            }
            _ => {}
        }

        let has_early_exit = match statement {
            Statement::Loop { body, break_if, .. } => count_exits(body) + usize::from(break_if.is_some()) > 1,
            _ => false,
        };
        for child in ir::child_blocks_mut(statement) {
            remove_gradients(child, expressions, gradient_free, is_divergent || has_early_exit);
        }
    }
}

/// Returns a version of `expression` that needs no derivative, or None if it needs none already. A lookup reads mip
/// level 0, and a derivative of `x` becomes `x - x`, which is a zero of the right type.
fn without_gradient(expression: &Expression) -> Option<Expression> {
    let mut replacement = expression.clone();
    match &mut replacement {
        Expression::ImageSample {
            level: level @ (SampleLevel::Auto | SampleLevel::Bias(_)),
            ..
        } => *level = SampleLevel::Zero,
        &mut Expression::Derivative { expr, .. } => {
            replacement = Expression::Binary {
                op: BinaryOperator::Subtract,
                left: expr,
                right: expr,
            }
        }
        _ => return None,
    }
    Some(replacement)
}
