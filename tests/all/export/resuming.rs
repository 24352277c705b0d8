//! `--resume` keeps the frames of the same job, and no others.

use std::fs;

use super::fixtures::shader;
use crate::support::{Folder, assert_flat, glsl};

const MAIN: &str = "#iChannel0 \"wall.png\"\n#include \"part.glsl\"\n#define GAIN 1. // [0, 2]
    void mainImage(out vec4 O, vec2 P) { O = texture(iChannel0, P) * GAIN * PART + iTime; }";

/// Returns a folder whose `a.glsl` has a texture, an include and a parameter.
fn project() -> Folder {
    let folder = Folder::new();
    folder.write("a.glsl", MAIN).write("part.glsl", "#define PART .5");
    image::RgbImage::from_pixel(1, 1, [10, 20, 30].into())
        .save(folder.path("wall.png"))
        .unwrap();
    folder
}

/// Renders two frames with `arguments` and `--resume`, and asserts that `count` of them are kept from an earlier run.
#[track_caller]
fn assert_keeps(folder: &Folder, arguments: &str, count: u32) {
    let run = folder
        .run(&format!("render {arguments} --size 4x4 --frames 0..2 --resume"))
        .succeeded();
    assert!(
        run.stderr.contains(&format!("{count} of 2 frames")),
        "{arguments}: {}",
        run.stderr
    );
}

#[test]
fn each_option_that_changes_pixels_makes_another_job() {
    let folder = project();
    let mut arguments = "a.glsl -o out/%d.png".to_owned();
    assert_keeps(&folder, &arguments, 0);
    for option in [
        "--set GAIN=2",
        "--fps 30",
        "--samples 2",
        "--shutter 1",
        "--accumulate 2",
        "--mouse 1,1",
        "--alpha",
        "--depth 16",
        "--exposure 1",
        "--channel r",
        "--view nan",
    ] {
        arguments = format!("{arguments} {option}");
        assert_keeps(&folder, &arguments, 0);
    }
    assert_keeps(&folder, &format!("{arguments} --tile 8 --loop-budget 99999"), 2);
}

#[test]
fn each_file_that_changes_pixels_makes_another_job() {
    let folder = project();
    let arguments = "a.glsl -o out/%d.png";
    assert_keeps(&folder, arguments, 0);
    folder.write("part.glsl", "#define PART 1.");
    assert_keeps(&folder, arguments, 0);
    folder.write("a.glsl", format!("{MAIN}\n#iChannel0::WrapMode \"Mirror\""));
    assert_keeps(&folder, arguments, 0);
    image::RgbImage::from_pixel(1, 1, [30, 20, 10].into())
        .save(folder.path("wall.png"))
        .unwrap();
    assert_keeps(&folder, arguments, 0);
    assert_flat(
        &folder.image("out/0.png"),
        [30, 20, 10],
        "the frame that was rendered again",
    );
}

#[test]
fn a_copy_of_the_project_with_another_comment_is_the_same_job() {
    let folder = project();
    assert_keeps(&folder, "a.glsl -o out/%d.png", 0);
    for name in ["part.glsl", "wall.png"] {
        folder.write(&format!("copy/{name}"), fs::read(folder.path(name)).unwrap());
    }
    folder.write("copy/a.glsl", format!("// A wall.\n{MAIN}"));
    assert_keeps(&folder, "copy/a.glsl -o out/%d.png", 2);
}

#[test]
fn every_format_records_its_job_and_an_unmarked_image_is_rendered_again() {
    let folder = project();
    folder.write("b.glsl", glsl("O = vec4(1);"));
    for extension in ["png", "jpg", "exr"] {
        assert_keeps(&folder, &format!("a.glsl -o %d.{extension}"), 0);
        assert_keeps(&folder, &format!("b.glsl -o %d.{extension}"), 0);
        folder
            .run(&format!("render a.glsl --size 4x4 -o 1.{extension}"))
            .succeeded();
        assert_keeps(&folder, &format!("b.glsl -o %d.{extension}"), 1);
        assert_flat(&folder.image(&format!("1.{extension}")), [255; 3], extension);
    }
}

#[test]
fn a_resumed_job_keeps_the_date_of_its_first_run() {
    let folder = shader("O = vec4(iDate.w, 0, 0, 1);");
    assert_keeps(&folder, "a.glsl -o %d.exr", 0);
    let seconds = || image::open(folder.path("1.exr")).unwrap().into_rgb32f()[(0, 0)][0];
    let before = seconds();
    fs::remove_file(folder.path("1.exr")).unwrap();
    assert_keeps(&folder, "a.glsl -o %d.exr", 1);
    assert_eq!(seconds(), before);
    for (date, kept) in [
        ("2025-06-15T12:30:00", 0),
        ("2025-06-15T12:30:00", 2),
        ("2025-06-16T12:30:00", 0),
    ] {
        assert_keeps(&folder, &format!("a.glsl --date {date} -o %d.exr"), kept);
    }
}
