//! `--samples`, `--shutter` and `--accumulate`.

use super::fixtures::{counter, largest_side, shader};
use super::outputs::assert_near;
use crate::support::{Folder, GREEN, assert_flat, glsl};

/// The sRGB value of half the intensity of white. A mean of the encoded values would be 128.
const HALF_LIGHT: u8 = 188;

#[test]
fn samples_are_averaged_in_linear_light() {
    let folder = shader("O = vec4(P.x > 1.5, P.y > 1.5, .2, 1);");
    for options in [
        "--samples 2",
        "--samples 16",
        "--samples 6 --depth 16",
        "--samples 4 --path compute",
    ] {
        let image = folder.render(&format!("a.glsl --size 3x3 {options}"));
        assert_near(&image[(1, 1)].0, &[HALF_LIGHT, HALF_LIGHT, 51], 1, options);
        assert_eq!([image[(0, 2)].0, image[(2, 0)].0], [[0, 0, 51], [255, 255, 51]]);
    }
}

#[test]
fn bright_and_nan_samples_are_clamped_before_averaging_except_in_exr() {
    let folder =
        shader("O = P.x > .5 ? vec4(50, 1, 1, 1) : vec4(0, uintBitsToFloat(0x7fc00000u + uint(iFrame)), -9, 1);");
    assert_near(
        &folder.render("a.glsl --size 1x1 --samples 4 --depth 16")[(0, 0)].0,
        &[HALF_LIGHT; 3],
        1,
        "PNG",
    );
    folder.run("render a.glsl --size 1x1 --samples 4 -o a.exr").succeeded();
    assert!(image::open(folder.path("a.exr")).unwrap().into_rgb32f()[(0, 0)][0] > 25.0);
}

#[test]
fn a_transparent_sample_does_not_tint_an_edge() {
    let folder = shader("O = P.x > .5 ? vec4(1, 0, 0, 1) : vec4(0, 1, 0, 0);");
    folder
        .run("render a.glsl --size 1x1 --samples 4 --alpha -o a.png")
        .succeeded();
    assert_near(
        &image::open(folder.path("a.png")).unwrap().into_rgba8()[(0, 0)].0,
        &[255, 0, 0, 128],
        1,
        "edge",
    );
}

#[test]
fn the_shutter_is_open_for_its_share_of_the_frame() {
    let folder = shader("O = vec4(iTime >= 1., iTime > 1.25, iTime > 1.5, 1);");
    for options in ["--shutter", "--shutter 0.5 --samples 8"] {
        let image = folder.render(&format!("a.glsl --fps 1 --time 1 {options}"));
        assert_near(&image[(0, 0)].0, &[255, HALF_LIGHT, 0], 1, options);
    }
}

#[test]
fn accumulate_runs_buffers_with_the_clock_stopped() {
    let folder = counter();
    assert_flat(
        &folder.render("counter.glsl --time 3 --accumulate 40"),
        [40, 30, 0],
        "a single image",
    );
    folder
        .run("render counter.glsl --size 4x4 --fps 1 --frames 1..3 --accumulate 5 -o %d.png")
        .succeeded();
    assert_flat(
        &folder.image("2.png"),
        [5, 20, 0],
        "each frame of a sequence starts with empty buffers",
    );
}

#[test]
fn accumulate_averages_a_shader_with_no_buffer() {
    let image = shader("O = vec4(iFrame % 2, iTime / 5., 0, 1);").render("a.glsl --time 1 --accumulate 600");
    assert_near(&image[(0, 0)].0, &[HALF_LIGHT, 51, 0], 1, "the mean");
}

#[test]
fn an_accumulating_buffer_prevents_motion_blur_and_the_error_names_it() {
    counter()
        .run("render counter.glsl --shutter 1 --accumulate 2 -o a.png")
        .failed(1, "\"tally\" keeps its last frame");
}

#[test]
fn a_buffer_without_state_gets_motion_blur() {
    let folder = counter();
    folder.write("tally.glsl", glsl("O = vec4(iTime > .5 ? 255 : 0);"));
    for options in ["--shutter 1", "--shutter 1 --samples 4"] {
        let image = folder.render(&format!("counter.glsl --size 4x4 --fps 1 {options}"));
        assert_near(&image[(0, 0)].0, &[HALF_LIGHT], 1, options);
    }
}

