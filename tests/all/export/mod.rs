//! `halfshade render`, judged by decoding what it wrote.

mod audio;
#[cfg(unix)]
mod errors;
mod farm;
mod gifs;
mod images;
mod inputs;
#[cfg(unix)]
mod keeping;
#[cfg(unix)]
mod leftovers;
mod like;
mod limits;
mod packing;
mod resuming;
mod sampling;
mod tiles;
mod videos;

use std::process::Command;

use crate::support::{Folder, Run, glsl};

/// Adds one to a buffer in each frame, and shows the count in red and tenths of a second in green.
const COUNTER: [(&str, &str); 2] = [
    (
        "counter.glsl",
        "#iChannel0 \"file://tally.glsl\"
        void mainImage(out vec4 O, in vec2 P) { O = vec4(texelFetch(iChannel0, ivec2(P), 0).x, iTime * 10., 0, 255) / 255.; }",
    ),
    (
        "tally.glsl",
        "#iChannel0 \"self\"
        void mainImage(out vec4 O, in vec2 P) { O = texelFetch(iChannel0, ivec2(P), 0) + 1.; }",
    ),
];

/// A folder with `a.glsl`, whose `mainImage` has this body.
fn shader(body: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.glsl", glsl(body));
    folder
}

fn counter() -> Folder {
    let folder = Folder::new();
    for (name, text) in COUNTER {
        folder.write(name, text);
    }
    folder
}

/// The GPU's limit on a canvas, as `doctor` prints it.
fn largest_side(folder: &Folder) -> u32 {
    let report = folder.run("doctor").succeeded().stdout;
    report
        .split_once("largest canvas:")
        .unwrap()
        .1
        .split_whitespace()
        .next()
        .unwrap()
        .parse()
        .unwrap()
}

/// What ffmpeg makes of a file on stdout.
pub fn decode(folder: &Folder, name: &str, before: &str, after: &str) -> Vec<u8> {
    let mut command = Command::new("ffmpeg");
    command
        .args(["-v", "error"])
        .args(before.split_whitespace())
        .arg("-i")
        .arg(folder.path(name));
    let output = command
        .args(after.split_whitespace())
        .arg("-")
        .output()
        .expect("the tests need ffmpeg");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The pixels of all frames, as a player that heeds the colour tags shows them.
fn video_pixels(folder: &Folder, name: &str) -> Vec<[u8; 4]> {
    // ffmpeg's own VP9 decoder ignores alpha.
    let decoder = if name.ends_with(".webm") { "-c:v libvpx-vp9" } else { "" };
    let options = "-fps_mode passthrough -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgba";
    decode(folder, name, decoder, options).as_chunks().0.to_vec()
}

/// ffprobe's `NAME=VALUE` lines.
pub fn probe(folder: &Folder, name: &str, entries: &str) -> Vec<String> {
    let mut command = Command::new("ffprobe");
    command.args([
        "-v",
        "error",
        "-count_frames",
        "-of",
        "default=nw=1",
        "-show_entries",
        entries,
    ]);
    Run::of(command.arg(folder.path(name)))
        .succeeded()
        .stdout
        .lines()
        .map(str::to_owned)
        .collect()
}

#[track_caller]
fn assert_near(found: &[u8], expected: &[u8], tolerance: u8, what: &str) {
    let is_near = found
        .iter()
        .zip(expected)
        .all(|(found, expected)| found.abs_diff(*expected) <= tolerance);
    assert!(
        is_near,
        "{what}: expected {expected:?} within {tolerance}, and found {found:?}"
    );
}
