//! A text with its selection, its index of lines and its undo stack.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use super::undo::{EditKind, Replacement, UndoStack};
use crate::diagnostic::Location;

/// The caret, and the other end of the selected text. The two are equal if nothing is selected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    pub anchor: usize,
    pub caret: usize,
}

impl Selection {
    pub fn at(caret: usize) -> Self {
        Self { anchor: caret, caret }
    }

    /// Returns the selection of `range`, with the caret at its end.
    pub fn of(range: Range<usize>) -> Self {
        Self {
            anchor: range.start,
            caret: range.end,
        }
    }

    pub fn range(self) -> Range<usize> {
        self.anchor.min(self.caret)..self.anchor.max(self.caret)
    }

    pub fn is_empty(self) -> bool {
        self.anchor == self.caret
    }
}

/// The one replacement that turns a text into another, without the start and the end that the two have in common.
pub struct Difference<'a> {
    pub replaced: Range<usize>,
    pub inserted: &'a str,
}

impl<'a> Difference<'a> {
    pub fn between(old: &str, new: &'a str) -> Self {
        let [old_bytes, new_bytes] = [old, new].map(str::as_bytes);
        let start = old.floor_char_boundary(common_length(old_bytes, new_bytes, |bytes, from, to| &bytes[from..to]));
        let common_end = common_length(&old_bytes[start..], &new_bytes[start..], |bytes, from, to| {
            &bytes[bytes.len() - to..bytes.len() - from]
        });
        let old_end = old.ceil_char_boundary(old.len() - common_end);
        let new_end = new.len() - (old.len() - old_end);
        Self {
            replaced: start..old_end,
            inserted: &new[start..new_end],
        }
    }
}

/// Returns how many bytes two texts have in common at one of their ends. `part` returns the bytes of a text between two
/// distances from that end. Large blocks are compared first, which is many times as fast as single bytes.
fn common_length(first: &[u8], second: &[u8], part: fn(&[u8], usize, usize) -> &[u8]) -> usize {
    let limit = first.len().min(second.len());
    let mut length = 0;
    for block in [1024, 1] {
        while length + block <= limit && part(first, length, length + block) == part(second, length, length + block) {
            length += block;
        }
    }
    length
}

pub struct Buffer {
    text: String,
    /// The offset of each line's first byte. There is always at least one line.
    line_starts: Vec<usize>,
    selection: Selection,
    /// The column that the caret returns to while it moves up and down through shorter lines.
    pub(super) goal_column: Option<usize>,
    revision: u64,
    undo: UndoStack,
}

