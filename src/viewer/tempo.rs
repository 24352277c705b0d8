//! Estimates the tempo and the current beat from the user's taps, or from the ticks of a MIDI clock.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use crate::Frame;

const BEATS_PER_BAR: f64 = 4.0;
/// A pulse that comes this long after the previous one starts a new series.
const MAX_PULSE_GAP: Duration = Duration::from_secs(2);
/// The tempo is fitted to this many of the user's last taps.
const TAP_WINDOW: usize = 8;
/// The tempos that are accepted, in beats per minute. An estimate outside this range comes from a bouncing key, or from
/// pulses that were delayed and arrived together.
pub const BPM_RANGE: RangeInclusive<f64> = 20.0..=400.0;

/// A beat count that advances at a constant rate. It keeps running after the pulses have stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tempo {
    /// The instant at which the count is `reference_beat`.
    reference_time: Instant,
    reference_beat: f64,
    pub beats_per_minute: f64,
}

impl Tempo {
    /// Creates a tempo whose count is `beat` at the instant `at`.
    pub fn new(at: Instant, beat: f64, beats_per_minute: f64) -> Self {
        Self {
            reference_time: at,
            reference_beat: beat,
            beats_per_minute,
        }
    }

    /// Returns the beat count at `now`, which may also be before the tempo was set.
    pub fn beat_at(self, now: Instant) -> f64 {
        let seconds = seconds_between(self.reference_time, now);
        self.reference_beat + seconds * self.beats_per_minute / 60.0
    }
}

/// Returns the seconds from `start` to `end`, which are negative if `end` is the earlier one.
fn seconds_between(start: Instant, end: Instant) -> f64 {
    if end >= start {
        (end - start).as_secs_f64()
    } else {
        -(start - end).as_secs_f64()
    }
}

/// Fits a tempo to the last few pulses of a series. A pulse is a tap, or a tick of a MIDI clock.
#[derive(Default)]
pub struct TapTempo {
    pulses: VecDeque<Pulse>,
}

struct Pulse {
    time: Instant,
    /// The beat count that the pulse stands for.
    beat: f64,
}

impl TapTempo {
    /// Adds a tap at the instant `at`, and returns the new tempo. `previous` is the tempo so far.
    ///
    /// The first tap of a series moves the count from `current_beat` to the nearest start of a bar. Each further tap is
    /// one beat later.
    pub fn tap(&mut self, at: Instant, current_beat: f64, previous: Option<Tempo>) -> Tempo {
        let beat = match self.last_pulse_of_series(at) {
            Some(last) => last.beat + 1.0,
            None => (current_beat / BEATS_PER_BAR).round() * BEATS_PER_BAR,
        };
        self.add(at, beat, TAP_WINDOW, previous)
    }

    /// Adds a pulse that stands for `beat` at the instant `at`, and returns the tempo that fits the last `window`
    /// pulses. Until they give a plausible rate, the result has the rate of `previous`, or else the default rate.
    pub fn add(&mut self, at: Instant, beat: f64, window: usize, previous: Option<Tempo>) -> Tempo {
        if self.last_pulse_of_series(at).is_none() {
            self.pulses.clear();
        }
        self.pulses.push_back(Pulse { time: at, beat });
        while self.pulses.len() > window {
            self.pulses.pop_front();
        }

        let fitted = self.fit(at);
        if BPM_RANGE.contains(&fitted.beats_per_minute) {
            return fitted;
        }
        let beats_per_minute = match previous {
            Some(previous) => previous.beats_per_minute,
            None => 60.0 * Frame::BEATS_PER_SECOND,
        };
        Tempo::new(at, beat, beats_per_minute)
    }

    /// Returns the last pulse, unless it is so long before `now` that its series has ended.
    fn last_pulse_of_series(&self, now: Instant) -> Option<&Pulse> {
        self.pulses.back().filter(|last| now - last.time < MAX_PULSE_GAP)
    }

    /// Returns the least-squares line of beat against time, which evens out the jitter of the pulses. With only one
    /// pulse, its rate is NaN.
    fn fit(&self, now: Instant) -> Tempo {
        let count = self.pulses.len() as f64;
        let time_of = |pulse: &Pulse| seconds_between(now, pulse.time);
        let mean_time = self.pulses.iter().map(time_of).sum::<f64>() / count;
        let mean_beat = self.pulses.iter().map(|pulse| pulse.beat).sum::<f64>() / count;

        let mut covariance = 0.0;
        let mut time_variance = 0.0;
        for pulse in &self.pulses {
            let time_offset = time_of(pulse) - mean_time;
            covariance += time_offset * (pulse.beat - mean_beat);
            time_variance += time_offset * time_offset;
        }
        let beats_per_second = covariance / time_variance;
        let beat_now = mean_beat - mean_time * beats_per_second;
        Tempo::new(now, beat_now, 60.0 * beats_per_second)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taps_start_a_bar_and_set_a_rate_that_a_lone_tap_keeps() {
        let start = Instant::now();
        let mut taps = TapTempo::default();
        let mut tempo = None;
        let at = |milliseconds| start + Duration::from_millis(milliseconds);
        for milliseconds in [0, 410, 790, 1190, 1610, 2000] {
            tempo = Some(taps.tap(at(milliseconds), 7.3, tempo));
        }
        let tapped = tempo.unwrap();
        assert!((tapped.beats_per_minute - 150.0).abs() < 0.5, "{tapped:?}");
        assert!((tapped.beat_at(at(4000)) - 18.0).abs() < 0.02, "{tapped:?}");
        assert_eq!(
            taps.tap(at(9000), 30.5, tempo),
            Tempo::new(at(9000), 32.0, tapped.beats_per_minute)
        );
    }
}