/// Returns a folder in which `a.glsl` reads the buffer `b.glsl` with linear filtering. The arguments are the bodies of
/// their `mainImage` functions.
fn shader_with_buffer(image_body: &str, buffer_body: &str) -> Folder {
    let folder = Folder::new();
    folder
        .write("a.glsl", format!("#iChannel0 \"b.glsl\"\n{}", glsl(image_body)))
        .write("b.glsl", glsl(buffer_body));
    folder
}

/// The body of a shader that shows its buffer unchanged.
const SHOW_BUFFER: &str = "O = texture(iChannel0, P / iResolution.xy);";

#[test]
fn an_edge_that_a_buffer_draws_is_smoothed() {
    let folder = shader_with_buffer(
        SHOW_BUFFER,
        "O = vec4(greaterThan(P / iResolution.xy, vec2(.5)), .2, 1);",
    );
    for options in [
        "--samples 2",
        "--samples 4 --path compute",
        "--samples 16 --depth 16",
        "--samples 65536",
    ] {
        let image = folder.render(&format!("a.glsl --size 3x3 {options}"));
        assert_near(&image[(1, 1)].0, &[HALF_LIGHT, HALF_LIGHT, 51], 1, options);
        assert_eq!([image[(0, 2)].0, image[(2, 0)].0], [[0, 0, 51], [255, 255, 51]]);
    }
}

#[test]
fn numbers_that_are_packed_into_a_buffer_are_never_read_blended() {
    let check = "float id = texture(iChannel0, P / iResolution.xy).x; O = vec4(0, min(abs(id - 1.), abs(id - 3.)) < .01, 0, 1);";
    let folder = shader_with_buffer(check, "O = vec4(P.y > .4 * P.x ? 1 : 3);");
    assert_flat(
        &folder.render("a.glsl --samples 8"),
        GREEN,
        "the line between two objects",
    );
}

#[test]
fn the_mouse_position_is_scaled_with_the_supersampled_canvas() {
    let folder = shader_with_buffer(
        SHOW_BUFFER,
        "O = vec4(all(lessThan(P, iMouse.xy)), all(lessThan(P, abs(iMouse.zw))), 0, 1);",
    );
    assert_eq!(
        folder.render("a.glsl --mouse 5,9 --samples 9"),
        folder.render("a.glsl --mouse 5,9")
    );
}

#[test]
fn supersampled_state_advances_once_per_frame_and_the_export_warns_about_it() {
    let folder = counter();
    let run = folder
        .run("render counter.glsl --size 4x2 --fps 10 --frames 2..4 --samples 5 -o %d.png")
        .succeeded();
    assert!(
        run.stderr.contains("\"tally\" keeps state") && run.stderr.contains("grid, of 12x6"),
        "{}",
        run.stderr
    );
    assert_eq!(folder.image("3.png").dimensions(), (4, 2));
    assert_flat(&folder.image("2.png"), [3, 2, 0], "the first frame");
    assert_flat(&folder.image("3.png"), [4, 3, 0], "the second frame");
    assert_flat(
        &folder.render("counter.glsl --time 3 --accumulate 40 --samples 4"),
        [40, 30, 0],
        "accumulated",
    );
}

#[test]
fn discarded_pixels_are_sampled_the_same_with_and_without_tiles() {
    let folder = shader("if (int(P.x + P.y) % 5 != iFrame) discard; O = vec4(P / iResolution.xy, iFrame, 1);");
    let options = "a.glsl --frames 3..4 --samples 4";
    assert_eq!(folder.render(&format!("{options} --tile 6")), folder.render(options));
}

#[test]
fn buffers_grow_only_as_far_as_the_gpu_allows() {
    let folder = shader_with_buffer(SHOW_BUFFER, "O = vec4(0, 1, 0, 1);");
    let width = largest_side(&folder) / 2;
    let run = folder
        .run(&format!("render a.glsl --size {width}x1 --samples 16 -o a.png"))
        .succeeded();
    assert!(
        run.stderr.contains("a pixel gets 4 of its 16 samples"),
        "{}",
        run.stderr
    );
    assert_flat(&folder.image("a.png"), GREEN, "the image");
}
