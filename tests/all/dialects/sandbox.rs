//! Tests of GLSL Sandbox shaders, and of other WebGL 1 shaders.

use super::{FRAME_OPTIONS, assert_green, main_green_if};
use crate::support::{Folder, GREEN, assert_flat};

#[test]
fn the_sandbox_mouse_starts_in_the_middle() {
    let folder = Folder::new();
    folder.write(
        "a.frag",
        "uniform vec2 mouse; void main() { gl_FragColor = vec4(mouse * .4, 0, 1); }",
    );
    assert_flat(&folder.render("a.frag"), [51, 51, 0], "with no mouse");
    assert_flat(&folder.render("a.frag --mouse 0,0"), [0; 3], "in the corner");
    folder.write(
        "b.frag",
        format!(
            "uniform vec2 u_mouse;{}",
            main_green_if("floatBitsToInt(u_mouse) == ivec2(0)")
        ),
    );
    assert_flat(&folder.render("b.frag"), GREEN, "glslViewer's");
}

#[test]
fn a_sampler_with_no_file_reads_the_previous_frame() {
    let text = |name: &str| {
        let sum = format!("texture2D({name}, vec2(.5)).g + texture2D(other, vec2(.5)).g");
        format!(
            "uniform float time; uniform sampler2D {name}, other; void main() {{ gl_FragColor = vec4(0, ({sum}) / 2. + .2, 0, 1); }}"
        )
    };
    for name in ["before", "texture", "iChannel0"] {
        assert_green(&text(name), "");
    }
    let condition = "texture2D(wall, vec2(.5)).b == 1.";
    assert_green(
        &format!(
            "uniform float time; uniform sampler2D wall;{}",
            main_green_if(condition)
        ),
        "--texture blue.png",
    );
}

#[test]
fn the_previous_frame_is_unfiltered_and_clamped() {
    let text = "uniform float time; uniform sampler2D backbuffer; void main() {
        float bleed = texture2D(backbuffer, vec2(.9 / 16.)).r + texture2D(backbuffer, vec2(-.5)).r;
        gl_FragColor = time < 2. ? vec4(step(1., gl_FragCoord.x)) : vec4(bleed * 9., 1, 0, 1); }";
    assert_green(text, "");
}

#[test]
fn alpha_darkens_the_image_and_not_the_previous_frame() {
    let folder = Folder::new();
    let body = "gl_FragColor = vec4(0, texture2D(backbuffer, vec2(.5)).g + .2, 0, .4);";
    folder.write(
        "a.frag",
        format!("uniform sampler2D backbuffer; void main() {{ {body} }}"),
    );
    assert_flat(
        &folder.render(&format!("a.frag {FRAME_OPTIONS}")),
        [0, 102, 0],
        "five frames",
    );
    folder.write(
        "b.frag",
        "uniform float time; void main() { gl_FragColor = vec4(0, 1, 0, .4); }",
    );
    assert_flat(&folder.render("b.frag"), [0, 102, 0], "with no previous frame");
}

#[test]
fn a_discarded_pixel_is_black() {
    let folder = Folder::new();
    let body = "gl_FragColor = vec4(1) + texture2D(backbuffer, vec2(.5)); if (time > 1.) discard;";
    folder.write(
        "a.frag",
        format!("uniform float time; uniform sampler2D backbuffer; void main() {{ {body} }}"),
    );
    assert_flat(
        &folder.render(&format!("a.frag {FRAME_OPTIONS}")),
        [0; 3],
        "after white frames",
    );
}

#[test]
fn webgl_1_has_its_own_macros() {
    let text = |version: &str, condition: &str| {
        format!(
            "{version}\n#if {condition}\n#define RIGHT true\n#endif{}",
            main_green_if("RIGHT")
        )
    };
    assert_green(&text("", "GL_OES_standard_derivatives == 1 && __VERSION__ == 100"), "");
    assert_green(
        &text(
            "#version 100",
            "defined(GL_OES_standard_derivatives) && __VERSION__ == 100",
        ),
        "",
    );
    assert_green(
        &text(
            "#version 300 es",
            "!defined(GL_OES_standard_derivatives) && __VERSION__ == 300",
        ),
        "",
    );
}

#[test]
fn later_keywords_are_ordinary_names() {
    let head = "struct uvec2 { float smooth; }; float layout = .5, case = .25, centroid, uint = 1.; vec2 mat2x3;
        float noperspective(uvec2 flat) { return flat.smooth; }";
    assert_green(
        &format!(
            "{head}{}",
            main_green_if("noperspective(uvec2(layout + case + centroid + mat2x3.x)) == .75 * uint")
        ),
        "",
    );
    let head = "uniform sampler2D u_tex0; vec4 texture(sampler2D from, vec2 at) { return texture2D(from, at).bgra; }";
    assert_green(
        &format!("{head}{}", main_green_if("texture(u_tex0, vec2(0)).r == 1.")),
        "--texture blue.png",
    );
    let head = "uint pick(uint, int); uint pick(uint a, int b) { switch (b) { case 1: return a; } return 0u; }";
    assert_green(&format!("{head}{}", main_green_if("pick(3u, 1) == 3u")), "");
}
