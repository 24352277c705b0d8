//! Shaders that are too slow for the frame rate.

use std::process::Command;

use image::RgbImage;

use super::harness::*;
use crate::support::{Folder, Run, glsl};

/// Returns GLSL that loops `rounds` times and leaves `idle` at 0, in a way that no compiler can optimize away.
fn busy_loop(rounds: &str) -> String {
    format!(
        "float idle = P.x + iTime; for (int i = 0; i < {rounds}; i++) idle = sin(idle) + cos(idle * 3.) + P.y; \
         idle = step(1e9, idle);"
    )
}

#[test]
fn a_very_slow_frame_blocks_neither_keys_nor_resizing_nor_a_reload() {
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader(GREEN));
    let viewer = Viewer::open(&folder, "a.glsl --size 1600x1200 --sharp");
    viewer.wait_for_color(GREEN);
    folder.write("a.glsl", "broken");
    viewer.wait_for_error("a.glsl");
    folder.write(
        "a.glsl",
        glsl(&format!("{} O = vec4(0, 1, idle, 1);", busy_loop("15000"))),
    );
    viewer.wait_for_no_error();
    viewer.press("F1");
    viewer.wait_for_pixels("the help", |pixels| center(pixels) != GREEN);
    viewer.press("F1");
    viewer.resize(400, 200);
    viewer.wait_for_pixels("bars", |pixels| {
        pixels.width() == 400 && pixels[(60, 199)].0 == BLACK && pixels[(70, 199)].0 == GREEN
    });
    folder.write("a.glsl", flat_shader(BLUE));
    viewer.wait_for_color(BLUE);
}

#[test]
fn resolution_drops_while_playing_and_is_full_in_captures_and_when_paused() {
    // While the button is held, frames are too slow at all but the smallest size, so the resolution stays low.
    let work = busy_loop("(iResolution.x > 60. && iMouse.z > 0. ? 3000 : 0)");
    let disc = "step(distance(P, iMouse.xy), iResolution.y / 8.)";
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        glsl(&format!("{work} O = vec4({disc}, idle, iResolution.x == 480., 1);")),
    );
    let viewer = Viewer::open(&folder, "a.glsl --size 480x360 --fps 30");
    let has_disc = |pixels: &RgbImage| pixels[(360, 260)][0] == 255 && pixels[(360, 190)][0] == 0;
    viewer.point_at(360, 260);
    viewer.xdotool("mousedown 1");
    viewer.wait_for_pixels("a reduced picture", |pixels| {
        has_disc(pixels) && center(pixels) == BLACK
    });
    viewer.wait_for_title("480x360 at ");
    viewer.xdotool("mouseup 1");
    let (_, capture) = viewer.capture("F12");
    assert!(capture.dimensions() == (480, 360) && has_disc(&capture) && center(&capture) == BLUE);
    viewer.pause();
    viewer.wait_for_title("480x360 - paused");
    viewer.wait_for_pixels("a sharp picture", |pixels| has_disc(pixels) && center(pixels) == BLUE);
}

/// Returns a short shader that takes the software driver minutes to compile, because every call is inlined.
fn slow_to_compile() -> String {
    let calls: String = (1..14)
        .map(|n| format!("float f{n}(float x) {{ return f{0}(f{0}(x)); }}\n", n - 1))
        .collect();
    format!(
        "float f0(float x) {{ return sin(x) + .1; }}\n{calls}{}",
        glsl("O = vec4(1, 0, f13(P.x) > 9., 1);")
    )
}

/// Opens a green shader, and returns once the driver is busy compiling [`slow_to_compile`] to replace it.
fn open_with_stalled_compile(folder: &Folder) -> Viewer<'_> {
    folder.write("a.glsl", flat_shader(GREEN));
    let viewer = Viewer::with_faults(folder, "", "a.glsl --size 640x360 --adapter llvmpipe");
    viewer.wait_for_color(GREEN);
    folder.write("a.glsl", slow_to_compile());
    viewer.wait_for_title(" - waiting for the driver");
    viewer
}

#[test]
fn a_slow_compile_blocks_neither_the_studio_nor_a_screenshot_nor_the_next_save() {
    let folder = Folder::new();
    let viewer = open_with_stalled_compile(&folder);
    assert_eq!(center(&viewer.capture("F12").1), GREEN);
    viewer.press("F2");
    viewer.wait_for_pixels("the studio", |pixels| {
        pixels[(636, 200)].0 != GREEN && center(pixels) == GREEN
    });
    folder.write("a.glsl", flat_shader(BLUE));
    assert!(
        viewer
            .wait_for_pixels("another colour", |pixels| center(pixels) != GREEN)
            .pixels()
            .any(|pixel| pixel.0 == BLUE)
    );
}

#[test]
fn a_slow_compile_does_not_block_quitting() {
    for quit in [
        |viewer: &Viewer| viewer.press("ctrl+q"),
        |viewer: &Viewer| viewer.signal("TERM"),
    ] {
        let folder = Folder::new();
        let viewer = open_with_stalled_compile(&folder);
        quit(&viewer);
        viewer.wait_for_exit().succeeded();
    }
}

#[test]
fn a_stalled_video_decoder_does_not_stop_rendering() {
    let folder = Folder::new();
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-f", "lavfi", "-i", "testsrc=s=64x48:r=20:d=20"]);
    Run::of(ffmpeg.arg(folder.path("clip.mp4"))).succeeded();
    // The decoder delivers a few frames, and then nothing more for as long as its output is open.
    let stall = r#"ffmpeg "$@" | head -c 100000; while kill -0 $PPID; do sleep 1; done"#;
    folder.mock_ffmpeg(
        &format!(r#"case "$*" in *image2pipe*|*"-f rawvideo"*) {stall};; *) exec ffmpeg "$@";; esac"#),
        "cat",
    );
    let shader = numbers_shader(&["iFrame + int(texture(iChannel0, vec2(0)).r > 2.)"]);
    folder.write("a.glsl", format!("#iChannel0 \"clip.mp4\"\n{shader}"));
    let viewer = Viewer::open_with(&folder, "a.glsl --size 64x48 --fps 20", |command| {
        command.env("PATH", folder.path("."))
    });
    viewer.wait_for_numbers(|[frame]| frame > 40);
}

#[test]
fn a_slow_shader_is_shaded_adaptively_and_captured_exactly() {
    // One pixel is red, and it is not on the coarse grid, so only a frame with every pixel shaded has it.
    let color = "O = vec4(ivec2(P) == ivec2(101, 70), 1. + idle, 0, 1);";
    let folder = Folder::new();
    folder.write("a.glsl", glsl(&format!("{} {color}", busy_loop("400"))));
    let viewer = Viewer::open(&folder, "a.glsl --size 480x360");
    let has_red_pixel = |pixels: &RgbImage| pixels[(101, 289)][0] == 255;
    viewer.wait_for_title(", adaptive ");
    let (_, capture) = viewer.capture("F12");
    assert!(capture.dimensions() == (480, 360) && has_red_pixel(&capture));
    viewer.pause();
    viewer.wait_for_title("480x360 - paused");
    viewer.wait_for_pixels("the exact picture", has_red_pixel);
}
