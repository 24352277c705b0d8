//! Fits a constant frame rate to a video's timestamps, so that a time selects the same frame however it was reached.

/// The lowest rate at which a video with a variable frame rate is sampled.
const MIN_VARIABLE_RATE: f64 = 60.0;
const MIN_RATE: f64 = 0.001;
const MAX_RATE: f64 = 240.0;
/// The ratio between a whole frame rate and its NTSC variant, such as 30 and 29.97.
const NTSC_FACTOR: f64 = 1.001;
/// The largest rounding error that is accepted in a timestamp, in seconds. It is GIF's unit of time.
const MAX_TIMESTAMP_ERROR: f64 = 0.01;
/// The fraction of a frame by which timestamps may jitter, if the video is still to count as having a constant rate.
const MAX_JITTER_FRAMES: f64 = 0.1;
/// The constant rates that players and editors expect, lowest first.
const STANDARD_RATES: [f64; 6] = [24.0, 25.0, 30.0, 50.0, 60.0, 120.0];
/// The seconds by which a frame may miss a standard rate's grid and still count as on it. Matroska rounds times to
/// milliseconds.
const GRID_TOLERANCE: f64 = 0.001;

/// The length and the constant frame rate of a looping video.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    /// The number of frames per second.
    pub rate: f64,
    /// The number of frames in one loop, which is at least one.
    pub frames: u64,
}

impl Timing {
    /// Returns the constant frame rate and the frame count with which to play a video.
    ///
    /// `times` are the frames' sorted start times, beginning at 0. `last_duration` is how long the last frame lasts,
    /// and `tick` is the unit to which the times were rounded. All are in seconds.
    pub fn fit(times: &[f64], last_duration: f64, tick: f64) -> Self {
        let last_time = times.last().copied().unwrap_or(0.0);
        if last_time <= 0.0 {
            return Self { rate: 1.0, frames: 1 };
        }
        let mean_rate = (times.len() - 1) as f64 / last_time;
        let rate = choose_rate(times, mean_rate, tick).clamp(MIN_RATE, MAX_RATE);
        let last_frame_repeats = (last_duration * rate).round().max(1.0);
        let frames = (last_time * rate).round() + last_frame_repeats;
        Self {
            rate,
            frames: frames.min(f64::from(u32::MAX)) as u64,
        }
    }

    /// Returns whether this timing has exactly one frame for each of `times`, and starts it at that time. `tick` is the
    /// unit to which the times were rounded.
    pub fn matches_times(&self, times: &[f64], tick: f64) -> bool {
        self.frames == times.len() as u64 && has_constant_rate(times, self.rate, tick.min(MAX_TIMESTAMP_ERROR))
    }

    /// Returns the number of the frame that is shown at `time`. The numbers keep counting when the video loops.
    pub fn number_at(&self, time: f64) -> u64 {
        // A time that is a rounding error short of a frame's start belongs to that frame.
        ((time * self.rate + 1e-4) as u64).min(u64::MAX / 2)
    }

    /// Returns how many seconds into its current loop the video is at `time`.
    pub fn position(&self, time: f64) -> f64 {
        let completed_loops = self.number_at(time) / self.frames;
        (time - (completed_loops * self.frames) as f64 / self.rate).max(0.0)
    }
}

/// Returns the rate at which to sample frames that start at `times`, which were rounded to `tick` seconds.
///
/// The whole or NTSC rate nearest to `mean_rate` is preferred if every frame fits it, and then `mean_rate` itself. If
/// the frames are too uneven for either, they are sampled at 60 fps or more.
fn choose_rate(times: &[f64], mean_rate: f64, tick: f64) -> f64 {
    let whole_rate = mean_rate.round();
    let ntsc_rate = (mean_rate * NTSC_FACTOR).round() / NTSC_FACTOR;
    for rate in [whole_rate, ntsc_rate] {
        if has_constant_rate(times, rate, tick.min(MAX_TIMESTAMP_ERROR)) {
            return rate;
        }
    }
    if has_constant_rate(times, mean_rate, MAX_JITTER_FRAMES / mean_rate) {
        mean_rate
    } else {
        mean_rate.ceil().max(MIN_VARIABLE_RATE)
    }
}

/// Returns whether, for every n, entry n of `times` is within `tolerance` seconds of `n / rate`.
fn has_constant_rate(times: &[f64], rate: f64, tolerance: f64) -> bool {
    let mut numbered_times = times.iter().enumerate();
    numbered_times.all(|(number, time)| (time - number as f64 / rate).abs() <= tolerance)
}

/// Returns the standard frame rate that best suits two or more frames at uneven `times`, which are sorted and start at
/// 0.
///
/// It is the lowest rate that shows every frame at its own time, or else the one nearest to the frames' median rate.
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
    fn uneven_frames_are_sampled_at_60_fps_and_the_last_keeps_its_duration() {
        let expected = Timing {
            rate: 60.0,
            frames: 180,
        };
        assert_eq!(Timing::fit(&[0.0, 0.1, 0.2, 1.0], 2.0, 0.01), expected);
        assert_eq!(Timing::fit(&[0.0], 0.0, 0.01).frames, 1);
    }
}
