//! Typing, the language features and the margin.

use super::{BLUE_SHADER, edit};
use crate::support::Folder;
use crate::window::harness::*;
use crate::window::widgets::open_logged;

const CYAN: [u8; 3] = [0, 255, 255];

#[test]
fn the_picture_follows_typing_and_the_last_good_version_plays_through_an_error() {
    let folder = Folder::new();
    folder.write("a.glsl", BLUE_SHADER);
    let viewer = edit(&folder);
    viewer.wait_for_viewport_color(BLUE);
    viewer.press("Down End");
    viewer.type_text("\nO.g = 1.");
    viewer.find("a.glsl:3: a `;` is missing");
    viewer.wait_for_viewport_color(BLUE);
    viewer.click("Fix line 3");
    viewer.wait_for_viewport_color(CYAN);
    viewer.wait_for_title("*a.glsl");
    assert_eq!(folder.read("a.glsl"), BLUE_SHADER);

    viewer.press("ctrl+slash");
    viewer.wait_for_viewport_color(BLUE);
    viewer.press("ctrl+z ctrl+s");
    viewer.wait_for_file("a.glsl", &BLUE_SHADER.replace("\n}", "\n    O.g = 1.;\n}"));
    viewer.wait_for_viewport_color(CYAN);
    assert_eq!(folder.list(""), ["a.glsl"], "Ctrl+S took no screenshot");
    let (_, screenshot) = viewer.capture("F12");
    assert_eq!(center(&screenshot), CYAN);
}

#[test]
fn a_shader_that_never_compiled_can_be_fixed() {
    let folder = Folder::new();
    folder.write("a.glsl", BLUE_SHADER.replace(';', ""));
    let viewer = edit(&folder);
    viewer.find("Fix line 2");
    viewer.press("ctrl+period");
    viewer.wait_for_viewport_color(BLUE);
}

#[test]
fn typing_never_reaches_the_shader_and_a_click_on_the_picture_gives_it_the_keys_back() {
    let folder = Folder::new();
    let toggled = |key: u8| format!("texelFetch(iChannel0, ivec2({key}, 2), 0).x");
    let shader = BLUE_SHADER.replace("0.0, 0.0", &format!("{}, {}", toggled(b'X'), toggled(b'Y')));
    folder.write("a.glsl", format!("#iChannel0 \"keyboard\"\n{shader}// "));
    let viewer = open_logged(&folder, "a.glsl");
    viewer.wait_for_color(BLUE);
    viewer.press("F3 ctrl+End x Tab 1");
    viewer.wait_for_line("5: // x    1");
    viewer.click_at(140, 164, 1);
    viewer.press("y");
    viewer.wait_for_viewport_color(CYAN);
    assert!(!viewer.has("5: // x    1y"));
    viewer.press("ctrl+l");
    viewer.wait_for_pixels("the picture alone", |pixels| pixels[(636, 350)].0 == CYAN);
}

#[test]
fn completion_signatures_hover_and_definitions_reach_into_includes_and_the_library() {
    let folder = Folder::new();
    folder.write(
        "tint.glsl",
        "// How green it is.\nfloat greenness(float amount) { return amount; }\n",
    );
    folder.write("a.glsl", format!("#include \"tint.glsl\"\n{BLUE_SHADER}"));
    let viewer = edit(&folder);
    viewer.press("Down Down End");
    viewer.type_text("\ns");
    viewer.find("Complete ");
    viewer.press("BackSpace Return BackSpace BackSpace");
    viewer.type_text("O.g = grnn");
    viewer.find("Complete greenness");
    viewer.type_text("\n(");
    viewer.find("float greenness(float amount)");
    viewer.type_text("1. + 0. * hsSpher");
    viewer.click("Complete hsSphere");
    viewer.wait_for_line("2: #include <halfshade/");
    viewer.type_text("(O.rgb, 1.));");
    viewer.wait_for_viewport_color(CYAN);

    viewer.press("Home Home");
    viewer.wait_until("the start of the line", || viewer.find("a.glsl:5:21")[0] > 500);
    let [_, top, right, bottom] = viewer.find("5: O.g");
    let (x, y) = (right + 110, (top + bottom) / 2);
    viewer.point_at(x - 1, y);
    viewer.point_at(x, y);
    viewer.find("How green it is.");
    viewer.xdotool("keydown ctrl");
    viewer.click_at(x, y, 1);
    viewer.xdotool("keyup ctrl");
    viewer.wait_for_line("2: float greenness");
    viewer.press("End Left Left Left");
    viewer.type_text(" * 0.");
    viewer.wait_for_viewport_color(BLUE);
    viewer.find("tint.glsl*");
}

#[test]
fn the_clipboard_and_find_and_replace_edit_the_text() {
    let folder = Folder::new();
    folder.write("a.glsl", format!("// 雾\n{BLUE_SHADER}"));
    let viewer = edit(&folder);
    viewer.press("ctrl+x");
    viewer.wait_for_line("1: void");
    assert_eq!(viewer.display.clipboard(), "// 雾\n");
    viewer.press("ctrl+End ctrl+v ctrl+h");
    viewer.type_text("0.0");
    viewer.find("1 of 2");
    viewer.type_text("\t0.2\n");
    viewer.wait_for_viewport_color([51, 0, 255]);
    viewer.click("Replace all");
    viewer.wait_for_viewport_color([51, 51, 255]);
    viewer.press("Escape ctrl+s");
    viewer.wait_for_file("a.glsl", &(BLUE_SHADER.replace("0.0", "0.2") + "// 雾\n"));
}

#[test]
fn a_dragged_number_and_a_picked_colour_change_the_text_and_can_be_undone() {
    let folder = Folder::new();
    let shader = BLUE_SHADER.replace("0.0, 0.0", "0.0, 0.4");
    folder.write("a.glsl", &shader);
    let viewer = edit(&folder);
    viewer.drag("a.glsl:2:19", 40);
    viewer.wait_for_line("2: O = vec4(0.0, 0.8, 1.0, 1);");
    viewer.wait_for_viewport_color([0, 204, 255]);
    viewer.press("ctrl+z");
    viewer.wait_for_viewport_color([0, 102, 255]);

    viewer.press("ctrl+minus ctrl+minus");
    viewer.wait_until("smaller text", || viewer.find("Colour in line 2")[2] < 600);
    viewer.click("Colour in line 2");
    // The square of saturation and brightness has no name. Its top left corner, which is white, is below this button.
    let [left, _, _, bottom] = viewer.find("U8");
    viewer.click_at(left + 5, bottom + 30, 1);
    viewer.wait_for_pixels("nearly white", |pixels| pixels[(140, 164)][0] > 200);
    viewer.press("Escape ctrl+z");
    viewer.wait_for_line("2: O = vec4(0.0, 0.4, 1.0, 1);");
}

#[test]
fn typing_in_a_gallery_scene_makes_a_copy_and_keeps_the_keystrokes() {
    let folder = Folder::new();
    let viewer = open_logged(&folder, "gallery:feedback --edit --paused");
    viewer.find("Edit a copy");
    viewer.type_text("// mine\n");
    viewer.wait_for_title("*feedback.glsl");
    viewer.press("ctrl+s");
    viewer.wait_until("the saved copy", || {
        folder.read("feedback.glsl").starts_with("// mine\n")
    });
    folder.run("check feedback.glsl").succeeded();
}
