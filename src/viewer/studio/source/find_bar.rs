//! The bar that finds and replaces text in the shown file.

use std::ops::Range;

use egui::{Button, Id, Key, Role, Sense, Ui};

use super::fields::text_field;
use crate::viewer::editor::Editor;
use crate::viewer::editor::text::{Buffer, Search};
use crate::viewer::studio::widgets::{self, faint, named};

#[derive(Default)]
pub struct FindBar {
    is_open: bool,
    has_replace_row: bool,
    /// Whether the search field has yet to take the focus.
    wants_focus: bool,
    search: Search,
    replacement: String,
    /// The search and the buffer's revision that `matches` were found for.
    searched: Option<(Search, u64)>,
    matches: Vec<Range<usize>>,
}

impl FindBar {
    /// Opens the bar, with the selected text as the search if that is part of one line.
    pub fn open(&mut self, buffer: &Buffer, has_replace_row: bool) {
        self.is_open = true;
        self.has_replace_row = has_replace_row;
        self.wants_focus = true;
        let selected = buffer.selected_text();
        if !selected.is_empty() && !selected.contains('\n') {
            selected.clone_into(&mut self.search.text);
        }
    }

    pub fn close(&mut self) {
        self.is_open = false;
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Returns the ranges to highlight in `buffer`, in order.
    pub fn matches(&mut self, buffer: &Buffer) -> &[Range<usize>] {
        if !self.is_open {
            return &[];
        }
        let wanted = Some((self.search.clone(), buffer.revision()));
        if self.searched != wanted {
            self.matches = self.search.matches(buffer);
            self.searched = wanted;
        }
        &self.matches
    }

    /// Shows the bar if it is open. Returns whether it has moved the selection.
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor) -> bool {
        let (true, Some(document)) = (self.is_open, editor.document_mut()) else {
            return false;
        };
        let selection_before = document.buffer.selection();
        widgets::right_to_left(ui, |ui| self.show_search_row(ui, &mut document.buffer));
        if self.has_replace_row {
            widgets::right_to_left(ui, |ui| self.show_replace_row(ui, editor));
        }
        editor
            .document()
            .is_some_and(|document| document.buffer.selection() != selection_before)
    }

    fn show_search_row(&mut self, ui: &mut Ui, buffer: &mut Buffer) {
        if button(ui, "×", "Close the search", "Close (Esc)") {
            self.close();
        }
        let mut wants_next = button(ui, ">", "Next match", "Next match (Enter)");
        let mut wants_previous = button(ui, "<", "Previous match", "Previous match (Shift+Enter)");
        let case_button = ui.add(Button::new("Aa").selected(self.search.matches_case).sense(Sense::CLICK));
        if case_button.on_hover_text("Tell upper and lower case apart").clicked() {
            self.search.matches_case = !self.search.matches_case;
            self.wants_focus = true;
        }
        // After a click on a button, the next key must not overwrite the selected match.
        self.wants_focus |= wants_next || wants_previous;
        let selected = buffer.selection().range();
        let matches = self.matches(buffer);
        let count = match matches.iter().position(|found| *found == selected) {
            Some(index) => format!("{} of {}", index + 1, matches.len()),
            None => format!("{} found", matches.len()),
        };
        ui.label(faint(count));

        let takes_focus = std::mem::take(&mut self.wants_focus);
        let response = text_field(ui, Id::unique("search"), "Search", &mut self.search.text, takes_focus);
        if response.has_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
            wants_previous = ui.input(|input| input.modifiers.shift);
            wants_next = !wants_previous;
        }
        if response.changed() {
            self.search.select_next(buffer, selected.start);
            ui.ctx().request_repaint();
        } else if wants_next {
            self.search.select_next(buffer, selected.end);
        } else if wants_previous {
            self.search.select_previous(buffer);
        }
    }

    fn show_replace_row(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let replaces_all = button(ui, "All", "Replace all", "Replace every match");
        let mut replaces_one = button(
            ui,
            "Replace",
            "Replace one",
            "Replace this match, and go to the next (Enter)",
        );
        let response = text_field(
            ui,
            Id::unique("replacement"),
            "Replace with",
            &mut self.replacement,
            false,
        );
        if replaces_all || replaces_one {
            response.request_focus();
        }
        replaces_one |= response.has_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if (replaces_all || replaces_one)
            && let Some(buffer) = editor.buffer_to_edit()
        {
            if replaces_all {
                self.search.replace_all(buffer, &self.replacement);
            } else {
                self.search.replace_next(buffer, &self.replacement);
            }
            ui.ctx().request_repaint();
        }
    }
}

/// Shows a button with the accessibility name `name`, and returns whether it was clicked. The Tab key skips it, and so
/// goes from one field to the other.
fn button(ui: &mut Ui, label: &str, name: &str, tooltip: &str) -> bool {
    named(ui.add(Button::new(label).sense(Sense::CLICK)), Role::Button, name)
        .on_hover_text(tooltip)
        .clicked()
}
