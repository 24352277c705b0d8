//! Turns glslang's log into a diagnostic, in the words that the user wrote.

use crate::compile::frontend::{USER_PREFIX, error_at};
use crate::diagnostic::{Diagnostic, Error};
use crate::project::Pass;
use crate::syntax::lexer::Token;
use crate::syntax::source::Sources;

/// glslang's words, and ours. Longer phrases come before those that they contain.
const PHRASES: [(&str, &str); 20] = [
    ("memory exhausted", "statements nest past glslang\'s limit"),
    ("highp ", ""),
    ("mediump ", ""),
    (" temp ", ""),
    (" global ", ""),
    (" const (read only) ", ""),
    ("' const ", "'"),
    ("' uniform ", "'"),
    ("' in ", "'"),
    ("' inout ", "'"),
    ("' out ", "'"),
    ("LEFT_PAREN", "`(`"),
    ("RIGHT_PAREN", "`)`"),
    ("LEFT_BRACE", "`{`"),
    ("RIGHT_BRACE", "`}`"),
    ("SEMICOLON", "`;`"),
    ("COMMA", "`,`"),
    ("IDENTIFIER", "a name"),
    (" (or there is no acceptable conversion)", ""),
    (
        "no matching overloaded function found",
        "no function of this name takes these arguments",
    ),
];

/// Only the first error counts: glslang's later ones follow from it.
pub fn explain(
    log: &str,
    token_on: impl Fn(usize) -> Option<usize>,
    tokens: &[Token],
    pass: &Pass,
    sources: &Sources,
) -> Error {
    let first = log
        .lines()
        .find_map(|line| line.strip_prefix("ERROR: "))
        .unwrap_or(log.trim());
    let located = first.strip_prefix("0:").and_then(|rest| rest.split_once(": "));
    let Some((at, text)) = located.and_then(|(line, text)| Some((token_on(line.parse().ok()?)?, text))) else {
        return link_error(log, first, tokens, sources).into();
    };
    let (subject, cause) = text
        .strip_prefix('\'')
        .and_then(|rest| rest.split_once("' : "))
        .unwrap_or(("", text));
    let cause = tidy(cause);
    let at = subject_before(subject, at, tokens);
    let token = &tokens[at];

    let main = tokens
        .iter()
        .rposition(|token| token.is("main"))
        .unwrap_or(tokens.len());
    let message = if at > main {
        format!(
            "the entry point must be declared as `{}`",
            pass.role.signature(pass.language())
        )
    } else if cause.starts_with("syntax error") {
        let expected = cause
            .split_once(", expecting")
            .map(|(_, rest)| format!("; expected{rest}"))
            .unwrap_or_default();
        format!("syntax error: unexpected `{}`{expected}", token.text)
    } else if cause.starts_with("function does not return a value") {
        "this function does not return a value".into()
    } else if subject.is_empty() {
        cause
    } else {
        format!(
            "`{}`: {cause}",
            subject.replace(USER_PREFIX, "").trim_start_matches("hs_")
        )
    };
    error_at(token, &message, sources).into()
}

/// glslang reports a call at its closing bracket. The name that the message is about is the better place.
fn subject_before(subject: &str, at: usize, tokens: &[Token]) -> usize {
    let mut depth = 0;
    for (position, token) in tokens[..=at].iter().enumerate().rev() {
        depth += i32::from(token.is(")")) - i32::from(token.is("("));
        if token.is(subject) && depth <= 0 {
            return position;
        } else if position < at && (token.is(";") || token.is("{")) {
            break;
        }
    }
    at
}

/// The linker gives no line, but names the function on the log's next one.
fn link_error(log: &str, first: &str, tokens: &[Token], sources: &Sources) -> Diagnostic {
    let named = log.split(USER_PREFIX).nth(1).and_then(|rest| rest.split('(').next());
    let token = named.and_then(|name| {
        tokens
            .iter()
            .rfind(|token| token.text.strip_prefix(USER_PREFIX) == Some(name))
    });
    match token {
        Some(token) if first.contains("Recursion") => error_at(
            token,
            &format!("`{}` calls itself, and shaders cannot recurse", token.text),
            sources,
        ),
        Some(token) if first.contains("No function definition") => error_at(
            token,
            &format!("`{}` is declared and called, but never defined", token.text),
            sources,
        ),
        _ => Diagnostic::error(tidy(first).replace(USER_PREFIX, "")),
    }
}

fn tidy(cause: &str) -> String {
    let mut text = PHRASES
        .iter()
        .fold(cause.to_owned(), |text, (theirs, ours)| text.replace(theirs, ours));
    for rows in 2..=4 {
        for (scalar, prefix) in [("float", ""), ("int", "i"), ("uint", "u"), ("bool", "b")] {
            text = text.replace(
                &format!("{rows}-component vector of {scalar}"),
                &format!("{prefix}vec{rows}"),
            );
        }
        text = text.replace(&format!("{rows}X{rows} matrix of float"), &format!("mat{rows}"));
    }
    text.replace('\'', "`").split_whitespace().collect::<Vec<_>>().join(" ")
}
