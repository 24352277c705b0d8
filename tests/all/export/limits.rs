//! The export limits in docs/limits.md. A request at a limit works, and one beyond it is rejected before any rendering.

use super::fixtures::{counter, largest_side, shader};
use crate::support::assert_flat;

#[test]
fn an_image_is_as_wide_or_high_as_its_limit_and_no_more() {
    let folder = shader("O = vec4(0, 1, 0, 1);");
    for (name, max_side) in [("a.png", 1 << 20), ("a.jpg", 65_535)] {
        for [width, height] in [[max_side, 1], [1, max_side]] {
            folder
                .run(&format!("render a.glsl --size {width}x{height} -o {name}"))
                .succeeded();
            assert_eq!(image::image_dimensions(folder.path(name)).unwrap(), (width, height));
            let too_large = format!("render a.glsl --size {}x{} -o {name}", width + 1, height + 1);
            folder
                .run(&too_large)
                .failed(2, &format!("at most {max_side} pixels a side"));
        }
    }
}

#[test]
fn the_size_of_a_video_is_limited_by_the_gpu() {
    let folder = shader("O = vec4(1);");
    let max_side = largest_side(&folder);
    folder
        .run(&format!("render a.glsl --size {max_side}x2 --frames 0..1 -o a.gif"))
        .succeeded();
    for name in ["b.gif", "b.mov"] {
        let run = folder.run(&format!(
            "render a.glsl --size {}x2 --frames 0..1 -o {name}",
            max_side + 2
        ));
        run.failed(1, &format!("{max_side} pixels a side"));
    }
    assert_eq!(folder.list("."), ["a.gif", "a.glsl"]);
}

#[test]
fn samples_go_up_to_their_limit() {
    // A shader with a buffer takes all its samples in one large frame. Separate frames would take a minute.
    let folder = counter();
    assert_flat(
        &folder.render("counter.glsl --size 1x1 --samples 65536"),
        [1, 0, 0],
        "the most samples",
    );
    folder
        .run("render counter.glsl --samples 65537 -o a.png")
        .failed(2, "65536");
}

#[test]
fn audio_that_is_too_long_is_rejected_before_any_is_rendered() {
    let folder = shader("O = vec4(1);");
    // The Sound pass never ends, so rendering even one sample would fail with a different error.
    let endless_sound_pass =
        "vec2 mainSound(int samp, float time) { while (samp >= 0) time += 1.; return vec2(time); }";
    folder.write("a.glsl", folder.read("a.glsl") + endless_sound_pass);
    for name in ["a.wav", "a.mp4"] {
        folder
            .run(&format!("render a.glsl --size 2x2 --duration 24400 -o {name}"))
            .failed(1, "6 hours and 45 minutes");
    }
    folder
        .run("render a.glsl --duration 24300 --loop-budget 9 -o a.wav")
        .failed(1, "did not end");
    assert_eq!(folder.list("."), ["a.glsl"]);
}
