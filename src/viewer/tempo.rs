//! The beat, from taps or from a MIDI clock.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::Frame;

const BEATS_A_BAR: f64 = 4.0;
/// After this, a pulse starts a new run.
const LONGEST_GAP: Duration = Duration::from_secs(2);
const TAPS_KEPT: usize = 8;
/// In beats a minute. A rate beyond these is a bouncing key, or pulses that were held up and came together.
pub const RATES: std::ops::RangeInclusive<f64> = 20.0..=400.0;

/// It goes on at its rate when the pulses stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tempo {
    at: Instant,
    beat: f64,
    pub beats_a_minute: f64,
}

impl Tempo {
    pub fn new(at: Instant, beat: f64, beats_a_minute: f64) -> Self {
        Self {
            at,
            beat,
            beats_a_minute,
        }
    }

    pub fn beat_at(self, now: Instant) -> f64 {
        let seconds = (now - self.at).as_secs_f64() - (self.at - now).as_secs_f64();
        self.beat + seconds * self.beats_a_minute / 60.0
    }
}

/// The last few pulses of a run, each with its beat.
#[derive(Default)]
pub struct TapTempo(VecDeque<(Instant, f64)>);

impl TapTempo {
    fn last_beat_before(&self, at: Instant) -> Option<f64> {
        self.0
            .back()
            .filter(|(last, _)| at - *last < LONGEST_GAP)
            .map(|(_, beat)| *beat)
    }

    /// The straight line through the last `kept` pulses, which evens out their jitter. The rate is that of `before`
    /// until they tell one.
    pub fn add(&mut self, at: Instant, beat: f64, kept: usize, before: Option<Tempo>) -> Tempo {
        if self.last_beat_before(at).is_none() {
            self.0.clear();
        }
        self.0.push_back((at, beat));
        self.0.drain(..self.0.len().saturating_sub(kept));
        let points = self.0.iter().map(|&(then, beat)| (-(at - then).as_secs_f64(), beat));
        let mean = |of: &dyn Fn((f64, f64)) -> f64| points.clone().map(of).sum::<f64>() / self.0.len() as f64;
        let (middle, middle_beat) = (mean(&|(time, _)| time), mean(&|(_, beat)| beat));
        let slope =
            mean(&|(time, beat)| (time - middle) * (beat - middle_beat)) / mean(&|(time, _)| (time - middle).powi(2));
        if RATES.contains(&(60.0 * slope)) {
            Tempo::new(at, middle_beat - middle * slope, 60.0 * slope)
        } else {
            Tempo::new(
                at,
                beat,
                before.map_or(60.0 * Frame::BEATS_A_SECOND, |tempo| tempo.beats_a_minute),
            )
        }
    }

    /// `beat` is where the count stands. The first tap of a run starts a bar.
    pub fn tap(&mut self, at: Instant, beat: f64, before: Option<Tempo>) -> Tempo {
        let beat = self
            .last_beat_before(at)
            .map_or((beat / BEATS_A_BAR).round() * BEATS_A_BAR, |last| last + 1.0);
        self.add(at, beat, TAPS_KEPT, before)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taps_start_a_bar_and_set_a_rate_that_a_lone_tap_keeps() {
        let (start, mut taps, mut tempo) = (Instant::now(), TapTempo::default(), None);
        let at = |milliseconds| start + Duration::from_millis(milliseconds);
        for milliseconds in [0, 410, 790, 1190, 1610, 2000] {
            tempo = Some(taps.tap(at(milliseconds), 7.3, tempo));
        }
        let tapped = tempo.unwrap();
        assert!((tapped.beats_a_minute - 150.0).abs() < 0.5, "{tapped:?}");
        assert!((tapped.beat_at(at(4000)) - 18.0).abs() < 0.02, "{tapped:?}");
        assert_eq!(
            taps.tap(at(9000), 30.5, tempo),
            Tempo::new(at(9000), 32.0, tapped.beats_a_minute)
        );
    }
}
