//! A shader for the site gets nothing of the other viewers', and may use their names as its own.

use serde_json::json;

use super::{assert_green, image_if};
use crate::support::{Folder, GREEN, assert_flat};

const SEES_NO_MACRO: &str = "#if defined(SHADER_TOY) || defined(GLSLVIEWER) || defined(PLATFORM_LINUX) \
    || defined(GL_OES_standard_derivatives) || __VERSION__ != 300\n#define PLAIN false\n#else\n#define PLAIN true\n#endif\n";

#[test]
fn it_sees_none_of_their_macros_and_keeps_its_own_names() {
    let head = "#pragma include \"gone.glsl\"\nuniform vec3 u_light; uniform vec4 iMouseButton; uniform float time = 5.;
        uniform vec2 mouse; // [0, 1]\nvec2 resolution = vec2(3); float u_time = 7., iViewMatrix = 2., GLSL_FRAGCOLOR = 1.;";
    let condition = "PLAIN && u_light == vec3(0) && iMouseButton.x == 0. && time == 5. && mouse == vec2(0)
        && resolution.x * u_time * iViewMatrix * GLSL_FRAGCOLOR == 42.";
    let text = format!("{SEES_NO_MACRO}{head}{}", image_if(condition));
    assert_green(&text, "");
    Folder::new()
        .write("a.glsl", text)
        .run("bundle a.glsl -o site.glsl")
        .succeeded();
}

#[test]
fn a_bundle_counts_the_beat_by_the_time() {
    let folder = Folder::new();
    folder
        .write("a.glsl", image_if("iBeat > 1."))
        .run("bundle a.glsl -o site.glsl")
        .succeeded();
    assert!(folder.read("site.glsl").contains("(2.0 * iTime) > 1."));
}

#[test]
fn its_own_saturate_outlasts_a_directive() {
    let head = "#iChannel0 \"red.png\"\nfloat saturate(float x) { return x * 2.; }";
    assert_green(&format!("{head}{}", image_if("saturate(2.) == 4.")), "");
}

#[test]
fn importing_it_brings_no_macro_and_no_include_to_life() {
    let code = format!("{SEES_NO_MACRO}#pragma include \"../secret.glsl\"{}", image_if("PLAIN"));
    let inputs = json!([{ "id": 33, "channel": 0, "ctype": "keyboard" }]);
    let shader = json!({ "ver": "0.1", "renderpass": [{ "type": "image", "code": code, "inputs": inputs }] });
    let folder = Folder::new();
    folder
        .write("a.json", shader.to_string())
        .write("secret.glsl", "#error this was read");
    assert_flat(&folder.render("a.json"), GREEN, "JSON");
    folder.run("import a.json -o out").succeeded();
    assert_flat(&folder.render("out/image.glsl"), GREEN, "imported");
}
