//! Tests that each kind of bad input gets an error with its cause and the right exit status, and that no file is lost.

use crate::support::{Folder, glsl};

#[test]
fn files_that_are_not_shaders_get_a_one_line_error() {
    let folder = Folder::new();
    folder
        .write("folder/x", "")
        .write("empty.glsl", " \n")
        .write("binary.glsl", b"\x7fELF\0\0\x01");
    folder
        .write("helper.glsl", "float f() { return 1.; }")
        .write("helper.wgsl", "fn f() {}");
    for (name, cause) in [
        ("gone.glsl", "cannot read gone.glsl: there is no such file"),
        ("folder", "it is a folder"),
        ("empty.glsl", "the file is empty; write a function `void mainImage("),
        ("binary.glsl", "it is a binary file"),
        (
            "helper.glsl",
            "there is no entry point; write a function `void mainImage(",
        ),
        (
            "helper.wgsl",
            "there is no entry point; write a function `fn mainImage(",
        ),
        ("gallery:shwocase", "did you mean `showcase`?"),
    ] {
        let run = folder.run(&format!("render {name} -o out.png")).failed(1, cause);
        assert_eq!(
            (run.stderr.lines().count(), run.stdout.as_str()),
            (1, ""),
            "{}",
            run.stderr
        );
        assert!(!folder.path("out.png").exists());
    }
}

#[test]
fn an_invalid_include_is_reported_at_its_line() {
    let folder = Folder::new();
    folder
        .write("a.glsl", "#include \"b.glsl\"")
        .write("b.glsl", "\n#include \"a.glsl\"");
    folder.run("check a.glsl").failed(
        1,
        "b.glsl:2:10: error: include cycle: a.glsl includes b.glsl includes a.glsl",
    );
    folder
        .write("b.glsl", "#include \"gone.glsl\"")
        .run("check a.glsl")
        .failed(1, "b.glsl:1:10: error: cannot read gone.glsl");
    folder
        .write("b.glsl", "#include <halfshade/camra>")
        .run("check a.glsl")
        .failed(1, "did you mean `camera`?");
}

#[test]
fn invalid_options_exit_with_status_two() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl(""));
    for (arguments, cause) in [
        ("--size 0x10", "at least 1"),
        ("--size big", "such as 1280x720"),
        ("--time -1", "from 0 up"),
        ("--time nan", "from 0 up"),
        ("--fps 0", "above 0"),
        ("--mouse 5", "two numbers"),
        ("--frames 5..5", "such as 0..120"),
        ("--date yesterday", "--date"),
    ] {
        folder
            .run(&format!("render a.glsl -o a.png {arguments}"))
            .failed(2, cause);
    }
}

#[test]
fn a_size_past_the_gpus_limit_is_rejected() {
    Folder::new()
        .write("a.glsl", glsl(""))
        .run("bench a.glsl --size 4000000000x4000000000")
        .failed(1, "this GPU's limit");
}

#[test]
fn an_unwritable_output_is_rejected_and_a_failed_render_keeps_the_old_file() {
    let folder = Folder::new();
    folder
        .write("a.glsl", glsl(""))
        .write("taken.png/x", "")
        .write("old.png", "old");
    folder
        .run("render a.glsl -o a.glsl/out.png")
        .failed(1, "cannot write a.glsl/out.png");
    folder.run("render a.glsl -o taken.png").failed(1, "it is a folder");
    folder
        .write("a.glsl", glsl("oops"))
        .run("render a.glsl -o old.png")
        .failed(1, "a.glsl:1:");
    assert_eq!(folder.read("old.png"), "old");
    assert_eq!(folder.list(""), ["a.glsl", "old.png", "taken.png"]);
}

#[test]
#[cfg(target_os = "linux")]
fn no_display_and_no_adapter_each_say_what_to_do() {
    let folder = Folder::new();
    let run = folder
        .write("a.glsl", glsl(""))
        .run("a.glsl")
        .failed(1, "there is no display; `halfshade render");
    assert_eq!(run.stderr.lines().count(), 1);
    let no_drivers = [("VK_DRIVER_FILES", "none.json"), ("VK_ICD_FILENAMES", "none.json")];
    let run = crate::support::Run::of(
        folder
            .command()
            .args(["render", "a.glsl", "-o", "a.png"])
            .envs(no_drivers),
    );
    assert_eq!(
        run.failed(1, "no GPU adapter was found; install")
            .stderr
            .lines()
            .count(),
        1
    );
    crate::support::Run::of(folder.command().args(["check", "a.glsl"]).envs(no_drivers)).succeeded();
}

#[test]
fn an_unknown_adapter_lists_those_that_exist() {
    Folder::new()
        .write("a.glsl", glsl(""))
        .run("bench a.glsl --adapter abacus")
        .failed(1, &crate::support::GPU.name());
}

#[test]
fn escape_sequences_in_a_shader_never_reach_the_terminal() {
    let folder = Folder::new();
    folder
        .write("a.glsl", "#error \x1b[2J\x07 hello")
        .write("b.glsl", "#include \"\x1b]0;x\x07\"");
    let run = folder.run("check a.glsl b.glsl").failed(1, "hello");
    assert!(!run.stderr.contains(['\x1b', '\x07']), "{:?}", run.stderr);
}

#[test]
fn a_mistyped_command_line_gets_a_suggestion() {
    let folder = Folder::new();
    folder.run("rendr a.glsl").failed(2, "did you mean `render`?");
    folder
        .run("showcase")
        .failed(1, "the built-in scene is gallery:showcase");
    folder
        .run("check https://www.shadertoy.com/view/abcdef")
        .failed(1, "halfshade never downloads");
}
