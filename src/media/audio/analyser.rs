//! Computes the spectrum and waveform that Shadertoy gets from a Web Audio `AnalyserNode` with its default settings.
//!
//! A browser smooths each spectrum with the one from the previous frame. Here the earlier spectra are taken at fixed
//! steps of 1/60 s. So the texture depends only on the time, and looks at any frame rate as it does on Shadertoy at 60.

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use super::SAMPLE_RATE;
use crate::media::{Texels, Texture};

const BIN_COUNT: usize = 512;
/// The size of the audio texture, whose first row is the spectrum and whose second row is the waveform.
pub const TEXTURE_SIZE: [u32; 2] = [BIN_COUNT as u32, 2];
const FFT_SIZE: usize = 2048;
/// The fraction of the smoothed spectrum that each step keeps.
const SMOOTHING: f32 = 0.8;
/// The levels that are stored as 0 and as 255.
const MIN_DECIBELS: f32 = -100.0;
const MAX_DECIBELS: f32 = -30.0;
const SAMPLES_PER_STEP: i64 = SAMPLE_RATE as i64 / 60;
/// The number of earlier steps that are smoothed in. After that many, a full-scale tone has decayed to 35 dB below
/// [`MIN_DECIBELS`].
const HISTORY_STEPS: i64 = 64;

/// The magnitude of each frequency bin.
type Spectrum = [f32; BIN_COUNT];

/// Turns an audio signal into Shadertoy's audio texture.
pub struct Analyser {
    fft: Arc<dyn RealToComplex<f32>>,
    blackman_window: Vec<f32>,
    /// A cache of the unsmoothed spectra of recent steps, by step number.
    step_spectra: BTreeMap<i64, Spectrum>,
}

impl Analyser {
    /// The number of most recent samples on which a texture depends.
    pub const HISTORY_SAMPLES: usize = FFT_SIZE + ((HISTORY_STEPS + 1) * SAMPLES_PER_STEP) as usize;

    pub fn new() -> Self {
        let angles = (0..FFT_SIZE).map(|index| TAU * index as f32 / FFT_SIZE as f32);
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(FFT_SIZE),
            blackman_window: angles
                .map(|angle| 0.42 - 0.5 * angle.cos() + 0.08 * (2.0 * angle).cos())
                .collect(),
            step_spectra: BTreeMap::new(),
        }
    }

    /// Returns Shadertoy's audio texture at the moment when all samples before index `end` have played. Its first row
    /// is the smoothed spectrum in decibels, and its second row is the waveform.
    ///
    /// `signal` returns the mono sample at an index. Spectra are cached, so every call must pass the same signal.
    pub fn texture(&mut self, end: i64, signal: impl Fn(i64) -> f32) -> Texture {
        // The upper bound keeps an absurdly large time from overflowing.
        let end = end.clamp(0, i64::MAX / 2);
        let last_step = (end - 1).div_euclid(SAMPLES_PER_STEP);
        let mut smoothed = self.smoothed_spectrum_at_step(last_step, &signal);

        // `end` is up to one step after `last_step`, so the newest spectrum is blended in by that fraction of a step.
        let samples = fft_input(end, &signal);
        let step_fraction = (end - last_step * SAMPLES_PER_STEP) as f32 / SAMPLES_PER_STEP as f32;
        blend(&mut smoothed, &self.spectrum(&samples), SMOOTHING.powf(step_fraction));

        // `as` rounds down and saturates, as the Web Audio specification requires.
        let units_per_decibel = 255.0 / (MAX_DECIBELS - MIN_DECIBELS);
        let levels = smoothed.map(|magnitude| (units_per_decibel * (20.0 * magnitude.log10() - MIN_DECIBELS)) as u8);
        let waveform = samples[..BIN_COUNT].iter().map(|sample| (128.0 * (1.0 + sample)) as u8);
        let texels = Texels::Gray8(levels.into_iter().chain(waveform).collect());
        Texture::flat(TEXTURE_SIZE, texels)
    }

    /// Returns the exponential moving average of the spectra of the [`HISTORY_STEPS`] steps up to `last_step`. The
    /// cache is updated to contain exactly those spectra.
    fn smoothed_spectrum_at_step(&mut self, last_step: i64, signal: impl Fn(i64) -> f32) -> Spectrum {
        let first_step = (last_step - HISTORY_STEPS).max(0) + 1;
        let steps = first_step..=last_step;
        self.step_spectra.retain(|step, _| steps.contains(step));

        let mut smoothed = [0.0; BIN_COUNT];
        for step in steps {
            if !self.step_spectra.contains_key(&step) {
                let samples = fft_input(step * SAMPLES_PER_STEP, &signal);
                self.step_spectra.insert(step, self.spectrum(&samples));
            }
            blend(&mut smoothed, &self.step_spectra[&step], SMOOTHING);
        }
        smoothed
    }

    /// Applies the Blackman window to [`FFT_SIZE`] `samples`, and returns the magnitudes of their lowest frequency
    /// bins.
    fn spectrum(&self, samples: &[f32]) -> Spectrum {
        let mut windowed: Vec<_> = samples
            .iter()
            .zip(&self.blackman_window)
            .map(|(sample, weight)| sample * weight)
            .collect();
        let mut bins = self.fft.make_output_vec();
        self.fft
            .process(&mut windowed, &mut bins)
            .expect("both buffers have the planned length");
        std::array::from_fn(|bin| bins[bin].norm_sqr().sqrt() / FFT_SIZE as f32)
    }
}

