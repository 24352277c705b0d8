//! Changes to a token list, given by the positions in the original so that they do not disturb one another.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Language;
use super::lexer::{Token, tokenize_generated};

pub struct Edits<'a> {
    tokens: &'a [Token],
    language: Language,
    inserted: BTreeMap<usize, Vec<Token>>,
    removed: Vec<bool>,
}

impl<'a> Edits<'a> {
    pub fn new(tokens: &'a [Token], language: Language) -> Self {
        Self {
            tokens,
            language,
            inserted: BTreeMap::new(),
            removed: vec![false; tokens.len()],
        }
    }

    /// Adds code before the token at `at`, after what was added there earlier.
    pub fn insert(&mut self, at: usize, code: &str) -> &mut Self {
        if let Some(near) = self.tokens.get(at).or(self.tokens.last()) {
            self.inserted
                .entry(at)
                .or_default()
                .extend(tokenize_generated(code, self.language, near.span));
        }
        self
    }

    /// Like `insert`, with a copy of the user's own tokens.
    pub fn insert_copy(&mut self, at: usize, from: Range<usize>) -> &mut Self {
        self.inserted
            .entry(at)
            .or_default()
            .extend_from_slice(&self.tokens[from]);
        self
    }

    pub fn insert_tokens(&mut self, at: usize, tokens: Vec<Token>) -> &mut Self {
        self.inserted.entry(at).or_default().extend(tokens);
        self
    }

    pub fn remove(&mut self, range: Range<usize>) -> &mut Self {
        self.removed[range.start..range.end.min(self.tokens.len())].fill(true);
        self
    }

    /// Like `remove`, but also drops what earlier edits have inserted between those tokens.
    pub fn remove_with_insertions(&mut self, range: Range<usize>) -> &mut Self {
        self.inserted.retain(|&at, _| at <= range.start || at >= range.end);
        self.remove(range)
    }

    pub fn replace(&mut self, at: usize, code: &str) -> &mut Self {
        self.remove(at..at + 1).insert(at, code)
    }

    /// The edited tokens. None if nothing was edited, which is the usual case and spares a copy.
    pub fn apply(self) -> Option<Vec<Token>> {
        if self.inserted.is_empty() && !self.removed.contains(&true) {
            return None;
        }
        let mut edited = Vec::with_capacity(self.tokens.len() + self.inserted.values().map(Vec::len).sum::<usize>());
        let mut from = 0;
        for (to, inserted) in self.inserted.into_iter().chain([(self.tokens.len(), Vec::new())]) {
            edited.extend(
                (from..to)
                    .filter(|&at| !self.removed[at])
                    .map(|at| self.tokens[at].clone()),
            );
            edited.extend(inserted);
            from = to;
        }
        Some(edited)
    }
}
