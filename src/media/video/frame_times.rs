//! When each frame of a looping video or animation is shown.

use super::Timing;
use super::timing::standard_rate;

/// A time that is at most this many seconds before a frame's start belongs to that frame, to allow for rounding.
pub const TIME_TOLERANCE: f64 = 1e-6;

/// The start times of a video's frames, which may have a constant or a variable rate.
pub struct FrameTimes {
    /// The number of frames and their rate. If the times are uneven, the rate is their mean rate.
    pub timing: Timing,
    /// The start of each frame in seconds since the first, or `None` if the frames have a constant rate.
    uneven_times: Option<Vec<f64>>,
}

impl FrameTimes {
    /// Resamples frames that start at `times` to a constant rate, which repeats or drops some if they are uneven.
    /// `last_duration` is how long the last frame lasts, and `tick` is the unit to which the times were rounded.
    pub fn on_grid(times: &[f64], last_duration: f64, tick: f64) -> Self {
        Self {
            timing: Timing::fit(times, last_duration, tick),
            uneven_times: None,
        }
    }

    /// Keeps each frame once, at its own start time in `times`. If the times fit a constant rate, only that is stored.
    ///
    /// `last_duration` is how long the last frame lasts, or 0 if that is unknown. `tick` is the unit to which the times
    /// were rounded.
    pub fn exact(times: Vec<f64>, last_duration: f64, tick: f64) -> Self {
        let constant_rate = Self::on_grid(&times, last_duration, tick);
        let last_time = times.last().copied().unwrap_or(0.0);
        if last_time <= 0.0 || constant_rate.timing.matches_times(&times, tick) {
            return constant_rate;
        }
        let frame_count = times.len() as f64;
        let last_duration = if last_duration > 0.0 {
            last_duration
        } else {
            last_time / (frame_count - 1.0)
        };
        Self {
            timing: Timing {
                rate: frame_count / (last_time + last_duration),
                frames: times.len() as u64,
            },
            uneven_times: Some(times),
        }
    }

    /// Returns whether the frame rate is variable.
    pub fn is_uneven(&self) -> bool {
        self.uneven_times.is_some()
    }

    /// Returns the number of the frame that is shown at `time`. The numbers keep counting when the video loops.
    pub fn number_at(&self, time: f64) -> u64 {
        let Some(times) = &self.uneven_times else {
            return self.timing.number_at(time);
        };
        let duration = times.len() as f64 / self.timing.rate;
        let time = time.max(0.0) + TIME_TOLERANCE;
        let completed_loops = ((time / duration) as u64).min(u32::MAX.into());
        let started_frames = times.partition_point(|&start| start <= time % duration);
        let index = started_frames.saturating_sub(1);
        completed_loops * self.timing.frames + index as u64
    }

    /// Returns the time in seconds at which frame `number` starts. The number may count on through later loops.
    pub fn time_of(&self, number: u64) -> f64 {
        let Some(times) = &self.uneven_times else {
            return number as f64 / self.timing.rate;
        };
        let index = number % self.timing.frames;
        let loop_start = (number - index) as f64 / self.timing.rate;
        loop_start + times[index as usize]
    }

    /// Returns the rate and the frame count with which to sample one loop, for an output that needs a constant rate.
    /// Uneven frames get the standard rate that suits them best.
    pub fn constant_timing(&self) -> Timing {
        let Some(times) = &self.uneven_times else {
            return self.timing;
        };
        let rate = standard_rate(times);
        let duration = self.timing.frames as f64 / self.timing.rate;
        Timing {
            rate,
            frames: ((duration * rate).round() as u64).max(1),
        }
    }
}
