//! The costs of the last frames on one rung of the ladder.

use std::collections::VecDeque;

/// How many seconds of frames a decision rests on.
const SPAN: f64 = 0.5;
/// The fewest frames that a decision rests on. One slow frame can be a driver's compile or another program's doing.
const MIN_FRAMES: usize = 3;

#[derive(Default)]
pub struct CostWindow {
    /// The costs in seconds, the oldest first.
    costs: VecDeque<f64>,
}

impl CostWindow {
    /// Adds a frame's cost, and returns the median once there are enough frames. A frame counts as lasting at least
    /// `budget` seconds.
    pub fn push(&mut self, cost: f64, budget: f64) -> Option<f64> {
        self.costs.push_back(cost);
        let mut span: f64 = self.costs.iter().map(|cost| cost.max(budget)).sum();
        if self.costs.len() < MIN_FRAMES || span < SPAN {
            return None;
        }
        while self.costs.len() > MIN_FRAMES && span - self.costs[0].max(budget) >= SPAN {
            span -= self.costs[0].max(budget);
            self.costs.pop_front();
        }
        let mut sorted = Vec::from(self.costs.clone());
        sorted.sort_by(f64::total_cmp);
        Some(sorted[(sorted.len() - 1) / 2])
    }

    pub fn clear(&mut self) {
        self.costs.clear();
    }
}
