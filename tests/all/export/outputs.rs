//! Reads and compares what an export has written. Video and audio are decoded by ffmpeg.

use std::process::Command;

use image::RgbImage;

use crate::support::{Folder, Run};

/// Decodes the file `name` with ffmpeg, and returns what ffmpeg writes to stdout. The options are split at spaces.
pub fn decode(folder: &Folder, name: &str, input_options: &str, output_options: &str) -> Vec<u8> {
    let mut command = Command::new("ffmpeg");
    command.args(["-v", "error"]);
    command.args(input_options.split_whitespace());
    command.arg("-i").arg(folder.path(name));
    command.args(output_options.split_whitespace());
    command.arg("-");
    let output = command.output().expect("the tests need ffmpeg");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Returns the RGBA pixels of all frames of a video, as a player that obeys the colour tags shows them.
pub fn video_pixels(folder: &Folder, name: &str) -> Vec<[u8; 4]> {
    // ffmpeg's own VP9 decoder ignores alpha.
    let decoder = if name.ends_with(".webm") { "-c:v libvpx-vp9" } else { "" };
    let options = "-fps_mode passthrough -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgba";
    let bytes = decode(folder, name, decoder, options);
    let (pixels, _) = bytes.as_chunks();
    pixels.to_vec()
}

/// Asks ffprobe for the `entries` of the file `name`, and returns its `NAME=VALUE` lines.
pub fn probe(folder: &Folder, name: &str, entries: &str) -> Vec<String> {
    let mut command = Command::new("ffprobe");
    command.args("-v error -count_frames -of default=nw=1".split(' '));
    command.args(["-show_entries", entries]);
    command.arg(folder.path(name));
    let stdout = Run::of(&mut command).succeeded().stdout;
    stdout.lines().map(str::to_owned).collect()
}

/// Runs `halfshade render` with `arguments`, and returns the raw frames that it writes to stdout.
pub fn raw_frames(folder: &Folder, arguments: &str) -> Vec<u8> {
    let mut command = folder.command();
    command.arg("render");
    command.args(arguments.split_whitespace());
    command.args(["-o", "-"]);
    command.output().unwrap().stdout
}

/// Asserts that no value in `found` differs from its counterpart in `expected` by more than `tolerance`. If one slice is
/// longer, its extra values are ignored.
#[track_caller]
pub fn assert_near(found: &[u8], expected: &[u8], tolerance: u8, what: &str) {
    let is_near = found
        .iter()
        .zip(expected)
        .all(|(found, expected)| found.abs_diff(*expected) <= tolerance);
    assert!(
        is_near,
        "{what}: expected {expected:?} within {tolerance}, and found {found:?}"
    );
}

/// Returns the mean difference of a colour channel between `expected` and the first pixels of `found`. Alpha is ignored.
pub fn mean_error(found: &[[u8; 4]], expected: &RgbImage) -> f64 {
    let mut total = 0.0;
    for (found_pixel, expected_pixel) in found.iter().zip(expected.pixels()) {
        for (found_value, expected_value) in found_pixel.iter().zip(expected_pixel.0) {
            total += f64::from(found_value.abs_diff(expected_value));
        }
    }
    total / expected.len() as f64
}

/// Waits until a file in the subfolder `out` has more than `min_bytes`. Panics if the running `export` ends first.
#[cfg(unix)]
pub fn wait_for_output(folder: &Folder, export: &mut std::process::Child, min_bytes: u64) {
    let is_large_enough = |name: &String| {
        let metadata = folder.path("out").join(name).metadata();
        metadata.is_ok_and(|metadata| metadata.len() > min_bytes)
    };
    while !folder.list("out").iter().any(is_large_enough) {
        assert_eq!(export.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}
