//! Decoded audio at its file's own sample rate. It is resampled as it is read, so that loading costs only the decoding.

use std::f64::consts::PI;

use super::{SAMPLE_RATE, Stereo, Track};

const OUTPUT_RATE: u64 = SAMPLE_RATE as u64;
/// The number of zero crossings of the resampling sinc on each side of its centre.
const SINC_LOBES: f64 = 16.0;
/// The number of fractional positions between two source samples that have a precomputed kernel. Every common sample
/// rate needs only multiples of 1/441.
const PHASE_COUNT: u64 = 882;

/// An audio file in memory, with a polyphase filter that resamples it to [`SAMPLE_RATE`].
pub struct DecodedTrack {
    /// The source samples. Sixteen bits take half the memory of floats, and their noise is far below the lowest level
    /// that the spectrum shows.
    samples: Vec<[i16; 2]>,
    source_rate: u64,
    /// The resampling kernel for each phase: the weights of the source samples around that position.
    kernels: Vec<Vec<f32>>,
}

impl DecodedTrack {
    /// Creates a track from `samples` at `source_rate` Hz, and precomputes its resampling kernels. There must be at
    /// least one sample.
    pub fn new(samples: Vec<[i16; 2]>, source_rate: u32) -> Self {
        let source_rate = u64::from(source_rate);
        let kernels = if source_rate == OUTPUT_RATE {
            vec![vec![1.0]]
        } else {
            (0..PHASE_COUNT)
                .map(|phase| resampling_kernel(source_rate, phase))
                .collect()
        };
        Self {
            samples,
            source_rate,
            kernels,
        }
    }
}

/// Returns the filter weights for an output sample that is `phase / PHASE_COUNT` of the way between two source samples.
///
/// The filter is a Blackman-windowed sinc, which passes only the frequencies that both sample rates can represent.
fn resampling_kernel(source_rate: u64, phase: u64) -> Vec<f32> {
    let cutoff = (OUTPUT_RATE as f64 / source_rate as f64).min(1.0);
    let radius = (SINC_LOBES / cutoff).ceil();
    let weight = |tap: i32| {
        let distance = f64::from(tap) - phase as f64 / PHASE_COUNT as f64;
        let angle = PI * distance * cutoff;
        let sinc = if angle == 0.0 { 1.0 } else { angle.sin() / angle };
        let window_angle = PI * (distance / radius).clamp(-1.0, 1.0);
        let window = 0.42 + 0.5 * window_angle.cos() + 0.08 * (2.0 * window_angle).cos();
        (cutoff * sinc * window) as f32
    };
    (-radius as i32..=radius as i32).map(weight).collect()
}

impl Track for DecodedTrack {
    /// Returns the number of samples after resampling.
    fn length(&self) -> u64 {
        (self.samples.len() as u64 * OUTPUT_RATE).div_ceil(self.source_rate)
    }

    /// Returns output sample `index`, which is resampled from the source samples around it.
    fn sample(&self, index: u64) -> Stereo {
        let center = index * self.source_rate / OUTPUT_RATE;
        let remainder = index * self.source_rate % OUTPUT_RATE;
        let kernel = &self.kernels[(remainder * PHASE_COUNT / OUTPUT_RATE) as usize];

        // The track loops, so the kernel wraps around at both ends.
        let first = (center as i64 - kernel.len() as i64 / 2).rem_euclid(self.samples.len() as i64);
        let source_samples = self.samples[first as usize..].iter().chain(self.samples.iter().cycle());
        let mut sum = [0.0; 2];
        for (weight, &[left, right]) in kernel.iter().zip(source_samples) {
            sum[0] += weight * f32::from(left);
            sum[1] += weight * f32::from(right);
        }
        sum.map(|value: f32| value / 32768.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns sample `index` of a sine wave at half of full scale.
    fn sine(hertz: f64, index: u64, rate: u32) -> f64 {
        0.5 * (2.0 * PI * hertz * index as f64 / f64::from(rate)).sin()
    }

    /// Returns a track of a tenth of a second at `rate`, with a sine wave on the left and silence on the right.
    fn sine_track(hertz: f64, rate: u32) -> DecodedTrack {
        let samples = (0..rate / 10).map(|index| [(sine(hertz, index.into(), rate) * 32768.0).round() as i16, 0]);
        DecodedTrack::new(samples.collect(), rate)
    }

    #[test]
    fn a_tone_is_the_same_from_any_rate_and_across_the_loop() {
        for rate in [8000, 22_050, 44_100, 48_000, 96_000] {
            let track = sine_track(1000.0, rate);
            assert_eq!(track.length(), 4410);
            for index in 0..5000 {
                let [left, right] = track.looped_sample(index as i64);
                let error = f64::from(left) - sine(1000.0, index, SAMPLE_RATE);
                assert!(error.abs() < 2e-4 && right == 0.0, "{rate}");
            }
        }
    }

    #[test]
    fn a_tone_too_high_for_the_output_rate_is_removed() {
        let track = sine_track(35_000.0, 96_000);
        assert!((0..4410).all(|index| track.sample(index)[0].abs() < 2e-4));
    }
}
