//! Renders a scene's audio to a 16-bit stereo WAV file.

use std::io::BufWriter;
use std::ops::Range;
use std::path::Path;

use super::offline_renderer::Report;
use super::output::Output;
use crate::Scene;
use crate::diagnostic::{Error, Result};
use crate::media::audio::SAMPLE_RATE;

/// The most stereo samples in one file, which is over six hours. WAV stores the size in bytes as a 32-bit number, and
/// the header needs a few of those bytes.
const MAX_SAMPLES: u64 = (u32::MAX as u64 - 1024) / 4;
/// The number of samples that the GPU renders at once.
const BLOCK_SAMPLES: u64 = 1 << 18;

/// Returns the indices of the samples that play during `seconds`.
pub fn sample_range(seconds: &Range<f64>) -> Range<u64> {
    let sample_at = |time: f64| (time * f64::from(SAMPLE_RATE)).round() as u64;
    sample_at(seconds.start)..sample_at(seconds.end)
}

/// Fails if there are too many `samples` for a WAV file. The error names `path`.
pub fn check_length(path: &Path, samples: &Range<u64>) -> Result<()> {
    if samples.end - samples.start > MAX_SAMPLES {
        let cause = "its audio is longer than the limit of 6 hours and 45 minutes; render it in parts, with --time";
        return Err(Error::file("write", path, cause));
    }
    Ok(())
}

/// Renders `samples` of the scene's audio into `output`, which the caller then renames. The caller must have checked
/// the range with [`check_length`].
pub fn render(scene: &Scene, samples: Range<u64>, output: &Output, report: Report) -> Result<()> {
    let spec = hound::WavSpec {
        channels: 2,
        sample_rate: SAMPLE_RATE,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let write_error = |cause| output.write_error(cause);
    let file = BufWriter::new(output.open()?);
    let mut writer = hound::WavWriter::new(file, spec).map_err(write_error)?;

    for block_start in samples.clone().step_by(BLOCK_SAMPLES as usize) {
        report((block_start - samples.start) as f64 / (samples.end - samples.start) as f64);
        let block_end = samples.end.min(block_start + BLOCK_SAMPLES);
        let block = scene.render_audio(&Default::default(), block_start..block_end)?;
        for value in block.as_flattened() {
            let quantised = (value.clamp(-1.0, 1.0) * f32::from(i16::MAX)).round() as i16;
            writer.write_sample(quantised).map_err(write_error)?;
        }
    }
    writer.finalize().map_err(write_error)
}
