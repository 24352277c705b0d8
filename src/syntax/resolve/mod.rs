//! Gives each name its meaning and each expression its type.

mod scopes;
mod typing;

use super::Language;
use super::lexer::Token;
use super::tree::Tree;

pub fn resolve(tree: &mut Tree, tokens: &[Token], language: Language) {
    scopes::bind_names(tree, tokens, language);
    typing::infer(tree, tokens, language);
}
