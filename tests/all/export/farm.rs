//! Rendering one video on many machines: ranges of frames, resuming, and the job template.

use std::fs;
use std::process::Command;

use super::fixtures::{counter, shader};
use super::outputs::{assert_near, video_pixels};
use crate::support::{Run, assert_flat, repository};

#[test]
fn a_range_of_frames_has_the_same_pixels_as_a_whole_run() {
    let blurred = shader("O = vec4(sin(P + iTime * 9.), fract(iDate.w), 1);");
    for (folder, shader) in [(counter(), "counter.glsl"), (blurred, "a.glsl --samples 2 --shutter 1")] {
        let render = format!("render {shader} --size 8x8 --fps 5 --date 2025-06-15T12:30:00");
        folder
            .run(&format!("{render} --duration 2 -o whole/%02d.png"))
            .succeeded();
        folder
            .run(&format!("{render} --frames 6..8 -o part/%02d.png"))
            .succeeded();
        assert_eq!(folder.list("whole").len(), 10);
        assert_eq!(folder.list("part"), ["06.png", "07.png"]);
        for name in folder.list("part") {
            assert_eq!(
                folder.image(&format!("part/{name}")),
                folder.image(&format!("whole/{name}"))
            );
        }
    }
}

#[test]
fn resume_renders_only_missing_or_truncated_frames() {
    for extension in ["png", "jpg", "exr"] {
        let folder = counter();
        let render = format!("render counter.glsl --size 8x8 --fps 10 --frames 0..5 -o %d.{extension}");
        let path = |number: u32| folder.path(&format!("{number}.{extension}"));
        let read = |number| fs::read(path(number)).unwrap();
        folder.run(&render).succeeded();
        let expected = [2, 4].map(|number| image::open(path(number)).unwrap());

        // Frame 1 gets other pixels but stays complete, frame 2 is truncated, and frame 4 is deleted.
        fs::copy(path(0), path(1)).unwrap();
        fs::write(path(2), &read(2)[..read(2).len() - 5]).unwrap();
        fs::remove_file(path(4)).unwrap();

        let run = folder.run(&format!("{render} --resume")).succeeded();
        assert!(run.stderr.contains("3 of 5 frames"), "{}", run.stderr);
        assert_eq!(read(1), read(0), "a finished frame is left alone");
        assert_eq!([2, 4].map(|number| image::open(path(number)).unwrap()), expected);
    }
}

#[test]
fn the_job_template_splits_a_video_and_joins_it() {
    let folder = counter();
    let mut command = Command::new("openjd");
    command
        .current_dir(folder.path("."))
        .arg("run")
        .arg(repository("examples/film-job.yaml"));
    let program = concat!("Halfshade=", env!("CARGO_BIN_EXE_halfshade"));
    for parameter in [
        program,
        "Project=.",
        "Shader=counter.glsl",
        "Output=out",
        "Size=16x16",
        "Fps=1",
        "LastFrame=6",
        "FramesPerTask=3",
    ] {
        command.args(["-p", parameter]);
    }
    Run::of(&mut command).succeeded();
    assert_flat(&folder.image("out/frames/000006.png"), [7, 60, 0], "the last frame");
    let pixels = video_pixels(&folder, "out/film.mp4");
    assert_eq!(pixels.len(), 7 * 16 * 16);
    for (number, frame) in (0..).zip(pixels.chunks(16 * 16)) {
        assert_near(&frame[0], &[number + 1, number * 10, 0], 3, "the joined video");
    }
}
