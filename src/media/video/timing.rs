//! Lays a video's frames on an even grid, so that a time names the same frame however it was reached.

/// The grid for a video whose frames come at uneven times.
const UNEVEN_RATE: f64 = 60.0;
const RATES: [f64; 2] = [0.001, 240.0];
/// GIF's unit of time, which is the coarsest that rounds a frame's time.
const COARSEST_TICK: f64 = 0.01;
/// The constant rates that players and editors expect, lowest first.
const STANDARD_RATES: [f64; 6] = [24.0, 25.0, 30.0, 50.0, 60.0, 120.0];
/// The seconds by which a frame may miss a grid and still count as on it. Matroska rounds times to milliseconds.
const GRID_TOLERANCE: f64 = 0.001;

/// A loop of frames that all last equally long.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    /// Frames a second.
    pub rate: f64,
    /// At least one.
    pub frames: u64,
}

impl Timing {
    /// Takes the frames' sorted times from the first, how long the last one lasts, and what times were rounded to.
    pub fn fit(times: &[f64], last_duration: f64, tick: f64) -> Self {
        let span = times.last().copied().unwrap_or(0.0);
        if span <= 0.0 {
            return Self { rate: 1.0, frames: 1 };
        }
        let mean = (times.len() - 1) as f64 / span;
        let fits = |rate: f64, slack: f64| {
            (0..)
                .zip(times)
                .all(|(n, time)| (time - f64::from(n) / rate).abs() <= slack)
        };
        let usual = [mean.round(), (mean * 1.001).round() / 1.001];
        let rate = usual.into_iter().find(|&rate| fits(rate, tick.min(COARSEST_TICK)));
        let rate = rate.unwrap_or(if fits(mean, 0.1 / mean) {
            mean
        } else {
            mean.ceil().max(UNEVEN_RATE)
        });
        let rate = rate.clamp(RATES[0], RATES[1]);
        let last_frames = (last_duration * rate).round().max(1.0);
        Self {
            rate,
            frames: ((span * rate).round() + last_frames).min(f64::from(u32::MAX)) as u64,
        }
    }

    /// Whether it has one frame for each of `times`, and at that time.
    pub fn is_exact(&self, times: &[f64], tick: f64) -> bool {
        let is_on_grid =
            |(number, time): (u32, &f64)| (time - f64::from(number) / self.rate).abs() <= tick.min(COARSEST_TICK);
        self.frames == times.len() as u64 && (0..).zip(times).all(is_on_grid)
    }

    /// The number of the frame that shows at `time`, counted on through the loops.
    pub fn number_at(&self, time: f64) -> u64 {
        // A time that is a frame's start but for rounding belongs to that frame.
        ((time * self.rate + 1e-4) as u64).min(u64::MAX / 2)
    }

    /// Seconds into the current loop.
    pub fn position(&self, time: f64) -> f64 {
        let loops = self.number_at(time) / self.frames;
        (time - (loops * self.frames) as f64 / self.rate).max(0.0)
    }
}

/// Returns the standard rate that suits two or more frames at uneven `times`, which are sorted and start at 0.
///
/// It is the lowest rate that shows every frame at its own time, or else the one nearest to their usual pace.
pub fn standard_rate(times: &[f64]) -> f64 {
    for rate in STANDARD_RATES {
        let is_on_grid = |time: &f64| (time - (time * rate).round() / rate).abs() <= GRID_TOLERANCE;
        if times.iter().all(is_on_grid) {
            return rate;
        }
    }
    let mut intervals: Vec<f64> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
    intervals.sort_by(f64::total_cmp);
    let median_interval = intervals[intervals.len() / 2];
    let mismatch = |rate: f64| (rate * median_interval).ln().abs();
    STANDARD_RATES
        .into_iter()
        .min_by(|&first, &second| mismatch(first).total_cmp(&mismatch(second)))
        .expect("the list is not empty")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_is_found_from_times_that_were_rounded() {
        for rate in [0.5, 12.5, 24.0, 30.0, 30.0 / 1.001, 60.0] {
            let times: Vec<_> = (0..300)
                .map(|frame| (f64::from(frame) / rate * 1e3).round() / 1e3)
                .collect();
            let timing = Timing::fit(&times, 0.0, 1e-3);
            assert!(
                (timing.rate - rate).abs() < 1e-9 && timing.frames == 300,
                "{rate}: {timing:?}"
            );
        }
    }

    #[test]
    fn uneven_frames_get_a_fine_grid_and_keep_the_last_pause() {
        assert_eq!(
            Timing::fit(&[0.0, 0.1, 0.2, 1.0], 2.0, 0.01),
            Timing {
                rate: 60.0,
                frames: 180
            }
        );
        assert_eq!(Timing::fit(&[0.0], 0.0, 0.01).frames, 1);
    }
}
