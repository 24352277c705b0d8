//! Removes preprocessor directives from WGSL, for compilers that have no preprocessor.

use super::edit::{Edit, directive_name};
use crate::syntax::lexer::{Token, TokenKind};
use crate::syntax::source::SourceSpan;

/// Returns the edits that turn one `line` of the WGSL file `text` into standard WGSL. Conditionals, pragmas and empty
/// macros are removed, and a macro that is a single value becomes a `const`. Any other macro stays, so that the
/// compiler reports it.
pub fn edits_for_line(line: &[Token], text: &str) -> Vec<Edit> {
    match (directive_name(line), line) {
        (Some("if" | "ifdef" | "ifndef" | "elif" | "else" | "endif" | "pragma"), _) | (Some("define"), [_, _, _]) => {
            vec![Edit::remove_line(line, text)]
        }
        (Some("define"), [hash, _, name, body @ ..]) if is_single_value(body) => {
            let define_and_name = SourceSpan {
                end: name.span.end,
                ..hash.span
            };
            let end = body[body.len() - 1].span.end;
            let after_body = SourceSpan {
                start: end,
                end,
                ..hash.span
            };
            vec![
                Edit::replace(define_and_name, format!("const {} =", name.text)),
                Edit::replace(after_body, ";"),
            ]
        }
        _ => Vec::new(),
    }
}

/// Returns whether a macro's `body` means the same as a constant, whatever operators surround its uses. That is true of
/// `1`, `-A`, `(1 + 2)` and `vec2f(1, 2)`, but not of `1 + 2` or of a function-like macro.
fn is_single_value(body: &[Token]) -> bool {
    // The parameter list of a function-like macro follows its name without a space.
    if !body[0].after_space {
        return false;
    }
    let mut depth = 0;
    for (index, token) in body.iter().enumerate() {
        match token.text.as_str() {
            "(" => depth += 1,
            ")" => depth -= 1,
            "-" if index == 0 => {}
            _ if depth == 0 && token.kind == TokenKind::Punctuation => return false,
            _ => {}
        }
    }
    true
}
