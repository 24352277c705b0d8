//! naga ends every function with a `return`, and then refuses one with no value although nothing can reach it.

use naga::{Block, Expression, Module, Span, Statement};

use crate::compile::ir::child_blocks_mut;

/// Gives a value to each `return` that comes after a loop which nothing breaks out of.
pub fn fill_unreachable(module: &mut Module) {
    for (_, function) in module.functions.iter_mut() {
        let Some(result) = &function.result else { continue };
        let zero = function
            .expressions
            .append(Expression::ZeroValue(result.ty), Span::UNDEFINED);
        fill(&mut function.body, true, &Statement::Return { value: Some(zero) });
    }
}

/// How control can leave a block, other than by `return` or `continue`.
#[derive(Clone, Copy)]
struct Exits {
    at_end: bool,
    by_break: bool,
}

fn fill(block: &mut Block, is_reached: bool, filled: &Statement) -> Exits {
    let mut exits = Exits {
        at_end: is_reached,
        by_break: false,
    };
    for statement in block.iter_mut() {
        let inner: Vec<_> = child_blocks_mut(statement)
            .into_iter()
            .map(|child| fill(child, exits.at_end, filled))
            .collect();
        let (ends, breaks) = (inner.iter().any(|one| one.at_end), inner.iter().any(|one| one.by_break));
        match statement {
            Statement::Return { value: None } if !exits.at_end => *statement = filled.clone(),
            Statement::Return { .. } | Statement::Continue => exits.at_end = false,
            Statement::Break => {
                exits = Exits {
                    at_end: false,
                    by_break: exits.by_break || exits.at_end,
                }
            }
            Statement::Loop { break_if, .. } => exits.at_end &= breaks || break_if.is_some(),
            Statement::Switch { .. } => exits.at_end &= ends || breaks,
            Statement::If { .. } | Statement::Block(_) => {
                exits = Exits {
                    at_end: ends,
                    by_break: exits.by_break || breaks,
                }
            }
            _ => {}
        }
    }
    exits
}
