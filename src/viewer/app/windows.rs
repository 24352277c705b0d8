//! What each window shows. Usually there is one. A show's has the bare picture, and all else goes to a second: the desk.

use std::time::{Duration, Instant};

use winit::event_loop::ActiveEventLoop;

use super::App;
use crate::diagnostic::Result;
use crate::terminal;
use crate::viewer::mouse::Fit;
use crate::viewer::screen::Screen;

/// The desk follows the picture at a rate that leaves the event thread to the show.
const DESK_PERIOD: Duration = Duration::from_millis(40);

impl App {
    /// The one with the studio and the overlay, if any has them.
    pub(super) fn panels(&self) -> &Screen {
        self.desk.as_ref().unwrap_or(&self.screen)
    }

    pub(super) fn panels_mut(&mut self) -> &mut Screen {
        self.desk.as_mut().unwrap_or(&mut self.screen)
    }

    /// Opens or closes it with the studio.
    pub fn follow_desk(&mut self, event_loop: &ActiveEventLoop) {
        if !self.options.show || !self.studio.is_shown || self.is_quitting || self.is_lost() {
            self.desk = None;
        } else if self.desk.is_none() {
            // The studio's thumbnails went with the last desk.
            self.looks_of = None;
            self.reading.query = None;
            match self.screen.open_another(event_loop, "halfshade studio") {
                Ok(desk) => self.desk = Some(desk),
                Err(error) => {
                    terminal::notice(error);
                    self.studio.is_shown = false;
                }
            }
        }
    }

    pub(super) fn request_redraw(&mut self) {
        self.screen.window.request_redraw();
        if let Some(desk) = &mut self.desk {
            desk.redraw_by(Instant::now() + DESK_PERIOD);
        }
    }

    /// Returns when the next is due.
    pub(super) fn request_due_redraws(&mut self, now: Instant) -> Option<Instant> {
        let request = |screen: &mut Screen| {
            if screen.redraw_at.take_if(|at| *at <= now).is_some() {
                screen.window.request_redraw();
            }
            screen.redraw_at
        };
        self.desk.iter_mut().chain([&mut self.screen]).filter_map(request).min()
    }

    pub(super) fn present(&mut self, picture: wgpu::Texture) {
        if let Some(desk) = &mut self.desk {
            desk.set_picture(picture.clone());
        }
        self.screen.set_picture(picture);
        self.unshown_since.get_or_insert_with(Instant::now);
        self.request_redraw();
    }

    pub(super) fn redraw(&mut self, has_panels: bool) -> Result<()> {
        if self.minimised.0 {
            self.minimised = (self.screen.window.is_minimized() == Some(true), Instant::now());
        }
        let fit = Fit::new(self.canvas(), self.screen.size());
        let shown = if has_panels {
            self.show_with_panels()?
        } else {
            self.screen.show(|_| fit)?
        };
        if let Some(took) = shown {
            self.timings.iter_mut().for_each(|timings| timings.add_showing(took));
            self.unshown_since = None;
        }
        Ok(())
    }

    fn show_with_panels(&mut self) -> Result<Option<Duration>> {
        (self.overlay.status, self.overlay.is_recording) = (self.status(), self.captures.recording.is_some());
        let (canvas, window) = (self.canvas(), self.panels().size());
        self.desk.as_mut().unwrap_or(&mut self.screen).show(|ui| {
            let (room, scale) = (self.studio.show(ui, &mut self.player), ui.pixels_per_point());
            let side = |axis: usize| ((room.max[axis] * scale).round() as u32).clamp(1, window[axis].max(1));
            self.room = if self.studio.is_shown {
                [side(0), side(1)]
            } else {
                window
            };
            let fit = Fit::new(canvas, self.room);
            let pinned = self.studio.viewing.pinned.filter(|_| self.studio.is_shown);
            self.overlay.pin = pinned.map(|pixel| egui::Pos2::from(fit.place_of(pixel)) / scale);
            self.overlay.show(ui.ctx(), room, self.faults.error());
            fit
        })
    }
}
