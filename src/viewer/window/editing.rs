//! Connects the built-in editor to the windows and the session.

use std::time::Instant;

use super::Windows;
use crate::viewer::command::Command;
use crate::viewer::editor::EditorEvent;
use crate::viewer::session::Session;
use crate::viewer::studio::Studio;
use crate::viewer::timers::Timers;

impl Windows {
    /// Does the editor's work that is due, and returns its commands for the session.
    pub fn update_editor(&mut self, session: &Session, timers: &mut Timers, now: Instant) -> Vec<Command> {
        let shader = &session.current().shader;
        self.editor.follow_builds(shader.has_pending_build());
        self.editor.follow_shader(shader.source(), self.studio.shows_editor());
        if self.editor.take_needs_attention() {
            self.change_studio(Studio::reveal_editor);
            self.panel_window_mut().redraw_by(now);
        }
        self.editor.update(self.studio.shows_editor(), timers, now);
        self.editor.take_commands()
    }

    pub fn on_editor_event(&mut self, event: EditorEvent, now: Instant) {
        self.editor.on_event(event, now);
        if self.studio.shows_editor() {
            self.panel_window_mut().redraw_by(now);
        }
    }

    /// Returns the command that the session should run in place of `command`, given the editor's unsaved text.
    pub fn intercept(&mut self, command: Command, now: Instant) -> Option<Command> {
        self.editor.intercept(command, now)
    }
}
