//! Reports a build or a frame that drags on, and leaves a device on which the driver holds up a newer save.

use std::time::{Duration, Instant};

use super::ActiveShader;
use crate::viewer::open_shader::Stage;

/// A wait that is shorter than this is not worth mentioning.
const NOTICEABLE_WAIT: Duration = Duration::from_millis(700);
/// How long a newer save waits for the software driver to compile an older one. Leaving its device empties the buffers.
const MAX_STALL: Duration = Duration::from_secs(2);

/// What the window has been waiting for, for long enough to say so.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SlowWork {
    pub what: &'static str,
    pub seconds: u64,
}

impl ActiveShader {
    /// Returns since when the render thread has been held up inside the driver.
    fn stalled_since(&self) -> Option<Instant> {
        self.drawing.as_ref()?.stall.since()
    }

    /// Returns whether the render thread has been held up for a noticeable time.
    pub fn is_stalled(&self, now: Instant) -> bool {
        self.stalled_since().is_some_and(|since| now - since > NOTICEABLE_WAIT)
    }

    pub fn slow_work(&self, now: Instant) -> Option<SlowWork> {
        let (what, since) = if self.is_stalled(now) {
            ("waiting for the driver to compile", self.stalled_since()?)
        } else {
            ("compiling", self.shader.building_since()?)
        };
        let seconds = (now - since).as_secs();
        (now - since > NOTICEABLE_WAIT).then_some(SlowWork { what, seconds })
    }

    /// Moves to a new device if a newer save is waiting behind the driver. Its compile cannot be stopped, and all work
    /// on its device queues behind it.
    pub(super) fn leave_stalled_device(&mut self, now: Instant) {
        let Some(stalled_since) = self.stalled_since() else {
            return;
        };
        // In a show, a stall that starts during a build is that build's own warm-up draw.
        let started_during_build = self.shader.building_since().is_none_or(|since| since < stalled_since);
        let is_warm_up = self.shader.warms_up_builds() && started_during_build;
        if !self.is_outdated || is_warm_up || now - stalled_since <= MAX_STALL {
            return;
        }
        self.is_outdated = false;
        let Some(window_gpu) = self.drawing.as_ref().map(|drawing| drawing.window_gpu.clone()) else {
            return;
        };
        match window_gpu.open_sibling() {
            Ok(shader_gpu) => {
                self.leave_shader_gpu();
                self.attach_gpu(&window_gpu, Ok(shader_gpu));
                self.shader.reload();
            }
            Err(error) => self.shader.raise_error(Stage::Draw, error),
        }
    }
}