impl Buffer {
    pub fn new(text: String) -> Self {
        let mut buffer = Self {
            text,
            line_starts: Vec::new(),
            selection: Selection::default(),
            goal_column: None,
            revision: 0,
            undo: UndoStack::default(),
        };
        buffer.on_text_changed();
        buffer
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns a number that changes with every edit. No two buffers ever have the same one.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn selection(&self) -> Selection {
        self.selection
    }

    pub fn caret(&self) -> usize {
        self.selection.caret
    }

    pub fn selected_text(&self) -> &str {
        &self.text[self.selection.range()]
    }

    /// Changes the selection. The next edit then starts a new undo step.
    pub fn select(&mut self, selection: Selection) {
        self.selection = Selection {
            anchor: self.text.floor_char_boundary(selection.anchor),
            caret: self.text.floor_char_boundary(selection.caret),
        };
        self.goal_column = None;
        self.undo.end_step();
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    /// Returns the line that contains `offset`.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// Returns the range of a line without its line break. A line past the end stands for the last line.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let line = line.min(self.line_count() - 1);
        let start = self.line_starts[line];
        let next_start = self.line_starts.get(line + 1).copied().unwrap_or(self.text.len());
        let content = self.text[start..next_start].trim_end_matches(['\n', '\r']);
        start..start + content.len()
    }

    pub fn line(&self, line: usize) -> &str {
        &self.text[self.line_range(line)]
    }

    /// Returns the range that a diagnostic's location marks, or None if that line has been edited since.
    pub fn range_of(&self, location: &Location) -> Option<Range<usize>> {
        let line = location.line.checked_sub(1)?;
        if line >= self.line_count() || !is_same_code(self.line(line), &location.text) {
            return None;
        }
        let length_of = |character_count: usize| {
            let prefix: String = location.text.chars().take(character_count).collect();
            self.line(line).starts_with(&prefix).then_some(prefix.len())
        };
        let line_start = self.line_starts[line];
        let first_character = location.column.saturating_sub(1);
        Some(line_start + length_of(first_character)?..line_start + length_of(first_character + location.length)?)
    }

    /// Replaces `range` with `inserted`, and puts the caret after it.
    pub fn replace(&mut self, range: Range<usize>, inserted: &str, kind: EditKind) {
        let selection = Selection::at(range.start + inserted.len());
        self.replace_and_select(range, inserted, selection, kind);
    }

    /// Replaces several ranges in one undo step. The selection stays at the text that it was at.
    pub fn apply(&mut self, edits: &[(Range<usize>, String)]) {
        let new_text = replace_ranges(&self.text, edits);
        let moved = |offset: usize| {
            let mut new_offset = offset;
            for (range, inserted) in edits.iter().filter(|(range, _)| range.start <= offset) {
                new_offset = (new_offset + inserted.len()).saturating_sub(range.end.min(offset) - range.start);
            }
            new_offset
        };
        let selection = Selection {
            anchor: moved(self.selection.anchor),
            caret: moved(self.selection.caret),
        };
        let Difference { replaced, inserted } = Difference::between(&self.text, &new_text);
        self.replace_and_select(replaced, inserted, selection, EditKind::Other);
    }

    /// Replaces the whole text. A selection outside the part that differs stays at the text that it was at.
    pub fn set_text(&mut self, new_text: &str, kind: EditKind) {
        let Difference { replaced, inserted } = Difference::between(&self.text, new_text);
        let moved = |offset: usize| {
            if offset >= replaced.end {
                offset - replaced.len() + inserted.len()
            } else {
                offset.min(replaced.start + inserted.len())
            }
        };
        let selection = Selection {
            anchor: moved(self.selection.anchor),
            caret: moved(self.selection.caret),
        };
        self.replace_and_select(replaced, inserted, selection, kind);
    }

    /// Replaces `range` with `inserted`. `selection` refers to the new text.
    pub(super) fn replace_and_select(
        &mut self,
        range: Range<usize>,
        inserted: &str,
        selection: Selection,
        kind: EditKind,
    ) {
        if range.is_empty() && inserted.is_empty() {
            return;
        }
        let replacement = Replacement {
            start: range.start,
            removed: self.text[range.clone()].to_owned(),
            inserted: inserted.to_owned(),
        };
        let before = self.selection;
        self.text.replace_range(range, inserted);
        self.selection = Selection {
            anchor: self.text.floor_char_boundary(selection.anchor),
            caret: self.text.floor_char_boundary(selection.caret),
        };
        self.undo.record(replacement, kind, before, self.selection);
        self.on_text_changed();
    }

    pub fn undo(&mut self) {
        if let Some(selection) = self.undo.undo(&mut self.text) {
            self.selection = selection;
            self.on_text_changed();
        }
    }

    pub fn redo(&mut self) {
        if let Some(selection) = self.undo.redo(&mut self.text) {
            self.selection = selection;
            self.on_text_changed();
        }
    }

    /// Makes the next edit start a new undo step.
    pub fn end_undo_step(&mut self) {
        self.undo.end_step();
    }

    fn on_text_changed(&mut self) {
        static NEXT_REVISION: AtomicU64 = AtomicU64::new(1);
        self.revision = NEXT_REVISION.fetch_add(1, Ordering::Relaxed);
        self.goal_column = None;
        self.line_starts.clear();
        self.line_starts.push(0);
        let line_breaks = self.text.match_indices('\n');
        self.line_starts.extend(line_breaks.map(|(offset, _)| offset + 1));
    }
}

/// Returns `text` with each range replaced by the text beside it. A range that overlaps an earlier one is left out.
pub fn replace_ranges(text: &str, edits: &[(Range<usize>, String)]) -> String {
    let mut sorted: Vec<_> = edits.iter().collect();
    sorted.sort_by_key(|(range, _)| (range.start, range.end));
    let mut new_text = String::with_capacity(text.len());
    let mut copied_up_to = 0;
    for (range, inserted) in sorted {
        if range.start >= copied_up_to {
            new_text.push_str(&text[copied_up_to..range.start]);
            new_text.push_str(inserted);
            copied_up_to = range.end;
        }
    }
    new_text + &text[copied_up_to..]
}

/// Returns whether two lines are equal apart from characters outside ASCII. Those occur only in comments, which the
/// editor and the compiler decode differently if the file is not UTF-8.
pub fn is_same_code(first: &str, second: &str) -> bool {
    let first_ascii = first.bytes().filter(u8::is_ascii);
    first_ascii.eq(second.bytes().filter(u8::is_ascii))
}
