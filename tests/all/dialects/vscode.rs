//! Tests of shaders written for the Shader Toy extension for VS Code.

use super::{FRAME_OPTIONS, assert_green, folder_with_images, main_image_green_if};
use crate::support::{Folder, GREEN, Run, assert_flat, glsl};

/// GLSL that defines `SEES` as whether the macro `SHADER_TOY` is defined.
const SEES_THE_MACRO: &str = "\n#ifdef SHADER_TOY\n#define SEES true\n#else\n#define SEES false\n#endif";

#[test]
fn a_file_with_a_directive_sees_the_extension_macros() {
    for directive in [
        "#iUniform float x",
        "#iChannel0 'file://red.png'",
        "#iKeyboard",
        "#StrictCompatibility",
    ] {
        let condition = "SEES && saturate(vec2(saturate(3.) - 2., 2)) == vec2(0, 1) && iViewMatrix == mat4(1)";
        assert_green(
            &format!("{directive}{SEES_THE_MACRO}{}", main_image_green_if(condition)),
            "",
        );
    }
    assert_green(
        &format!("{SEES_THE_MACRO}\nvoid main() {{ GLSL_FRAGCOLOR = vec4(0, saturate(iTime), !SEES, 0); }}"),
        "",
    );
}

#[test]
fn other_passes_and_bundles_see_the_extension_macro_too() {
    let folder = Folder::new();
    folder.write("b.glsl", format!("{SEES_THE_MACRO}{}", main_image_green_if("SEES")));
    folder.write(
        "a.glsl",
        "#iChannel0 \"b.glsl\"\n".to_owned() + &glsl("O = texture(iChannel0, P);"),
    );
    assert_flat(&folder.render("a.glsl"), GREEN, "the buffer");
    folder.run("bundle a.glsl -o a.json").succeeded();
    assert_flat(&folder.render("a.json"), GREEN, "the bundle");
}

#[test]
fn with_strict_compatibility_the_entry_point_may_be_a_macro() {
    assert_green(
        "#StrictCompatibility\n#define mainImage(O, P) O = vec4(0, P == fragCoord && P.x > 0., 0, 1)",
        "",
    );
    let wrapper = "#define mainImage(O, P) mainImage(O, P); O = O.grba";
    assert_green(
        &format!("#StrictCompatibility\n{}{wrapper}", glsl("O = vec4(1, 0, 0, 1);")),
        "",
    );
}

#[test]
fn sandbox_uniforms_are_set_in_a_main_image_shader() {
    let head = "uniform float time; uniform vec2 resolution, mouse;";
    assert_green(
        &(head.to_owned() + &main_image_green_if("time == 2. && resolution == vec2(16, 8) && mouse == vec2(.25, .75)")),
        "",
    );
}

#[test]
fn a_uniform_with_no_value_starts_at_the_minimum_of_its_range() {
    let head = "#iUniform float a in { 0.5, 2.0 }\n#iUniform vec2 b in [ vec2(1, -2), vec2(3, 4) ] step 0.5
        #iUniform int c = 3 in [ 1, 5 ]";
    let text = head.to_owned() + &main_image_green_if("a == .5 && b == vec2(1, -2) && c == 3");
    assert_green(&text, "");
    assert!(
        !Folder::new()
            .write("a.glsl", text)
            .run("check a.glsl")
            .succeeded()
            .stderr
            .contains("warning")
    );
}

#[test]
fn the_keyboard_directive_adds_a_sampler_and_keeps_user_declarations() {
    let condition = "Key_Space == 7 && Key_LeftWindow == 91 && Key_RightWindows == 92 && Key_Select == 93
        && Key_NumLock == 144 && Key_ScrollLock == 145 && textureSize(iKeyboard, 0) == ivec2(256, 4)";
    assert_green(
        &format!("#iKeyboard\nconst int Key_Space = 7;{}", main_image_green_if(condition)),
        "",
    );
    assert_green(&format!("#iKeyboard{}", main_image_green_if("Key_Space == 32")), "");
}

#[test]
fn discard_clears_only_if_the_file_cannot_be_for_shadertoy() {
    for (source, color) in [("file://self", [0; 3]), ("self", GREEN)] {
        let folder = Folder::new();
        let body = "O = vec4(0, 1, 0, 1) + texture(iChannel0, P); if (iFrame > 2) discard;";
        folder.write("a.glsl", format!("#iChannel0 \"{source}\"\n{}", glsl(body)));
        assert_flat(&folder.render(&format!("a.glsl {FRAME_OPTIONS}")), color, source);
    }
}

#[test]
fn a_path_may_start_at_the_workspace_root() {
    let folder = folder_with_images();
    folder
        .write("parts/one.glsl", "const float ONE = 1.;")
        .write("parts/two.glsl", "#error the file beside the shader comes first")
        .write("scenes/parts/two.glsl", "const float TWO = 2.;")
        .write("parts/buffer.glsl", glsl("O = vec4(3);"));
    let paths = "#include \"/parts/one.glsl\"\n#include \"/parts/two.glsl\"
        #iChannel0 \"file://green.png\"\n#iChannel1 \"file:///parts/buffer.glsl\"";
    let condition = "texture(iChannel0, P).g == ONE && texture(iChannel1, P).r == ONE + TWO";
    folder.write("scenes/a.glsl", paths.to_owned() + &main_image_green_if(condition));
    for shader in ["scenes/a.glsl".into(), folder.path("scenes/a.glsl")] {
        assert_flat(&folder.render(shader.to_str().unwrap()), GREEN, "from the root");
    }

    // A working folder that does not contain the shader is not its workspace.
    folder.write("elsewhere/a.glsl", "#include \"one.glsl\"");
    let mut command = folder.command();
    command
        .current_dir(folder.path("parts"))
        .args(["check", "../elsewhere/a.glsl"]);
    Run::of(&mut command).failed(1, "cannot read ../elsewhere/one.glsl");
}
