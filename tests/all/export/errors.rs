//! An export that fails reports the cause, keeps the old output, and leaves no other file behind.

use std::process::{Command, Stdio};

use super::fixtures::{SILENT_SOUND_PASS, shader};
use super::outputs::{probe, wait_for_output};
use crate::support::{Folder, Run, glsl};

/// Noise compresses badly, so even a small output makes a large file.
const NOISE: &str = "O = fract(sin(dot(P + iTime, vec2(12.9, 78.2))) * vec4(437.5, 931.7, 713.3, 1));";

/// Returns a folder in which the output `out/{name}` already exists. `a.glsl` draws noise, and `sound.glsl` is the same
/// shader with a Sound pass.
fn folder_with_old_output(name: &str) -> Folder {
    let folder = shader(NOISE);
    folder.write("sound.glsl", folder.read("a.glsl") + SILENT_SOUND_PASS);
    folder.write(&format!("out/{name}"), "old");
    folder
}

/// Asserts that the old output `name` is unchanged, and is the only file in `out`.
#[track_caller]
fn assert_untouched(folder: &Folder, name: &str) {
    assert_eq!(folder.list("out"), [name]);
    assert_eq!(folder.read(&format!("out/{name}")), "old");
}

/// Renders a video with the shell `script` in place of ffmpeg, or with no ffmpeg at all if there is no script.
fn render_with_ffmpeg(folder: &Folder, script: Option<&str>) -> Run {
    if let Some(script) = script {
        folder.mock_ffmpeg(script, "cat");
    }
    let arguments = "render sound.glsl --size 64x64 --duration 1 -o out/a.mp4".split(' ');
    Run::of(folder.command().args(arguments).env("PATH", folder.path(".")))
}

#[test]
fn a_missing_or_crashing_ffmpeg_is_reported() {
    for (script, cause) in [
        (None, "install ffmpeg"),
        (Some("echo 'out of cheese' >&2; exit 3"), "out of cheese"),
        (Some("kill -9 $$"), "SIGKILL"),
        (Some("exit 0"), "ended before it had all the frames"),
    ] {
        let folder = folder_with_old_output("a.mp4");
        render_with_ffmpeg(&folder, script).failed(1, cause);
        assert_untouched(&folder, "a.mp4");
    }
}

#[test]
fn an_odd_size_or_a_wrong_encoder_option_is_reported() {
    let folder = folder_with_old_output("a.mp4");
    folder
        .run("render a.glsl --size 33x32 --duration 1 -o out/a.mp4")
        .failed(1, "--size 34x32");
    folder
        .run("render a.glsl --size 32x32 --frames 0..1 --encoder nonsense=1 -o out/a.mp4")
        .failed(1, "nonsense");
    assert_untouched(&folder, "a.mp4");
}

#[test]
fn a_shader_that_fails_in_the_middle_of_a_video_is_reported() {
    for name in ["a.mp4", "a.gif"] {
        let folder = folder_with_old_output(name);
        folder.write(
            "a.glsl",
            glsl("O = vec4(0); for (float d = 0.; d < 9.; d += float(iFrame < 5)) O += .1;"),
        );
        folder
            .run(&format!("render a.glsl --size 2x2 --duration 1 -o out/{name}"))
            .failed(1, "did not end");
        assert_untouched(&folder, name);
    }
}

/// A limit on the size of files simulates a full disk. Creating a real one would need root.
#[test]
fn a_full_disk_is_reported() {
    for (name, arguments) in [
        ("a.png", "a.glsl -o out/a.png"),
        ("a.jpg", "a.glsl -o out/a.jpg"),
        ("a.exr", "a.glsl -o out/a.exr"),
        ("0.png", "a.glsl --frames 0..9 -o out/%d.png"),
        ("a.gif", "a.glsl --frames 0..4 -o out/a.gif"),
        ("a.mp4", "a.glsl --frames 0..4 -o out/a.mp4"),
        ("a.webm", "a.glsl --frames 0..1 -o out/a.webm"),
        ("a.wav", "sound.glsl --duration 1 -o out/a.wav"),
    ] {
        let folder = folder_with_old_output(name);
        let script = format!("ulimit -f 8; exec \"$0\" render --size 128x128 {arguments}");
        let mut command = Command::new("sh");
        command
            .args(["-c", &script, env!("CARGO_BIN_EXE_halfshade")])
            .current_dir(folder.path("."));
        command
            .env("MESA_SHADER_CACHE_DISABLE", "true")
            .env("XDG_CACHE_HOME", folder.path("cache"));
        Run::of(&mut command).failed(1, "File too large");
        assert_untouched(&folder, name);
    }
}

#[test]
fn a_closed_pipe_for_raw_frames_is_reported() {
    let folder = shader(NOISE);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let arguments = "render a.glsl --size 64x64 --duration 1000 -o -".split(' ');
    Run::of(folder.command().args(arguments).stdout(writer)).failed(1, "cannot write to stdout");
}

#[test]
fn a_signal_ends_the_export_and_removes_what_is_unfinished() {
    for (signal, name, arguments) in [
        ("-INT", "a.mov", "sound.glsl --size 64x64 --fps 100000 --duration 10"),
        ("-TERM", "a.gif", "a.glsl --size 64x64 --duration 100000"),
        ("-INT", "a.png", "a.glsl --size 200000x200000 --tile 256"),
    ] {
        let folder = folder_with_old_output(name);
        let arguments = format!("render {arguments} -o out/{name}");
        let mut child = folder
            .command()
            .args(arguments.split(' '))
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        wait_for_output(&folder, &mut child, 1000);

        Run::of(Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())])).succeeded();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(130));
        assert!(String::from_utf8_lossy(&output.stderr).contains("interrupted"));
        assert_untouched(&folder, name);
    }
}

#[test]
fn ffmpeg_never_reads_a_file_name_as_an_option_or_a_protocol() {
    let folder = folder_with_old_output("a.mp4");
    for name in ["-y.mp4", "pipe:1.mp4", "concat:a|b/%d c.mp4", "-f/a.mp4"] {
        let arguments = "render sound.glsl --size 16x16 --frames 0..2".split(' ');
        Run::of(folder.command().args(arguments).arg(format!("--output={name}"))).succeeded();
        assert_eq!(
            probe(&folder, name, "stream=codec_type"),
            ["codec_type=video", "codec_type=audio"]
        );
    }
}
