//! Turns the windows' events into commands.

use std::time::Instant;

use winit::dpi::PhysicalPosition;
use winit::event::{Ime, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::window::WindowId;

use super::fit::Fit;
use super::{Windows, keys, placement};
use crate::viewer::command::{Command, Input, WindowCommand};
use crate::viewer::session::Session;

/// How many pixels of scrolling on a touchpad count as one notch of a wheel.
const PIXELS_PER_NOTCH: f32 = 50.0;

/// The window that an event came from.
#[derive(Clone, Copy)]
struct Source {
    is_control_window: bool,
    /// Whether the window has the overlay. In a show, only the control window has.
    has_overlay: bool,
    /// Whether the studio is shown in the window.
    has_studio: bool,
}

impl Windows {
    /// Handles what concerns the windows themselves, and returns the commands that the event stands for.
    pub fn on_window_event(
        &mut self,
        id: WindowId,
        event: &WindowEvent,
        session: &Session,
        now: Instant,
    ) -> Vec<Command> {
        let is_control_window = self.control.as_ref().is_some_and(|control| control.window.id() == id);
        if session.is_quitting() || (!is_control_window && id != self.main.window.id()) {
            return Vec::new();
        }
        let has_overlay = is_control_window || !self.options.show;
        if has_overlay && let Some(commands) = self.on_start_screen_input(event, session, now) {
            return commands;
        }
        let source = Source {
            is_control_window,
            has_overlay,
            has_studio: has_overlay && self.studio.is_shown,
        };
        let had_popup = source.has_studio && self.panel_window().context().any_popup_open();
        if has_overlay && self.is_for_egui(event, had_popup) {
            let wants_redraw = self.panel_window_mut().pass_to_egui(event);
            if wants_redraw && source.has_studio {
                self.panel_window_mut().redraw_by(now);
            }
        }

        let mut commands = Vec::new();
        match event {
            WindowEvent::RedrawRequested => {
                self.screen.window_was_exposed();
                if self.window_mut(is_control_window).is_presenting() {
                    self.window_mut(is_control_window).redraw_by(now);
                } else {
                    commands = self.redraw(source.has_overlay, session, now);
                }
            }
            WindowEvent::KeyboardInput {
                event,
                is_synthetic: false,
                ..
            } => {
                let command = self.on_key(event, source, had_popup, now);
                if event.state.is_pressed() {
                    commands = self.draw_keystroke(source, session, now);
                }
                commands.extend(command);
            }
            WindowEvent::Ime(Ime::Commit(_)) => commands = self.draw_keystroke(source, session, now),
            WindowEvent::CursorMoved { position, .. } => {
                commands.push(self.on_cursor_moved(*position, source, session))
            }
            WindowEvent::MouseInput { state, button, .. } => {
                if state.is_pressed() {
                    commands.extend(self.on_button_pressed(*button, source, session));
                } else {
                    commands.push(Input::ButtonReleased.into());
                }
                // egui goes by the cursor's last position in a frame, so a click gets a frame before the cursor moves
                // on.
                if source.has_studio {
                    commands.extend(self.redraw(true, session, now));
                }
            }
            WindowEvent::MouseWheel { delta, .. } if self.is_cursor_on_picture(source) => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => *lines,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
                };
                commands.push(Input::Scrolled { notches }.into());
            }
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Focused(false) => commands.push(Input::ReleaseAllKeys.into()),
            WindowEvent::DroppedFile(path) => commands.push(Command::OpenFile(path.clone())),
            WindowEvent::CloseRequested | WindowEvent::Destroyed if is_control_window => self.show_studio(false),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => commands.push(Command::Quit),
            WindowEvent::Resized(_) | WindowEvent::Occluded(_) if is_control_window => {
                self.panel_window_mut().redraw_by(now);
            }
            WindowEvent::Resized(size) => {
                self.main_size = (*size).into();
                self.studio_room.window_was_resized();
                self.main.redraw_by(now);
            }
            WindowEvent::Occluded(is_occluded) => {
                self.screen.set_occluded(*is_occluded);
                self.main.redraw_by(now);
            }
            WindowEvent::ScaleFactorChanged {
                scale_factor,
                inner_size_writer,
            } if !is_control_window => {
                let writer = inner_size_writer.clone();
                placement::keep_canvas_size(&self.main.window, *scale_factor, writer, self.options.size);
            }
            _ => {}
        }
        commands
    }

    /// Gives a keystroke in the editor a frame of its own at once. It then takes effect before any later key or command
    /// does, and is in the draft even if the window closes next.
    fn draw_keystroke(&mut self, source: Source, session: &Session, now: Instant) -> Vec<Command> {
        if !source.has_studio || !self.studio.is_editor_focused() {
            return Vec::new();
        }
        let commands = self.redraw(true, session, now);
        log::debug!(target: "halfshade::keystrokes", "drawn in {:.3} ms", now.elapsed().as_secs_f64() * 1000.0);
        commands
    }

    fn is_for_egui(&self, event: &WindowEvent, has_popup: bool) -> bool {
        match event {
            WindowEvent::ScaleFactorChanged { .. } | WindowEvent::ModifiersChanged(_) | WindowEvent::Focused(_) => true,
            WindowEvent::RedrawRequested | WindowEvent::DroppedFile(_) => false,
            // Other keys are the shader's. Tab and Space would otherwise work the studio's buttons.
            WindowEvent::KeyboardInput { event, .. } => {
                self.is_typing() || (has_popup && keys::key_code(event) == Some(keys::ESCAPE))
            }
            _ => self.studio.is_shown,
        }
    }

    fn is_typing(&self) -> bool {
        let has_focused_field = self.studio.is_shown && self.panel_window().context().egui_wants_keyboard_input();
        has_focused_field || self.studio.is_editor_focused()
    }

    fn on_key(&self, event: &KeyEvent, source: Source, has_popup: bool, now: Instant) -> Option<Command> {
        let is_typing = source.has_studio && self.is_typing();
        let code = keys::key_code(event)?;
        if event.repeat {
            return None;
        }
        let release = Input::Key { code, is_down: false }.into();
        if !event.state.is_pressed() || (code == keys::ESCAPE && has_popup) {
            return Some(release);
        }
        if code == keys::ESCAPE && self.shows_help {
            return Some(WindowCommand::ToggleHelp.into());
        }
        if code == keys::ESCAPE && !is_typing && !source.is_control_window && self.main.window.fullscreen().is_some() {
            return Some(WindowCommand::ToggleFullscreen.into());
        }
        let is_text_key = (is_typing && keys::is_text_field_key(code))
            || (is_typing && self.studio.shows_editor() && keys::is_editor_key(code));
        let shows_unsaved_text = source.has_studio && self.studio.shows_editor() && self.editor.has_unsaved_text();
        match keys::shortcut(code, self.modifiers) {
            // Nobody expects a screenshot from Ctrl+S beside unsaved text, wherever the focus is.
            Some(_) if code == b'S' && shows_unsaved_text && !is_typing => Some(WindowCommand::SaveText.into()),
            Some(shortcut) if !is_text_key => Some((shortcut.command)(now)),
            _ if is_typing => Some(release),
            _ => Some(Input::Key { code, is_down: true }.into()),
        }
    }

    fn on_cursor_moved(&mut self, position: PhysicalPosition<f64>, source: Source, session: &Session) -> Command {
        let movement = [position.x - self.cursor.x, self.cursor.y - position.y];
        self.cursor = position;
        let pixel = self.pixel_under_cursor(source, session);
        let is_over_picture = self.is_cursor_on_picture(source);
        if is_over_picture {
            self.studio.hovered = Some(pixel.map(|coordinate| coordinate as u32));
        }
        let picture_height = self.viewport_of(source)[1].max(1) as f32;
        Command::from(Input::PointerMoved {
            pixel,
            is_over_picture,
            movement: movement.map(|pixels| pixels as f32 / picture_height),
        })
    }

    fn on_button_pressed(&mut self, button: MouseButton, source: Source, session: &Session) -> Option<Command> {
        if !self.is_cursor_on_picture(source) {
            return None;
        }
        if source.has_studio {
            self.studio.unfocus_editor();
        }
        if button == MouseButton::Right && source.has_studio {
            return Some(self.studio.toggle_pin(&session.current().shader));
        }
        let pixel = self.pixel_under_cursor(source, session);
        Some(Input::ButtonPressed { pixel }.into())
    }

    /// Returns the size of the part of a window that the picture has.
    fn viewport_of(&self, source: Source) -> [u32; 2] {
        if source.has_studio {
            self.viewport
        } else {
            self.main_size
        }
    }

    fn pixel_under_cursor(&self, source: Source, session: &Session) -> [f32; 2] {
        Fit::new(session.canvas(), self.viewport_of(source)).pixel_under(self.cursor.into())
    }

    /// Returns whether the mouse is the shader's. A click beside an open menu only closes that.
    fn is_cursor_on_picture(&self, source: Source) -> bool {
        if !source.has_studio {
            return true;
        }
        let context = self.panel_window().context();
        let is_in_viewport = self.cursor.x < f64::from(self.viewport[0]) && self.cursor.y < f64::from(self.viewport[1]);
        is_in_viewport && !self.studio.covers_picture() && !context.any_popup_open() && !context.egui_is_using_pointer()
    }
}
