//! Decides how much work goes into one submission. A long one trips the driver's watchdog and holds up the window;
//! many short ones waste time between them.

use std::time::Duration;

use crate::plan::uniforms::TILE_SIDE;
use crate::render::resources::pipeline::Tiles;

/// How many tiles a pass of unknown cost starts with.
const FIRST_TILES: u32 = 4;
/// A run has at most this many times the tiles of the one before, whose cost may not have been typical.
const MAX_GROWTH: u32 = 8;
/// The most workgroups along one axis of a dispatch, which limits the tiles in one run.
const MAX_TILES: u32 = 65_535;

/// Returns the number of tiles that cover a target of `size` pixels.
pub fn tile_count(size: [u32; 2]) -> u32 {
    size[0].div_ceil(TILE_SIDE) * size[1].div_ceil(TILE_SIDE)
}

/// Returns the `tiles` uniform for a run of tiles of a target, or with None for the whole target.
pub fn tile_uniform(size: [u32; 2], tiles: Option<Tiles>) -> [u32; 4] {
    let [first, stride, total] = scattered_order(tiles);
    [first, stride, total, size[0].div_ceil(TILE_SIDE)]
}

/// Returns the first index, the stride and the modulus that enumerate a run of tiles or chunks. With None, all
/// are drawn at once and in order, which a modulus of 1 stands for.
pub fn scattered_order(tiles: Option<Tiles>) -> [u32; 3] {
    let Some(Tiles { first, total, .. }) = tiles else {
        return [0, 1, 1];
    };
    [first, golden_stride(total), total]
}

/// Returns a stride near the golden ratio of `total`, which spreads any run of its multiples evenly over `0..total`.
/// The multiples visit every number in that range, and do not overflow.
pub fn golden_stride(total: u32) -> u32 {
    let ideal_stride = ((f64::from(total) * 0.618) as u32).min(u32::MAX / total);
    let visits_all = |stride: &u32| greatest_common_divisor(*stride, total) == 1;
    (1..=ideal_stride).rev().find(visits_all).unwrap_or(1)
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// Estimates how many tiles of one pass fit into a time slice.
#[derive(Clone, Copy, Debug)]
pub struct TilePace {
    pub tiles_per_slice: u32,
    /// The time that a run takes however few tiles it has. It includes waiting for other users of the GPU.
    fixed_cost: Duration,
}

impl Default for TilePace {
    fn default() -> Self {
        Self {
            tiles_per_slice: FIRST_TILES,
            fixed_cost: Duration::MAX,
        }
    }
}

impl TilePace {
    /// Lowers the estimate after the system has killed a run of `tiles`.
    pub fn back_off(&mut self, tiles: u32) {
        self.tiles_per_slice = (tiles / 4).max(1);
    }

    /// Updates the estimate with the time that a run of `tiles` took.
    pub fn record(&mut self, tiles: u32, took: Duration, slice: Duration) {
        // A few tiles leave a GPU mostly idle, so their time is the current fixed cost. If even that overruns the
        // slice, more tiles cost little more.
        if tiles <= FIRST_TILES || took < self.fixed_cost {
            self.fixed_cost = took;
        }
        let target_time = slice.max(self.fixed_cost.mul_f64(1.5));
        let fitting = (f64::from(tiles) * target_time.div_duration_f64(took)).ceil() as u32;
        // The short last run of a target says little about how many tiles would fit.
        if tiles >= self.tiles_per_slice || took > target_time {
            self.tiles_per_slice = fitting.clamp(1, (tiles * MAX_GROWTH).min(MAX_TILES));
        }
    }
}

/// Estimates how many whole frames fit into a time slice.
#[derive(Clone, Copy, Debug, Default)]
pub struct FramePace {
    /// The time that each of the last frames took. It is None until a frame has been drawn.
    pub cost: Option<Duration>,
    /// This is 0 if a frame has to be cut into tiles.
    pub frames_per_slice: u32,
}

impl FramePace {
    /// Updates the estimate with the time that a batch of `frames` took.
    pub fn record(&mut self, frames: u32, took: Duration, slice: Duration) {
        let cost = took / frames;
        // The first frame often only sets a simulation up, so the second is cut into tiles as well.
        let limit = match self.cost {
            Some(_) => self.frames_per_slice.max(frames * 2),
            None => 0,
        };
        self.frames_per_slice = (slice.div_duration_f64(cost) as u32).min(limit);
        self.cost = Some(cost);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SLICE: Duration = Duration::from_millis(40);

    #[test]
    fn the_scattered_order_visits_each_tile_once() {
        for size in [[33, 1], [128, 72], [1920, 1080], [16384, 16384]] {
            let [_, step, total, _] = tile_uniform(
                size,
                Some(Tiles {
                    first: 0,
                    count: 1,
                    total: tile_count(size),
                }),
            );
            let mut order: Vec<_> = (0..total)
                .map(|index| index.checked_mul(step).unwrap() % total)
                .collect();
            order.sort_unstable();
            assert!(order.into_iter().eq(0..total), "{size:?}");
        }
    }

    fn settle(cost: impl Fn(u32) -> Duration) -> u32 {
        let mut pace = TilePace::default();
        for _ in 0..40 {
            pace.record(pace.tiles_per_slice, cost(pace.tiles_per_slice), SLICE);
        }
        pace.tiles_per_slice
    }

    #[test]
    fn runs_of_tiles_settle_at_the_slice() {
        assert!((40..=41).contains(&settle(|tiles| Duration::from_millis(tiles.into()))));
    }

    #[test]
    fn runs_do_not_shrink_to_one_tile_when_another_program_starts_to_use_the_gpu() {
        let mut pace = TilePace::default();
        for waiting_time in [Duration::ZERO, 5 * SLICE] {
            for _ in 0..40 {
                let tiles = pace.tiles_per_slice;
                pace.record(tiles, waiting_time + Duration::from_millis(tiles.into()), SLICE);
            }
        }
        assert!((90..=120).contains(&pace.tiles_per_slice), "{pace:?}");
    }

    #[test]
    fn a_wide_gpu_is_filled_although_one_tile_overruns_the_slice() {
        let tiles = settle(|tiles| Duration::from_millis(100) * tiles.div_ceil(200));
        assert!((150..=400).contains(&tiles), "{tiles}");
    }
}
