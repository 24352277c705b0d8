//! No output lands on an input, by any way to it.

use std::fs::{self, File};

use super::shader;
use crate::support::{Folder, Run, glsl};

/// `wall.glsl` shows `wall.png` through a buffer.
fn textured() -> Folder {
    let folder = shader("O = vec4(0, 1, 0, 1);");
    folder.run("render a.glsl --size 4x4 -o wall.png").succeeded();
    let show = glsl("O = 1. - texture(iChannel0, P);");
    folder.write("wall.glsl", format!("#iChannel0 \"buffer.glsl\"\n{show}"));
    folder.write("buffer.glsl", format!("#iChannel0 \"wall.png\"\n{show}"));
    folder
}

#[track_caller]
fn assert_protected(folder: &Folder, input: &str, arguments: &str, cause: &str) {
    let before = fs::read(folder.path(input)).unwrap();
    folder.run(arguments).failed(1, cause);
    assert!(fs::read(folder.path(input)).unwrap() == before, "{arguments}");
}

#[test]
fn a_texture_is_safe_from_every_path_to_it() {
    let folder = textured();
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
fn files_that_options_name_are_safe() {
    let folder = textured();
    folder
        .run("render a.glsl --size 16x16 --frames 0..2 -o clip.mp4")
        .succeeded();
    for (input, arguments, cause) in [
        (
            "clip.mp4",
            "a.glsl --texture clip.mp4 --frames 0..2",
            "given as --texture",
        ),
        // The shader has a channel of its own there, so this one is never read.
        (
            "clip.mp4",
            "wall.glsl --texture clip.mp4 --frames 0..2",
            "given as --texture",
        ),
        ("wall.png", "a.glsl --like wall.png", "given as --like"),
    ] {
        assert_protected(&folder, input, &format!("render {arguments} -o {input}"), cause);
    }
}

#[test]
fn a_numbered_output_is_refused_whole_if_any_of_its_frames_is_an_input() {
    let folder = textured();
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
fn a_stdout_that_leads_into_an_input_is_refused() {
    let folder = textured();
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
    let stdout = File::create(folder.path("frames.raw")).unwrap();
    Run::of(
        folder
            .command()
            .args("render wall.glsl --size 2x2 -o -".split(' '))
            .stdout(stdout),
    )
    .succeeded();
    assert_eq!(folder.path("frames.raw").metadata().unwrap().len(), 16);
}

#[test]
fn bundle_and_import_spare_their_inputs() {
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
