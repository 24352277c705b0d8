//! Custom shaders for the Ghostty terminal.

use super::folder;
use crate::support::{GREEN, assert_flat, glsl};

#[test]
fn the_cursor_is_where_its_uniform_says_in_either_direction_of_y() {
    let folder = folder();
    folder.write("a.glsl", glsl("vec4 c = iCurrentCursor, p = iPreviousCursor; float one = 1;
        vec3 at = texture(iChannel0, (c.xy + vec2(0.5, -0.5) * c.zw) / iResolution.xy).rgb;
        bool ok = at == iCursorColor && c.x - p.x == c.z && iTime - iTimeCursorChange < 0.2 && iPalette[231] == vec3(one)
            && iCurrentCursorStyle == CURSORSTYLE_BLOCK && iFocus == 1;
        O = vec4(0, ok, P.y < 4, 1);"));
    for (dialect, first_row) in [("", 199), ("--dialect ghostty-metal", 0)] {
        let picture = folder.render(&format!("a.glsl --size 400x200 --time 1 {dialect}"));
        assert_eq!(
            [picture[(0, first_row)].0, picture[(0, 100)].0],
            [[0, 255, 255], GREEN],
            "{dialect}"
        );
    }
}

#[test]
fn a_shader_without_ghostty_uniforms_gets_a_hint_about_the_dialect() {
    let folder = folder();
    folder.write(
        "a.glsl",
        glsl("float gain = 1; O = gain * texture(iChannel0, P / iResolution.xy);"),
    );
    folder.run("check a.glsl").failed(1, "--dialect ghostty");
    assert_flat(
        &super::filter(
            &folder,
            "a.glsl --dialect ghostty-metal --input green.png --then a.glsl",
        ),
        GREEN,
        "chained",
    );
    let run = folder
        .write("a.glsl", glsl("float gain = 1; O = vec4(gain);"))
        .run("check a.glsl")
        .failed(1, "error");
    assert!(!run.stderr.contains("Ghostty"), "{}", run.stderr);
}

#[test]
fn the_terminal_draws_each_cursor_shape_that_the_uniforms_report() {
    let folder = folder();
    // Red shows a change of width, and green one of height. Blue shows that the terminal agrees with the uniforms.
    let body = "vec4 c = iCurrentCursor; bvec2 changed = greaterThan(abs(c.zw - iPreviousCursor.zw), vec2(.5));
        bool is_filled = texelFetch(iChannel0, ivec2(c.xy + vec2(.5, -.5)), 0).rgb == iCursorColor;
        bool is_wide = texelFetch(iChannel0, ivec2(c.xy + vec2(5.5, -.5)), 0).rgb == iCursorColor;
        bool agrees = is_filled && is_wide == (iCurrentCursorStyle != CURSORSTYLE_BAR);
        O = vec4(changed, agrees && any(changed) == (iCurrentCursorStyle != iPreviousCursorStyle), 1);";
    folder.write("a.glsl", glsl(body));
    folder
        .run("render a.glsl --size 400x240 --fps 1.5 --frames 0..16 -o frames/%02d.png")
        .succeeded();
    let frames = folder.list("frames");
    let colors = frames
        .iter()
        .map(|name| folder.image(&format!("frames/{name}"))[(0, 0)].0);
    let colors: std::collections::BTreeSet<_> = colors.collect();
    assert_eq!(colors, [[0, 0, 255], [0, 255, 255], [255, 0, 255]].into());
}
