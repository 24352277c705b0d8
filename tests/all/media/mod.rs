//! Pictures, sound and video on channels.

mod animations;
mod audio;
mod devices;
mod hdr;
mod limits;
mod names;
mod pictures;
mod profiles;
mod video;

use std::f32::consts::TAU;
use std::process::Command;

use crate::support::{Folder, Run, glsl, shader_floats};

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
    Run::of(
        command
            .current_dir(folder.path(""))
            .args(["-v", "error", "-y"])
            .args(arguments.split_whitespace()),
    )
    .succeeded();
}

/// Two seconds of a mono tone, quiet enough that its peak does not saturate the spectrum.
fn write_tone(folder: &Folder, name: &str, hertz: f32, sample_rate: u32) {
    let format = hound::WavSpec {
        channels: 1,
        sample_rate,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut writer = hound::WavWriter::create(folder.path(name), format).unwrap();
    for index in 0..2 * sample_rate {
        writer
            .write_sample((3000.0 * (TAU * hertz * index as f32 / sample_rate as f32).sin()) as i16)
            .unwrap();
    }
    writer.finalize().unwrap();
}

/// The binary with only the folder's own `bin` to find ffmpeg in.
fn run_with_own_path(folder: &Folder, arguments: &str) -> Run {
    Run::of(
        folder
            .command()
            .env("PATH", folder.path("bin"))
            .args(arguments.split_whitespace()),
    )
}

/// The texel at the bottom left of a file, from 0 to 255 and not rounded. `settings` are further lines of the shader.
fn first_texel(folder: &Folder, name: &str, settings: &str) -> [f32; 4] {
    folder.write("a.glsl", reading(name, SHOW) + settings);
    shader_floats(folder.path("a.glsl"), [1, 1], 0.0)[0].map(|value| value * 255.0)
}

#[track_caller]
fn assert_near<const N: usize>(found: [f32; N], expected: [f32; N], tolerance: f32, what: &str) {
    let is_near = found
        .iter()
        .zip(expected)
        .all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(is_near, "{what}: expected {expected:?}, and found {found:?}");
}

/// Checks that a file is refused by its name, with a cause that starts with `cause`.
#[track_caller]
fn refusal(folder: &Folder, name: &str, cause: &str) -> Run {
    folder.write("a.glsl", reading(name, SHOW));
    folder
        .run("check a.glsl")
        .failed(1, &format!("a.glsl:1:12: error: cannot decode {name}: {cause}"))
}

/// Drops the last third of a file, and a little more so that it does not end between two packets.
fn cut_short(folder: &Folder, name: &str) {
    let whole = std::fs::read(folder.path(name)).unwrap();
    folder.write(name, &whole[..whole.len() * 2 / 3 - 11]);
}

/// For the kinds of JPEG that no encoder at hand writes.
fn jpeg_segment(marker: u8, body: &[u8]) -> Vec<u8> {
    [&[0xff, marker], &(body.len() as u16 + 2).to_be_bytes(), body].concat()
}

/// A Huffman table whose one code, the bit 0, stands for `symbol`.
fn jpeg_table(class: u8, symbol: u8) -> Vec<u8> {
    jpeg_segment(0xc4, &[&[class, 1][..], &[0; 15], &[symbol]].concat())
}
