//! Tests for macOS, which kills long GPU submissions without reporting it, and for Metal, which compiles with fast
//! math.

use super::{FRAME_FIVE, simulation, translation};
use crate::support::{Folder, GREEN, Run, assert_flat, glsl};

#[test]
fn killed_work_is_drawn_again_in_smaller_parts_and_counts_once() {
    let folder = simulation();
    for (period, path) in [(2, "fragment"), (3, "compute"), (7, "fragment")] {
        let mut command = folder.command();
        command
            .env("HALFSHADE_PRETEND", format!("kills={period}"))
            .env("RUST_LOG", "halfshade::render=info");
        let run = Run::of(command.args(FRAME_FIVE.split(' ')).args(["--path", path])).succeeded();
        assert!(run.stderr.contains("drawn again in smaller parts"), "{}", run.stderr);
        assert_flat(&folder.image("a.png"), GREEN, &format!("one in {period}"));
    }
}

#[test]
fn exported_video_and_audio_are_unchanged_by_killed_work() {
    let folder = Folder::new();
    let sound = "vec2 mainSound(int samp, float time) { return vec2(sin(999. * time)); }";
    folder.write("a.glsl", glsl("O = vec4(P / 99., fract(iTime * 7.), 1);") + sound);
    for extension in ["gif", "wav"] {
        let written = ["", "kills=3"].map(|words| {
            folder
                .run_with_faults(
                    words,
                    &format!("render a.glsl --size 99x99 --frames 0..9 -o a.{extension}"),
                )
                .succeeded();
            std::fs::read(folder.path(&format!("a.{extension}"))).unwrap()
        });
        assert!(written[0] == written[1], "{extension}");
    }
}

#[test]
fn work_that_is_always_killed_gives_an_error_and_no_image() {
    let folder = simulation();
    folder
        .run_with_faults("kills=1", FRAME_FIVE)
        .failed(1, "the system keeps stopping the GPU");
    assert!(!folder.path("a.png").exists());
}

#[test]
fn generated_code_has_no_isnan_isinf_or_unbounded_tanh() {
    let source = glsl("O = vec4(tanh(P.x), isnan(P.y), isinf(P));");
    for (target, extension) in [("metal", "metal"), ("dx12", "hlsl")] {
        let code = translation(&source, target, extension);
        assert!(!code.contains("isnan(") && !code.contains("isinf("), "{code}");
        let is_bounded = |line: &str| line.contains("> 10.0");
        assert_eq!(
            code.lines()
                .filter(|line| line.contains("tanh("))
                .map(is_bounded)
                .collect::<Vec<_>>(),
            [true],
            "{code}"
        );
    }
}
