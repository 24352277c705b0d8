//! Converts glslang's error log to a diagnostic that uses the user's own names and source locations.

use crate::compile::frontend::{USER_PREFIX, error_at};
use crate::diagnostic::{Diagnostic, Error};
use crate::project::Pass;
use crate::syntax::lexer::Token;
use crate::syntax::source::Sources;

/// Phrases in glslang's messages, each with its replacement. Longer phrases come before those that they contain.
const PHRASES: [(&str, &str); 20] = [
    (
        "memory exhausted",
        "statements are nested more deeply than glslang allows",
    ),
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

/// Converts the first error in glslang's `log` to a diagnostic. Later errors are ignored, because they follow from the
/// first.
///
/// `token_on_line` maps a line number in glslang's input to an index into `tokens`.
pub fn error_from_log(
    log: &str,
    token_on_line: impl Fn(usize) -> Option<usize>,
    tokens: &[Token],
    pass: &Pass,
    sources: &Sources,
) -> Error {
    let first_error = log.lines().find_map(|line| line.strip_prefix("ERROR: "));
    let first_error = first_error.unwrap_or(log.trim());
    if let Some(error) = LoggedError::parse(first_error)
        && let Some(reported_token) = token_on_line(error.line)
    {
        let at = find_subject(error.subject, reported_token, tokens);
        let message = user_message(&error, at, tokens, pass);
        return error_at(&tokens[at], &message, sources).into();
    }
    link_error(log, first_error, tokens, sources).into()
}

/// An error in glslang's log, which has the form `0:LINE: 'SUBJECT' : CAUSE`.
struct LoggedError<'a> {
    line: usize,
    /// The name or operator that the error is about. It may be empty.
    subject: &'a str,
    cause: &'a str,
}

impl<'a> LoggedError<'a> {
    /// Splits a line of glslang's log into its parts. Returns `None` if it has no line number, as with errors from the
    /// linker.
    fn parse(text: &'a str) -> Option<Self> {
        let (line, message) = text.strip_prefix("0:")?.split_once(": ")?;
        let quoted = message.strip_prefix('\'').and_then(|rest| rest.split_once("' : "));
        let (subject, cause) = quoted.unwrap_or(("", message));
        Some(Self {
            line: line.parse().ok()?,
            subject,
            cause,
        })
    }
}

/// Returns the message to show the user for glslang's `error`, which concerns the token with index `at`.
fn user_message(error: &LoggedError, at: usize, tokens: &[Token], pass: &Pass) -> String {
    // Our generated `main` comes last, and does little but call the user's entry point.
    let generated_main = tokens.iter().rposition(|token| token.is("main"));
    if generated_main.is_some_and(|main| at > main) {
        let signature = pass.role.signature(pass.language());
        return format!("the entry point must be declared as `{signature}`");
    }

    let cause = reword(error.cause);
    if cause.starts_with("syntax error") {
        let unexpected = format!("syntax error: unexpected `{}`", tokens[at].text);
        match cause.split_once(", expecting") {
            Some((_, expected)) => format!("{unexpected}; expected{expected}"),
            None => unexpected,
        }
    } else if cause.starts_with("function does not return a value") {
        "this function does not return a value".into()
    } else if error.subject.is_empty() {
        cause
    } else {
        let subject = error.subject.replace(USER_PREFIX, "");
        format!("`{}`: {cause}", subject.trim_start_matches("hs_"))
    }
}

/// Searches backwards from the token `reported`, within its statement and outside any closed parentheses, for the token
/// `subject`. Returns its index, or `reported` if there is none.
///
/// glslang reports an error in a call at the closing parenthesis, but the function's name is a better location.
fn find_subject(subject: &str, reported: usize, tokens: &[Token]) -> usize {
    let mut depth = 0;
    for (index, token) in tokens[..=reported].iter().enumerate().rev() {
        if token.is(")") {
            depth += 1;
        } else if token.is("(") {
            depth -= 1;
        }
        if token.is(subject) && depth <= 0 {
            return index;
        }
        if index < reported && (token.is(";") || token.is("{")) {
            break;
        }
    }
    reported
}

/// Converts `message`, an error from glslang's linker, to a diagnostic. The linker gives no line number, but the next
/// line of its `log` names the function concerned, so recursion and undefined functions are reported at that name.
fn link_error(log: &str, message: &str, tokens: &[Token], sources: &Sources) -> Diagnostic {
    if let Some(signature) = log.split(USER_PREFIX).nth(1)
        && let Some(name) = signature.split('(').next()
        && let Some(token) = tokens
            .iter()
            .rfind(|token| token.text.strip_prefix(USER_PREFIX) == Some(name))
    {
        if message.contains("Recursion") {
            let message = format!("`{name}` calls itself, and shaders cannot recurse");
            return error_at(token, &message, sources);
        }
        if message.contains("No function definition") {
            let message = format!("`{name}` is declared and called, but never defined");
            return error_at(token, &message, sources);
        }
    }
    Diagnostic::error(reword(message).replace(USER_PREFIX, ""))
}

/// Replaces glslang's jargon in `message` by the words of GLSL, such as "3-component vector of float" by `vec3`.
fn reword(message: &str) -> String {
    let mut text = message.to_owned();
    for (phrase, replacement) in PHRASES {
        text = text.replace(phrase, replacement);
    }
    for size in 2..=4 {
        for (scalar, prefix) in [("float", ""), ("int", "i"), ("uint", "u"), ("bool", "b")] {
            let vector = format!("{size}-component vector of {scalar}");
            text = text.replace(&vector, &format!("{prefix}vec{size}"));
        }
        text = text.replace(&format!("{size}X{size} matrix of float"), &format!("mat{size}"));
    }
    text.replace('\'', "`").split_whitespace().collect::<Vec<_>>().join(" ")
}
