//! Carries out the actions that keys and the toolbar ask for.

use std::ops::Range;
use std::time::Instant;

use egui::{Popup, Ui};

use super::keyboard::{self, Action, EditAction, PanelAction};
use super::{DEFAULT_TEXT_SIZE, SourceTool, TEXT_SIZES, problems};
use crate::viewer::editor::text::{Buffer, EditKind, Selection};
use crate::viewer::editor::{Editor, normalize_line_breaks};
use crate::viewer::open_shader::OpenShader;
use crate::{disk, limits};

impl SourceTool {
    /// Handles the keyboard events of this frame. While a text field has the focus, only the panel's shortcuts count.
    pub(super) fn handle_keys(&mut self, ui: &Ui, editor: &mut Editor, shader: &OpenShader, now: Instant) {
        let page_lines = self.view.page_lines();
        let is_in_code = self.has_focus && !self.is_field_focused;
        let has_popup = Popup::is_any_open(ui.ctx());
        let mut actions = Vec::new();
        ui.input_mut(|input| {
            input
                .events
                .retain(|event| match keyboard::action_for(event, page_lines) {
                    // Esc closes a menu or a colour picker first.
                    Some(Action::Escape) if has_popup => true,
                    Some(action) if is_in_code || matches!(action, Action::Panel(_) | Action::Escape) => {
                        actions.push(action);
                        false
                    }
                    _ => true,
                });
        });
        for action in actions {
            if !self.assist.take_action(&action, editor) {
                self.run(action, ui, editor, shader, now);
            }
        }
    }

    fn run(&mut self, action: Action, ui: &Ui, editor: &mut Editor, shader: &OpenShader, now: Instant) {
        let Some(buffer) = editor.document_mut().map(|document| &mut document.buffer) else {
            return;
        };
        match action {
            Action::Edit(edit) => {
                self.view.composed_text.clear();
                self.run_edit(edit, ui, editor);
                self.view.reveal_caret();
            }
            Action::Move {
                motion,
                extends_selection,
            } => {
                buffer.move_caret(motion, extends_selection);
                self.view.reveal_caret();
            }
            Action::SelectAll => buffer.select(Selection::of(0..buffer.text().len())),
            Action::Copy => {
                self.copy(ui, buffer);
            }
            Action::Compose(text) => self.view.composed_text = text,
            Action::Build => editor.preview_now(now),
            Action::Complete => self.assist.request_completions(),
            Action::GoToDefinition => {
                let caret = buffer.caret();
                editor.go_to_definition(caret);
                self.view.center_caret();
            }
            Action::Escape if self.find_bar.is_open() || self.save_as.is_open() => {
                self.find_bar.close();
                self.save_as.close();
            }
            Action::Escape => self.has_focus &= self.is_field_focused,
            Action::Panel(action) => self.run_panel_action(action, editor, shader, now),
        }
    }

    pub(super) fn run_panel_action(
        &mut self,
        action: PanelAction,
        editor: &mut Editor,
        shader: &OpenShader,
        now: Instant,
    ) {
        let Some(document) = editor.document() else { return };
        match action {
            PanelAction::Save | PanelAction::SaveAs if editor.can_edit_copy() => editor.edit_copy(),
            PanelAction::Save => {
                editor.save_all(now);
            }
            PanelAction::SaveAs => self.save_as.open(document),
            PanelAction::Find => self.find_bar.open(&document.buffer, false),
            PanelAction::Replace => self.find_bar.open(&document.buffer, true),
            PanelAction::ApplyFix => match problems::nearest_fix(shader, document) {
                Some(fix) => {
                    editor.apply_fix(fix, now);
                    self.view.reveal_caret();
                }
                None => editor.notify("there is no fix to apply"),
            },
            PanelAction::ChangeTextSize(points) => {
                self.text_size = TEXT_SIZES.clamp(self.text_size + points);
                self.view.reveal_caret();
            }
            PanelAction::ResetTextSize => self.text_size = DEFAULT_TEXT_SIZE,
        }
    }

    fn run_edit(&mut self, edit: EditAction, ui: &Ui, editor: &mut Editor) {
        let Some(buffer) = editor.buffer_to_edit() else { return };
        match edit {
            EditAction::Type(text) => buffer.type_text(&text),
            EditAction::Paste(text) => {
                // A NUL character would make the file count as binary.
                let text = normalize_line_breaks(&text).replace('\0', "");
                let new_length = buffer.text().len() - buffer.selected_text().len() + text.len();
                if new_length as u64 > limits::SOURCE_BYTES {
                    let error = disk::too_large_error("the text with the clipboard".as_ref(), limits::SOURCE_BYTES);
                    return editor.notify(&error.diagnostics()[0].message);
                }
                if buffer.selection().is_empty() && self.copied_line.as_ref() == Some(&text) {
                    let line_start = buffer.selected_lines_range().start;
                    buffer.apply(&[(line_start..line_start, text)]);
                } else {
                    buffer.replace(buffer.selection().range(), &text, EditKind::Other);
                }
            }
            EditAction::Cut => {
                let range = self.copy(ui, buffer);
                buffer.replace(range, "", EditKind::Other);
            }
            EditAction::LineBreak => buffer.insert_line_break(),
            EditAction::Backspace => buffer.backspace(),
            EditAction::Delete(motion) => buffer.delete(motion),
            EditAction::Indent => buffer.indent(),
            EditAction::Unindent => buffer.unindent(),
            EditAction::ToggleComment => buffer.toggle_comment(),
            EditAction::Undo => buffer.undo(),
            EditAction::Redo => buffer.redo(),
        }
    }

    /// Copies the selection or, if nothing is selected, the caret's whole line. Returns the range that was copied.
    fn copy(&mut self, ui: &Ui, buffer: &Buffer) -> Range<usize> {
        let mut range = buffer.selection().range();
        self.copied_line = None;
        if range.is_empty() {
            range = buffer.selected_lines_range();
            self.copied_line = Some(buffer.text()[range.clone()].to_owned()).filter(|line| line.ends_with('\n'));
        }
        ui.copy_text(buffer.text()[range.clone()].to_owned());
        range
    }
}
