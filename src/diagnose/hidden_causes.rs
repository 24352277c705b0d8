//! Finds two common errors whose cause is far from where a compiler reports them: a semicolon at the end of a
//! `#define`, and a `//` comment that hides code.

use std::ops::Range;

use super::finding::Finding;
use crate::syntax::Code;
use crate::syntax::lexer::{Token, TokenKind, tokenize};
use crate::syntax::source::{SourceSpan, Sources};
use crate::syntax::types::Type;

/// Finds the first use of a macro such as `#define N 100;` whose trailing semicolon lands in the middle of a statement.
/// The finding marks the semicolon in the `#define`.
pub fn find_semicolon_in_macro(code: &Code, sources: &Sources) -> Option<Finding> {
    for (at, token) in code.iter().enumerate() {
        if token.is(";")
            && token.expanded_at.is_some()
            && continues_statement(code, at + 1)
            && let Some(name) = value_macro_ending_in_semicolon(token.span, code, sources)
        {
            let message = format!("this `;` becomes part of every use of `{}`", name.text);
            let mut finding = Finding::new("semicolon-in-macro", at..at + 1, message)
                .hint("a #define ends at the end of its line, without a semicolon; remove the `;`")
                .with_fix("Remove the `;`", token.span, "");
            finding.span = Some(token.span);
            return Some(finding);
        }
    }
    None
}

/// Whether the token at position `at` cannot start a statement, so that a semicolon before it must be misplaced. That
/// holds for most punctuation, and for a second semicolon inside parentheses.
fn continues_statement(code: &Code, at: usize) -> bool {
    let Some(token) = code.get(at) else { return false };
    match token.text.as_str() {
        ";" => is_in_parentheses(code, at),
        "{" | "}" | "(" | "++" | "--" => false,
        _ => token.kind == TokenKind::Punctuation,
    }
}

/// Whether a `(` is open at token position `at`, counting from the previous brace.
fn is_in_parentheses(code: &Code, at: usize) -> bool {
    let mut depth = 0;
    for token in code[..at].iter().rev() {
        match token.text.as_str() {
            "{" | "}" => break,
            "(" => depth += 1,
            ")" => depth -= 1,
            _ => {}
        }
    }
    depth > 0
}

/// If the source line that contains `span` is a `#define` of an expression followed by a semicolon, returns the macro's
/// name. A macro that contains statements does not count, because its semicolon is intended.
fn value_macro_ending_in_semicolon(span: SourceSpan, code: &Code, sources: &Sources) -> Option<Token> {
    let line = tokenize(sources.text(sources.line_containing(span)), code.language(), span.file);
    let [_hash, directive, name, body @ .., last] = &line[..] else {
        return None;
    };
    let has_statements = body
        .iter()
        .any(|token| matches!(token.text.as_str(), ";" | "=" | "{" | "}"));
    if directive.is("define") && last.is(";") && !body.is_empty() && !has_statements {
        Some(name.clone())
    } else {
        None
    }
}

/// Finds a `//` comment after a statement in `tokens` that hides the code that is missing: the declaration of the name
/// `missing`, or a return statement if `missing` is `return`. This happens when pasted code has lost its line breaks.
pub fn find_commented_out_code(code: &Code, sources: &Sources, tokens: Range<usize>, missing: &str) -> Option<Finding> {
    for at in tokens {
        if !matches!(code.text(at), ";" | "{" | "}") || code[at].expanded_at.is_some() {
            continue;
        }
        let span = code[at].span;
        let file_text = &sources[span.file].text;
        let after_token = file_text[span.end as usize..].trim_start_matches([' ', '\t']);
        let Some(comment) = after_token.strip_prefix("//").and_then(|rest| rest.lines().next()) else {
            continue;
        };
        if !comment_hides(&tokenize(comment, code.language(), span.file), missing, code) {
            continue;
        }

        let slashes = (file_text.len() - after_token.len()) as u32;
        let message = "this `//` turns the code after it into a comment";
        let hint = "the listing seems to have lost its line ends; copy it again, or break the line after each comment";
        let mut finding = Finding::new("swallowed-code", at..at + 1, message).hint(hint);
        finding.span = Some(SourceSpan {
            start: slashes,
            end: slashes + 2,
            ..span
        });
        return Some(finding);
    }
    None
}

/// Whether the tokens of a `comment` are a remark followed by code that declares the name `missing`, or that has a
/// return statement if `missing` is `return`. Code that was commented out on purpose has no remark before it, so it
/// does not count.
fn comment_hides(comment: &[Token], missing: &str, code: &Code) -> bool {
    let starts_statement = |token: &Token| {
        matches!(token.text.as_str(), "let" | "var" | "fn" | "const" | "return")
            || Type::from_name(&token.text, code.language()).is_some()
    };
    let Some(code_start) = comment.iter().position(starts_statement) else {
        return false;
    };
    let hidden_code = &comment[code_start..];
    if code_start == 0 || !hidden_code.iter().any(|token| token.is(";")) {
        return false;
    }
    hidden_code.windows(2).any(|pair| {
        if missing == "return" {
            pair[0].is("return")
        } else {
            starts_statement(&pair[0]) && pair[1].is(missing)
        }
    })
}
