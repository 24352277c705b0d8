//! Shaders written for Bonzomatic.

use super::{MOMENT, assert_green, with_file};
use crate::support::{GREEN, assert_flat};

/// Returns a Bonzomatic shader whose `main` runs `body`. Its function `at` reads one bin of a spectrum.
fn shader(body: &str) -> String {
    format!(
        "#version 420 core
        uniform float fGlobalTime; uniform vec2 v2Resolution; uniform float fFrameTime; uniform float fMidiKnob;
        uniform sampler1D texFFT; uniform sampler1D texFFTSmoothed; uniform sampler1D texFFTIntegrated;
        uniform sampler2D texPreviousFrame; uniform sampler2D texChecker; uniform sampler2D texTex1; uniform sampler2D texLogo;
        layout(r32ui) uniform coherent uimage2D[3] computeTex;
        layout(r32ui) uniform coherent restrict uimage2D[3] computeTexBack;
        in vec2 out_texcoord;
        layout(location = 0) out vec4 out_color;
        float at(sampler1D spectrum, int bin) {{ return texture(spectrum, 3 + (bin + .5) / 1024).r; }}
        void main(void) {{ ivec2 pixel = ivec2(gl_FragCoord.xy); {body} }}"
    )
}

/// Returns a Bonzomatic shader that is green where `condition` is true.
fn green_if(condition: &str) -> String {
    shader(&format!("out_color = vec4(0, {condition}, 0, 0);"))
}

#[test]
fn standard_uniforms_are_set_and_a_midi_uniform_is_a_parameter() {
    let source = green_if(
        "fGlobalTime == 2.5 && fFrameTime == .5 && ivec2(out_texcoord * v2Resolution) == pixel && fMidiKnob == .25",
    );
    assert_green(&with_file("a.glsl", &source), "a.glsl --set fMidiKnob=0.25");
}

#[test]
fn the_previous_frame_has_eight_bits() {
    let source = shader(
        "vec4 last = texelFetch(texPreviousFrame, pixel, 0); out_color = vec4(last.r + 1.4 / 255, last.a, 0, 0);",
    );
    assert_flat(
        &with_file("a.glsl", &source).render(&format!("a.glsl {MOMENT}")),
        [6, 255, 0],
        "six frames",
    );
}

#[test]
fn compute_textures_are_cleared_and_can_be_read_back_a_frame_later() {
    let source = shader(
        "imageAtomicAdd(computeTex[1], ivec2(3, 4), 1);
        imageStore(computeTex[2], pixel, ivec4(2 * fGlobalTime));
        imageStore(computeTex[0], ivec2(40, 0), uvec4(1));
        out_color = vec4(0, imageLoad(computeTexBack[1], ivec2(3, 4)).x == 960 && imageLoad(computeTexBack[2], pixel).x == 4
            && imageLoad(computeTexBack[0], pixel).x == 0, 0, 1);",
    );
    assert_green(&with_file("a.glsl", &source), "a.glsl");
}

#[test]
fn spectra_come_from_an_audio_file_or_from_a_placeholder() {
    let folder = with_file(
        "tone.glsl",
        "vec2 mainSound(int n, float t) { return vec2(.25 * sin(6.2831853 * float(n * 100 % 2048) / 2048.)); }\nvoid mainImage(out vec4 O, vec2 P) {}",
    );
    folder.run("render tone.glsl -o tone.wav --duration 3").succeeded();
    let condition = "abs(at(texFFT, 100) - .5) < .01 && at(texFFT, 98) < .01 && abs(texelFetch(texFFTSmoothed, 100, 0).r - .5) < .01
        && abs(at(texFFTIntegrated, 100) - 74) < 1 && textureSize(texFFT, 0) == 1024";
    folder.write("a.glsl", green_if(condition));
    assert_flat(
        &folder.render(&format!("a.glsl --texture tone.wav {MOMENT}")),
        GREEN,
        "a tone",
    );
    folder.write("a.glsl", green_if("at(texFFTIntegrated, 4) > .1"));
    assert_flat(&folder.render(&format!("a.glsl {MOMENT}")), GREEN, "the placeholder");
    assert!(
        folder
            .run("render a.glsl -o a.png --size 2x2")
            .succeeded()
            .stderr
            .contains("--allow microphone")
    );
}

#[test]
fn textures_repeat_are_in_linear_light_and_have_placeholders() {
    let condition = "abs(texture(texLogo, vec2(.5, 2.25)).g - .5) < .01 && texture(texTex1, vec2(.3)).a == 1
        && texture(texChecker, vec2(.25)) != texture(texChecker, vec2(.25, .75))";
    let folder = with_file("a.glsl", &green_if(condition));
    image::GrayImage::from_raw(1, 2, vec![188, 0])
        .unwrap()
        .save(folder.path("logo.png"))
        .unwrap();
    assert_green(&folder, "a.glsl --media .");
}
