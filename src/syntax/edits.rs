//! Records insertions into and removals from a token list, and applies them all at once.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Language;
use super::lexer::{Token, tokenize_generated};

/// Pending changes to a token list. Every position refers to the original list, so one edit never shifts another.
pub struct Edits<'a> {
    tokens: &'a [Token],
    language: Language,
    /// The tokens to insert before each original position.
    inserted: BTreeMap<usize, Vec<Token>>,
    /// Whether each original token is to be removed.
    removed: Vec<bool>,
}

impl<'a> Edits<'a> {
    /// Returns an empty set of edits to `tokens`.
    pub fn new(tokens: &'a [Token], language: Language) -> Self {
        Self {
            tokens,
            language,
            inserted: BTreeMap::new(),
            removed: vec![false; tokens.len()],
        }
    }

    /// Inserts generated `code` before the token at position `at`, after anything that was inserted there earlier.
    /// Errors in the new code are reported at that token, or at the last token if `at` is the end.
    pub fn insert(&mut self, at: usize, code: &str) -> &mut Self {
        let Some(neighbor) = self.tokens.get(at).or(self.tokens.last()) else {
            return self;
        };
        self.insert_tokens(at, tokenize_generated(code, self.language, neighbor.span))
    }

    /// Inserts a copy of the original tokens in `source` before the token at position `at`. The copies keep their
    /// spans.
    pub fn insert_copy(&mut self, at: usize, source: Range<usize>) -> &mut Self {
        self.inserted
            .entry(at)
            .or_default()
            .extend_from_slice(&self.tokens[source]);
        self
    }

    /// Inserts `tokens` before the token at position `at`, after anything that was inserted there earlier.
    pub fn insert_tokens(&mut self, at: usize, tokens: Vec<Token>) -> &mut Self {
        self.inserted.entry(at).or_default().extend(tokens);
        self
    }

    /// Removes the original tokens in `range`. Tokens that other edits insert between them are kept.
    pub fn remove(&mut self, range: Range<usize>) -> &mut Self {
        self.removed[range.start..range.end.min(self.tokens.len())].fill(true);
        self
    }

    /// Removes the original tokens in `range`, and also whatever earlier edits have inserted between them.
    pub fn remove_with_insertions(&mut self, range: Range<usize>) -> &mut Self {
        self.inserted.retain(|&at, _| at <= range.start || at >= range.end);
        self.remove(range)
    }

    /// Replaces the token at position `at` with generated `code`.
    pub fn replace(&mut self, at: usize, code: &str) -> &mut Self {
        self.remove(at..at + 1).insert(at, code)
    }

    /// Returns the token list with all edits applied. Returns None if there are no edits, which is the usual case and
    /// avoids a copy.
    pub fn apply(self) -> Option<Vec<Token>> {
        if self.inserted.is_empty() && !self.removed.contains(&true) {
            return None;
        }
        let kept_tokens = |range: Range<usize>| range.filter(|&at| !self.removed[at]).map(|at| self.tokens[at].clone());
        let inserted_count: usize = self.inserted.values().map(Vec::len).sum();

        let mut edited = Vec::with_capacity(self.tokens.len() + inserted_count);
        let mut copied_up_to = 0;
        for (at, inserted) in self.inserted {
            edited.extend(kept_tokens(copied_up_to..at));
            edited.extend(inserted);
            copied_up_to = at;
        }
        edited.extend(kept_tokens(copied_up_to..self.tokens.len()));
        Some(edited)
    }
}
