//! Tests of images, audio and video on channels, and the helpers that they share.

mod animations;
mod audio;
mod devices;
mod hdr;
mod images;
mod limits;
mod names;
mod profiles;
mod video;

use std::f32::consts::TAU;
use std::process::Command;

use crate::support::{Folder, Run, glsl, shader_floats};

/// Returns a GLSL shader that declares `source` as channel 0 in its first line, and runs `body` for each pixel.
fn shader_reading(source: &str, body: &str) -> String {
    format!("#iChannel0 \"{source}\"\n{}", glsl(body))
}

/// A shader body that copies channel 0 to the output, texel for texel.
const COPY_CHANNEL: &str = "O = texelFetch(iChannel0, ivec2(P), 0);";

/// Runs ffmpeg in `folder`, and checks that it succeeds. `arguments` is split at spaces.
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

/// Writes a WAV file with two seconds of a mono tone, which is quiet enough not to saturate the spectrum.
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

/// Runs halfshade with only the folder's `bin` on its PATH. It finds no ffmpeg, unless the test has put a fake one
/// there.
fn run_with_local_path(folder: &Folder, arguments: &str) -> Run {
    Run::of(
        folder
            .command()
            .env("PATH", folder.path("bin"))
            .args(arguments.split_whitespace()),
    )
}

/// Puts the file `name` on a channel, and returns its bottom left texel, scaled to 0..255 but not rounded. `settings`
/// are further lines for the shader.
fn first_texel(folder: &Folder, name: &str, settings: &str) -> [f32; 4] {
    folder.write("a.glsl", shader_reading(name, COPY_CHANNEL) + settings);
    shader_floats(folder.path("a.glsl"), [1, 1], 0.0)[0].map(|value| value * 255.0)
}

/// Checks that each component of `found` is within `tolerance` of `expected`. `what` labels the failure.
#[track_caller]
fn assert_near<const N: usize>(found: [f32; N], expected: [f32; N], tolerance: f32, what: &str) {
    let is_near = found
        .iter()
        .zip(expected)
        .all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(is_near, "{what}: expected {expected:?}, and found {found:?}");
}

/// Checks that a shader with the file `name` on a channel fails with "cannot decode", and a cause that starts with
/// `cause`.
#[track_caller]
fn assert_decode_error(folder: &Folder, name: &str, cause: &str) -> Run {
    folder.write("a.glsl", shader_reading(name, COPY_CHANNEL));
    folder
        .run("check a.glsl")
        .failed(1, &format!("a.glsl:1:12: error: cannot decode {name}: {cause}"))
}

/// Drops the last third of a file, and a little more so that it does not end between two packets.
fn truncate_file(folder: &Folder, name: &str) {
    let whole = std::fs::read(folder.path(name)).unwrap();
    folder.write(name, &whole[..whole.len() * 2 / 3 - 11]);
}

/// Returns a JPEG segment, for building the kinds of JPEG that no available encoder writes.
fn jpeg_segment(marker: u8, body: &[u8]) -> Vec<u8> {
    [&[0xff, marker], &(body.len() as u16 + 2).to_be_bytes(), body].concat()
}

/// Returns the JPEG segment for a Huffman table whose only code, the bit 0, encodes `symbol`.
fn jpeg_huffman_table(class: u8, symbol: u8) -> Vec<u8> {
    jpeg_segment(0xc4, &[&[class, 1][..], &[0; 15], &[symbol]].concat())
}
