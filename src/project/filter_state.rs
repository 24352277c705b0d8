//! The inputs of a project that runs as a filter, and the timing of a transition between two of them.

use super::Input;
use crate::media::Cue;

/// What a project filters. Everything is empty for a shader that takes no input image.
#[derive(Clone, Debug, Default)]
pub struct FilterState {
    /// Each `--input` that the shader reads, with the time at which it starts to play.
    pub cues: Vec<Cue>,
    /// The first input image as the first shader of the chain sees it, for before-and-after comparisons.
    pub original: Option<Input>,
    /// The timing of the `progress` parameter, if the clock drives it.
    pub transition: Option<Transition>,
}

/// The timing of a transition between two inputs, in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transition {
    /// When the second input starts to appear.
    pub start: f64,
    /// How long both inputs play at once.
    pub overlap: f64,
    /// How long `progress` takes to go from 0 to 1.
    pub ramp_duration: f64,
    /// The duration of the joined video.
    pub total_duration: f64,
    /// When `progress` starts to fall back to 0. It equals `period`, and so is never reached, unless both inputs are
    /// single images.
    pub reverse_start: f64,
    /// The time after which everything repeats.
    pub period: f64,
}

impl Transition {
    /// The name of the parameter that a transition animates.
    pub const PARAMETER: &str = "progress";
    /// How many seconds the second of two images is shown before the transition plays backwards.
    const HOLD_SECONDS: f64 = 1.0;

    /// Computes the timing of a transition of `overlap` seconds between two inputs with the given durations. A duration
    /// of None means a single image. Between two images, the transition plays forwards and backwards in turn.
    pub fn between([first, second]: [Option<f64>; 2], overlap: f64, fps: f64) -> Self {
        let start = first.map_or(0.0, |first| first - overlap);
        let total_duration = start + second.unwrap_or(overlap);

        // If the second input is an image, the video ends with the transition. So `progress` has to reach 1 a frame
        // early, for the last frame to show that image alone.
        let ramp_duration = if second.is_none() {
            (overlap - fps.recip()).max(overlap / 2.0)
        } else {
            overlap
        };

        let mut reverse_start = total_duration;
        let mut period = total_duration;
        if first.is_none() && second.is_none() {
            reverse_start += Self::HOLD_SECONDS;
            period = 2.0 * reverse_start;
        }
        Self {
            start,
            overlap,
            ramp_duration,
            total_duration,
            reverse_start,
            period,
        }
    }

    /// Returns the value of `progress` at `time`, from 0 for the first input to 1 for the second.
    pub fn progress(&self, time: f64) -> f64 {
        let ramp_from = |start: f64| ((time % self.period - start) / self.ramp_duration).clamp(0.0, 1.0);
        ramp_from(self.start) - ramp_from(self.reverse_start)
    }

    /// Returns a shader expression that computes [`Self::progress`] from `iTime`. It is valid in both GLSL and WGSL.
    pub fn progress_expression(&self) -> String {
        let Self {
            ramp_duration, period, ..
        } = self;
        let time = format!("iTime - {period:?} * floor(iTime / {period:?})");
        let ramp_from = |start: f64| format!("clamp(({time} - {start:?}) / {ramp_duration:?}, 0.0, 1.0)");
        format!("({} - {})", ramp_from(self.start), ramp_from(self.reverse_start))
    }
}
