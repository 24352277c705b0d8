//! Sound and video, in and out.

mod audio;
mod devices;
mod video;

use std::f32::consts::TAU;
use std::process::Command;

use crate::support::{Folder, Run, glsl};

/// A shader with `source` on channel 0, declared in its first line.
fn reading(source: &str, body: &str) -> String {
    format!("#iChannel0 \"{source}\"\n{}", glsl(body))
}

/// The body that shows channel 0 texel for texel.
const SHOW: &str = "O = texelFetch(iChannel0, ivec2(P), 0);";

/// Runs ffmpeg with arguments that are split at spaces.
#[track_caller]
fn ffmpeg(folder: &Folder, arguments: &str) {
    let mut command = Command::new("ffmpeg");
    Run::of(command.current_dir(folder.path("")).args(["-v", "error", "-y"]).args(arguments.split_whitespace()))
        .succeeded();
}

/// Two seconds of a mono tone, quiet enough that its peak does not saturate the spectrum.
fn write_tone(folder: &Folder, name: &str, hertz: f32, sample_rate: u32) {
    let format =
        hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut writer = hound::WavWriter::create(folder.path(name), format).unwrap();
    for index in 0..2 * sample_rate {
        writer.write_sample((3000.0 * (TAU * hertz * index as f32 / sample_rate as f32).sin()) as i16).unwrap();
    }
    writer.finalize().unwrap();
}

/// The binary with only the folder's own `bin` to find ffmpeg in.
fn run_with_own_path(folder: &Folder, arguments: &str) -> Run {
    Run::of(folder.command().env("PATH", folder.path("bin")).args(arguments.split_whitespace()))
}
