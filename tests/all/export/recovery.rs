//! A finished video is kept even if the export's last step fails, and the part files of a killed export are removed.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::{Child, Stdio};

use super::fixtures::{SILENT_SOUND_PASS, shader};
use super::outputs::{probe, wait_for_output};
use crate::support::{Folder, Run};

/// Renders three frames to `output`, and runs `shell_command` as soon as the first run of ffmpeg has encoded them.
/// Temporary files go to `tmp`.
fn render_with_interference(folder: &Folder, output: &str, shell_command: &str) -> Run {
    let script = format!("ffmpeg \"$@\" || exit; if mkdir happened 2>/dev/null; then {shell_command}; fi");
    folder.mock_ffmpeg(&script, "cat");
    fs::create_dir(folder.path("tmp")).unwrap();
    let mut command = folder.command();
    command
        .args("render a.glsl --size 16x16 --frames 0..3 -o".split(' '))
        .arg(output);
    Run::of(command.env("PATH", folder.path(".")).env("TMPDIR", folder.path("tmp")))
}

/// Returns a folder with `a.glsl`, which is white and has a Sound pass.
fn shader_with_audio() -> Folder {
    let folder = shader("O = vec4(1);");
    folder.write("a.glsl", folder.read("a.glsl") + SILENT_SOUND_PASS);
    folder
}

#[test]
fn a_video_whose_name_is_taken_by_a_folder_is_kept_under_another_name() {
    let folder = shader_with_audio();
    folder.write("out/a-kept.mp4", "mine");
    render_with_interference(&folder, "out/a.mp4", "mkdir out/a.mp4").failed(1, "kept as out/a-kept-2.mp4");
    assert_eq!(folder.list("out"), ["a-kept-2.mp4", "a-kept.mp4", "a.mp4"]);
    assert_eq!(
        probe(&folder, "out/a-kept-2.mp4", "stream=codec_type"),
        ["codec_type=video", "codec_type=audio"]
    );
}

#[test]
fn a_video_whose_folder_is_gone_is_kept_in_the_temporary_folder() {
    let folder = shader("O = vec4(1);");
    render_with_interference(&folder, "out/a.mp4", "rm -r out").failed(1, "tmp/a-kept.mp4");
    assert_eq!(
        probe(&folder, "tmp/a-kept.mp4", "stream=nb_read_frames"),
        ["nb_read_frames=3"]
    );
}

#[test]
fn a_video_whose_audio_cannot_be_added_is_kept_silent() {
    let folder = shader_with_audio();
    let run = folder.run("render a.glsl --size 16x16 --frames 0..3 --encoder c:a=nonsense -o out/a.mp4");
    run.failed(1, "the silent video is kept as out/a-kept.mp4");
    assert_eq!(folder.list("out"), ["a-kept.mp4"]);
    assert_eq!(
        probe(&folder, "out/a-kept.mp4", "stream=nb_read_frames"),
        ["nb_read_frames=3"]
    );
}

#[test]
fn an_invalid_output_name_is_rejected_before_the_shader_is_compiled() {
    let name = "a".repeat(300);
    shader("oops")
        .run(&format!("render a.glsl -o {name}.png"))
        .failed(1, "the name is too long");
}

#[test]
fn a_replaced_file_keeps_its_owner_and_mode() {
    let folder = shader("O = vec4(1);");
    let path = folder.write("a.png", "old").path("a.png");
    // Only root can change the owner. For any other user this fails, and the test checks the original owner.
    let _ = std::os::unix::fs::chown(&path, Some(1234), Some(5678));
    fs::set_permissions(&path, PermissionsExt::from_mode(0o640)).unwrap();
    let owner_and_mode = || {
        let metadata = path.metadata().unwrap();
        [metadata.uid(), metadata.gid(), metadata.mode()]
    };
    let before = owner_and_mode();
    folder.run("render a.glsl --size 2x2 -o a.png").succeeded();
    assert_eq!(owner_and_mode(), before);
    assert_eq!(folder.image("a.png").width(), 2);
}

/// An export that goes on until it is dropped, which kills it.
struct EndlessExport(Child);

impl Drop for EndlessExport {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn an_export_removes_the_part_files_of_killed_exports_but_not_of_running_ones() {
    let folder = shader("O = vec4(fract(iTime));");
    folder.write("out/.halfshade-notes.txt", "mine");
    let arguments = "render a.glsl --size 8x8 --duration 1000000 -o out/a.gif".split(' ');
    let mut endless = EndlessExport(folder.command().args(arguments).stderr(Stdio::null()).spawn().unwrap());
    wait_for_output(&folder, &mut endless.0, 100);

    let mut expected = folder.list("out");
    expected.push("b.png".into());
    folder.run("render a.glsl --size 2x2 -o out/b.png").succeeded();
    assert_eq!(folder.list("out"), expected);

    drop(endless);
    folder.run("render a.glsl --size 2x2 -o out/b.png").succeeded();
    assert_eq!(folder.list("out"), [".halfshade-notes.txt", "b.png"]);
}
