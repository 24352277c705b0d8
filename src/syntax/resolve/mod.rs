//! Semantic analysis of a parsed tree. `scopes` first finds the declaration that each name refers to. `typing` then
//! infers the type of each expression, and uses the types to resolve fields and overloads.

mod scopes;
mod typing;

use super::Language;
use super::lexer::Token;
use super::tree::Tree;

/// Resolves the names and infers the types in a `tree` that was just parsed from `tokens`.
pub fn resolve(tree: &mut Tree, tokens: &[Token], language: Language) {
    scopes::resolve_names(tree, tokens, language);
    typing::infer_types(tree, tokens, language);
}
