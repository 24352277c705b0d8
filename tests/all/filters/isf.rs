//! The Interactive Shader Format.

use super::{RED, filter, folder};
use crate::support::{GREEN, assert_flat};

/// Returns an ISF shader with `header` inside its JSON object and `body` inside `main`.
fn isf(header: &str, body: &str) -> String {
    format!("/*{{ {header} }}*/\nvoid main() {{ {body} }}\n")
}

#[test]
fn inputs_are_parameters_with_the_hosts_defaults() {
    let inputs = r#""INPUTS": [
        {"NAME": "level", "TYPE": "float", "MIN": 1, "MAX": 2, "DEFAULT": 7}, {"NAME": "half", "TYPE": "float"},
        {"NAME": "on", "TYPE": "bool", "DEFAULT": 1.0}, {"NAME": "bang", "TYPE": "event"},
        {"NAME": "mode", "TYPE": "long", "VALUES": [2, 4], "DEFAULT": 4}, {"NAME": "at", "TYPE": "point2D", "DEFAULT": [3, 9]},
        {"NAME": "tint", "TYPE": "color", "DEFAULT": [0, 1, 0, 1]}]"#;
    let folder = folder();
    folder.write(
        "a.fs",
        isf(
            inputs,
            "gl_FragColor = level == 2 && half == .5 && on && !bang && mode == 4 && at.y == 9 ? tint : vec4(1);",
        ),
    );
    assert_flat(&folder.render("a.fs"), GREEN, "defaults");
    assert_flat(&folder.render("a.fs --set tint=#ff0000"), RED, "set");
    assert_flat(&folder.render("a.fs --set mode=2"), [255; 3], "another entry");
}

#[test]
fn buffers_have_the_declared_depth_size_and_persistence() {
    let header = r#""INPUTS": [{"NAME": "n", "TYPE": "long", "DEFAULT": 4}], "PASSES": [
        {"TARGET": "kept", "PERSISTENT": true, "FLOAT": true, "WIDTH": "$WIDTH / $n", "HEIGHT": 1}, {"TARGET": "fresh"}, {}]"#;
    let body = "if (PASSINDEX == 0) gl_FragColor = IMG_THIS_PIXEL(kept) + 1;
        else if (PASSINDEX == 1) gl_FragColor = IMG_THIS_PIXEL(fresh) + vec4(0.2, 3, 0, 0);
        else gl_FragColor = vec4(IMG_THIS_PIXEL(kept).r, IMG_SIZE(kept).x, dot(IMG_THIS_PIXEL(fresh), vec4(50)), 255) / 255;";
    let folder = folder();
    folder.write("a.fs", isf(header, body));
    assert_flat(&folder.render("a.fs --fps 1 --time 4"), [5, 4, 60], "five frames");
    assert_flat(
        &folder.render("a.fs --set n=2 --path compute"),
        [1, 8, 60],
        "another size",
    );
}

