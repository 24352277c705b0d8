//! Tests that a Shadertoy shader sees none of the other viewers' built-in names, and may declare those names itself.

use serde_json::json;

use super::{assert_green, main_image_green_if};
use crate::support::{Folder, GREEN, assert_flat};

/// GLSL that defines `PLAIN` as true if none of the other viewers' macros is defined.
const SEES_NO_MACRO: &str = "#if defined(SHADER_TOY) || defined(GLSLVIEWER) || defined(PLATFORM_LINUX) \
    || defined(GL_OES_standard_derivatives) || __VERSION__ != 300\n#define PLAIN false\n#else\n#define PLAIN true\n#endif\n";

#[test]
fn a_shadertoy_shader_sees_no_foreign_macros_and_keeps_its_own_names() {
    let head = "#pragma include \"gone.glsl\"\nuniform vec3 u_light; uniform vec4 iMouseButton; uniform float time = 5.;
        uniform vec2 mouse; // [0, 1]\nvec2 resolution = vec2(3); float u_time = 7., iViewMatrix = 2., GLSL_FRAGCOLOR = 1.;";
    let condition = "PLAIN && u_light == vec3(0) && iMouseButton.x == 0. && time == 5. && mouse == vec2(0)
        && resolution.x * u_time * iViewMatrix * GLSL_FRAGCOLOR == 42.";
    let text = format!("{SEES_NO_MACRO}{head}{}", main_image_green_if(condition));
    assert_green(&text, "");
    Folder::new()
        .write("a.glsl", text)
        .run("bundle a.glsl -o site.glsl")
        .succeeded();
}

#[test]
fn a_bundle_computes_the_beat_from_the_time() {
    let folder = Folder::new();
    folder
        .write("a.glsl", main_image_green_if("iBeat > 1."))
        .run("bundle a.glsl -o site.glsl")
        .succeeded();
    assert!(folder.read("site.glsl").contains("(2.0 * iTime) > 1."));
}

#[test]
fn a_user_defined_saturate_is_kept_despite_a_directive() {
    let head = "#iChannel0 \"red.png\"\nfloat saturate(float x) { return x * 2.; }";
    assert_green(&format!("{head}{}", main_image_green_if("saturate(2.) == 4.")), "");
}

#[test]
fn import_activates_no_macro_and_no_include() {
    let code = format!(
        "{SEES_NO_MACRO}#pragma include \"../secret.glsl\"{}",
        main_image_green_if("PLAIN")
    );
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
