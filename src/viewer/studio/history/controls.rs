//! The top row of the history's panel: the modes of a comparison on the left, and Restore and Undo on the right.

use std::path::PathBuf;

use egui::{Align, Button, DragValue, Label, Layout, Response, Role, Ui};

use crate::viewer::command::{Command, RestoredFile, WindowCommand};
use crate::viewer::comparison::{Comparison, ComparisonCommand, Mode};
use crate::viewer::history::{HistoryCommand, Strip};
use crate::viewer::session::Session;
use crate::viewer::studio::widgets::{faint, named, right_to_left};

#[derive(Default)]
pub struct Controls {
    /// The shader that was restored last, until that is undone.
    restored_shader: Option<PathBuf>,
}

impl Controls {
    pub fn show(&mut self, ui: &mut Ui, session: &Session, commands: &mut Vec<Command>) {
        let strip = session.history().strip();
        let shader = session.current().shader.path();
        if self.restored_shader.as_deref() != Some(shader) {
            self.restored_shader = None;
        }
        right_to_left(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let previewing_strip = strip.filter(|strip| strip.selected.is_some());
            if let Some(strip) = previewing_strip {
                if button(ui, "Close", "Close preview", "Stop previewing this version").clicked() {
                    commands.push(Command::History(HistoryCommand::ClosePreview));
                }
                if restore_button(ui, strip, commands) {
                    self.restored_shader = Some(shader.to_owned());
                }
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                if self.restored_shader.is_some() && previewing_strip.is_none() {
                    self.undo_button(ui, commands);
                }
                match session.comparison() {
                    Some(comparison) => mode_controls(ui, comparison, previewing_strip.is_some(), commands),
                    None => self.hint(ui),
                }
            });
        });
    }

    fn undo_button(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        if button(
            ui,
            "Undo",
            "Undo restore",
            "Bring back the text from before the restore",
        )
        .clicked()
        {
            commands.push(WindowCommand::UndoRestore.into());
            self.restored_shader = None;
        }
    }

    fn hint(&self, ui: &mut Ui) {
        let text = match self.restored_shader {
            Some(_) => "An earlier version was restored.",
            None => "Saved versions, the newest first. Click one to preview it.",
        };
        ui.add(Label::new(faint(text)).truncate());
    }
}

fn button(ui: &mut Ui, text: &str, name: &str, tooltip: &str) -> Response {
    named(ui.button(text), Role::Button, name).on_hover_text(tooltip)
}

/// Shows the button that restores the previewed version, once its files have been read. Returns whether it was clicked.
fn restore_button(ui: &mut Ui, strip: &Strip, commands: &mut Vec<Command>) -> bool {
    let Some(Ok(changes)) = &strip.changes else {
        return false;
    };
    let response = ui
        .add_enabled(!changes.files.is_empty(), Button::new("Restore"))
        .on_hover_text("Put this version back into the shader's files. This can be undone")
        .on_disabled_hover_text("This version is the current text");
    if !response.clicked() {
        return false;
    }
    let files = changes.files.iter().map(|file| RestoredFile {
        path: file.path.clone(),
        contents: file.contents.clone(),
    });
    commands.push(WindowCommand::RestoreFiles(files.collect()).into());
    commands.push(Command::History(HistoryCommand::ClosePreview));
    true
}

/// Shows a button for each mode, and the gain of a difference. `is_version` says that the other side is a version.
fn mode_controls(ui: &mut Ui, comparison: &Comparison, is_version: bool, commands: &mut Vec<Command>) {
    let (other_text, other_tooltip) = if is_version {
        ("Earlier", "Show the earlier version alone")
    } else {
        ("Other", "Show the other shader alone")
    };
    let modes = [
        (Mode::OtherAlone, other_text, other_tooltip),
        (Mode::CurrentAlone, "Current", "Show the current shader alone"),
        (
            Mode::Wipe,
            "Wipe",
            "Show both, divided by a line that follows the pointer",
        ),
        (
            Mode::Difference,
            "Difference",
            "Show where the two differ. Equal pixels are black",
        ),
    ];
    for (mode, text, tooltip) in modes {
        let response = ui.add(Button::new(text).selected(comparison.mode() == mode));
        if response.on_hover_text(tooltip).clicked() {
            commands.push(Command::Comparison(ComparisonCommand::SetMode(mode)));
        }
    }
    if comparison.mode() == Mode::Difference {
        let mut gain = comparison.gain();
        let field = DragValue::new(&mut gain).range(1..=u8::MAX).prefix("×");
        let response = named(ui.add(field), Role::SpinButton, "Gain");
        if response.on_hover_text("How much the difference is amplified").changed() {
            commands.push(Command::Comparison(ComparisonCommand::SetGain(gain)));
        }
    }
}
