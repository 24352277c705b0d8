//! Computes Bonzomatic's three audio spectra: the plain one, a smoothed one, and an integrated one.
//!
//! Bonzomatic updates them once a frame. Here they are updated in fixed steps of 1/60 s, so that the texture depends
//! only on the time.

use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use super::SAMPLE_RATE;
use crate::media::{Texels, Texture};

const BIN_COUNT: usize = 1024;
const FFT_SIZE: usize = 2 * BIN_COUNT;
const SAMPLES_PER_STEP: i64 = SAMPLE_RATE as i64 / 60;
/// The largest number of steps that one call computes. After a longer jump, only the last ten minutes are integrated.
const MAX_STEPS: i64 = 36_000;
/// The fraction of the smoothed spectrum that each step keeps.
const SMOOTHING: f32 = 0.9;
/// The fraction that each step keeps of the lightly smoothed spectrum, which is the one that is integrated.
const LIGHT_SMOOTHING: f32 = 0.6;
/// The value at which the integrated spectrum wraps around to zero.
const INTEGRAL_PERIOD: f32 = 1024.0;

/// The state of the three spectra after some number of steps.
pub struct Spectra {
    fft: Arc<dyn RealToComplex<f32>>,
    /// The number of the last step that was computed.
    step: i64,
    bins: Vec<Bin>,
}

/// The values of one frequency bin.
#[derive(Clone, Copy, Default)]
struct Bin {
    magnitude: f32,
    smoothed: f32,
    /// The sum of `lightly_smoothed` over all steps.
    integral: f32,
    lightly_smoothed: f32,
}

impl Spectra {
    pub fn new() -> Self {
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(FFT_SIZE),
            step: 0,
            bins: vec![Bin::default(); BIN_COUNT],
        }
    }

    /// Returns Bonzomatic's spectra at the moment when all samples before index `end` have played. `signal` returns the
    /// mono sample at an index.
    ///
    /// The texture is one row, with the plain, smoothed and integrated spectrum in red, green and blue. If the time has
    /// gone backwards since the last call, the spectra are computed again from the start.
    pub fn texture(&mut self, end: i64, signal: impl Fn(i64) -> f32) -> Texture {
        let last_step = end.clamp(0, i64::MAX / 2) / SAMPLES_PER_STEP;
        if last_step < self.step {
            self.step = 0;
            self.bins.fill(Bin::default());
        }

        let first_step = self.step.max(last_step - MAX_STEPS) + 1;
        let mut spectrum = self.fft.make_output_vec();
        for step in first_step..=last_step {
            let window_end = step * SAMPLES_PER_STEP;
            let mut samples: Vec<_> = (window_end - FFT_SIZE as i64..window_end).map(&signal).collect();
            self.fft
                .process(&mut samples, &mut spectrum)
                .expect("both buffers have the planned length");
            for (bin, coefficient) in self.bins.iter_mut().zip(&spectrum) {
                bin.update(coefficient.norm_sqr().sqrt() * 2.0 / BIN_COUNT as f32);
            }
        }
        self.step = last_step;

        let rgba = |bin: &Bin| [bin.magnitude, bin.smoothed, bin.integral, bin.lightly_smoothed];
        let texels = Texels::Rgba32F(self.bins.iter().flat_map(rgba).collect());
        Texture::flat([BIN_COUNT as u32, 1], texels)
    }
}

impl Bin {
    /// Advances the smoothed and integrated values by one step, in which this frequency has `magnitude`.
    fn update(&mut self, magnitude: f32) {
        self.magnitude = magnitude;
        self.smoothed += (1.0 - SMOOTHING) * (magnitude - self.smoothed);
        self.lightly_smoothed += (1.0 - LIGHT_SMOOTHING) * (magnitude - self.lightly_smoothed);
        self.integral = (self.integral + self.lightly_smoothed) % INTEGRAL_PERIOD;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_tone_reads_as_twice_its_amplitude_and_its_integral_grows_by_that_each_step() {
        let tone = |index: i64| 0.25 * (std::f32::consts::TAU * (index * 100).rem_euclid(2048) as f32 / 2048.0).sin();
        let mut spectra = Spectra::new();
        let [late, early] = [120, 100].map(|step| {
            spectra.texture(step * SAMPLES_PER_STEP, tone);
            spectra.bins[100]
        });
        for (actual, expected) in [
            (late.magnitude, 0.5),
            (late.smoothed, 0.5),
            (late.integral - early.integral, 10.0),
            (spectra.bins[50].magnitude, 0.0),
        ] {
            assert!((actual - expected).abs() < 1e-3, "{actual} is not {expected}");
        }
    }
}
