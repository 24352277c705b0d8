//! Orders builds and takes their scenes in. A compile that is slow is named, and never holds up a newer save.

use std::time::{Duration, Instant};

use super::App;
use crate::diagnostic::Result;
use crate::export::FrameSnapshot;
use crate::viewer::faults::Stage;
use crate::viewer::loader::{BuildRequest, Built};

/// A wait shorter than this is not worth a word.
const NOTICEABLE: Duration = Duration::from_millis(700);
/// A newer save waits this long for the software driver, since leaving it behind empties the buffers.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Scenes {
    /// When a parameter that has moved will count as at rest.
    pub rests_at: Option<Instant>,
    pub building_since: Option<Instant>,
    /// The next scene is another shader, which starts from time 0.
    pub is_switching: bool,
    /// The files have changed since the scene that the painter has was read from them.
    pub is_outdated: bool,
    /// The last frame that was asked for is the first of its scene.
    pub is_first_frame: bool,
    /// Where to go once the next scene is built.
    pub look: Option<FrameSnapshot>,
}

impl App {
    /// Builds the shader from files that have changed.
    pub(super) fn reload(&mut self) {
        self.scenes.is_outdated = true;
        self.build();
    }

    /// The scene to build. A hidden studio asks for the plain one, so it costs nothing.
    pub(super) fn order(&self) -> BuildRequest {
        BuildRequest {
            settings: self.player.tuning.settings(),
            inspection: self.studio.inspection(),
            live_parameters: self.studio.is_shown || self.remote.is_some(),
            compares: self.wipe.is_some(),
            rehearses: self.options.show,
        }
    }

    pub(super) fn build(&mut self) {
        self.scenes.building_since = Some(Instant::now());
        self.loader.build(&self.gpu, self.order(), self.player.scene.as_ref());
    }

    pub(super) fn on_built(&mut self, outcome: Result<Built>) {
        self.scenes.building_since = None;
        let Built { scene, trouble } = match outcome {
            _ if self.is_lost() => return,
            Ok(built) => built,
            Err(error) => {
                // With nothing newer to draw, a compile that the driver is in may as well end.
                self.scenes.is_outdated &= self.player.has_new_scene();
                self.faults.raise(Stage::Building, error);
                if self.player.scene.is_none() {
                    self.skip_failed();
                }
                return;
            }
        };
        self.timings.iter_mut().for_each(|timings| timings.end_reload(&scene));
        self.faults.warn_of(&scene);
        self.faults.clear(Stage::Building, &self.loader.shader);
        self.faults.clear(Stage::Sounding, &self.loader.shader);
        // The user may have chosen another inspection since this one was ordered.
        if self.loader.order.inspection == self.studio.inspection() {
            self.studio.take_scene(&scene, trouble);
            self.loader.order.inspection = self.studio.inspection();
        }
        self.painter.abandon();
        self.player.set_scene(scene.clone());
        self.playback.set_scene(&scene, &self.player.parameters);
        if std::mem::take(&mut self.scenes.is_switching) {
            self.player.restart();
            self.player.pilot = Default::default();
        }
        if let Some(moment) = self.scenes.look.take() {
            self.arrive_at(moment, &scene);
        }
    }

    /// Lets go of every scene, since its device is given up.
    pub(super) fn drop_scenes(&mut self) {
        self.loader.cancel();
        self.player.drop_scene();
        self.scenes.building_since = None;
    }

    /// Since when the painter has been held up. The software driver compiles in a shader's first draw.
    fn stalled_since(&self) -> Option<Instant> {
        self.painter.waiting_since().filter(|_| self.gpu.is_software())
    }

    /// Whether the frame in flight is not to be waited for.
    pub(super) fn is_stalled(&self) -> bool {
        let may_be_long = self.scenes.is_first_frame || self.is_quitting;
        may_be_long && self.stalled_since().is_some_and(|since| since.elapsed() > NOTICEABLE)
    }

    /// What the window has been waiting for, for long enough to be told.
    pub(super) fn delay(&self) -> Option<(&'static str, Duration)> {
        let waits = [
            ("waiting for the driver to compile", self.stalled_since()),
            ("compiling", self.scenes.building_since),
        ];
        waits
            .into_iter()
            .filter_map(|(what, since)| Some((what, since?.elapsed())))
            .find(|(_, waited)| *waited > NOTICEABLE)
    }

    pub(super) fn follow_compiles(&mut self, now: Instant) {
        // In a show, a stall that starts during a build is that build's own rehearsal.
        let is_rehearsal = |since| self.options.show && self.scenes.building_since.is_none_or(|began| began < since);
        let stall = self.stalled_since().filter(|&since| !is_rehearsal(since));
        if self.scenes.is_outdated && stall.is_some_and(|since| now > since + PATIENCE) {
            self.leave_stalled_device();
        }
        if self.delay().is_some() && self.status() != self.overlay.status && !self.is_hidden() {
            self.panels_mut().redraw_by(now + NOTICEABLE / 8);
        }
    }

    /// A compile that drags on sends no event.
    pub(super) fn next_look_at_compiles(&self, now: Instant) -> Option<Instant> {
        (self.scenes.building_since.is_some() || self.player.in_flight().is_some()).then_some(now + NOTICEABLE / 4)
    }

    /// A driver's compile cannot be stopped, and all work on its device queues behind it.
    fn leave_stalled_device(&mut self) {
        self.scenes.is_outdated = false;
        match self.gpu.sibling() {
            Ok(gpu) => {
                self.drop_scenes();
                self.draw_on(gpu);
                self.build();
            }
            Err(error) => self.faults.raise(Stage::Drawing, error),
        }
    }
}
