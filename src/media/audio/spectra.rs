//! Bonzomatic's three spectra: the plain one, a smoothed one, and a running sum.
//!
//! There each frame is a step. Here the steps lie on a fixed grid of 60 a second, so the texture depends on the time alone.

use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use super::SAMPLE_RATE;
use crate::media::{Shape, Texels, Texture};

const BINS: usize = 1024;
const SAMPLES_PER_STEP: i64 = SAMPLE_RATE as i64 / 60;
/// A jump further ahead than ten minutes sums only that much.
const MOST_STEPS: i64 = 36_000;
/// What a step keeps of the smoothed spectrum, and of the one that is summed.
const KEPT: [f32; 2] = [0.9, 0.6];
const SUM_WRAPS_AT: f32 = 1024.0;

pub struct Spectra {
    transform: Arc<dyn RealToComplex<f32>>,
    step: i64,
    /// For each bin: the plain magnitude, the smoothed one, the sum, and what is added to that.
    bins: Vec<[f32; 4]>,
}

impl Spectra {
    pub fn new() -> Self {
        Self {
            transform: RealFftPlanner::new().plan_fft_forward(2 * BINS),
            step: 0,
            bins: vec![[0.0; 4]; BINS],
        }
    }

    /// One row, with the three in red, green and blue, once the samples before `end` have played.
    pub fn texture(&mut self, end: i64, signal: impl Fn(i64) -> f32) -> Texture {
        let last = end.clamp(0, i64::MAX / 2) / SAMPLES_PER_STEP;
        if last < self.step {
            (self.step, self.bins) = (0, vec![[0.0; 4]; BINS]);
        }
        let mut spectrum = self.transform.make_output_vec();
        for step in self.step.max(last - MOST_STEPS) + 1..=last {
            let end = step * SAMPLES_PER_STEP;
            let mut samples: Vec<_> = (end - 2 * BINS as i64..end).map(&signal).collect();
            self.transform
                .process(&mut samples, &mut spectrum)
                .expect("both buffers have the planned length");
            for ([plain, smoothed, sum, added], bin) in self.bins.iter_mut().zip(&spectrum) {
                *plain = bin.norm_sqr().sqrt() * 2.0 / BINS as f32;
                *smoothed += (1.0 - KEPT[0]) * (*plain - *smoothed);
                *added += (1.0 - KEPT[1]) * (*plain - *added);
                *sum = (*sum + *added) % SUM_WRAPS_AT;
            }
        }
        self.step = last;
        Texture {
            shape: Shape::Flat,
            size: [BINS as u32, 1, 1],
            texels: Texels::Rgba32F(self.bins.concat()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_tone_is_twice_its_amplitude_and_its_sum_grows_by_that_each_step() {
        let tone = |index: i64| 0.25 * (std::f32::consts::TAU * (index * 100).rem_euclid(2048) as f32 / 2048.0).sin();
        let mut spectra = Spectra::new();
        let [late, early] = [120, 100].map(|step| {
            spectra.texture(step * SAMPLES_PER_STEP, tone);
            spectra.bins[100]
        });
        for (got, expected) in [
            (late[0], 0.5),
            (late[1], 0.5),
            (late[2] - early[2], 10.0),
            (spectra.bins[50][0], 0.0),
        ] {
            assert!((got - expected).abs() < 1e-3, "{got} is not {expected}");
        }
    }
}
