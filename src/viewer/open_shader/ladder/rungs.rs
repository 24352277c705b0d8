//! The rungs of the ladder, and what each is expected to cost.

use crate::Shading;
use crate::viewer::render_thread::Quality;

/// The widths of the smaller pictures, as fractions of the canvas's.
const SCALES: [f64; 6] = [0.75, 0.5, 0.375, 0.25, 0.177, 0.125];
pub const MIN_SCALE: f64 = SCALES[SCALES.len() - 1];
const TOLERANCES: [f32; 3] = [1.0, 2.0, 4.0];
pub const MAX_TOLERANCE: f32 = TOLERANCES[TOLERANCES.len() - 1];

/// How many times as fast as every pixel adaptive shading is assumed to be, at the default tolerance.
pub const ASSUMED_SPEEDUP: f64 = 3.0;
/// The factor by which the speedup is assumed to grow each time that the tolerance doubles.
const ASSUMED_SPEEDUP_PER_DOUBLING: f64 = 1.25;

/// Lists the rungs from the best picture to the cheapest. With adaptive shading, the picture shrinks only at the
/// highest tolerance.
pub fn rungs(shading: Shading, can_scale: bool) -> Vec<Quality> {
    let mut rungs = vec![Quality::EXACT];
    let mut tolerance = None;
    if shading == Shading::Adaptive {
        for step in TOLERANCES {
            tolerance = Some(step);
            rungs.push(Quality { scale: 1.0, tolerance });
        }
    }
    if can_scale {
        rungs.extend(SCALES.map(|scale| Quality { scale, tolerance }));
    }
    rungs
}

/// Predicts the cost of each rung relative to that of an exact frame.
pub struct CostModel {
    /// The exponent, from 0 to 1, that turns an assumed speedup into this shader's.
    speedup_exponent: f64,
}

impl Default for CostModel {
    fn default() -> Self {
        Self { speedup_exponent: 1.0 }
    }
}

impl CostModel {
    pub fn relative_cost(&self, rung: Quality) -> f64 {
        rung.scale.powi(2) / assumed_speedup(rung).powf(self.speedup_exponent)
    }

    /// Takes the speedup that was measured on an adaptive rung. The model never believes more than the assumed one:
    /// a load that fell during the measurement would otherwise keep the ladder from climbing back.
    pub fn calibrate(&mut self, rung: Quality, speedup: f64) {
        self.speedup_exponent = speedup.log(assumed_speedup(rung)).clamp(0.0, 1.0);
    }
}

fn assumed_speedup(rung: Quality) -> f64 {
    match rung.tolerance {
        Some(tolerance) => ASSUMED_SPEEDUP * ASSUMED_SPEEDUP_PER_DOUBLING.powf(f64::from(tolerance).log2()),
        None => 1.0,
    }
}
