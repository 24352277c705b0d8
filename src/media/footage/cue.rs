//! Places a filter's input on the shader's timeline.

use super::Footage;
use crate::media::{Cursor, Form};

/// To hold a video's last frame, its time is clamped to this many seconds before its end. That is shorter than any
/// frame, and longer than the rounding error of a frame's time.
const END_MARGIN: f64 = 1e-3;

/// A filter's input, and when it plays on the shader's timeline.
#[derive(Clone, Debug)]
pub struct Cue {
    pub footage: Footage,
    /// The shader time of the footage's first frame, in seconds.
    pub start: f64,
    /// The seconds after which a transition repeats. Within each period the footage plays once: it holds its first
    /// frame before `start`, and its last frame after its end. With `None`, the footage loops from time 0.
    pub period: Option<f64>,
}

impl Cue {
    /// Whether the footage is a single image.
    pub fn is_still(&self) -> bool {
        self.footage.timing().is_none()
    }

    /// Converts shader time to seconds since the footage's first frame. For looping footage, the result keeps growing
    /// past the footage's duration.
    fn footage_time(&self, time: f64) -> f64 {
        let Some(period) = self.period else {
            return time;
        };
        let Some(duration) = self.footage.duration() else {
            return time;
        };
        let since_start = time % period - self.start;
        since_start.min(duration - END_MARGIN).max(0.0)
    }

    /// Returns `iChannelTime` at shader time `time`: the seconds into the current loop, or 0 for a single image.
    pub fn position(&self, time: f64) -> f64 {
        match self.footage.timing() {
            Some(timing) => timing.position(self.footage_time(time)),
            None => 0.0,
        }
    }

    /// Returns a function that decodes the frame that shows at a given shader time.
    pub fn cursor(&self, form: Form) -> Cursor {
        let cue = self.clone();
        let mut frame_at = self.footage.cursor(form);
        Box::new(move |time, timeout| frame_at(cue.footage_time(time), timeout))
    }
}

/// Two cues are equal if they play the same versions of the same files at the same times.
impl PartialEq for Cue {
    fn eq(&self, other: &Self) -> bool {
        self.footage.files() == other.footage.files() && self.start == other.start && self.period == other.period
    }
}
