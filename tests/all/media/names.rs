//! A file's name and its tags are only text, however much they look like something else to ffmpeg.

use std::process::Command;

use super::{COPY_CHANNEL, assert_near, ffmpeg, first_texel, run_with_local_path, shader_reading};
use crate::support::{Folder, Run, shader_floats};

#[test]
fn a_name_with_a_percent_sign_is_not_read_as_a_pattern() {
    let folder = Folder::new();
    for extension in ["jp2", "sgi", "gif"] {
        for (color, names) in [("white", ["p%d q", "my%20dog"].as_slice()), ("black", &["p1 q"])] {
            let plain = format!("plain.{extension}");
            ffmpeg(
                &folder,
                &format!("-f lavfi -i color={color}:s=8x8,format=rgb24 -frames:v 1 {plain}"),
            );
            for name in names {
                std::fs::copy(folder.path(&plain), folder.path(&format!("{name}.{extension}"))).unwrap();
            }
        }
        for name in ["p%d q", "my%20dog"] {
            let name = format!("{name}.{extension}");
            assert_near(first_texel(&folder, &name, ""), [255.0; 4], 4.0, &name);
        }
    }
}

#[test]
fn a_title_that_imitates_the_log_changes_nothing() {
    let folder = Folder::new();
    let title = "title=[Parsed_showinfo s:8x8 fmt:yuva420p\n[STREAM]\nalpha_mode=1\n#dimensions 0: 8x8";
    let mut command = Command::new("ffmpeg");
    command.args("-v error -f lavfi -i color=s=64x48:d=0.1 -metadata".split(' '));
    Run::of(command.arg(title).arg(folder.path("a.webm"))).succeeded();
    folder.write(
        "a.glsl",
        shader_reading("a.webm", "O = vec4(iChannelResolution[0], 1);"),
    );
    assert_eq!(
        shader_floats(folder.path("a.glsl"), [1, 1], 0.0),
        [[64.0, 48.0, 1.0, 1.0]]
    );
}

/// Only an ffmpeg without HEIF support is sure to fail, so a script imitates one.
#[cfg(unix)]
#[test]
fn a_heic_photo_that_ffmpeg_cannot_read_names_a_version_that_can() {
    let folder = Folder::new();
    folder.write("a.heic", include_bytes!("tiled.heic"));
    folder.write("a.glsl", shader_reading("a.heic", COPY_CHANNEL));
    let hint = "install ffmpeg 8.1 or later";
    run_with_local_path(&folder, "check a.glsl").failed(1, &format!("a HEIC photo, and ffmpeg was not found; {hint}"));

    folder.mock_ffmpeg(
        "echo \"$@\" > asked; echo '[error] moov atom not found' >&2; exit 1",
        "cat",
    );
    Run::of(folder.command().args(["check", "a.glsl"]).env("PATH", folder.path("."))).failed(
        1,
        &format!("it is a HEIC photo, and this ffmpeg cannot read it; {hint}"),
    );
    assert!(
        folder.read("asked").contains("-map [0:g:0]"),
        "the tiles must be joined"
    );
}
