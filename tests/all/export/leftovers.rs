//! A command that is interrupted leaves no part file, lock file, temporary file or new folder behind.

use std::fs;
use std::process::Command;

use super::fixtures::shader;
use crate::support::{Folder, Run, glsl};

/// Runs halfshade with an ffmpeg that sends it `signal` in the middle of encoding. That ffmpeg never finishes while
/// halfshade lives, so the signal always arrives while the files are unfinished. Temporary files go to `tmp`.
fn run_until_ffmpeg_sends(folder: &Folder, signal: &str, arguments: &str) -> Run {
    // ffmpeg's last argument is its output.
    let script = format!(
        r#"for output; do :; done
        echo unfinished > "${{output#file:}}" || exit
        kill -{signal} $PPID
        while kill -0 $PPID; do sleep 0.1; done"#
    );
    folder.mock_ffmpeg(&script, "cat");
    fs::create_dir(folder.path("tmp")).unwrap();
    let mut command = folder.command();
    command.args(arguments.split(' '));
    Run::of(command.env("PATH", folder.path(".")).env("TMPDIR", folder.path("tmp")))
}

/// Returns a folder whose `a.glsl` shows a video, which `bundle` has to encode for a page.
fn shader_with_video() -> Folder {
    let folder = Folder::new();
    let channel = "#iChannel0 \"stock:video-1\"\n";
    folder.write("a.glsl", channel.to_owned() + &glsl("O = texture(iChannel0, P);"));
    folder
}

#[test]
fn a_signal_during_bundle_keeps_the_old_page_and_leaves_nothing_else() {
    for signal in ["INT", "TERM"] {
        let folder = shader_with_video();
        folder.write("out/page.html", "old");
        let run = run_until_ffmpeg_sends(&folder, signal, "bundle a.glsl -o out/page.html");
        assert_eq!(folder.list("out"), ["page.html"]);
        assert_eq!(folder.read("out/page.html"), "old");
        assert_eq!(folder.list("tmp"), [""; 0]);
        run.failed(130, "interrupted");
    }
}

#[test]
fn a_signal_removes_the_folders_that_the_command_created_and_no_others() {
    for arguments in [
        "bundle a.glsl -o old/new/newer/page.html",
        "render a.glsl --size 16x16 --duration 1 -o old/new/newer/a.mp4",
    ] {
        let folder = shader_with_video();
        fs::create_dir(folder.path("old")).unwrap();
        let run = run_until_ffmpeg_sends(&folder, "INT", arguments);
        assert_eq!(folder.list("old"), [""; 0], "{arguments}");
        run.failed(130, "interrupted");
    }
}

/// By default, a write past the limit on file sizes kills a process with SIGXFSZ.
#[test]
fn a_limit_on_file_sizes_is_an_error_and_leaves_no_file() {
    let folder = shader("O = vec4(1);");
    folder.run("bundle a.glsl -o a.json").succeeded();
    for arguments in [
        "bundle a.glsl -o out/page.html",
        "import a.json -o out",
        "new out/b.glsl --from feedback",
    ] {
        let script = format!("ulimit -f 0; exec \"$0\" {arguments}");
        let mut command = Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_halfshade")]);
        let run = Run::of(command.current_dir(folder.path(".")));
        assert_eq!(folder.list("out"), [""; 0], "{arguments}");
        run.failed(1, "File too large");
    }
}
