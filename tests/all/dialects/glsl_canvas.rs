//! Tests of glsl-canvas's samplers and its pointer trail.

use super::{assert_green, main_green_if};

/// A point on `ramp.png` just past its right edge: white if it is clamped, black if it repeats.
const PAST_THE_EDGE: &str = "vec2(1.25, .5)";

#[test]
fn a_numbered_sampler_takes_the_texture_of_its_number() {
    for stem in ["u_texture_", "u_texture", "u_tex", "iChannel"] {
        let head = format!("uniform sampler2D own, {stem}2, {stem}0;");
        let condition =
            format!("texture2D({stem}0, vec2(0)).r * texture2D(own, vec2(0)).g * texture2D({stem}2, vec2(0)).b == 1.");
        assert_green(
            &(head + &main_green_if(&condition)),
            "--texture red.png --texture green.png --texture blue.png",
        );
    }
}

#[test]
fn a_comment_names_the_file_of_any_sampler() {
    let head = "uniform sampler2D wall; // ./red.png\nuniform sampler2D given;\nuniform sampler2D u_texture_7; // blue.png is sky
        uniform sampler2D unused; // gone.png\nuniform vec2 wallResolution;";
    let condition = "texture2D(wall, vec2(0)).r * texture2D(given, vec2(0)).g * texture2D(u_texture_7, vec2(0)).b == 1.
        && wallResolution == vec2(3, 2)";
    assert_green(&format!("{head}{}", main_green_if(condition)), "--texture green.png");
}

#[test]
fn a_query_after_the_file_sets_the_sampling() {
    let at = |point: &str| format!("texture2D(u_ramp, {point}).r");
    let has_mipmaps = "abs(texture2DLodEXT(u_ramp, vec2(.25), 1.).r - .5) < .3";
    for (query, condition) in [
        (
            "",
            format!(
                "{} == 1. && {} > .2 && {has_mipmaps}",
                at(PAST_THE_EDGE),
                at("vec2(.45)")
            ),
        ),
        (
            "?filtering=linear",
            format!("{} > .2 && !({has_mipmaps})", at("vec2(.45)")),
        ),
        (
            "?filtering=nearest&repeat=true",
            format!("{} == 0. && {} == 0.", at(PAST_THE_EDGE), at("vec2(.45)")),
        ),
        (
            "?TEXTURE_WRAP_S=33648",
            format!("{} == 1. && {} == 0.", at(PAST_THE_EDGE), at("vec2(1.75)")),
        ),
    ] {
        assert_green(
            &format!(
                "uniform sampler2D u_ramp; // ramp.png{query}{}",
                main_green_if(&condition)
            ),
            "",
        );
    }
}

#[test]
fn editor_textures_repeat_and_page_textures_are_clamped() {
    for (name, value) in [("u_texture_0", 0.0), ("u_texture0", 1.0), ("u_tex0", 0.0)] {
        let condition = format!("texture2D({name}, {PAST_THE_EDGE}).r == {value:.1}");
        assert_green(
            &format!("uniform sampler2D {name};{}", main_green_if(&condition)),
            "--texture ramp.png",
        );
    }
}

#[test]
fn the_trail_is_at_the_pointer_and_buffers_are_unfiltered() {
    let text = "uniform vec2 u_trails[10]; uniform sampler2D u_buffer0; uniform mat4 u_modelViewMatrix, u_normalMatrix;
        void main() {
        #ifdef BUFFER_0
            gl_FragColor = vec4(step(1., gl_FragCoord.x));
        #else
            bool right = u_trails[0] == vec2(4, 6) && u_trails[9] == vec2(4, 6) && u_modelViewMatrix * u_normalMatrix == mat4(1);
            right = right && texture2D(u_buffer0, vec2(.9 / 16.)).r == 0. && texture2D(u_buffer0, vec2(-.5)).r == 0.;
            gl_FragColor = vec4(0, right, 0, 0);
        #endif
        }";
    assert_green(text, "");
}

#[test]
fn an_array_of_samplers_takes_a_texture_for_each_element() {
    let head = "uniform sampler2D u_texture[2]; uniform vec2 u_textureResolution[2];";
    let condition = "texture2D(u_texture[0], vec2(0)).b == 1. && u_textureResolution[1] == vec2(2, 1)";
    assert_green(
        &format!("{head}{}", main_green_if(condition)),
        "--texture blue.png --texture ramp.png",
    );
}
