//! Sound as a WAV file: stereo, in 16 bits.

use std::fs::File;
use std::io::BufWriter;
use std::ops::Range;
use std::path::Path;

use super::offline_renderer::Report;
use super::output::Output;
use crate::Scene;
use crate::diagnostic::{Error, Result};

const RATE: u32 = 44_100;
/// The format counts bytes in 32 bits, and its header takes a few. That is over six hours.
const MOST_SAMPLES: u64 = (u32::MAX as u64 - 1024) / 4;
/// How many samples are asked of the GPU at once.
const BLOCK_SAMPLES: u64 = 1 << 18;

pub struct Wav {
    writer: hound::WavWriter<BufWriter<File>>,
    output: Output,
}

impl Wav {
    pub fn start(output: Output) -> Result<Self> {
        let spec = hound::WavSpec {
            channels: 2,
            sample_rate: RATE,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let writer =
            hound::WavWriter::new(BufWriter::new(output.open()?), spec).map_err(|cause| output.write_error(cause))?;
        Ok(Self { writer, output })
    }

    /// The samples in all must have passed [`check_length`].
    pub fn push(&mut self, samples: &[[f32; 2]]) -> Result<()> {
        let mut values = samples
            .as_flattened()
            .iter()
            .map(|value| (value.clamp(-1.0, 1.0) * 32767.0).round() as i16);
        values
            .try_for_each(|value| self.writer.write_sample(value))
            .map_err(|cause| self.output.write_error(cause))
    }

    pub fn finish(self) -> Result<Output> {
        self.writer.finalize().map_err(|cause| self.output.write_error(cause))?;
        Ok(self.output)
    }
}

/// Refuses sound for the file at `path` that is too long, before any of it is made.
pub fn check_length(path: &Path, seconds: Range<f64>) -> Result<()> {
    let Range { start, end } = samples_in(seconds);
    if end - start > MOST_SAMPLES {
        let cause = "its sound is longer than the limit of 6 hours and 45 minutes; render it in parts, with --time";
        return Err(Error::file("write", path, cause));
    }
    Ok(())
}

fn samples_in(seconds: Range<f64>) -> Range<u64> {
    let [first, end] = [seconds.start, seconds.end].map(|time| (time * f64::from(RATE)).round() as u64);
    first..end
}

/// Gives the scene's sound between two times to `push`, a block at a time.
pub fn stream(
    scene: &Scene,
    seconds: Range<f64>,
    mut push: impl FnMut(&[[f32; 2]]) -> Result<()>,
    report: Report,
) -> Result<()> {
    let Range { start: first, end } = samples_in(seconds);
    (first..end).step_by(BLOCK_SAMPLES as usize).try_for_each(|start| {
        report((start - first) as f64 / (end - first) as f64);
        push(&scene.sound(&Default::default(), start..end.min(start + BLOCK_SAMPLES))?)
    })
}