/// Returns the [`FFT_SIZE`] samples of `signal` that come just before index `end`.
fn fft_input(end: i64, signal: impl Fn(i64) -> f32) -> Vec<f32> {
    (end - FFT_SIZE as i64..end).map(signal).collect()
}

/// Moves each bin of `smoothed` towards the `latest` spectrum. `smoothing` is the fraction of the old value to keep.
fn blend(smoothed: &mut Spectrum, latest: &Spectrum, smoothing: f32) {
    for (old, new) in smoothed.iter_mut().zip(latest) {
        *old = smoothing * *old + (1.0 - smoothing) * new;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns a sample of a tone that is centred on bin 100, and stops after a second.
    fn tone(index: i64) -> f32 {
        if (0..44_100).contains(&index) {
            0.05 * (TAU * (index * 100 % 2048) as f32 / 2048.0).sin()
        } else {
            0.0
        }
    }

    /// Returns the bytes of the audio texture after the test tone has played up to sample `end`.
    fn analyse_tone(analyser: &mut Analyser, end: i64) -> Vec<u8> {
        analyser.texture(end, tone).texels.bytes().to_vec()
    }

    #[test]
    fn a_steady_tone_has_the_levels_of_the_blackman_window() {
        // Half the amplitude times the window's terms 0.42, 0.25 and 0.04 is -39.6, -44.1 and -60 dB.
        let bytes = analyse_tone(&mut Analyser::new(), 44_100);
        assert_eq!(bytes[97..=103], [0, 145, 203, 220, 203, 145, 0]);
        assert_eq!(bytes[BIN_COUNT + 1], (128.0 * (1.0 + tone(44_100 - 2048 + 1))) as u8);
    }

    #[test]
    fn a_level_decays_by_the_smoothing_factor_in_each_step() {
        let [early, late] = [65, 75].map(|step| f32::from(analyse_tone(&mut Analyser::new(), step * 735)[100]));
        let expected = -10.0 * 20.0 * 0.8_f32.log10() * 255.0 / 70.0;
        assert!((early - late - expected).abs() <= 1.0, "{early} {late}");
    }

    #[test]
    fn the_texture_does_not_depend_on_earlier_calls() {
        let mut reused = Analyser::new();
        for end in [0, 300, 20_000, 50_000, 49_000, 46_123, i64::MAX, -5] {
            let expected = analyse_tone(&mut Analyser::new(), end);
            assert_eq!(analyse_tone(&mut reused, end), expected, "{end}");
        }
    }
}
