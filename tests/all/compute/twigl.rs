//! Shaders written for twigl.

use super::{MOMENT, assert_green, with_file};
use crate::support::{GREEN, assert_flat};

#[test]
fn each_mode_is_detected_from_the_source() {
    let short = "r == vec2(40, 24) && t == 2.5 && f == 5. && m == vec2(0)";
    for source in [
        "precision highp float; uniform vec2 resolution; uniform float time; uniform float frame; out vec4 outColor;
        void main() { outColor = vec4(0, resolution.x == 40. && time == 2.5 && frame == 5., 0, 1); }",
        &format!(
            "precision highp float; uniform vec2 r; uniform vec2 m; uniform float t; uniform float f; out vec4 o;
        void main() {{ o = vec4(0, gl_FragCoord.x > 0. && {short}, 0, 1); }}"
        ),
        &format!("void main() {{ vec2 p = gl_FragCoord.xy / r; gl_FragColor = vec4(0, {short}, 0, 1); }}"),
        &format!("for (float i, s; i++ < 4.;) o.g += float({short} && FC.x < r.x && s == 0.) / 4.;"),
    ] {
        assert_green(&with_file("a.glsl", source), "a.glsl");
    }
    assert_flat(
        &with_file("a.glsl", "o.g++;").render("a.glsl --dialect twigl --size 2x2"),
        GREEN,
        "with --dialect",
    );
}

#[test]
fn the_back_buffer_stores_floats() {
    let folder = with_file(
        "a.glsl",
        "o.r = texture(b, FC.xy / r).r - 100.; o.g = float(o.r == -600.);",
    );
    assert_flat(&folder.render(&format!("a.glsl {MOMENT}")), GREEN, "six frames");
}

#[test]
fn the_rotation_color_and_noise_helpers_work() {
    let source = "vec4 p = vec4(FC.xy * .731 - 9., FC.yx * .37);
        vec3 here = vec3(snoise2D(p.xy), snoise3D(p.xyz), snoise4D(p)), sum;
        p += .001;
        vec3 near = vec3(snoise2D(p.xy), snoise3D(p.xyz), snoise4D(p));
        for (float i; i++ < 40.; p += vec4(1.37, .71, 2.3, .53)) sum += abs(vec3(snoise2D(p.xy), snoise3D(p.xyz), snoise4D(p))) / 40.;
        o.g = float(distance(here, near) < .05 && length(here) < 1.8 && all(greaterThan(sum, vec3(.08)))
            && distance(rotate2D(PI / 2.) * vec2(1, 0), vec2(0, 1)) < 1e-4
            && distance(rotate3D(PI2 / 3., vec3(2)) * vec3(1, 0, 0), vec3(0, 1, 0)) < 1e-4
            && distance(hsv(1. / 3., .5, 2.), vec3(1, 2, 1)) < 1e-4 && fsnoise(p.xy) < 1. && fsnoiseDigits(p.xy) >= 0.);";
    assert_green(&with_file("a.glsl", source), "a.glsl");
}

#[test]
fn a_geekest_shader_may_have_its_own_main() {
    for source in [
        "void main(){o=vec4(hsv(1./3.,1.,1.),1)+0.*FC.x/r.x;}",
        "#define HUE (PI / PI2 / 1.5)\nvec3 leaf() { return hsv(HUE, 1., 1.); }\nvoid main() { o.rgb = leaf(); }",
        "mat2 rotate2D(float a) { return mat2(a); }\nvoid main() { gl_FragColor = vec4(0, rotate2D(1.)[0].x, 0, FC.x); }",
    ] {
        assert_green(&with_file("a.glsl", source), "a.glsl");
    }
}
