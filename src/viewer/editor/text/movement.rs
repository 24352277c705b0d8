//! Moves the caret by characters, words and lines, and deletes over the same distances.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::{Buffer, EditKind, Selection, TAB_WIDTH};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Left,
    Right,
    WordLeft,
    WordRight,
    /// Goes this many lines down, or up if the number is negative.
    Lines(isize),
    /// Goes to the line's first character after its indentation or, from there, to its very start.
    LineStart,
    LineEnd,
    TextStart,
    TextEnd,
}

/// A word is a run of characters of one class.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CharacterClass {
    Space,
    Name,
    Punctuation,
}

impl CharacterClass {
    fn of(character: char) -> Self {
        if character.is_whitespace() {
            Self::Space
        } else if character.is_ascii_punctuation() && character != '_' {
            Self::Punctuation
        } else {
            Self::Name
        }
    }

    fn contains(self) -> impl Fn(char) -> bool {
        move |character| Self::of(character) == self
    }
}

impl Buffer {
    /// Moves the caret. With `extends_selection`, the other end of the selection stays where it is.
    pub fn move_caret(&mut self, motion: Motion, extends_selection: bool) {
        let selection = self.selection();
        let collapses_selection = !extends_selection && !selection.is_empty();
        let caret = match motion {
            Motion::Left if collapses_selection => selection.range().start,
            Motion::Right if collapses_selection => selection.range().end,
            _ => self.destination(motion),
        };
        let goal_column = self.goal_column();
        let anchor = if extends_selection { selection.anchor } else { caret };
        self.select(Selection { anchor, caret });
        if let Motion::Lines(_) = motion {
            self.goal_column = Some(goal_column);
        }
    }

    /// Deletes the selected text or, if there is none, the text that `motion` would move the caret over.
    pub fn delete(&mut self, motion: Motion) {
        let mut selection = self.selection();
        if selection.is_empty() {
            selection.caret = self.destination(motion);
        }
        self.replace(selection.range(), "", EditKind::Deleting);
    }

    /// Returns the range of the word at `offset`. At the edge of a name, that is the name.
    pub fn word_at(&self, offset: usize) -> Range<usize> {
        let line = self.line_range(self.line_at(offset));
        let offset = offset.min(line.end);
        let before = &self.text()[line.start..offset];
        let after = &self.text()[offset..line.end];
        let class = match after.chars().next() {
            Some(next) if !before.ends_with(CharacterClass::Name.contains()) => CharacterClass::of(next),
            _ => CharacterClass::Name,
        };
        let start = line.start + before.trim_end_matches(class.contains()).len();
        start..line.end - after.trim_start_matches(class.contains()).len()
    }

    /// Returns the range of the whole lines that the selection touches, with the last one's line break.
    pub fn selected_lines_range(&self) -> Range<usize> {
        let lines = self.selected_lines();
        let end = if lines.end < self.line_count() {
            self.line_range(lines.end).start
        } else {
            self.text().len()
        };
        self.line_range(lines.start).start..end
    }

    /// Returns the lines that the selection touches. A selection that ends at the start of a line leaves that line out.
    pub(super) fn selected_lines(&self) -> Range<usize> {
        let range = self.selection().range();
        let last_offset = range.end.saturating_sub(1).max(range.start);
        self.line_at(range.start)..self.line_at(last_offset) + 1
    }

    /// Returns how many columns lie between the start of its line and `offset`.
    pub fn column_at(&self, offset: usize) -> usize {
        let line_start = self.line_range(self.line_at(offset)).start;
        self.text()[line_start..offset].graphemes(true).map(column_count).sum()
    }

    /// Returns the last position in `line` that is not to the right of `column`.
    pub fn offset_at(&self, line: usize, column: usize) -> usize {
        let mut offset = self.line_range(line).start;
        let mut columns = 0;
        for grapheme in self.line(line).graphemes(true) {
            columns += column_count(grapheme);
            if columns > column {
                break;
            }
            offset += grapheme.len();
        }
        offset
    }

    fn goal_column(&self) -> usize {
        self.goal_column.unwrap_or_else(|| self.column_at(self.caret()))
    }

    /// Returns the offset that `motion` leads to from the caret.
    fn destination(&self, motion: Motion) -> usize {
        let caret = self.caret();
        let (before, after) = self.text().split_at(caret);
        let line = self.line_at(caret);
        match motion {
            Motion::Left => caret - before.graphemes(true).next_back().map_or(0, str::len),
            Motion::Right => caret + after.graphemes(true).next().map_or(0, str::len),
            Motion::WordLeft => {
                let trimmed = before.trim_end();
                let class = CharacterClass::of(trimmed.chars().next_back().unwrap_or(' '));
                trimmed.trim_end_matches(class.contains()).len()
            }
            Motion::WordRight => {
                let trimmed = after.trim_start();
                let class = CharacterClass::of(trimmed.chars().next().unwrap_or(' '));
                self.text().len() - trimmed.trim_start_matches(class.contains()).len()
            }
            Motion::Lines(distance) => match line.checked_add_signed(distance) {
                None => 0,
                Some(target) if target >= self.line_count() => self.text().len(),
                Some(target) => self.offset_at(target, self.goal_column()),
            },
            Motion::LineStart => {
                let line_start = self.line_range(line).start;
                let code_start = line_start + self.indentation(line).len();
                if caret == code_start { line_start } else { code_start }
            }
            Motion::LineEnd => self.line_range(line).end,
            Motion::TextStart => 0,
            Motion::TextEnd => self.text().len(),
        }
    }
}

/// Returns how many columns one character takes on the screen.
fn column_count(grapheme: &str) -> usize {
    if grapheme == "\t" { TAB_WIDTH } else { grapheme.width() }
}
