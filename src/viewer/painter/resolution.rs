//! Lowers the resolution of a slow shader to hold the frame rate.

use std::time::Duration;

const SCALES: [f64; 7] = [1.0, 0.75, 0.5, 0.375, 0.25, 0.177, 0.125];
/// Above this rate, a sharp picture is worth more than further frames.
const RATE_TO_HOLD: f64 = 30.0;
/// One slow frame can be a driver's compile or another program's doing.
const FRAMES_TO_DECIDE: u32 = 3;

pub struct ResolutionScaler {
    level: usize,
    budget: Duration,
    /// The level that recent frames have called for, and how many in a row have.
    leaning: (usize, u32),
}

impl ResolutionScaler {
    pub fn new(fps: f64) -> Self {
        Self {
            level: 0,
            budget: Duration::from_secs_f64(fps.min(RATE_TO_HOLD).recip()),
            leaning: (0, 0),
        }
    }

    pub fn reduce(&self, size: [u32; 2]) -> [u32; 2] {
        size.map(|side| (f64::from(side) * SCALES[self.level]).round().max(1.0) as u32)
    }

    pub fn can_drop(&self) -> bool {
        self.level + 1 < SCALES.len()
    }

    /// For a frame that was too slow to wait for.
    pub fn drop_far(&mut self) {
        self.level = (self.level + 3).min(SCALES.len() - 1);
    }

    /// Takes note of what a frame cost at the current level.
    pub fn learn(&mut self, cost: Duration) {
        // Rising takes more room than staying, so that the level does not flicker.
        let fits = |level: usize| {
            let room = if level < self.level { 0.8 } else { 1.15 };
            cost.mul_f64((SCALES[level] / SCALES[self.level]).powi(2)) <= self.budget.mul_f64(room)
        };
        let wanted = (0..SCALES.len()).find(|&level| fits(level)).unwrap_or(SCALES.len() - 1);
        let agrees = wanted.cmp(&self.level) == self.leaning.0.cmp(&self.level);
        self.leaning = (wanted, if agrees { self.leaning.1.saturating_add(1) } else { 1 });
        if self.leaning.1 >= FRAMES_TO_DECIDE {
            self.level = wanted;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settle(governor: &mut ResolutionScaler, full_cost: Duration) -> u32 {
        (0..20).for_each(|_| governor.learn(full_cost.mul_f64(SCALES[governor.level].powi(2))));
        governor.reduce([1000, 1000])[0]
    }

    #[test]
    fn it_drops_until_the_rate_holds_and_rises_again() {
        let mut governor = ResolutionScaler::new(60.0);
        assert_eq!(settle(&mut governor, Duration::from_millis(25)), 1000);
        assert_eq!(settle(&mut governor, Duration::from_millis(120)), 500);
        assert_eq!(settle(&mut governor, Duration::from_millis(10)), 1000);
    }

    #[test]
    fn one_slow_frame_changes_nothing() {
        let mut governor = ResolutionScaler::new(60.0);
        [5, 5, 5, 900]
            .into_iter()
            .for_each(|cost| governor.learn(Duration::from_millis(cost)));
        assert_eq!(governor.reduce([8, 8]), [8, 8]);
    }
}
