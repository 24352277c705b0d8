//! What goes wrong. Each error ends with its cause, keeps the old output, and leaves nothing else.

use std::process::{Command, Stdio};
use std::time::Duration;

use super::{probe, shader};
use crate::support::{Folder, Run};

const NOISE: &str = "O = fract(sin(dot(P + iTime, vec2(12.9, 78.2))) * vec4(437.5, 931.7, 713.3, 1));";

/// A folder in which `name` already exists.
fn with_old(name: &str) -> Folder {
    let folder = shader(NOISE);
    let sound = "vec2 mainSound(int samp, float time) { return vec2(0); }";
    folder
        .write("sound.glsl", folder.read("a.glsl") + sound)
        .write(&format!("out/{name}"), "old");
    folder
}

#[track_caller]
fn assert_untouched(folder: &Folder, name: &str) {
    assert_eq!(folder.list("out"), [name]);
    assert_eq!(folder.read(&format!("out/{name}")), "old");
}

fn render_with_ffmpeg(folder: &Folder, script: Option<&str>) -> Run {
    if let Some(script) = script {
        folder.stand_in_for_ffmpeg(script, "cat");
    }
    let arguments = "render sound.glsl --size 64x64 --duration 1 -o out/a.mp4".split(' ');
    Run::of(folder.command().args(arguments).env("PATH", folder.path(".")))
}

#[test]
fn ffmpeg_is_missing_or_dies() {
    for (script, cause) in [
        (None, "install ffmpeg"),
        (Some("echo 'out of cheese' >&2; exit 3"), "out of cheese"),
        (Some("kill -9 $$"), "SIGKILL"),
        (Some("exit 0"), "ended before it had all the frames"),
    ] {
        let folder = with_old("a.mp4");
        render_with_ffmpeg(&folder, script).failed(1, cause);
        assert_untouched(&folder, "a.mp4");
    }
}

#[test]
fn an_odd_size_or_a_wrong_encoder_option() {
    let folder = with_old("a.mp4");
    folder
        .run("render a.glsl --size 33x32 --duration 1 -o out/a.mp4")
        .failed(1, "--size 34x32");
    folder
        .run("render a.glsl --size 32x32 --frames 0..1 --encoder nonsense=1 -o out/a.mp4")
        .failed(1, "nonsense");
    assert_untouched(&folder, "a.mp4");
}

#[test]
fn a_shader_that_fails_in_mid_video() {
    for name in ["a.mp4", "a.gif"] {
        let folder = with_old(name);
        folder.write(
            "a.glsl",
            crate::support::glsl("O = vec4(0); for (float d = 0.; d < 9.; d += float(iFrame < 5)) O += .1;"),
        );
        folder
            .run(&format!("render a.glsl --size 2x2 --duration 1 -o out/{name}"))
            .failed(1, "did not end");
        assert_untouched(&folder, name);
    }
}

/// A limit on the size of files stands in for a full disk, which takes root to make.
#[test]
fn the_disk_fills_up() {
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
        let folder = with_old(name);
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
fn the_reader_of_raw_frames_leaves() {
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
        let folder = with_old(name);
        let arguments = format!("render {arguments} -o out/{name}");
        let mut child = folder
            .command()
            .args(arguments.split(' '))
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let size = |file: &String| folder.path("out").join(file).metadata().map_or(0, |file| file.len());
        while !folder.list("out").iter().any(|file| size(file) > 1000) {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(20));
        }
        Run::of(Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())])).succeeded();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(130));
        assert!(String::from_utf8_lossy(&output.stderr).contains("interrupted"));
        assert_untouched(&folder, name);
    }
}

#[test]
fn a_name_is_never_an_option_or_a_protocol() {
    let folder = with_old("a.mp4");
    for name in ["-y.mp4", "pipe:1.mp4", "concat:a|b/%d c.mp4", "-f/a.mp4"] {
        let arguments = "render sound.glsl --size 16x16 --frames 0..2".split(' ');
        Run::of(folder.command().args(arguments).arg(format!("--output={name}"))).succeeded();
        assert_eq!(
            probe(&folder, name, "stream=codec_type"),
            ["codec_type=video", "codec_type=audio"]
        );
    }
}
