//! Finds and replaces plain text.

use std::ops::Range;

use super::{Buffer, EditKind, Selection};

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Search {
    pub text: String,
    /// Whether upper and lower case are told apart. Letters outside ASCII always are.
    pub matches_case: bool,
}

impl Search {
    /// Returns the range of each match in `buffer`, in order. Empty text matches nothing.
    pub fn matches(&self, buffer: &Buffer) -> Vec<Range<usize>> {
        if self.text.is_empty() {
            return Vec::new();
        }
        let mut haystack = buffer.text().to_owned();
        let mut needle = self.text.clone();
        if !self.matches_case {
            haystack.make_ascii_lowercase();
            needle.make_ascii_lowercase();
        }
        let starts = haystack.match_indices(&needle).map(|(start, _)| start);
        starts.map(|start| start..start + needle.len()).collect()
    }

    /// Selects the first match that starts at or after `offset`, or else the first in the text.
    pub fn select_next(&self, buffer: &mut Buffer, offset: usize) {
        let matches = self.matches(buffer);
        let next = matches.iter().find(|range| range.start >= offset);
        if let Some(range) = next.or(matches.first()) {
            buffer.select(Selection::of(range.clone()));
        }
    }

    /// Selects the last match before the selection, or else the last in the text.
    pub fn select_previous(&self, buffer: &mut Buffer) {
        let matches = self.matches(buffer);
        let offset = buffer.selection().range().start;
        let previous = matches.iter().rfind(|range| range.start < offset);
        if let Some(range) = previous.or(matches.last()) {
            buffer.select(Selection::of(range.clone()));
        }
    }

    /// Replaces the selection if it is a match, and then selects the next match.
    pub fn replace_next(&self, buffer: &mut Buffer, replacement: &str) {
        let selected = buffer.selection().range();
        if self.matches(buffer).contains(&selected) {
            buffer.replace(selected, replacement, EditKind::Other);
        }
        self.select_next(buffer, buffer.selection().range().start);
    }

    /// Replaces every match, in one undo step.
    pub fn replace_all(&self, buffer: &mut Buffer, replacement: &str) {
        let matches = self.matches(buffer).into_iter();
        let edits: Vec<_> = matches.map(|range| (range, replacement.to_owned())).collect();
        buffer.apply(&edits);
    }
}
