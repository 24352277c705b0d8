//! The studio's debugging tools: finding NaNs and expensive functions, and editing literals.

use super::harness::*;
use super::widgets::open;
use crate::support::{Folder, glsl};

#[test]
fn a_hidden_nan_is_traced_to_its_line_and_the_values_there() {
    let folder = Folder::new();
    let body = "\nfloat x = P.x < 10. ? -.02 : 1.;\nfloat y = pow(x, 2.2);\nO = vec4(0, clamp(y, 0., 1.), 1, 1);";
    folder.write("a.glsl", glsl(body));
    let viewer = open(&folder, "");
    viewer.click("NaN");
    viewer.click("pow(-0.02, 2.2), line 3 of a.glsl, 3,600 pixels");
    viewer.find("2: float x = P.x < 10. ? -.02 : 1.; → x = -0.02");
    folder.write(
        "a.glsl",
        "struct S { int n; };\nS twice(S s) {\ns.n *= 2;\nreturn s; }\n".to_owned()
            + &glsl("if (P.x < 10.)\nO.b = float(twice(S(1)).n);"),
    );
    for line in [
        "3: s.n *= 2; → s.n = 2",
        "4: return s; } → return {n: 2}",
        "6: O.b = float(twice(S(1)).n); } → O = (0, 0, 2, 0)",
    ] {
        viewer.find(line);
    }
}

#[test]
fn the_most_expensive_function_is_listed_with_a_heat_map_and_the_source_is_searchable() {
    let folder = Folder::new();
    let expensive_function = format!(
        "{}float slow(float x) {{ return pow(sin(x), cos(x)); }}\n",
        "\n".repeat(200)
    );
    folder.write(
        "a.glsl",
        glsl("O = vec4(0, 0, 1, P.x > 320. ? slow(P.x) : 1.);").replace("void", "float slow(float x);\nvoid")
            + &expensive_function,
    );
    let viewer = open(&folder, "");
    viewer.press("F3 ctrl+f");
    viewer.type_into("Search", "COS");
    viewer.find("203: float slow");
    viewer.click("Work");
    viewer.click("slow, line 203");
    viewer.wait_for_pixels("its map", |pixels| {
        pixels[(100, 140)].0 == [0, 0, 13] && pixels[(260, 140)][0] > 100
    });
}

#[test]
fn edited_literals_and_constants_are_stored_in_a_screenshot_and_written_to_the_file() {
    let folder = Folder::new();
    let text = |red, green| {
        format!(
            "#define RED {red}\n{}",
            glsl(&format!("\nO = vec4(RED, {green}, 1, 1);"))
        )
    };
    folder.write("a.glsl", text("0.", ".4"));
    let viewer = open(&folder, "--set a.glsl:3:15=0.8");
    viewer.type_into("RED value", "0.2");
    viewer.wait_for_viewport_color([51, 204, 255]);
    let (path, _) = viewer.capture("F12");
    assert_eq!(
        folder.render(&format!("a.glsl --like {path}"))[(0, 0)].0,
        [51, 204, 255]
    );
    viewer.click("Write");
    viewer.wait_until("the new text", || folder.read("a.glsl") == text("0.2", "0.8"));
}

#[test]
fn a_second_edit_of_the_same_number_needs_no_compile() {
    let folder = Folder::with_own_compiler();
    let text = |green: &str| glsl(&format!("O = vec4(0, abs({green}), 1, 1);"));
    folder.write("a.glsl", text("0.0"));
    let viewer = Viewer::open_small(&folder, "");
    viewer.wait_for_color(BLUE);
    folder.write("a.glsl", text("0.2"));
    viewer.wait_for_color([0, 51, 255]);
    viewer.signal_compilers("STOP");
    folder.write("a.glsl", text("-.40"));
    viewer.wait_for_color([0, 102, 255]);
    assert!(
        !viewer.stderr().contains("error"),
        "the compiler was waited for: {}",
        viewer.stderr()
    );
    viewer.signal_compilers("CONT");
}

#[test]
fn a_colour_parameter_accepts_hex() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        glsl("\nvec3 sky = vec3(0, 0, 1); // [color]\nO = vec4(sky, 1);"),
    );
    let viewer = open(&folder, "--set sky=#0f0");
    viewer.wait_for_viewport_color(GREEN);
    viewer.type_into("sky hex", "ff8801");
    viewer.wait_for_viewport_color([255, 136, 1]);
}

#[test]
fn a_narrow_window_grows_for_the_studio_and_shrinks_again() {
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader(BLUE));
    let viewer = open(&folder, "--size 300x480");
    viewer.wait_for_pixels("the whole picture", |pixels| {
        (0..pixels.width()).filter(|&x| pixels[(x, 240)].0 == BLUE).count() >= 270
    });
    viewer.press("F2");
    viewer.wait_for_pixels("its own size", |pixels| pixels.dimensions() == (300, 480));
}

#[test]
fn a_literal_override_follows_its_literal_through_an_edit_a_saved_look_and_write() {
    let folder = Folder::new();
    let text = |indent: &str, green: &str| glsl(&format!("\n{indent}O = vec4(0.4, {green}, 1, 1);"));
    folder.write("a.glsl", text("", "0.4"));
    let viewer = open(&folder, "--set a.glsl:2:15=0.8");
    viewer.wait_for_viewport_color([102, 204, 255]);
    let (look, _) = viewer.capture("F12");

    // The red literal is now where the green one was.
    folder.write("a.glsl", text("     ", "0.4"));
    viewer.find("a.glsl:2:20");
    viewer.wait_for_viewport_color([102, 204, 255]);
    viewer.click("Reset");
    viewer.wait_for_viewport_color([102, 102, 255]);
    viewer.click(look.rsplit('/').next().unwrap());
    viewer.wait_for_viewport_color([102, 204, 255]);
    viewer.click("Write");
    viewer.wait_until("the new text", || folder.read("a.glsl") == text("     ", "0.8"));
}

#[test]
fn a_pinned_pixel_shows_the_distance_functions_values_at_the_surface() {
    let folder = Folder::new();
    let map = "float map(vec3 p) {\nfloat gap = 8. - p.z;\nreturn gap; }\n".to_owned();
    let march = "vec3 p; for (int i; i < 4; i++) p.z += .5 * map(p); O.b = map(p - 9.);";
    folder.write("a.glsl", map + &glsl(march));
    let viewer = open(&folder, "--pixel 5,5 --probe a.glsl:3");
    viewer.click("Source");
    viewer.find("2: float gap = 8. - p.z; → gap = 1");
    viewer.click("last");
    viewer.find("2: float gap = 8. - p.z; → gap = 9.5");
    viewer.click("surface");
    viewer.find("2: float gap = 8. - p.z; → gap = 1");
}
