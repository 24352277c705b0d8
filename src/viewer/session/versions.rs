//! Connects the history to the session: a version that the user chooses in the strip becomes a comparison.

use std::time::Instant;

use super::Session;
use crate::viewer::comparison::Mode;
use crate::viewer::history::{History, HistoryCommand, HistoryEvent};

impl Session {
    pub fn history(&self) -> &History {
        &self.history
    }

    pub(super) fn execute_on_history(&mut self, command: HistoryCommand) {
        match command {
            HistoryCommand::ToggleStrip => {
                self.close_preview();
                self.history.toggle_strip();
            }
            HistoryCommand::ListOlder => self.history.list_older(),
            HistoryCommand::Preview(listed) => {
                let source = self.source_of_other(listed.version.entry_path());
                let name = format!("version of {}", listed.time);
                if self.history.select(listed) {
                    self.compare_with(source, name, Mode::OtherAlone);
                    self.update_preview();
                }
            }
            HistoryCommand::ClosePreview => self.close_preview(),
        }
    }

    fn close_preview(&mut self) {
        if self.history.deselect() {
            self.compare_as_options_say();
        }
    }

    /// Compares the text of the previewed version with the current text again, if a version is being previewed.
    pub(super) fn update_preview(&mut self) {
        if self.history.strip().is_some_and(|strip| strip.selected.is_some()) {
            let source = self.current_source();
            self.history.compare_text_with(source);
        }
    }

    pub(super) fn on_history_event(&mut self, event: HistoryEvent, now: Instant) {
        if let Some(error) = self.history.on_event(event) {
            self.announce_error(&error, "this version is not in the history", now);
        }
        self.needs_redraw |= self.window.studio.is_shown && self.history.strip().is_some();
    }
}
