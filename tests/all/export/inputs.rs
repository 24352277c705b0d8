//! An output never overwrites an input, whichever path or link leads to that input.

use std::fs::{self, File};

use super::fixtures::shader;
use crate::support::{Folder, Run, glsl};

/// Returns a folder in which `wall.glsl` shows the texture `wall.png` through the buffer `buffer.glsl`.
fn textured_shader() -> Folder {
    let folder = shader("O = vec4(0, 1, 0, 1);");
    folder.run("render a.glsl --size 4x4 -o wall.png").succeeded();
    let invert = glsl("O = 1. - texture(iChannel0, P);");
    folder.write("wall.glsl", format!("#iChannel0 \"buffer.glsl\"\n{invert}"));
    folder.write("buffer.glsl", format!("#iChannel0 \"wall.png\"\n{invert}"));
    folder
}

/// Asserts that running halfshade with `arguments` fails with `cause`, and leaves the file `input` unchanged.
#[track_caller]
fn assert_protected(folder: &Folder, input: &str, arguments: &str, cause: &str) {
    let before = fs::read(folder.path(input)).unwrap();
    folder.run(arguments).failed(1, cause);
    assert!(fs::read(folder.path(input)).unwrap() == before, "{arguments}");
}

#[test]
fn a_texture_is_not_overwritten_through_any_path_or_link() {
    let folder = textured_shader();
    fs::hard_link(folder.path("wall.png"), folder.path("hard.png")).unwrap();
    let mut outputs = vec!["wall.png", "./wall.png", "new/../wall.png", "hard.png"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("wall.png", folder.path("soft.png")).unwrap();
        std::os::unix::fs::symlink(".", folder.path("here")).unwrap();
        outputs.extend(["soft.png", "here/wall.png"]);
    }
    outputs.push("new/../hard.png");
    for output in outputs {
        assert_protected(
            &folder,
            "wall.png",
            &format!("render wall.glsl -o {output}"),
            "part of the shader",
        );
    }
}

#[test]
fn files_given_as_options_are_not_overwritten() {
    let folder = textured_shader();
    folder
        .run("render a.glsl --size 16x16 --frames 0..2 -o video.mp4")
        .succeeded();
    for (input, arguments, cause) in [
        (
            "video.mp4",
            "a.glsl --texture video.mp4 --frames 0..2",
            "given as --texture",
        ),
        // The shader sets that channel itself, so the video is never read.
        (
            "video.mp4",
            "wall.glsl --texture video.mp4 --frames 0..2",
            "given as --texture",
        ),
        ("wall.png", "a.glsl --like wall.png", "given as --like"),
    ] {
        assert_protected(&folder, input, &format!("render {arguments} -o {input}"), cause);
    }
}

#[test]
fn a_whole_sequence_is_rejected_if_any_of_its_frames_is_an_input() {
    let folder = textured_shader();
    fs::create_dir(folder.path("out")).unwrap();
    fs::hard_link(folder.path("wall.png"), folder.path("out/f07.png")).unwrap();
    let render = "render wall.glsl --size 2x2 -o out/f%02d.png --frames";
    for range in ["0..8", "5..2000000000", "7..8 --resume"] {
        assert_protected(&folder, "out/f07.png", &format!("{render} {range}"), "the same file as");
    }
    assert_eq!(folder.list("out"), ["f07.png"]);
    folder.run(&format!("{render} 5..7")).succeeded();
}

#[test]
fn redirecting_stdout_into_an_input_is_rejected() {
    let folder = textured_shader();
    let before = folder.read("buffer.glsl");
    for arguments in [
        "render wall.glsl --size 2x2 -o -",
        "render wall.glsl --size 2x2 -o out.png",
        "render wall.glsl --size 2x2 --pixel 0,0",
        "check wall.glsl",
        "bench wall.glsl --json",
        "bundle wall.glsl -o out.json",
    ] {
        let stdout = File::options().append(true).open(folder.path("buffer.glsl")).unwrap();
        Run::of(folder.command().args(arguments.split(' ')).stdout(stdout)).failed(1, "cannot write to stdout");
        assert_eq!(folder.read("buffer.glsl"), before, "{arguments}");
    }

    // Redirecting to a file that is not an input works.
    let stdout = File::create(folder.path("frames.raw")).unwrap();
    let arguments = "render wall.glsl --size 2x2 -o -".split(' ');
    Run::of(folder.command().args(arguments).stdout(stdout)).succeeded();
    assert_eq!(folder.path("frames.raw").metadata().unwrap().len(), 16);
}

#[test]
fn bundle_and_import_do_not_overwrite_their_inputs() {
    let folder = shader("O = vec4(1);");
    fs::hard_link(folder.path("a.glsl"), folder.path("hard.glsl")).unwrap();
    for output in ["hard.glsl", "new/../a.glsl"] {
        assert_protected(
            &folder,
            "a.glsl",
            &format!("bundle a.glsl -o {output}"),
            "part of the shader",
        );
    }
    folder.run("bundle a.glsl -o a.json").succeeded();
    assert_protected(&folder, "a.json", "bundle a.json -o a.json", "part of the shader");
    fs::hard_link(folder.path("a.json"), folder.path("image.glsl")).unwrap();
    assert_protected(&folder, "image.glsl", "import a.json -o other/..", "already exists");
}
