//! When each frame of a looping video or animation shows.

use super::Timing;
use super::timing::standard_rate;

/// A time that is this little before a frame's start belongs to that frame.
pub const ROUNDING: f64 = 1e-6;

/// The frames' times, which may be uneven.
pub struct FrameTimes {
    /// The number of frames and their rate. If the times are uneven, it is their mean rate.
    pub timing: Timing,
    /// Each frame's seconds from the first, if they are uneven.
    uneven: Option<Vec<f64>>,
}

impl FrameTimes {
    /// Lays the frames on an even grid, which repeats or drops some if they are uneven. The arguments are those of
    /// [`Timing::fit`].
    pub fn on_grid(times: &[f64], last_duration: f64, tick: f64) -> Self {
        Self {
            timing: Timing::fit(times, last_duration, tick),
            uneven: None,
        }
    }

    /// Keeps each frame once, at its own time. The arguments are those of [`Timing::fit`].
    pub fn exact(times: Vec<f64>, last_duration: f64, tick: f64) -> Self {
        let grid = Self::on_grid(&times, last_duration, tick);
        let span = times.last().copied().unwrap_or(0.0);
        if span <= 0.0 || grid.timing.is_exact(&times, tick) {
            return grid;
        }
        let count = times.len() as f64;
        let last_duration = if last_duration > 0.0 {
            last_duration
        } else {
            span / (count - 1.0)
        };
        Self {
            timing: Timing {
                rate: count / (span + last_duration),
                frames: times.len() as u64,
            },
            uneven: Some(times),
        }
    }

    pub fn is_uneven(&self) -> bool {
        self.uneven.is_some()
    }

    /// Returns the number of the frame that shows at `time`, counted on through the loops.
    pub fn number_at(&self, time: f64) -> u64 {
        let Some(times) = &self.uneven else {
            return self.timing.number_at(time);
        };
        let duration = times.len() as f64 / self.timing.rate;
        let time = time.max(0.0) + ROUNDING;
        let within = times
            .partition_point(|&start| start <= time % duration)
            .saturating_sub(1);
        ((time / duration) as u64).min(u32::MAX.into()) * self.timing.frames + within as u64
    }

    /// Returns when the frame of that number begins.
    pub fn time_of(&self, number: u64) -> f64 {
        let Some(times) = &self.uneven else {
            return number as f64 / self.timing.rate;
        };
        let within = number % self.timing.frames;
        (number - within) as f64 / self.timing.rate + times[within as usize]
    }

    /// Returns how to sample one loop for an output that needs a constant rate.
    pub fn constant_timing(&self) -> Timing {
        let Some(times) = &self.uneven else {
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
