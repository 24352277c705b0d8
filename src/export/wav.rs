//! Renders a scene's audio to a 16-bit stereo WAV file.

use std::fs::File;
use std::io::BufWriter;
use std::ops::Range;
use std::path::Path;

use super::offline_renderer::Report;
use super::output::Output;
use crate::Scene;
use crate::diagnostic::{Error, Result};
use crate::media::audio::{SAMPLE_RATE, Stereo};

/// The most stereo samples in one file, which is over six hours. WAV stores the size in bytes as a 32-bit number, and
/// the header needs a few of those bytes.
const MAX_SAMPLES: u64 = (u32::MAX as u64 - 1024) / 4;
/// The number of samples that the GPU renders at once.
const BLOCK_SAMPLES: u64 = 1 << 18;

/// Writes audio samples into an [`Output`] as they arrive.
pub struct WavWriter {
    writer: hound::WavWriter<BufWriter<File>>,
    output: Output,
}

impl WavWriter {
    pub fn start(output: Output) -> Result<Self> {
        let spec = hound::WavSpec {
            channels: 2,
            sample_rate: SAMPLE_RATE,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let file = BufWriter::new(output.open()?);
        let writer = hound::WavWriter::new(file, spec).map_err(|cause| output.write_error(cause))?;
        Ok(Self { writer, output })
    }

    /// Appends `samples`. The caller must have checked the total length with [`check_length`].
    pub fn push(&mut self, samples: &[Stereo]) -> Result<()> {
        for value in samples.as_flattened() {
            let quantised = (value.clamp(-1.0, 1.0) * f32::from(i16::MAX)).round() as i16;
            self.writer
                .write_sample(quantised)
                .map_err(|cause| self.output.write_error(cause))?;
        }
        Ok(())
    }

    /// Completes the file's header, and returns the output for the caller to rename.
    pub fn finish(self) -> Result<Output> {
        self.writer.finalize().map_err(|cause| self.output.write_error(cause))?;
        Ok(self.output)
    }
}

/// Fails if the audio of `seconds` is too long for a WAV file. The error names `path`.
pub fn check_length(path: &Path, seconds: &Range<f64>) -> Result<()> {
    let samples = sample_range(seconds);
    if samples.end - samples.start > MAX_SAMPLES {
        let cause = "its sound is longer than the limit of 6 hours and 45 minutes; render it in parts, with --time";
        return Err(Error::file("write", path, cause));
    }
    Ok(())
}

/// Renders the scene's audio for `seconds`, and passes it to `push` one block at a time.
pub fn render_audio(
    scene: &Scene,
    seconds: &Range<f64>,
    mut push: impl FnMut(&[Stereo]) -> Result<()>,
    report: Report,
) -> Result<()> {
    let samples = sample_range(seconds);
    for block_start in samples.clone().step_by(BLOCK_SAMPLES as usize) {
        report((block_start - samples.start) as f64 / (samples.end - samples.start) as f64);
        let block_end = samples.end.min(block_start + BLOCK_SAMPLES);
        let block = scene.sound(&Default::default(), block_start..block_end)?;
        push(&block)?;
    }
    Ok(())
}

/// Returns the indices of the samples that play during `seconds`.
fn sample_range(seconds: &Range<f64>) -> Range<u64> {
    let sample_at = |time: f64| (time * f64::from(SAMPLE_RATE)).round() as u64;
    sample_at(seconds.start)..sample_at(seconds.end)
}
