//! Starts each frame when it is due, and takes in what comes of it.

use std::time::{Duration, Instant};

use super::App;
use super::title::UNASKED_TOO_LONG;
use crate::diagnostic::Result;
use crate::viewer::faults::Stage;
use crate::viewer::painter::{Kind, Painted, Sent};
use crate::viewer::player::FrameReason;
use crate::viewer::timings::Timings;

/// How often to ask whether the window is minimised, where no event says so.
const VISIBILITY_PERIOD: Duration = Duration::from_millis(500);

impl App {
    /// Starts what is due, and returns when to be called again if no event comes first.
    pub fn advance(&mut self) -> Option<Instant> {
        let now = Instant::now();
        self.update_title();
        // The frame in flight reports first, so that nothing of the old device arrives afterwards.
        if self.is_lost() && self.player.in_flight().is_none() {
            self.capture_now();
            return self.recover(now);
        } else if self.is_stalled() {
            self.capture_now();
        }
        self.follow_compiles(now);
        let next_call = self.follow_remote(now);
        let next_step = self.follow_playlist(now);
        let next_mix = self.follow_fade(now);
        let next_redraw = self.request_due_redraws(now);
        let next_reading = self.follow_studio(now);
        let need = self.player.need(self.canvas());
        if need.is_some() && now - self.minimised.1 > VISIBILITY_PERIOD {
            self.minimised = (self.screen.window.is_minimized() == Some(true), now);
        }
        let mut wake = None;
        if self.player.in_flight().is_some() {
            if self.player.in_flight() == Some(Kind::Again)
                && matches!(need, Some(FrameReason::NewFrame | FrameReason::Replay))
            {
                self.painter.abandon();
            }
            let is_capturing = !self.captures.wanted.is_empty() || !self.captures.due.is_empty();
            let may_follow = !is_capturing && !self.awaits_showing() && !self.is_hidden();
            wake = self.player.follow_at(self.canvas()).filter(|_| may_follow);
            if wake.take_if(|at| *at <= now).is_some() {
                self.timings.iter_mut().for_each(Timings::count_follower);
                self.request_frame();
            }
        } else if !self.captures.wanted.is_empty() {
            self.request_frame();
        } else if self.is_hidden() {
            self.player.meter.rest();
            wake = (self.minimised.0 && need.is_some()).then_some(self.minimised.1 + 2 * VISIBILITY_PERIOD);
        } else if need.is_some() && !self.awaits_showing() && self.player.due() <= now {
            self.request_frame();
        } else if need.is_some() && !self.awaits_showing() {
            wake = Some(self.player.due());
        }
        let next_look = self.next_look_at_compiles(now);
        let next_title = self
            .unshown_since
            .map(|since| since + UNASKED_TOO_LONG)
            .filter(|at| *at > now);
        let calls = [
            wake,
            next_redraw,
            next_reading,
            next_look,
            next_call,
            next_step,
            next_mix,
            next_title,
        ];
        calls.into_iter().flatten().min()
    }

    pub(super) fn awaits_showing(&self) -> bool {
        self.unshown_since.is_some()
    }

    pub(super) fn is_hidden(&self) -> bool {
        let is_covered = self.is_occluded || self.minimised.0;
        self.is_quitting || is_covered && self.desk.is_none() || self.window_size.contains(&0)
    }

    fn request_frame(&mut self) {
        let is_for_screenshot = !self.captures.wanted.is_empty();
        let Some(request) = self.player.request(self.canvas(), is_for_screenshot) else {
            return self.capture_now();
        };
        self.scenes.is_first_frame = request.scene.is_some();
        if self.scenes.is_first_frame && self.scenes.building_since.is_none() {
            self.scenes.is_outdated = false;
        }
        let recorder = if request.is_played {
            self.lend_recorder()
        } else {
            Default::default()
        };
        self.painter.draw(request, recorder);
        if is_for_screenshot {
            self.painter.insist();
            self.captures.due.append(&mut self.captures.wanted);
        }
    }

    pub(super) fn on_sent(&mut self, Sent { picture, follow_at }: Sent) {
        self.player.let_follow(follow_at);
        if self.fade.is_none() {
            self.present(picture);
        }
    }

    pub(super) fn on_painted(&mut self, outcome: Result<Option<Painted>>) {
        // To show a frame twice would cost a refresh of the screen.
        let is_on_screen = matches!(
            outcome,
            Ok(Some(Painted {
                was_sent_ahead: true,
                ..
            }))
        );
        if !is_on_screen || !self.player.is_running() {
            self.request_redraw();
        }
        let is_current = !self.player.has_new_scene() && !self.is_lost();
        self.player.finish(outcome.as_ref().map(Option::as_ref).map_err(drop));
        match outcome {
            Ok(Some(painted)) => {
                self.studio.take_note_of(&painted);
                if let Some(shown) = painted.shown {
                    if self.fade.is_none() && !is_on_screen {
                        self.present(shown.picture.clone());
                    }
                    self.shown = Some(shown);
                    self.reading.query = None;
                }
                self.faults.clear(Stage::Drawing, &self.loader.shader);
            }
            Err(error) if is_current => {
                self.faults.raise(Stage::Drawing, error);
                self.skip_failed();
            }
            Ok(None) | Err(_) => {}
        }
        self.capture_shown();
    }
}
