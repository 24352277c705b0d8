//! [`Finding`]: an error or a warning in terms of token positions, before it becomes a diagnostic.

use std::ops::Range;

use crate::syntax::source::SourceSpan;

/// The most errors or warnings that are reported for one pass. Nobody fixes more than this at once.
pub const MAX_FINDINGS: usize = 20;

/// One error or warning in a pass. Its positions are indices into the pass's tokens.
#[derive(Clone, Debug, Default)]
pub struct Finding {
    /// The type of error, such as `missing-semicolon`.
    pub code: &'static str,
    pub tokens: Range<usize>,
    /// The source text to mark, if that is not the text of `tokens`.
    pub span: Option<SourceSpan>,
    pub message: String,
    pub hints: Vec<String>,
    pub notes: Vec<FindingNote>,
    pub fix: Option<Replacement>,
    /// Whether the code may be valid in a newer GLSL. Such a finding is shown only if the compiler rejects that
    /// statement.
    pub needs_confirmation: bool,
    /// The positions of further occurrences of the same error, which are not reported.
    pub repeats: Vec<usize>,
}

/// A source location that is related to a [`Finding`].
#[derive(Clone, Debug)]
pub struct FindingNote {
    pub label: String,
    pub span: SourceSpan,
}

/// An edit that fixes a [`Finding`] by replacing the text at `span`.
#[derive(Clone, Debug)]
pub struct Replacement {
    /// The description that an editor shows in its list of quick fixes.
    pub title: String,
    pub span: SourceSpan,
    pub text: String,
}

impl Finding {
    /// Returns a finding of the type `code` that marks `tokens`, with no hints, notes or fix.
    pub fn new(code: &'static str, tokens: Range<usize>, message: impl Into<String>) -> Self {
        Self {
            code,
            tokens,
            message: message.into(),
            ..Self::default()
        }
    }

    /// Returns the finding with one more hint.
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }

    /// Returns the finding with a note that points at `span`. The note is printed as "`label` at file:line:column".
    pub fn note(mut self, label: impl Into<String>, span: SourceSpan) -> Self {
        self.notes.push(FindingNote {
            label: label.into(),
            span,
        });
        self
    }

    /// Returns the finding with a note that says that `name` is declared at `span`.
    pub fn note_declaration(self, name: &str, span: SourceSpan) -> Self {
        self.note(format!("`{name}` is declared"), span)
    }

    /// Returns the finding with a quick fix called `title`, which replaces the source text at `span` with `text`.
    pub fn with_fix(mut self, title: impl Into<String>, span: SourceSpan, text: impl Into<String>) -> Self {
        self.fix = Some(Replacement {
            title: title.into(),
            span,
            text: text.into(),
        });
        self
    }

    /// Returns the position of the finding's first token, followed by the positions of its unreported repeats.
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        std::iter::once(self.tokens.start).chain(self.repeats.iter().copied())
    }
}
