//! The bars above the code that concern its file: a conflict, a failed save, read-only text, and "Save as".

use std::path::Path;
use std::time::Instant;

use egui::{Frame, Id, Key, Label, RichText, Ui};

use super::fields::text_field;
use crate::diagnostic::Error;
use crate::viewer::editor::{Document, Editor, Version};
use crate::viewer::studio::widgets::{self, file_name};
use crate::viewer::theme::{ACCENT, INSET};

const CONFLICT: &str = "Another program has saved this file while it had unsaved text here. The version that you do \
    not choose is kept in your data folder.";

/// Shows what the user has to know or decide about the shown file.
pub fn show(ui: &mut Ui, editor: &mut Editor, now: Instant) {
    let Some(document) = editor.document() else { return };
    if document.has_conflict() {
        if let Some(winner) = banner(ui, ask_for_version) {
            editor.choose_version(winner, now);
            ui.ctx().request_repaint();
        }
    } else if let Some(file) = &document.file {
        for error in [&file.save_error, &file.draft_error].into_iter().flatten() {
            banner(ui, |ui| widgets::error(ui, error));
        }
    } else if let Some(reason) = editor.read_only_reason() {
        ui.horizontal_wrapped(|ui| {
            if editor.can_edit_copy() {
                let button = ui.small_button("Edit a copy");
                if button.on_hover_text("Copy the shader into files of your own").clicked() {
                    editor.edit_copy();
                }
            }
            widgets::note(ui, reason);
        });
    }
}

fn ask_for_version(ui: &mut Ui) -> Option<Version> {
    ui.add(Label::new(RichText::new(CONFLICT).color(ACCENT).small()).wrap());
    let choices = [
        (
            Version::Edited,
            "Keep mine",
            "Save the text in the editor over the file",
        ),
        (
            Version::OnDisk,
            "Use theirs",
            "Load the file into the editor. Undo takes that back",
        ),
    ];
    let mut winner = None;
    ui.horizontal(|ui| {
        for (version, label, tooltip) in choices {
            if ui.button(label).on_hover_text(tooltip).clicked() {
                winner = Some(version);
            }
        }
    });
    winner
}

fn banner<T>(ui: &mut Ui, add_contents: impl FnOnce(&mut Ui) -> T) -> T {
    let frame = Frame::new().fill(INSET).corner_radius(3).inner_margin(6);
    let shown = frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        add_contents(ui)
    });
    shown.inner
}

/// The bar that asks for the name of a new file.
#[derive(Default)]
pub struct SaveAsBar {
    /// The name that has been typed. With None, the bar is closed.
    name: Option<String>,
    wants_focus: bool,
    error: Option<Error>,
}

impl SaveAsBar {
    pub fn open(&mut self, document: &Document) {
        *self = Self {
            name: Some(file_name(&document.tab.origin.name()).to_owned()),
            wants_focus: true,
            error: None,
        };
    }

    pub fn close(&mut self) {
        *self = Self::default();
    }

    pub fn is_open(&self) -> bool {
        self.name.is_some()
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, now: Instant) {
        let Some(name) = &mut self.name else { return };
        let takes_focus = std::mem::take(&mut self.wants_focus);
        let mut is_cancelled = false;
        let mut is_confirmed = false;
        widgets::right_to_left(ui, |ui| {
            is_cancelled = ui.button("Cancel").on_hover_text("Close this bar (Esc)").clicked();
            let tooltip = "Create this file, in the same folder unless the name has a path (Enter)";
            is_confirmed = ui.button("Save as").on_hover_text(tooltip).clicked();
            let response = text_field(ui, Id::unique("new name"), "New name", name, takes_focus);
            is_confirmed |= response.has_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        });
        if is_confirmed {
            self.error = editor.save_as(Path::new(name.trim()), now).err();
        }
        if let Some(error) = &self.error {
            widgets::error(ui, error);
        }
        if is_cancelled || (is_confirmed && self.error.is_none()) {
            self.close();
            ui.ctx().request_repaint();
        }
    }
}
