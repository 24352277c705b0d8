//! Footage at its place on the clock.

use super::Footage;
use crate::media::{Cursor, Form};

/// Well within a film's last frame, and past what a frame's time may be rounded by.
const END_MARGIN: f64 = 1e-3;

#[derive(Clone, Debug)]
pub struct Cue {
    pub footage: Footage,
    /// The time of its first frame.
    pub start: f64,
    /// With one, it shows its first frame before its start and its last after its end, and all repeats after this
    /// long. With none, it loops.
    pub period: Option<f64>,
}

impl Cue {
    pub fn is_still(&self) -> bool {
        self.footage.timing().is_none()
    }

    /// Seconds into the footage, counted on through its loops.
    fn own_time(&self, time: f64) -> f64 {
        let Some((period, duration)) = self.period.zip(self.footage.duration()) else {
            return time;
        };
        (time % period - self.start).min(duration - END_MARGIN).max(0.0)
    }

    pub fn position(&self, time: f64) -> f64 {
        self.footage
            .timing()
            .map_or(0.0, |timing| timing.position(self.own_time(time)))
    }

    pub fn cursor(&self, form: Form) -> Cursor {
        let (cue, mut frames) = (self.clone(), self.footage.cursor(form));
        Box::new(move |time, hurry| frames(cue.own_time(time), hurry))
    }
}

impl PartialEq for Cue {
    fn eq(&self, other: &Self) -> bool {
        (self.footage.files(), self.start, self.period) == (other.footage.files(), other.start, other.period)
    }
}
