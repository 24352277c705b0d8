//! The spectrum and waveform that the site gets from a Web Audio `AnalyserNode` with its default settings.
//!
//! A browser smooths each spectrum with the one that was read before it. Here those earlier reads lie on a fixed grid
//! of 60 a second, so the texture depends on the time alone, and looks at any frame rate as it does on the site at 60.

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use super::SAMPLE_RATE;
use crate::media::{Shape, Texels, Texture};

const BINS: usize = 512;
pub const TEXTURE_SIZE: [u32; 2] = [BINS as u32, 2];
const WINDOW: usize = 2048;
const SMOOTHING: f32 = 0.8;
/// The levels that become 0 and 255.
const DECIBELS: [f32; 2] = [-100.0, -30.0];
const SAMPLES_PER_READ: i64 = SAMPLE_RATE as i64 / 60;
/// After this many reads, smoothing has taken a full-scale tone 35 dB below the lowest level.
const READS_REMEMBERED: i64 = 64;

type Spectrum = [f32; BINS];

pub struct Analyser {
    transform: Arc<dyn RealToComplex<f32>>,
    blackman: Vec<f32>,
    /// The unsmoothed spectra of the last reads on the grid, by their number.
    reads: BTreeMap<i64, Spectrum>,
}

impl Analyser {
    /// How many samples before its end a texture depends on.
    pub const REACH: usize = WINDOW + ((READS_REMEMBERED + 1) * SAMPLES_PER_READ) as usize;

    pub fn new() -> Self {
        let angles = (0..WINDOW).map(|index| TAU * index as f32 / WINDOW as f32);
        Self {
            transform: RealFftPlanner::new().plan_fft_forward(WINDOW),
            blackman: angles
                .map(|angle| 0.42 - 0.5 * angle.cos() + 0.08 * (2.0 * angle).cos())
                .collect(),
            reads: BTreeMap::new(),
        }
    }

    /// The texture once the samples before `end` have played. Every call must be given the same `signal`.
    pub fn texture(&mut self, end: i64, signal: impl Fn(i64) -> f32) -> Texture {
        // Far from the integers' limits, which an absurd time would overflow.
        let end = end.clamp(0, i64::MAX / 2);
        let window = |end: i64| (end - WINDOW as i64..end).map(&signal).collect::<Vec<_>>();
        let last_read = (end - 1).div_euclid(SAMPLES_PER_READ);
        let remembered = (last_read - READS_REMEMBERED).max(0) + 1..=last_read;
        self.reads.retain(|read, _| remembered.contains(read));
        let mut smoothed = [0.0; BINS];
        for read in remembered {
            if !self.reads.contains_key(&read) {
                self.reads.insert(read, self.spectrum(&window(read * SAMPLES_PER_READ)));
            }
            blend(&mut smoothed, &self.reads[&read], SMOOTHING);
        }
        let samples = window(end);
        let share_of_a_read = (end - last_read * SAMPLES_PER_READ) as f32 / SAMPLES_PER_READ as f32;
        blend(&mut smoothed, &self.spectrum(&samples), SMOOTHING.powf(share_of_a_read));

        // `as` rounds down and saturates, as the specification asks.
        let [floor, ceiling] = DECIBELS;
        let levels = smoothed.map(|magnitude| (255.0 / (ceiling - floor) * (20.0 * magnitude.log10() - floor)) as u8);
        let wave = samples[..BINS].iter().map(|sample| (128.0 * (1.0 + sample)) as u8);
        let texels = Texels::Gray8(levels.into_iter().chain(wave).collect());
        Texture {
            shape: Shape::Flat,
            size: [TEXTURE_SIZE[0], TEXTURE_SIZE[1], 1],
            texels,
        }
    }

    fn spectrum(&self, samples: &[f32]) -> Spectrum {
        let mut windowed: Vec<_> = samples
            .iter()
            .zip(&self.blackman)
            .map(|(sample, weight)| sample * weight)
            .collect();
        let mut bins = self.transform.make_output_vec();
        self.transform
            .process(&mut windowed, &mut bins)
            .expect("both buffers have the planned length");
        std::array::from_fn(|bin| bins[bin].norm_sqr().sqrt() / WINDOW as f32)
    }
}

fn blend(smoothed: &mut Spectrum, new: &Spectrum, kept: f32) {
    smoothed
        .iter_mut()
        .zip(new)
        .for_each(|(old, new)| *old = kept * *old + (1.0 - kept) * new);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A tone in the middle of bin 100 that stops after a second.
    fn tone(index: i64) -> f32 {
        let is_on = (0..44_100).contains(&index);
        if is_on {
            0.05 * (TAU * (index * 100 % 2048) as f32 / 2048.0).sin()
        } else {
            0.0
        }
    }

    fn row(analyser: &mut Analyser, end: i64) -> Vec<u8> {
        analyser.texture(end, tone).texels.bytes().to_vec()
    }

    #[test]
    fn a_steady_tone_has_the_levels_of_the_blackman_window() {
        // Half the amplitude times the window's terms 0.42, 0.25 and 0.04 is -39.6, -44.1 and -60 dB.
        let bytes = row(&mut Analyser::new(), 44_100);
        assert_eq!(bytes[97..=103], [0, 145, 203, 220, 203, 145, 0]);
        assert_eq!(bytes[BINS + 1], (128.0 * (1.0 + tone(44_100 - 2048 + 1))) as u8);
    }

    #[test]
    fn a_level_falls_by_the_smoothing_with_each_read() {
        let [early, late] = [65, 75].map(|read| f32::from(row(&mut Analyser::new(), read * 735)[100]));
        let expected = -10.0 * 20.0 * 0.8_f32.log10() * 255.0 / 70.0;
        assert!((early - late - expected).abs() <= 1.0, "{early} {late}");
    }

    #[test]
    fn earlier_calls_change_nothing() {
        let mut used = Analyser::new();
        for end in [0, 300, 20_000, 50_000, 49_000, 46_123, i64::MAX, -5] {
            assert_eq!(row(&mut used, end), row(&mut Analyser::new(), end), "{end}");
        }
    }
}
