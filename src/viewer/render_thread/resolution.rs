//! Lowers the resolution of a slow shader to hold the frame rate.

use std::cmp::Ordering;
use std::time::Duration;

/// The picture's width at each level, as a fraction of the canvas's.
const SCALES: [f64; 7] = [1.0, 0.75, 0.5, 0.375, 0.25, 0.177, 0.125];
const LOWEST_LEVEL: usize = SCALES.len() - 1;
/// Above this frame rate, a sharp picture is worth more than further frames.
const MAX_RATE_TO_HOLD: f64 = 30.0;
/// How many frames in a row must call for a change. One slow frame can be a driver's compile or another program's
/// doing.
const FRAMES_TO_DECIDE: u32 = 3;

#[derive(Default)]
pub struct ResolutionScaler {
    /// An index into [`SCALES`].
    level: usize,
    /// Whether the last frame called for a smaller picture (`Greater`), a larger one or no change.
    trend: Option<Ordering>,
    /// How many frames in a row have had that trend.
    trend_length: u32,
}

impl ResolutionScaler {
    /// Returns the size at which to draw a canvas of `size`.
    pub fn scale(&self, size: [u32; 2]) -> [u32; 2] {
        size.map(|side| (f64::from(side) * SCALES[self.level]).round().max(1.0) as u32)
    }

    pub fn can_drop(&self) -> bool {
        self.level < LOWEST_LEVEL
    }

    /// Drops several levels at once, after a frame that was too slow to wait for.
    pub fn drop_far(&mut self) {
        self.level = (self.level + 3).min(LOWEST_LEVEL);
    }

    /// Updates the level with the cost of a frame that was drawn at the current one.
    pub fn record(&mut self, cost: Duration, frame_rate: f64) {
        let budget = Duration::from_secs_f64(frame_rate.min(MAX_RATE_TO_HOLD).recip());
        let fits_budget = |level: &usize| {
            // Rising needs more headroom than staying, so that the level does not flicker.
            let allowance = if *level < self.level { 0.8 } else { 1.15 };
            let expected_cost = cost.mul_f64((SCALES[*level] / SCALES[self.level]).powi(2));
            expected_cost <= budget.mul_f64(allowance)
        };
        let wanted_level = (0..SCALES.len()).find(fits_budget).unwrap_or(LOWEST_LEVEL);
        let trend = Some(wanted_level.cmp(&self.level));
        if trend != self.trend {
            self.trend = trend;
            self.trend_length = 0;
        }
        self.trend_length += 1;
        if self.trend_length == FRAMES_TO_DECIDE {
            self.level = wanted_level;
            self.trend_length = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the width that a canvas of 1000 pixels ends at if a full frame takes `full_cost` milliseconds.
    fn settle(scaler: &mut ResolutionScaler, full_cost: u64) -> u32 {
        for _ in 0..20 {
            let cost = Duration::from_millis(full_cost).mul_f64(SCALES[scaler.level].powi(2));
            scaler.record(cost, 60.0);
        }
        scaler.scale([1000, 1000])[0]
    }

    #[test]
    fn it_drops_until_the_rate_holds_and_rises_again() {
        let mut scaler = ResolutionScaler::default();
        assert_eq!(settle(&mut scaler, 25), 1000);
        assert_eq!(settle(&mut scaler, 120), 500);
        assert_eq!(settle(&mut scaler, 10), 1000);
    }

    #[test]
    fn one_slow_frame_changes_nothing() {
        let mut scaler = ResolutionScaler::default();
        for cost in [5, 5, 5, 900] {
            scaler.record(Duration::from_millis(cost), 60.0);
        }
        assert_eq!(scaler.scale([8, 8]), [8, 8]);
    }
}
