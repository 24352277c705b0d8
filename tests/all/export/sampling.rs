//! `--samples`, `--shutter` and `--accumulate`.

use super::{assert_near, counter, shader};
use crate::support::{assert_flat, glsl};

/// Half of white's light, in sRGB. A mean of the encoded values would be 128.
const HALF_LIGHT: u8 = 188;

#[test]
fn samples_are_averaged_in_linear_light() {
    let folder = shader("O = vec4(P.x > 1.5, P.y > 1.5, .2, 1);");
    for options in ["--samples 2", "--samples 16", "--samples 6 --depth 16", "--samples 4 --path compute"] {
        let image = folder.render(&format!("a.glsl --size 3x3 {options}"));
        assert_near(&image[(1, 1)].0, &[HALF_LIGHT, HALF_LIGHT, 51], 1, options);
        assert_eq!([image[(0, 2)].0, image[(2, 0)].0], [[0, 0, 51], [255, 255, 51]]);
    }
}

#[test]
fn a_bright_or_undefined_sample_counts_as_it_would_be_shown() {
    let folder =
        shader("O = P.x > .5 ? vec4(50, 1, 1, 1) : vec4(0, uintBitsToFloat(0x7fc00000u + uint(iFrame)), -9, 1);");
    assert_near(&folder.render("a.glsl --size 1x1 --samples 4 --depth 16")[(0, 0)].0, &[HALF_LIGHT; 3], 1, "PNG");
    folder.run("render a.glsl --size 1x1 --samples 4 -o a.exr").succeeded();
    assert!(image::open(folder.path("a.exr")).unwrap().into_rgb32f()[(0, 0)][0] > 25.0);
}

#[test]
fn a_transparent_sample_does_not_tint_an_edge() {
    let folder = shader("O = P.x > .5 ? vec4(1, 0, 0, 1) : vec4(0, 1, 0, 0);");
    folder.run("render a.glsl --size 1x1 --samples 4 --alpha -o a.png").succeeded();
    assert_near(&image::open(folder.path("a.png")).unwrap().into_rgba8()[(0, 0)].0, &[255, 0, 0, 128], 1, "edge");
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
    assert_flat(&folder.render("counter.glsl --time 3 --accumulate 40"), [40, 30, 0], "a still");
    folder.run("render counter.glsl --size 4x4 --fps 1 --frames 1..3 --accumulate 5 -o %d.png").succeeded();
    assert_flat(&folder.image("2.png"), [5, 20, 0], "each frame of a film starts afresh");
}

#[test]
fn accumulate_averages_a_shader_with_no_buffer() {
    let image = shader("O = vec4(iFrame % 2, iTime / 5., 0, 1);").render("a.glsl --time 1 --accumulate 600");
    assert_near(&image[(0, 0)].0, &[HALF_LIGHT, 51, 0], 1, "the mean");
}

#[test]
fn a_buffer_that_keeps_state_rules_samples_out_by_name() {
    let folder = counter();
    folder.run("render counter.glsl --samples 4 -o a.png").failed(1, "\"tally\" keeps its last frame");
    folder.run("render counter.glsl --shutter 1 -o a.png").failed(1, "\"tally\" keeps its last frame");
}

#[test]
fn a_buffer_with_no_state_follows_the_shutter_and_is_named_as_not_supersampled() {
    let folder = counter();
    folder.write("tally.glsl", glsl("O = vec4(iTime > .5 ? 255 : 0);"));
    let run = folder.run("render counter.glsl --size 4x4 --fps 1 --shutter 1 --samples 4 -o a.png").succeeded();
    assert!(run.stderr.contains("\"tally\" has one sample a pixel"), "{}", run.stderr);
    assert_near(&folder.image("a.png")[(0, 0)].0, &[HALF_LIGHT], 1, "the buffer's blur");
}
