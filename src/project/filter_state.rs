//! What a project works on, and when.

use super::Input;
use crate::media::Cue;

#[derive(Clone, Debug, Default)]
pub struct FilterState {
    pub cues: Vec<Cue>,
    /// The first picture, as the first shader sees it.
    pub original: Option<Input>,
    /// Set while `progress` follows the clock.
    pub transition: Option<Transition>,
}

/// In seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transition {
    /// When the second picture starts to come in, and how long both play.
    pub start: f64,
    pub overlap: f64,
    /// How long `progress` takes to reach 1.
    pub ramp_duration: f64,
    /// That of the whole film.
    pub total_duration: f64,
    /// When `progress` starts to fall again, and when all repeats.
    pub reverse_start: f64,
    pub period: f64,
}

impl Transition {
    pub const PARAMETER: &str = "progress";
    /// How long the second of two photos stays before the first comes back.
    const REST: f64 = 1.0;

    /// Between films of these durations, where None is a photo.
    pub fn between([first, second]: [Option<f64>; 2], overlap: f64, fps: f64) -> Self {
        let start = first.map_or(0.0, |first| first - overlap);
        let length = start + second.unwrap_or(overlap);
        // A film that ends in a photo has to reach it in its last frame.
        let rise = if second.is_none() {
            (overlap - fps.recip()).max(overlap / 2.0)
        } else {
            overlap
        };
        let back = if first.or(second).is_none() {
            length + Self::REST
        } else {
            length
        };
        let period = if first.or(second).is_none() { 2.0 * back } else { length };
        Self {
            start,
            overlap,
            ramp_duration: rise,
            total_duration: length,
            reverse_start: back,
            period,
        }
    }

    pub fn progress(&self, time: f64) -> f64 {
        let since = |moment: f64| ((time % self.period - moment) / self.ramp_duration).clamp(0.0, 1.0);
        since(self.start) - since(self.reverse_start)
    }

    /// The same, in either language.
    pub fn progress_expression(&self) -> String {
        let Self {
            start,
            ramp_duration: rise,
            reverse_start: back,
            period,
            ..
        } = self;
        let time = format!("iTime - {period:?} * floor(iTime / {period:?})");
        let since = |moment: &f64| format!("clamp(({time} - {moment:?}) / {rise:?}, 0.0, 1.0)");
        format!("({} - {})", since(start), since(back))
    }
}
