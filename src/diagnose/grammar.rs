//! What the parser could not read, and the usual causes that lie elsewhere.

use std::ops::Range;

use super::{Checker, Finding, MOST_ERRORS};
use crate::syntax::lexer::{Token, TokenKind, tokenize};
use crate::syntax::source::{SourceSpan, Sources};
use crate::syntax::tree::SyntaxError;
use crate::syntax::types::Type;
use crate::syntax::{Code, Language};

fn used_at(token: &Token) -> SourceSpan {
    token.expanded_at.unwrap_or(token.span)
}

impl Checker<'_> {
    /// One fault a line. What else was found on such a line may only follow from it, and is dropped.
    pub(super) fn check_grammar(&mut self) {
        let (code, sources) = (self.code, self.sources);
        let line_of = |at: usize| sources.line_containing(used_at(&code[at.min(code.len() - 1)]));
        let (mut lines, mut found) = (Vec::new(), Vec::<Finding>::new());
        for error in self.tree.errors.iter().take(8 * MOST_ERRORS) {
            let finding = self.unexpected(error);
            let line = line_of(finding.tokens.start);
            let is_repeat = finding.span.is_some() && found.iter().any(|other| other.span == finding.span);
            if !lines.contains(&line) && !is_repeat {
                found.push(finding);
            }
            lines.push(line);
        }
        self.findings
            .retain(|finding| !lines.contains(&line_of(finding.tokens.start)));
        self.findings.append(&mut found);
    }

    fn unexpected(&self, &SyntaxError { at, expected }: &SyntaxError) -> Finding {
        let (code, before) = (self.code, at.saturating_sub(1));
        let is_line_end = |next: &Token| {
            next.is("}")
                || self.sources.line_containing(used_at(next)) != self.sources.line_containing(used_at(&code[before]))
        };
        let is_glsl_type = Type::from_name(code.text(before), Language::Glsl).is_some()
            || Type::from_name(code.text(before), Language::Wgsl).is_some();
        if !self.is_glsl() && is_glsl_type && code.get(at).is_some_and(Token::is_word) {
            let finding = Finding::new(
                "syntax",
                before..at + 1,
                "in WGSL a declaration starts with `let`, `var` or `fn`",
            );
            return finding.hint(format!(
                "write `var {} = …;`, with any type after a colon",
                code.text(at)
            ));
        } else if expected == ";" && at > 0 && code.get(at).is_none_or(is_line_end) {
            let end = self.end_in_text(before);
            let mut finding = Finding::new("missing-semicolon", before..at, "a `;` is missing here");
            finding.span = Some(end);
            finding.fix = Some(("Add `;`".into(), vec![(end, ";".into())]));
            return finding;
        }
        let wanted = if expected.contains(' ') {
            expected.to_owned()
        } else {
            format!("`{expected}`")
        };
        let found = code
            .get(at)
            .map_or("the end of the file".into(), |token| format!("`{}`", token.text));
        let mut finding = Finding::new("syntax", at..at + 1, format!("expected {wanted}, and found {found}"));
        finding.needs_confirmation = expected == "less nesting";
        finding
    }

    /// Just after a token or, if a macro gave it, after that macro and its arguments.
    fn end_in_text(&self, at: usize) -> SourceSpan {
        let used = used_at(&self.code[at]);
        let mut end = used.end;
        if self.code[at].expanded_at.is_some() {
            let rest = SourceSpan {
                start: used.end,
                ..self.sources.line_containing(used)
            };
            let tokens = tokenize(self.sources.text(rest), self.code.language(), used.file);
            end += tokens
                .iter()
                .take_while(|token| !token.is("}"))
                .last()
                .map_or(0, |last| last.span.end);
        }
        SourceSpan {
            start: end,
            end,
            ..used
        }
    }
}

/// `#define N 100;`, used in the middle of a statement.
pub fn macro_with_semicolon(code: &Code, sources: &Sources) -> Option<Finding> {
    let goes_on = |next: &Token| {
        next.kind == TokenKind::Punctuation && ![";", "{", "}", "(", "++", "--"].contains(&next.text.as_str())
    };
    let mut semicolons = (1..code.len()).filter(|&next| {
        code[next - 1].is(";")
            && code[next - 1].expanded_at.is_some()
            && (goes_on(&code[next]) || code[next].is(";") && is_in_brackets(code, next))
    });
    semicolons.find_map(|next| {
        let token = &code[next - 1];
        let definition = tokenize(
            sources.text(sources.line_containing(token.span)),
            code.language(),
            token.span.file,
        );
        let [_, define, name, body @ .., last] = &definition[..] else {
            return None;
        };
        let is_value = !body.is_empty()
            && !body
                .iter()
                .any(|token| matches!(token.text.as_str(), ";" | "=" | "{" | "}"));
        (define.is("define") && last.is(";") && is_value).then(|| {
            let message = format!("this `;` becomes part of every use of `{}`", name.text);
            let mut finding = Finding::new("semicolon-in-macro", next - 1..next, message);
            finding.span = Some(token.span);
            finding.fix = Some(("Remove the `;`".into(), vec![(token.span, String::new())]));
            finding.hint("a #define ends at its line's end; remove the `;`")
        })
    })
}

fn is_in_brackets(code: &Code, at: usize) -> bool {
    let since_brace = code[..at]
        .iter()
        .rev()
        .take_while(|token| !token.is("{") && !token.is("}"));
    since_brace
        .map(|token| i32::from(token.is("(")) - i32::from(token.is(")")))
        .sum::<i32>()
        > 0
}

/// A `//` after one of `tokens` that hides a remark and then code with `word` in it. A listing that has lost its line
/// ends looks so, and code that was commented out on purpose starts with no remark.
pub fn swallowed_by_comment(code: &Code, sources: &Sources, tokens: Range<usize>, word: &str) -> Option<Finding> {
    tokens
        .filter(|&at| matches!(code.text(at), ";" | "{" | "}") && code[at].expanded_at.is_none())
        .find_map(|at| {
            let place = code[at].span;
            let rest = sources[place.file].text[place.end as usize..].trim_start_matches([' ', '\t']);
            let hidden = tokenize(rest.strip_prefix("//")?.lines().next()?, code.language(), place.file);
            let starts_code = |token: &Token| {
                matches!(token.text.as_str(), "let" | "var" | "fn" | "const" | "return")
                    || Type::from_name(&token.text, code.language()).is_some()
            };
            let start = hidden
                .iter()
                .position(starts_code)
                .filter(|&start| start > 0 && hidden[start..].iter().any(|token| token.is(";")))?;
            let has_word = hidden[start..].windows(2).any(|pair| {
                if word == "return" {
                    pair[0].is(word)
                } else {
                    starts_code(&pair[0]) && pair[1].is(word)
                }
            });
            has_word.then(|| {
                let slashes = (sources[place.file].text.len() - rest.len()) as u32;
                let mut finding = Finding::new(
                    "swallowed-code",
                    at..at + 1,
                    "this `//` turns the code after it into a comment",
                );
                finding.span = Some(SourceSpan {
                    start: slashes,
                    end: slashes + 2,
                    ..place
                });
                finding.hint(
                    "the listing seems to have lost its line ends; copy it again, or break the line after each comment",
                )
            })
        })
}
