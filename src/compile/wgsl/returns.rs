//! Works around naga's implicit `return`. naga adds a `return` without a value to the end of every function, and then
//! rejects it in a function that has a result, even if that `return` is unreachable.

use naga::{Block, Expression, Module, Span, Statement};

use crate::compile::ir::child_blocks_mut;

/// In each function that has a result, makes every unreachable `return` without a value return zero. Such a `return`
/// follows an infinite loop, for example.
pub fn fix_unreachable_returns(module: &mut Module) {
    for (_, function) in module.functions.iter_mut() {
        let Some(result) = &function.result else { continue };
        let zero = function
            .expressions
            .append(Expression::ZeroValue(result.ty), Span::UNDEFINED);
        fix_block(&mut function.body, true, &Statement::Return { value: Some(zero) });
    }
}

/// The ways in which control can leave a block, other than by `return` or `continue`.
#[derive(Clone, Copy)]
struct Exits {
    reaches_end: bool,
    breaks: bool,
}

/// Replaces each unreachable `return` without a value in `block` by `return_zero`, and returns how control can leave
/// the block. `is_reachable` is whether control can enter it.
fn fix_block(block: &mut Block, is_reachable: bool, return_zero: &Statement) -> Exits {
    // During the loop, `reaches_end` is whether the current statement is reachable.
    let mut exits = Exits {
        reaches_end: is_reachable,
        breaks: false,
    };
    for statement in block.iter_mut() {
        let mut child_reaches_end = false;
        let mut child_breaks = false;
        for child in child_blocks_mut(statement) {
            let child_exits = fix_block(child, exits.reaches_end, return_zero);
            child_reaches_end |= child_exits.reaches_end;
            child_breaks |= child_exits.breaks;
        }
        match statement {
            Statement::Return { value: None } if !exits.reaches_end => *statement = return_zero.clone(),
            Statement::Return { .. } | Statement::Continue => exits.reaches_end = false,
            Statement::Break => {
                exits.breaks |= exits.reaches_end;
                exits.reaches_end = false;
            }
            Statement::Loop { break_if, .. } => exits.reaches_end &= child_breaks || break_if.is_some(),
            Statement::Switch { .. } => exits.reaches_end &= child_reaches_end || child_breaks,
            Statement::If { .. } | Statement::Block(_) => {
                exits.reaches_end = child_reaches_end;
                exits.breaks |= child_breaks;
            }
            _ => {}
        }
    }
    exits
}
