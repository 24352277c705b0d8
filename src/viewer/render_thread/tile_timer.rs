//! Times a frame that is drawn in runs of tiles, without the time that the driver spends compiling.
//!
//! The software driver compiles each pass in the first run that draws it. Nothing reports how long that took, so the
//! longest runs of such a frame are left out, one for each pass.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

pub struct TileTimer {
    /// How many runs may include a compile.
    compiles: usize,
    run_started_at: Option<Instant>,
    /// The time of each run that has ended, the longest first.
    runs: Vec<Duration>,
}

impl TileTimer {
    pub fn new(compiles: usize) -> Self {
        Self {
            compiles,
            run_started_at: None,
            runs: Vec::new(),
        }
    }

    /// Ends the current run, if there is one, and starts the next.
    pub fn lap(&mut self, now: Instant) {
        if let Some(started_at) = self.run_started_at.replace(now) {
            self.runs.push(now - started_at);
            self.runs.sort_by_key(|&run| Reverse(run));
        }
    }

    /// Returns the time of the runs that may include a compile.
    pub fn compile_time(&self) -> Duration {
        self.runs.iter().take(self.compiles).sum()
    }

    /// Returns the time of all other runs.
    pub fn drawing_time(&self) -> Duration {
        self.runs.iter().skip(self.compiles).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_run_for_each_compile_is_no_drawing_time() {
        let start = Instant::now();
        let mut timer = TileTimer::new(2);
        for milliseconds in [0, 900, 910, 1410, 1450] {
            timer.lap(start + Duration::from_millis(milliseconds));
        }
        assert_eq!(timer.compile_time(), Duration::from_millis(1400));
        assert_eq!(timer.drawing_time(), Duration::from_millis(50));
    }
}
