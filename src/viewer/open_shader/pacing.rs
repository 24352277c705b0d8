//! Decides when the next frame is due. All of the window's frame rates are chosen here.

use std::time::{Duration, Instant};

/// The frame rate of simulations and recordings without `--fps`, and of a screen that reports no refresh rate.
pub const DEFAULT_FPS: f64 = 60.0;

#[derive(Clone, Copy, Debug)]
pub struct FrameRates {
    /// The rate that the user has given.
    pub requested: Option<f64>,
    /// The refresh rate of the screen that the window is on.
    pub screen: Option<f64>,
}

impl FrameRates {
    /// Returns the rate to draw at. A simulation advances once in each frame, so it has a fixed rate: on a faster
    /// screen it would otherwise run faster. So has a recording.
    pub fn frame_rate(self, is_fixed: bool) -> f64 {
        let screen = if is_fixed { None } else { self.screen };
        self.requested.or(screen).unwrap_or(DEFAULT_FPS)
    }
}

/// Spaces frames evenly at a frame rate.
#[derive(Default)]
pub struct Pacer {
    next_due: Option<Instant>,
}

impl Pacer {
    /// Returns when the next frame is due, or None if it is due already.
    pub fn wait_until(&self, now: Instant) -> Option<Instant> {
        self.next_due.filter(|&due| due > now)
    }

    /// Notes that a frame starts now.
    pub fn start_frame(&mut self, frame_rate: f64, now: Instant) {
        let period = Duration::from_secs_f64(frame_rate.recip());
        let due = match self.next_due {
            // A frame that is a little late is made up for, so that the timer and vsync do not fight.
            Some(due) if due <= now && now - due < 2 * period => due,
            // The pace starts again after a pause, and after an early frame such as that of a screenshot.
            _ => now,
        };
        self.next_due = Some((due + period).max(now));
    }
}
