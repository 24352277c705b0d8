//! Finds and removes the statements that contain errors, so that the rest of a pass can be compiled again.

use std::ops::Range;

use crate::syntax::tree::{StatementKind, SymbolKind};
use crate::syntax::{Code, Language};

/// Returns the tokens around position `at`, from just after the previous semicolon or brace up to and including the
/// next one. This approximates a statement without the syntax tree, so it also works in code with syntax errors.
pub fn statement_containing(code: &Code, at: usize) -> Range<usize> {
    let is_boundary = |position: &usize| matches!(code.text(*position), ";" | "{" | "}");
    let start = (0..at).rfind(is_boundary).map_or(0, |boundary| boundary + 1);
    let end = (at..code.len())
        .find(is_boundary)
        .map_or(code.len(), |boundary| boundary + 1);
    start..end
}

/// Returns `code` without the expression statements and variable initializers that contain `error_positions`. Returns
/// None if there are no errors, or if one of them is in code whose removal could cause new errors.
pub fn without_statements(code: &Code, error_positions: &[usize]) -> Option<Code> {
    let mut edits = code.edits();
    for &at in error_positions {
        let tokens = removable_expression(code, at).or_else(|| removable_initializer(code, at))?;
        edits.remove(tokens);
    }
    Some(Code::new(edits.apply()?, code.language()))
}

/// If the token at position `at` is in an expression statement, returns that statement's tokens without its semicolon.
fn removable_expression(code: &Code, at: usize) -> Option<Range<usize>> {
    let statement =
        code.tree().statements.iter().find(|statement| {
            statement.tokens.contains(&at) && matches!(statement.kind, StatementKind::Expression(_))
        })?;
    Some(statement.tokens.start..statement.tokens.end - 1)
}

/// If the token at position `at` is in the `= value` part of a GLSL variable, returns the tokens of that part. Returns
/// None for a constant, an array and any WGSL declaration, because those may not be valid without their initializer.
fn removable_initializer(code: &Code, at: usize) -> Option<Range<usize>> {
    let tree = code.tree();
    for symbol in &tree.symbols {
        let Some(initializer) = symbol.initializer else {
            continue;
        };
        let value_tokens = &tree[initializer].tokens;
        if !(symbol.name..value_tokens.end).contains(&at) {
            continue;
        }
        let is_optional =
            symbol.kind == SymbolKind::Variable && code.language() == Language::Glsl && symbol.ty.array_depth == 0;
        if !is_optional || at == symbol.name {
            return None;
        }
        let equals_sign = value_tokens.start - 1;
        return Some(equals_sign..value_tokens.end);
    }
    None
}
