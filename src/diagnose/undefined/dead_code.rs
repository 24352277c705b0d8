//! Finds code that a compile-time constant may switch off, as in `if (N > 1) x /= N - 1;`. Such code gets no warnings.

use std::collections::HashSet;

use crate::syntax::Code;
use crate::syntax::tree::{ExpressionId, ExpressionKind, NameResolution, NameRole, SymbolKind};

/// Returns, for each token of `code`, whether a constant condition may keep it from running. The conditions are not
/// evaluated, so both branches of such an `if` are marked.
pub fn maybe_dead_tokens(code: &Code) -> Vec<bool> {
    let tree = code.tree();
    let constant_conditions = find_constant_conditions(code);
    let mut maybe_dead = vec![false; code.len()];

    for expression in &tree.expressions {
        let guard = match expression.kind {
            ExpressionKind::Conditional { condition, .. } => condition,
            ExpressionKind::Binary { operator, left, .. } if is_short_circuit(code.text(operator)) => left,
            _ => continue,
        };
        if constant_conditions.contains(&guard) {
            maybe_dead[expression.tokens.clone()].fill(true);
        }
    }

    for &condition in &tree.conditions {
        if !constant_conditions.contains(&condition) {
            continue;
        }
        let at = tree[condition].tokens.start;
        // A statement comes after those nested in it, so the first match is the innermost.
        let Some(statement) = tree.statements.iter().find(|statement| statement.tokens.contains(&at)) else {
            continue;
        };
        // A jump in the statement may also skip the rest of the function.
        let mut guarded = statement.tokens.clone();
        let has_jump = guarded
            .clone()
            .any(|at| matches!(code.text(at), "return" | "break" | "continue" | "discard"));
        if has_jump && let Some(function) = tree.enclosing_function(at) {
            guarded.end = function.tokens.end;
        }
        maybe_dead[guarded].fill(true);
    }
    maybe_dead
}

fn is_short_circuit(operator: &str) -> bool {
    matches!(operator, "&&" | "||")
}

/// Returns the expressions whose value constants alone may decide. These are the expressions that consist only of
/// constants, and any `&&`, `||`, unary operator or parentheses with such an expression as an operand.
fn find_constant_conditions(code: &Code) -> HashSet<ExpressionId> {
    let tree = code.tree();
    let mut constant_expressions = HashSet::new();
    let mut conditions = HashSet::new();
    for id in tree.expression_ids() {
        let expression = &tree[id];
        let operands = expression.kind.operands();
        let is_constant = match expression.kind {
            ExpressionKind::Name | ExpressionKind::Type { .. } => is_constant_name(code, expression.tokens.start),
            _ => operands.iter().all(|operand| constant_expressions.contains(operand)),
        };
        let one_operand_can_decide = match expression.kind {
            ExpressionKind::Binary { operator, .. } => is_short_circuit(code.text(operator)),
            ExpressionKind::Parenthesized(_) | ExpressionKind::Unary { .. } => true,
            _ => false,
        };
        if is_constant {
            constant_expressions.insert(id);
        }
        if is_constant || (one_operand_can_decide && operands.iter().any(|operand| conditions.contains(operand))) {
            conditions.insert(id);
        }
    }
    conditions
}

/// Whether the name at token position `at` may occur in a constant expression: a constant, or a built-in function or
/// type.
fn is_constant_name(code: &Code, at: usize) -> bool {
    let Some(identifier) = code.tree().identifiers[at] else {
        return true;
    };
    match identifier.resolves_to {
        NameResolution::Symbol(symbol) => code.tree()[symbol].kind == SymbolKind::Constant,
        NameResolution::Predeclared => identifier.role != NameRole::Value,
        NameResolution::Unknown => false,
    }
}