#[test]
fn a_pass_reads_more_images_than_there_are_channels() {
    let passes: String = (0..14).map(|index| format!(r#"{{"TARGET": "b{index}"}},"#)).collect();
    let sum: String = (0..14).map(|index| format!("+ IMG_THIS_PIXEL(b{index})")).collect();
    let folder = folder();
    folder.write(
        "a.fs",
        isf(
            &format!(r#""PASSES": [{passes} {{}}]"#),
            &format!("gl_FragColor = PASSINDEX < 14 ? vec4(2. / 255.) : {sum};"),
        ),
    );
    assert_flat(&folder.render("a.fs"), [28; 3], "fourteen");
}

#[test]
fn a_vertex_shader_passes_varyings_and_moves_corners() {
    let folder = folder();
    folder.write("a.fs", "/*{}*/ varying vec2 ends[2]; float own() { return 1.0; } void main() { gl_FragColor = vec4(ends[1].x, own(), 0, 1); }");
    folder.run("check a.fs").failed(
        1,
        "a.fs:1:21: error: `ends` comes from a vertex shader, and there is no .vs",
    );
    folder.write(
        "a.vs",
        "varying vec2 ends[2]; float own() { return 0.5; }
        void main() { vv_vertShaderInit(); ends[1] = vv_FragNormCoord * vv_FragNormCoord; gl_Position.x *= own(); }",
    );
    let picture = folder.render("a.fs --size 10x2");
    assert_eq!([1, 4, 8].map(|x| picture[(x, 0)].0), [[0; 3], [102, 255, 0], [0; 3]]);
    folder
        .write("a.vs", "varying vec2 ends[2];\nvoid main() { ends[0] = nothing; }")
        .run("check a.fs")
        .failed(1, "a.vs:2:25");
}

#[test]
fn images_come_from_imports_inputs_or_the_test_image() {
    let header = r#""IMPORTED": {"logo": {"PATH": "red.png"}}, "INPUTS": [{"NAME": "mask", "TYPE": "image"},
        {"NAME": "inputImage", "TYPE": "image"}, {"NAME": "wave", "TYPE": "audio", "MAX": 16}]"#;
    let body = "gl_FragColor = IMG_THIS_PIXEL(inputImage) + IMG_THIS_PIXEL(mask) / 5 + IMG_THIS_PIXEL(logo) * IMG_SIZE(wave).x / 40;";
    let folder = folder();
    folder.write("a.fs", isf(header, body));
    assert_flat(&filter(&folder, "a.fs --input green.png"), [102, 255, 0], "no mask");
    assert_flat(
        &filter(&folder, "a.fs --input green.png --input blue.png"),
        [102, 255, 51],
        "a mask",
    );
    let tested = folder.render("a.fs");
    assert_ne!(tested[(0, 0)], tested[(8, 9)]);
}

#[test]
fn header_errors_are_reported_at_their_line() {
    let folder = folder();
    for (header, cause) in [
        ("\n\"INPUTS\": [,]", "a.fs:2:12: error: the header is not JSON"),
        (
            "\"INPUTS\": [\n\n{\"NAME\": \"a\", \"TYPE\": \"flaot\"}]",
            "a.fs:3:23: error: unknown TYPE `flaot`; did you mean `float`?",
        ),
        (
            "\"INPUTS\": [{\"NAME\":\n\"a; b\", \"TYPE\": \"bool\"}]",
            "a.fs:2:1: error: `a; b` cannot be a name",
        ),
        (
            "\"INPUTS\": [{\"NAME\": \"a\", \"TYPE\": \"color\", \"DEFAULT\":\n[1, 2]}]",
            "a.fs:2:1: error: this DEFAULT must be 4 numbers",
        ),
        (
            "\"PASSES\": [{\"TARGET\": \"a\", \"WIDTH\":\n\"$WIDHT / 2\"}]",
            "a.fs:2:1: error: cannot work out this size: `$WIDHT`",
        ),
        (
            "\"IMPORTED\": {\"a\": {\"PATH\":\n\"../red.png\"}}",
            "a.fs:2:1: error: \"../red.png\" leaves the shader's folder",
        ),
        (
            "\"IMPORTED\": {\"a\": {\"PATH\": \"/red.png\"}}",
            "leaves the shader's folder",
        ),
    ] {
        folder
            .write("in/a.fs", isf(header, ""))
            .run("check in/a.fs")
            .failed(1, cause);
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../red.png", folder.path("in/link.png")).unwrap();
        folder
            .write("in/a.fs", isf("\"IMPORTED\": {\"a\": {\"PATH\": \"link.png\"}}", ""))
            .run("check in/a.fs")
            .failed(1, "leaves the");
    }
}

#[test]
fn a_list_or_an_object_may_end_in_a_comma() {
    let header = r#""DESCRIPTION": "a \" and a ,] stay \\", "INPUTS": [
        {"NAME": "tint", "LABEL": "é,}", "TYPE": "color", "DEFAULT": [0, 1, 0, 1,],},
    ],"#;
    let folder = folder();
    folder.write("a.fs", isf(header, "gl_FragColor = tint;"));
    assert_flat(&folder.render("a.fs"), GREEN, "trailing commas");
    folder.write("a.fs", isf(r#""INPUTS": [{"NAME": "a", "TYPE": "x,]",},]"#, ""));
    folder.run("check a.fs").failed(1, "`x,]`");
}
