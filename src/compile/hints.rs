//! Advice on the errors that beginners meet most.

use super::interface::VARIABLES;
use crate::diagnostic::{Diagnostic, nearest};
use crate::project::Pass;
use crate::project::lexer::Token;

/// Adds what helps with `error`, which a compiler reported at `token`.
pub fn add(error: Diagnostic, token: &Token, pass: &Pass) -> Diagnostic {
    let message = error.message.as_str();
    let is_unknown_name = message.contains("undeclared identifier") || message.contains("no definition in scope");
    let hint = if is_unknown_name { similar_name(token, pass) } else { None };
    hint.into_iter().fold(error, Diagnostic::hint)
}

fn similar_name(token: &Token, pass: &Pass) -> Option<String> {
    let typed = token.text.trim_start_matches(super::front::USER_PREFIX);
    let uniforms = VARIABLES.iter().map(|variable| variable.name).filter(|name| name.starts_with('i'));
    let own = pass.tokens.iter().filter(|other| other.is_word() && !other.is(typed)).map(|other| other.text.as_str());
    nearest(typed, uniforms.chain(own)).map(|name| format!("did you mean `{name}`?"))
}
