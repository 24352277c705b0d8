//! Finished work is never thrown away, and a dead run's leavings do not stay.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::{Child, Stdio};
use std::time::Duration;

use super::{probe, shader};
use crate::support::{Folder, Run};

/// Renders three frames with an ffmpeg that is followed, the first time it ends, by the shell's `mishap`.
fn render_with_mishap(folder: &Folder, output: &str, mishap: &str) -> Run {
    let script = format!("ffmpeg \"$@\" || exit; if mkdir happened 2>/dev/null; then {mishap}; fi");
    folder.stand_in_for_ffmpeg(&script, "cat");
    fs::create_dir(folder.path("tmp")).unwrap();
    let mut command = folder.command();
    command
        .args("render a.glsl --size 16x16 --frames 0..3 -o".split(' '))
        .arg(output);
    Run::of(command.env("PATH", folder.path(".")).env("TMPDIR", folder.path("tmp")))
}

fn with_audio() -> Folder {
    let folder = shader("O = vec4(1);");
    folder.write(
        "a.glsl",
        folder.read("a.glsl") + "vec2 mainSound(int samp, float time) { return vec2(0); }",
    );
    folder
}

#[test]
fn a_video_whose_name_is_blocked_is_kept_beside_it() {
    let folder = with_audio();
    folder.write("out/a-kept.mp4", "mine");
    render_with_mishap(&folder, "out/a.mp4", "mkdir out/a.mp4").failed(1, "kept as out/a-kept-2.mp4");
    assert_eq!(folder.list("out"), ["a-kept-2.mp4", "a-kept.mp4", "a.mp4"]);
    assert_eq!(
        probe(&folder, "out/a-kept-2.mp4", "stream=codec_type"),
        ["codec_type=video", "codec_type=audio"]
    );
}

#[test]
fn a_video_whose_folder_is_gone_is_kept_in_the_temporary_folder() {
    let folder = shader("O = vec4(1);");
    render_with_mishap(&folder, "out/a.mp4", "rm -r out").failed(1, "tmp/a-kept.mp4");
    assert_eq!(
        probe(&folder, "tmp/a-kept.mp4", "stream=nb_read_frames"),
        ["nb_read_frames=3"]
    );
}

#[test]
fn a_video_whose_audio_cannot_be_added_is_kept_silent() {
    let folder = with_audio();
    let run = folder.run("render a.glsl --size 16x16 --frames 0..3 --encoder c:a=nonsense -o out/a.mp4");
    run.failed(1, "the silent video is kept as out/a-kept.mp4");
    assert_eq!(folder.list("out"), ["a-kept.mp4"]);
    assert_eq!(
        probe(&folder, "out/a-kept.mp4", "stream=nb_read_frames"),
        ["nb_read_frames=3"]
    );
}

#[test]
fn a_name_that_could_never_be_given_is_refused_before_the_work() {
    let name = "a".repeat(300);
    shader("oops")
        .run(&format!("render a.glsl -o {name}.png"))
        .failed(1, "the name is too long");
}

#[test]
fn a_replaced_file_keeps_its_owner_and_mode() {
    let folder = shader("O = vec4(1);");
    let path = folder.write("a.png", "old").path("a.png");
    // Only root can give the file away. For anyone else it stays their own, which must be kept too.
    let _ = std::os::unix::fs::chown(&path, Some(1234), Some(5678));
    fs::set_permissions(&path, PermissionsExt::from_mode(0o640)).unwrap();
    let facts = || {
        path.metadata()
            .map(|file| [file.uid(), file.gid(), file.mode()])
            .unwrap()
    };
    let before = facts();
    folder.run("render a.glsl --size 2x2 -o a.png").succeeded();
    assert_eq!((facts(), folder.image("a.png").width()), (before, 2));
}

/// An export that goes on until it is dropped, which kills it.
struct Endless(Child);

impl Drop for Endless {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn the_next_export_removes_a_dead_runs_parts_and_spares_a_live_ones() {
    let folder = shader("O = vec4(fract(iTime));");
    folder.write("out/.halfshade-notes.txt", "mine");
    let arguments = "render a.glsl --size 8x8 --duration 1000000 -o out/a.gif".split(' ');
    let mut endless = Endless(folder.command().args(arguments).stderr(Stdio::null()).spawn().unwrap());
    let is_begun = |name: &String| {
        folder
            .path("out")
            .join(name)
            .metadata()
            .is_ok_and(|file| file.len() > 100)
    };
    while !folder.list("out").iter().any(is_begun) {
        assert_eq!(endless.0.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(20));
    }
    let mut expected = folder.list("out");
    expected.push("b.png".into());
    folder.run("render a.glsl --size 2x2 -o out/b.png").succeeded();
    assert_eq!(folder.list("out"), expected);
    drop(endless);
    folder.run("render a.glsl --size 2x2 -o out/b.png").succeeded();
    assert_eq!(folder.list("out"), [".halfshade-notes.txt", "b.png"]);
}
