//! Lays out one frame of a window: the picture, the studio and the overlay.

use std::time::Instant;

use super::fit::Fit;
use super::overlay::Overlay;
use super::{Windows, status};
use crate::viewer::command::Command;
use crate::viewer::session::Session;
use crate::viewer::studio::label_comparison;

impl Windows {
    /// Draws the window with the overlay, or else a show's bare picture. Returns the commands that the studio gives.
    pub(super) fn redraw(&mut self, has_overlay: bool, session: &Session, now: Instant) -> Vec<Command> {
        let canvas = session.canvas();
        if !has_overlay {
            let fit = Fit::new(canvas, self.main.size());
            self.main.redraw(session.image(), |_| fit);
            return Vec::new();
        }
        self.status_line = status::status_line(session, now);
        if self.start_screen.is_open() {
            return self.redraw_start_screen(session);
        }
        let shader = &session.current().shader;
        self.editor.follow_shader(shader.source(), self.studio.shows_editor());
        let window = self.control.as_mut().unwrap_or(&mut self.main);
        let window_size = window.size();
        let mut commands = Vec::new();
        window.redraw(session.image(), |ui| {
            let picture_area = self
                .studio
                .show(ui, session, &mut self.editor, canvas, now, &mut commands);
            let scale = ui.pixels_per_point();
            self.viewport = window_size;
            if self.studio.is_shown {
                let to_pixels = |axis: usize| (picture_area.max[axis] * scale).round() as u32;
                self.viewport = [0, 1].map(|axis| to_pixels(axis).clamp(1, window_size[axis].max(1)));
            }
            let fit = Fit::new(canvas, self.viewport);
            let mut pin = None;
            if self.studio.is_shown
                && let Some(pixel) = shader.display().pinned
            {
                pin = Some(egui::Pos2::from(fit.position_of(pixel)) / scale);
            }
            label_comparison(ui.ctx(), session, picture_area);
            let overlay = Overlay {
                notice: session.notice(now),
                status: &self.status_line,
                // The editor shows the errors of its own shader itself.
                error: if self.studio.shows_editor() && shader.error().is_some() {
                    None
                } else {
                    session.shown_error()
                },
                pin,
                is_recording: session.is_recording(),
                shows_help: self.shows_help,
            };
            overlay.show(ui.ctx(), picture_area, now);
            if !self.shows_help {
                commands.extend(self.start_screen.show_welcome(ui.ctx()));
            }
            fit
        });
        commands
    }
}
