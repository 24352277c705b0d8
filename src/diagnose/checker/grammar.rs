//! Reports the parser's syntax errors.

use super::Checker;
use crate::diagnose::finding::{Finding, MAX_FINDINGS};
use crate::syntax::Language;
use crate::syntax::lexer::{Token, tokenize};
use crate::syntax::source::SourceSpan;
use crate::syntax::tree::SyntaxError;
use crate::syntax::types::Type;

/// How many of the parser's errors are examined. It is more than can be reported, because one line often has several.
const MAX_SYNTAX_ERRORS: usize = 8 * MAX_FINDINGS;

impl Checker<'_> {
    /// Reports the first syntax error on each line. Other findings on such a line are dropped, because they may only be
    /// consequences of the syntax error.
    pub(super) fn check_grammar(&mut self) {
        let mut broken_lines = Vec::new();
        let mut syntax_findings: Vec<Finding> = Vec::new();
        for error in self.tree.errors.iter().take(MAX_SYNTAX_ERRORS) {
            let finding = self.describe_syntax_error(error);
            let line = self.line_of_token(finding.tokens.start);
            let is_duplicate = finding.span.is_some() && syntax_findings.iter().any(|other| other.span == finding.span);
            if !broken_lines.contains(&line) && !is_duplicate {
                syntax_findings.push(finding);
            }
            broken_lines.push(line);
        }

        let mut findings = std::mem::take(&mut self.findings);
        findings.retain(|finding| !broken_lines.contains(&self.line_of_token(finding.tokens.start)));
        findings.append(&mut syntax_findings);
        self.findings = findings;
    }

    /// Returns the source line of the token at position `at`, or of the macro invocation that produced it. A position
    /// past the end of the code means the last token.
    fn line_of_token(&self, at: usize) -> SourceSpan {
        let token = &self.code[at.min(self.code.len() - 1)];
        self.sources.line_containing(token.call_site())
    }

    /// Turns one of the parser's errors into a finding. A GLSL-style declaration in WGSL and a missing semicolon get
    /// their own messages. Any other error says what was expected and what was found.
    fn describe_syntax_error(&self, error: &SyntaxError) -> Finding {
        let SyntaxError { at, expected } = *error;
        let code = self.code;
        let previous = at.saturating_sub(1);

        let follows_type_name = [Language::Glsl, Language::Wgsl]
            .into_iter()
            .any(|language| Type::from_name(code.text(previous), language).is_some());
        if !self.is_glsl() && follows_type_name && code.get(at).is_some_and(Token::is_word) {
            let message = "in WGSL a declaration starts with `let`, `var` or `fn`";
            let hint = format!("write `var {} = …;`, with any type after a colon", code.text(at));
            return Finding::new("syntax", previous..at + 1, message).hint(hint);
        }

        if expected == ";" && at > 0 && self.statement_should_end_before(at) {
            let end = self.insertion_point_after(previous);
            let mut finding = Finding::new("missing-semicolon", previous..at, "a `;` is missing here");
            finding.span = Some(end);
            return finding.with_fix("Add `;`", end, ";");
        }

        let is_description = expected.contains(' ');
        let expected_text = if is_description {
            expected.to_owned()
        } else {
            format!("`{expected}`")
        };
        let found_text = match code.get(at) {
            Some(token) => format!("`{}`", token.text),
            None => "the end of the file".into(),
        };
        let mut finding = Finding::new(
            "syntax",
            at..at + 1,
            format!("expected {expected_text}, found {found_text}"),
        );
        finding.needs_confirmation = expected == SyntaxError::LESS_NESTING;
        finding
    }

    /// Whether the token at position `at` is a `}`, starts a new line, or is past the end of the code. A semicolon that
    /// is expected before such a token has most likely been forgotten.
    fn statement_should_end_before(&self, at: usize) -> bool {
        at >= self.code.len() || self.code[at].is("}") || self.line_of_token(at) != self.line_of_token(at - 1)
    }

    /// Returns the empty span just after the token at position `at`, where a missing semicolon belongs. If the token
    /// comes from a macro, the span is after the invocation and the rest of the code on its line, but before any `}`.
    fn insertion_point_after(&self, at: usize) -> SourceSpan {
        let token = &self.code[at];
        let call_site = token.call_site();
        let mut end = call_site.end;
        if token.expanded_at.is_some() {
            let rest_of_line = SourceSpan {
                start: call_site.end,
                ..self.sources.line_containing(call_site)
            };
            let following = tokenize(self.sources.text(rest_of_line), self.code.language(), call_site.file);
            if let Some(last) = following.iter().take_while(|token| !token.is("}")).last() {
                // The spans of these tokens are relative to `rest_of_line`.
                end += last.span.end;
            }
        }
        SourceSpan {
            start: end,
            end,
            ..call_site
        }
    }
}
