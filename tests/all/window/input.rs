//! The mouse and the keyboard, as a shader sees them.

use super::display::SCREEN;
use super::harness::*;
use crate::support::{Folder, glsl};

const MOUSE: [&str; 4] = ["iMouse.x", "iMouse.y", "iMouse.z", "iMouse.w"];

#[test]
fn imouse_moves_only_during_a_drag_and_keeps_the_press_position() {
    let folder = Folder::new();
    folder.write("a.glsl", numbers_shader(&MOUSE));
    let viewer = Viewer::open(&folder, "a.glsl --size 320x240 --sharp");
    viewer.point_at(10, 39);
    viewer.expect_numbers([0, 0, 0, 0]);
    viewer.xdotool("mousedown 1");
    viewer.expect_numbers([10, 200, 10, -200]);
    viewer.point_at(100, 239);
    viewer.expect_numbers([100, 0, 10, -200]);
    viewer.xdotool("mouseup 1");
    viewer.point_at(30, 30);
    viewer.expect_numbers([100, 0, -10, -200]);
    viewer.xdotool("click 3");
    viewer.expect_numbers([30, 209, -30, -209]);
}

#[test]
fn imouse_w_is_positive_for_exactly_one_frame_of_a_long_press() {
    let folder = Folder::new();
    let count = glsl("O = texelFetch(iChannel0, ivec2(P), 0) + vec4(iMouse.w > 0., iMouse.z > 0., 0, 0);");
    let counts = numbers_shader(&[
        "texelFetch(iChannel0, ivec2(0), 0).x",
        "texelFetch(iChannel0, ivec2(0), 0).y",
    ]);
    folder.write("count.glsl", format!("#iChannel0 \"self\"\n{count}"));
    folder.write("a.glsl", format!("#iChannel0 \"count.glsl\"\n{counts}"));
    let viewer = Viewer::open_small(&folder, "");
    viewer.expect_numbers([0, 0]);
    viewer.point_at(50, 50);
    viewer.xdotool("mousedown 1");
    assert_eq!(viewer.wait_for_numbers(|[_, held]| held > 10)[0], 1);
}

#[test]
fn at_scale_2_sizes_are_physical_and_the_mouse_reaches_the_corner() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        numbers_shader(&["iResolution.x", "iResolution.y", "iMouse.x", "iMouse.y"]),
    );
    let viewer = Viewer::open_at_scale(&folder, "a.glsl --size 301x201 --sharp", 2.0);
    viewer.wait_for_pixels("the exact size", |pixels| pixels.dimensions() == (301, 201));
    viewer.point_at(300, 0);
    viewer.xdotool("click 1");
    viewer.expect_numbers([301, 201, 300, 200]);
    assert_eq!(viewer.capture("F12").1.dimensions(), (301, 201));
}

#[test]
fn a_canvas_larger_than_the_screen_is_scaled_down_and_letterboxed() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        numbers_shader(&["iResolution.x", "iResolution.y", "iMouse.x", "iMouse.y"]),
    );
    let viewer = Viewer::open(&folder, "a.glsl --size 3840x2160 --sharp");
    viewer.expect_numbers([3840, 2160, 0, 0]);
    viewer.wait_for_pixels("a window that fits", |pixels| pixels.width() < SCREEN[0]);
    viewer.resize(384, 316);
    viewer.wait_for_pixels("bars", |pixels| {
        pixels.height() == 316 && pixels[(9, 265)].0 != BLACK && pixels[(9, 266)].0 == BLACK
    });
    viewer.point_at(96, 50);
    viewer.xdotool("click 1");
    viewer.expect_numbers([3840, 2160, 965, 2154]);
    assert_eq!(viewer.capture("F12").1.dimensions(), (3840, 2160));
}

/// Returns a shader that shows texels of the keyboard channel. Each entry of `keys` is a key code and a row: 0 for
/// held, 1 for just pressed, 2 for toggled.
fn keyboard_shader(keys: &[(u8, u8)]) -> String {
    let values: Vec<_> = keys
        .iter()
        .map(|(key, row)| format!("texelFetch(iChannel0, ivec2({key}, {row}), 0).x"))
        .collect();
    format!(
        "#iChannel0 \"keyboard\"\n{}",
        numbers_shader(&values.iter().map(String::as_str).collect::<Vec<_>>())
    )
}

#[test]
fn the_keyboard_channel_has_held_and_toggled_keys() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        keyboard_shader(&[(b'A', 0), (b'A', 1), (b'A', 2), (b' ', 2), (37, 2)]),
    );
    let viewer = Viewer::open_small(&folder, "");
    viewer.expect_numbers([0; 5]);
    viewer.xdotool("keydown a");
    viewer.expect_numbers([1, 0, 1, 0, 0]);
    viewer.xdotool("keyup a key space Left");
    viewer.expect_numbers([0, 0, 1, 1, 1]);
    viewer.xdotool("keydown a");
    viewer.expect_numbers([1, 0, 0, 1, 1]);
    viewer.display.open_editor();
    viewer.expect_numbers([0, 0, 0, 1, 1]);
}

#[test]
fn the_viewers_own_keys_never_reach_the_shader() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        keyboard_shader(&[b'S', b'P', b'R', b'T', 112, 123, 27, b'Z'].map(|key| (key, 2))),
    );
    let viewer = Viewer::open_small(&folder, "");
    viewer.expect_numbers([0; 8]);
    viewer.press("ctrl+s ctrl+p ctrl+r ctrl+t F12 F1 Escape z");
    viewer.expect_numbers([0, 0, 0, 0, 0, 0, 0, 1]);
}

#[test]
fn keys_do_not_advance_a_paused_simulation_but_still_reach_the_shader() {
    let folder = Folder::new();
    let count = "O = vec4(texelFetch(iChannel0, ivec2(P), 0).x + 1., texelFetch(iChannel1, ivec2(65, 2), 0).x, 0, 0);";
    let counts = numbers_shader(&[
        "texelFetch(iChannel0, ivec2(0), 0).x",
        "texelFetch(iChannel0, ivec2(0), 0).y",
    ]);
    folder.write(
        "count.glsl",
        format!("#iChannel0 \"self\"\n#iChannel1 \"keyboard\"\n{}", glsl(count)),
    );
    folder.write("a.glsl", format!("#iChannel0 \"count.glsl\"\n{counts}"));
    let viewer = Viewer::open_small(&folder, "--paused");
    viewer.expect_numbers([1, 0]);
    viewer.press("--delay 150 Escape alt ctrl+z shift super Tab a");
    assert_eq!(viewer.wait_for_numbers(|[_, toggled]| toggled == 1), [1, 1]);
    wait_grace_period();
    assert_eq!(viewer.numbers(), [1, 1]);
}
