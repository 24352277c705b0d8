//! Connects the start screen to the window that has the overlay. While the screen is open, it takes all input there.

use std::time::Instant;

use winit::event::{KeyEvent, WindowEvent};

use super::fit::Fit;
use super::{Windows, keys};
use crate::viewer::command::{Command, Input, WindowCommand};
use crate::viewer::session::Session;
use crate::viewer::start_screen::{Page, StartEvent};

impl Windows {
    /// Opens the start screen, and returns the command that releases the shader's keys.
    pub(super) fn show_start_screen(&mut self, page: Page, session: &Session) -> Command {
        // A show has nowhere else to put the screen.
        if self.options.show {
            self.show_studio(true);
        }
        self.shows_help = false;
        self.start_screen.open(page, session.current().shader.path());
        Input::ReleaseAllKeys.into()
    }

    /// Takes what one of the start screen's threads reports, and returns the command that it leads to.
    pub fn on_start_event(&mut self, event: StartEvent) -> Option<Command> {
        self.start_screen.on_event(event)
    }

    /// Brings the start screen into line with the session and the studio.
    pub(super) fn update_start_screen(&mut self, session: &Session, now: Instant) {
        self.start_screen.follow(&session.current().shader);
        if self.studio.is_shown {
            self.start_screen.dismiss_welcome();
        } else if self.options.show {
            self.start_screen.close();
        }
        if self.start_screen.take_needs_redraw() {
            self.panel_window_mut().redraw_by(now);
        }
    }

    /// Returns whether the start screen hides the picture from everyone, so that the shader need not be rendered.
    pub(super) fn is_picture_covered(&self, session: &Session) -> bool {
        self.start_screen.is_open() && !self.options.show && !session.is_recording()
    }

    /// Draws the start screen in the place of the picture, the overlay and the studio.
    pub(super) fn redraw_start_screen(&mut self, session: &Session) -> Vec<Command> {
        let window = self.control.as_mut().unwrap_or(&mut self.main);
        // Presenting the picture paces a recording. One pixel is enough for that, and the top bar hides it.
        let fit = Fit::new(session.canvas(), [1, 1]);
        let mut commands = Vec::new();
        window.redraw(session.image(), |ui| {
            commands.extend(self.start_screen.show(ui));
            fit
        });
        commands
    }

    /// Handles an event of the window with the overlay, if it is meant for the start screen or for the buttons over the
    /// showcase. With None, the event still needs its usual handling.
    pub(super) fn on_start_screen_input(
        &mut self,
        event: &WindowEvent,
        session: &Session,
        now: Instant,
    ) -> Option<Vec<Command>> {
        let is_open = self.start_screen.is_open();
        let has_pointer = is_open || self.start_screen.has_welcome();
        match event {
            // A text field shows its cursor only if egui knows that the window has the focus.
            WindowEvent::Focused(_) => drop(self.panel_window_mut().pass_to_egui(event)),
            WindowEvent::DroppedFile(_) => self.start_screen.close(),
            WindowEvent::KeyboardInput {
                event: key,
                is_synthetic: false,
                ..
            } if is_open => {
                self.pass_and_redraw(event, now);
                return Some(self.shortcut_over_start_screen(key, now).into_iter().collect());
            }
            WindowEvent::Ime(_) | WindowEvent::MouseWheel { .. } | WindowEvent::Touch(_) if is_open => {
                self.pass_and_redraw(event, now);
                return Some(Vec::new());
            }
            WindowEvent::CursorLeft { .. } if has_pointer => self.pass_and_redraw(event, now),
            WindowEvent::CursorMoved { position, .. } if has_pointer => {
                self.pass_and_redraw(event, now);
                if is_open {
                    self.cursor = *position;
                    return Some(Vec::new());
                }
            }
            &WindowEvent::MouseInput { device_id, state, .. } if has_pointer => {
                if !is_open && state.is_pressed() && !self.is_cursor_on_welcome() {
                    return None;
                }
                // egui has not been told where the cursor is if it has not moved since the screen opened.
                let position = self.cursor;
                self.pass_and_redraw(&WindowEvent::CursorMoved { device_id, position }, now);
                self.pass_and_redraw(event, now);
                // egui goes by the cursor's last position in a frame, so a click gets a frame before the cursor moves.
                let mut commands = self.redraw(true, session, now);
                if !state.is_pressed() {
                    commands.push(Input::ButtonReleased.into());
                }
                return Some(commands);
            }
            _ => {}
        }
        None
    }

    fn pass_and_redraw(&mut self, event: &WindowEvent, now: Instant) {
        let window = self.panel_window_mut();
        window.pass_to_egui(event);
        window.redraw_by(now);
    }

    fn is_cursor_on_welcome(&self) -> bool {
        let cursor = self.cursor.to_logical::<f32>(self.main.window.scale_factor());
        self.start_screen.is_on_welcome(egui::pos2(cursor.x, cursor.y))
    }

    /// Returns the command of a shortcut that is pressed while the start screen is open.
    fn shortcut_over_start_screen(&mut self, key: &KeyEvent, now: Instant) -> Option<Command> {
        if key.repeat || !key.state.is_pressed() {
            return None;
        }
        let command = (keys::shortcut(keys::key_code(key)?, self.modifiers)?.command)(now);
        match command {
            // In the search field, these keys move the cursor and paste.
            Command::Step(_) | Command::Window(WindowCommand::Paste) => return None,
            // The screen would hide what these commands show.
            Command::Window(WindowCommand::ToggleStudio | WindowCommand::ToggleEditor | WindowCommand::ToggleHelp) => {
                self.start_screen.close();
            }
            _ => {}
        }
        Some(command)
    }
}
