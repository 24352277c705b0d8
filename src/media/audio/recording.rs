//! Decoded sound at its own rate, which is resampled as it is read so that loading costs only the decoding.

use std::f64::consts::PI;

use super::{SAMPLE_RATE, Stereo, Track};

const RATE: u64 = SAMPLE_RATE as u64;
/// Zero crossings of the sinc on each side of its centre.
const LOBES: f64 = 16.0;
/// Positions between two samples that have a kernel. Every usual rate needs only multiples of 1/441.
const PHASES: u64 = 882;

pub struct Recording {
    /// Sixteen bits halve the memory, and their noise is far below what the spectrum shows.
    samples: Vec<[i16; 2]>,
    rate: u64,
    /// For each phase, the weights of the samples around it.
    kernels: Vec<Vec<f32>>,
}

impl Recording {
    /// Takes at least one sample.
    pub fn new(samples: Vec<[i16; 2]>, rate: u32) -> Self {
        let rate = u64::from(rate);
        let kernels = if rate == RATE {
            vec![vec![1.0]]
        } else {
            (0..PHASES).map(|at| kernel(rate, at)).collect()
        };
        Self { samples, rate, kernels }
    }
}

/// A sinc under a Blackman window, which passes what both rates can hold.
fn kernel(rate: u64, phase: u64) -> Vec<f32> {
    let cutoff = (RATE as f64 / rate as f64).min(1.0);
    let reach = (LOBES / cutoff).ceil();
    let weight = |tap: i32| {
        let distance = f64::from(tap) - phase as f64 / PHASES as f64;
        let (angle, across) = (PI * distance * cutoff, PI * (distance / reach).clamp(-1.0, 1.0));
        let sinc = if angle == 0.0 { 1.0 } else { angle.sin() / angle };
        (cutoff * sinc * (0.42 + 0.5 * across.cos() + 0.08 * (2.0 * across).cos())) as f32
    };
    (-reach as i32..=reach as i32).map(weight).collect()
}

impl Track for Recording {
    fn length(&self) -> u64 {
        (self.samples.len() as u64 * RATE).div_ceil(self.rate)
    }

    fn sample(&self, index: u64) -> Stereo {
        let (centre, rest) = (index * self.rate / RATE, index * self.rate % RATE);
        let kernel = &self.kernels[(rest * PHASES / RATE) as usize];
        // The track loops, so its ends are neighbours.
        let first = (centre as i64 - kernel.len() as i64 / 2).rem_euclid(self.samples.len() as i64);
        let around = self.samples[first as usize..].iter().chain(self.samples.iter().cycle());
        let sum = kernel.iter().zip(around).fold([0.0; 2], |sum, (weight, sample)| {
            [
                sum[0] + weight * f32::from(sample[0]),
                sum[1] + weight * f32::from(sample[1]),
            ]
        });
        sum.map(|side| side / 32768.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tone(hertz: f64, index: u64, rate: u32) -> f64 {
        0.5 * (2.0 * PI * hertz * index as f64 / f64::from(rate)).sin()
    }

    fn recorded(hertz: f64, rate: u32) -> Recording {
        let samples = (0..rate / 10).map(|index| [(tone(hertz, index.into(), rate) * 32768.0).round() as i16, 0]);
        Recording::new(samples.collect(), rate)
    }

    #[test]
    fn a_tone_is_the_same_from_any_rate_and_across_the_loop() {
        for rate in [8000, 22_050, 44_100, 48_000, 96_000] {
            let recording = recorded(1000.0, rate);
            assert_eq!(recording.length(), 4410);
            for index in 0..5000 {
                let [left, right] = recording.looped_sample(index as i64);
                assert!(
                    (f64::from(left) - tone(1000.0, index, SAMPLE_RATE)).abs() < 2e-4 && right == 0.0,
                    "{rate}"
                );
            }
        }
    }

    #[test]
    fn a_tone_too_high_for_our_rate_is_removed() {
        let recording = recorded(35_000.0, 96_000);
        assert!((0..4410).all(|index| recording.sample(index)[0].abs() < 2e-4));
    }
}
