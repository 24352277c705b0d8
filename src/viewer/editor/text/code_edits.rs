//! The edits that follow the shape of code: new lines, closing braces, indentation and comments.

use super::{Buffer, EditKind, Motion, Selection};

const LINE_COMMENT: &str = "//";

impl Buffer {
    /// Replaces the selection with typed text. A `}` at the start of a line takes one level of indentation away.
    pub fn type_text(&mut self, typed: &str) {
        let mut range = self.selection().range();
        if typed == "}" {
            range.start -= self.indentation_level_before(range.start);
        }
        // Each word is an undo step of its own.
        if typed == " " && !self.text()[..range.start].ends_with(' ') {
            self.end_undo_step();
        }
        self.replace(range, typed, EditKind::Typing);
    }

    /// Starts a new line with the indentation of the current one, and one level more after an opening bracket. Between
    /// two braces, the closing one moves to a line of its own.
    pub fn insert_line_break(&mut self) {
        let range = self.selection().range();
        let line = self.line_at(range.start);
        let before = &self.text()[self.line_range(line).start..range.start];
        let indentation = self.indentation(line);
        let indentation = &indentation[..indentation.len().min(before.len())];

        let mut inserted = format!("\n{indentation}");
        let opens_block = before.trim_end().ends_with(['{', '(', '[']);
        if opens_block {
            inserted += self.indentation_unit();
        }
        let caret = range.start + inserted.len();
        if opens_block && self.text()[range.end..].starts_with('}') {
            inserted += &format!("\n{indentation}");
        }
        self.replace_and_select(range, &inserted, Selection::at(caret), EditKind::Other);
    }

    /// Deletes the selection, or else the character before the caret, or a whole level of indentation.
    pub fn backspace(&mut self) {
        let caret = self.caret();
        let level_length = self.indentation_level_before(caret);
        if self.selection().is_empty() && level_length > 0 {
            self.replace(caret - level_length..caret, "", EditKind::Deleting);
        } else {
            self.delete(Motion::Left);
        }
    }

    /// Indents the selected lines by one level. With nothing selected, it inserts one level at the caret.
    pub fn indent(&mut self) {
        let unit = self.indentation_unit();
        if self.selection().is_empty() {
            return self.replace(self.selection().range(), unit, EditKind::Typing);
        }
        let mut edits = Vec::new();
        for line in self.selected_lines() {
            let range = self.line_range(line);
            if !range.is_empty() {
                edits.push((range.start..range.start, unit.to_owned()));
            }
        }
        self.apply(&edits);
    }

    /// Takes one level of indentation away from the selected lines.
    pub fn unindent(&mut self) {
        let unit_length = self.indentation_unit().len();
        let mut edits = Vec::new();
        for line in self.selected_lines() {
            let start = self.line_range(line).start;
            let length = self.indentation(line).len().min(unit_length);
            edits.push((start..start + length, String::new()));
        }
        self.apply(&edits);
    }

    /// Turns the selected lines into comments or, if they all are comments, back into code. Blank lines are skipped.
    pub fn toggle_comment(&mut self) {
        let is_blank = |line: &usize| self.line(*line).trim().is_empty();
        let lines: Vec<usize> = self.selected_lines().filter(|line| !is_blank(line)).collect();
        let code_of = |line: usize| &self.line(line)[self.indentation(line).len()..];
        let are_comments = lines.iter().all(|&line| code_of(line).starts_with(LINE_COMMENT));
        let least_indentation = lines.iter().map(|&line| self.indentation(line).len()).min();

        let mut edits = Vec::new();
        for &line in &lines {
            let line_start = self.line_range(line).start;
            if are_comments {
                let start = line_start + self.indentation(line).len();
                let has_space = code_of(line)[LINE_COMMENT.len()..].starts_with(' ');
                edits.push((
                    start..start + LINE_COMMENT.len() + usize::from(has_space),
                    String::new(),
                ));
            } else {
                let start = line_start + least_indentation.unwrap_or(0);
                edits.push((start..start, format!("{LINE_COMMENT} ")));
            }
        }
        self.apply(&edits);
    }

    /// Returns the spaces and tabs at the start of a line.
    pub(super) fn indentation(&self, line: usize) -> &str {
        let text = self.line(line);
        &text[..text.len() - text.trim_start_matches([' ', '\t']).len()]
    }

    /// Returns the length of the last level of indentation before `offset`, or 0 if code comes before it on its line.
    fn indentation_level_before(&self, offset: usize) -> usize {
        let line = self.line_at(offset);
        let length_before = offset - self.line_range(line).start;
        if length_before == 0 || length_before > self.indentation(line).len() {
            0
        } else if self.text()[..offset].ends_with('\t') {
            1
        } else {
            (length_before - 1) % self.indentation_unit().len() + 1
        }
    }

    /// Returns one level of indentation, as the first indented line after a `{` has it. The default is four spaces.
    fn indentation_unit(&self) -> &'static str {
        for line in 1..self.line_count() {
            if self.line(line - 1).trim_end().ends_with('{') {
                match self.indentation(line) {
                    "\t" => return "\t",
                    "  " => return "  ",
                    "    " => break,
                    _ => {}
                }
            }
        }
        "    "
    }
}
