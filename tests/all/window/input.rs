//! The mouse and the keyboard, as a shader sees them.

use super::display::SCREEN;
use super::harness::*;
use crate::support::{Folder, glsl};

const MOUSE: [&str; 4] = ["iMouse.x", "iMouse.y", "iMouse.z", "iMouse.w"];

#[test]
fn imouse_follows_only_a_drag_and_keeps_the_press() {
    let folder = Folder::new();
    folder.write("a.glsl", showing(&MOUSE));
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
fn a_long_press_is_new_for_exactly_one_frame() {
    let folder = Folder::new();
    let count = glsl("O = texelFetch(iChannel0, ivec2(P), 0) + vec4(iMouse.w > 0., iMouse.z > 0., 0, 0);");
    let counts = showing(&[
        "texelFetch(iChannel0, ivec2(0), 0).x",
        "texelFetch(iChannel0, ivec2(0), 0).y",
    ]);
    folder.write("count.glsl", format!("#iChannel0 \"self\"\n{count}"));
    folder.write("a.glsl", format!("#iChannel0 \"count.glsl\"\n{counts}"));
    let viewer = Viewer::small(&folder, "");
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
        showing(&["iResolution.x", "iResolution.y", "iMouse.x", "iMouse.y"]),
    );
    let viewer = Viewer::at_scale(&folder, "a.glsl --size 301x201 --sharp", 2.0);
    viewer.wait_for_pixels("the exact size", |pixels| pixels.dimensions() == (301, 201));
    viewer.point_at(300, 0);
    viewer.xdotool("click 1");
    viewer.expect_numbers([301, 201, 300, 200]);
    assert_eq!(viewer.capture("F12").1.dimensions(), (301, 201));
}

#[test]
fn a_canvas_larger_than_the_screen_is_scaled_between_bars() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        showing(&["iResolution.x", "iResolution.y", "iMouse.x", "iMouse.y"]),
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

/// Each is a key's code and a row: 0 for held, 1 for just pressed, 2 for toggled.
fn showing_keys(keys: &[(u8, u8)]) -> String {
    let values: Vec<_> = keys
        .iter()
        .map(|(key, row)| format!("texelFetch(iChannel0, ivec2({key}, {row}), 0).x"))
        .collect();
    format!(
        "#iChannel0 \"keyboard\"\n{}",
        showing(&values.iter().map(String::as_str).collect::<Vec<_>>())
    )
}

#[test]
fn the_keyboard_channel_has_held_and_toggled_keys() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        showing_keys(&[(b'A', 0), (b'A', 1), (b'A', 2), (b' ', 2), (37, 2)]),
    );
    let viewer = Viewer::small(&folder, "");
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
        showing_keys(&[b'S', b'P', b'R', b'T', 112, 123, 27, b'Z'].map(|key| (key, 2))),
    );
    let viewer = Viewer::small(&folder, "");
    viewer.expect_numbers([0; 8]);
    viewer.press("ctrl+s ctrl+p ctrl+r ctrl+t F12 F1 Escape z");
    viewer.expect_numbers([0, 0, 0, 0, 0, 0, 0, 1]);
}

#[test]
fn no_key_steps_a_paused_simulation_and_a_plain_one_still_shows() {
    let folder = Folder::new();
    let count = "O = vec4(texelFetch(iChannel0, ivec2(P), 0).x + 1., texelFetch(iChannel1, ivec2(65, 2), 0).x, 0, 0);";
    let counts = showing(&[
        "texelFetch(iChannel0, ivec2(0), 0).x",
        "texelFetch(iChannel0, ivec2(0), 0).y",
    ]);
    folder.write(
        "count.glsl",
        format!("#iChannel0 \"self\"\n#iChannel1 \"keyboard\"\n{}", glsl(count)),
    );
    folder.write("a.glsl", format!("#iChannel0 \"count.glsl\"\n{counts}"));
    let viewer = Viewer::small(&folder, "--paused");
    viewer.expect_numbers([1, 0]);
    viewer.press("--delay 150 Escape alt ctrl+z shift super Tab a");
    assert_eq!(viewer.wait_for_numbers(|[_, toggled]| toggled == 1), [1, 1]);
    linger();
    assert_eq!(viewer.numbers(), [1, 1]);
}
