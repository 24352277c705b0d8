//! Decides how much work goes into one submission. A long one trips the driver's watchdog and holds up the window;
//! many short ones waste time between them.

use std::time::Duration;

use crate::plan::uniforms::TILE_SIDE;

/// What a pass of unknown cost starts with.
const FIRST_TILES: u32 = 4;
/// The most workgroups along one axis of a dispatch.
const MOST_TILES: u32 = 65_535;

/// A run of a target's tiles, in their scattered order.
#[derive(Clone, Copy, Debug)]
pub struct Tiles {
    pub first: u32,
    pub count: u32,
}

pub fn tile_count(size: [u32; 2]) -> u32 {
    size[0].div_ceil(TILE_SIDE) * size[1].div_ceil(TILE_SIDE)
}

/// The `tiles` uniform.
pub fn tile_uniform(size: [u32; 2], tiles: Option<Tiles>) -> [u32; 4] {
    let Some(Tiles { first, .. }) = tiles else {
        return [0, 1, 1, 1];
    };
    let total = tile_count(size);
    // A step near the golden ratio spreads any run evenly. It must visit every tile, and not overflow on the GPU.
    let near = ((f64::from(total) * 0.618) as u32).min(u32::MAX / total);
    let step = (1..=near)
        .rev()
        .find(|&step| greatest_common_divisor(step, total) == 1)
        .unwrap_or(1);
    [first, step, total, size[0].div_ceil(TILE_SIDE)]
}

fn greatest_common_divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// How many tiles of one pass fit into a slice of time.
#[derive(Clone, Copy, Debug)]
pub struct TilePace {
    pub tiles: u32,
    quickest: Duration,
}

impl Default for TilePace {
    fn default() -> Self {
        Self {
            tiles: FIRST_TILES,
            quickest: Duration::MAX,
        }
    }
}

impl TilePace {
    /// For a run that the system has killed.
    pub fn back_off(&mut self, tiles: u32) {
        self.tiles = (tiles / 4).max(1);
    }
    pub fn learn(&mut self, tiles: u32, took: Duration, slice: Duration) {
        // A few tiles leave a GPU mostly idle, so if even they overrun the slice, more of them cost little more.
        self.quickest = self.quickest.min(took);
        let aim = slice.max(self.quickest.mul_f64(1.5));
        let fitting = (f64::from(tiles) * aim.div_duration_f64(took)).ceil() as u32;
        // The short last run of a target says little about how many would fit.
        if tiles >= self.tiles || took > aim {
            self.tiles = fitting.clamp(1, (tiles * 4).min(MOST_TILES));
        }
    }
}

/// How many whole frames fit into a slice of time.
#[derive(Clone, Copy, Debug, Default)]
pub struct FramePace {
    /// What the last frames took, each. None until one has been drawn.
    pub cost: Option<Duration>,
    /// 0 if a frame has to be cut into tiles.
    pub frames: u32,
}

impl FramePace {
    pub fn learn(&mut self, frames: u32, took: Duration, slice: Duration) {
        let cost = took / frames;
        // The first frame often only sets a simulation up, so the second is cut up as well.
        let most = if self.cost.is_none() {
            0
        } else {
            self.frames.max(frames * 2)
        };
        *self = Self {
            cost: Some(cost),
            frames: (slice.div_duration_f64(cost) as u32).min(most),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SLICE: Duration = Duration::from_millis(40);

    #[test]
    fn the_scattered_order_visits_each_tile_once() {
        for size in [[33, 1], [128, 72], [1920, 1080], [16384, 16384]] {
            let [_, step, total, _] = tile_uniform(size, Some(Tiles { first: 0, count: 1 }));
            let mut order: Vec<_> = (0..total)
                .map(|index| index.checked_mul(step).unwrap() % total)
                .collect();
            order.sort_unstable();
            assert!(order.into_iter().eq(0..total), "{size:?}");
        }
    }

    fn settle(cost: impl Fn(u32) -> Duration) -> u32 {
        let mut pace = TilePace::default();
        (0..40).for_each(|_| pace.learn(pace.tiles, cost(pace.tiles), SLICE));
        pace.tiles
    }

    #[test]
    fn runs_of_tiles_settle_at_the_slice() {
        assert!((40..=41).contains(&settle(|tiles| Duration::from_millis(tiles.into()))));
    }

    #[test]
    fn a_wide_gpu_is_filled_although_one_tile_overruns_the_slice() {
        let tiles = settle(|tiles| Duration::from_millis(100) * tiles.div_ceil(200));
        assert!((150..=400).contains(&tiles), "{tiles}");
    }
}
