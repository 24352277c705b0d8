//! The window on the desktop: its size, its states, the focus, dropped files and closing.

use super::display::SCREEN;
use super::harness::*;
use crate::support::{Folder, glsl};

#[test]
fn the_canvas_follows_the_window_down_to_one_pixel() {
    let folder = Folder::new();
    folder.write("a.glsl", numbers_shader(&["iResolution.x", "iResolution.y"]));
    let viewer = Viewer::open_small(&folder, "--paused");
    viewer.expect_numbers([240, 135]);
    viewer.resize(1, 1);
    viewer.wait_for_title("x1 ");
    viewer.resize(333, 111);
    viewer.expect_numbers([333, 111]);
    viewer.wait_for_title("333x111");
}

#[test]
fn a_minimised_window_stops_rendering_until_it_is_restored() {
    let folder = Folder::new();
    let longest_gap = glsl("O = max(texelFetch(iChannel0, ivec2(P), 0), iTimeDelta);");
    let image = numbers_shader(&["iFrame", "texelFetch(iChannel0, ivec2(0), 0).x * 1000."]);
    folder.write("gap.glsl", format!("#iChannel0 \"self\"\n{longest_gap}"));
    folder.write("a.glsl", format!("#iChannel0 \"gap.glsl\"\n{image}"));
    let viewer = Viewer::open_small(&folder, "");
    viewer.wait_for_numbers(|[frame, _]| frame > 0);
    viewer.xdotool("windowminimize WINDOW");
    viewer.wait_for_title(" 0 fps");
    wait_grace_period();
    viewer.xdotool("windowactivate WINDOW");
    // Until the window is back, other colours on the screen decode to numbers in the millions.
    let is_after_gap = |[frame, milliseconds]: [i32; 2]| frame < 100_000 && (500..100_000).contains(&milliseconds);
    let [first, _] = viewer.wait_for_numbers(is_after_gap);
    viewer.wait_for_numbers(|[frame, _]| frame > first);
}

#[test]
fn fullscreen_fills_the_screen_and_escape_leaves_it() {
    let folder = Folder::new();
    folder.write("a.glsl", numbers_shader(&["iResolution.x", "iResolution.y"]));
    let viewer = Viewer::open_small(&folder, "");
    for (enter, leave) in [("F11", "Escape"), ("ctrl+f", "ctrl+f")] {
        viewer.press(enter);
        viewer.expect_numbers(SCREEN.map(u32::cast_signed));
        viewer.press(leave);
        viewer.expect_numbers([240, 135]);
    }
}

#[test]
fn on_top_stays_above_the_editor_and_never_takes_its_focus() {
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader(RED));
    let viewer = Viewer::open_small(&folder, "--on-top");
    let is_on_top = || viewer.display.has_state(viewer.window, "ABOVE");
    viewer.wait_until("the window to be on top", is_on_top);
    let editor = viewer.display.open_editor();
    folder.write("a.glsl", "broken");
    viewer.wait_for_error("a.glsl");
    folder.write("a.glsl", flat_shader(GREEN));
    viewer.wait_for_color(GREEN);
    assert_eq!(
        (viewer.display.focus(), viewer.display.windows()),
        (editor, vec![editor, viewer.window])
    );

    viewer.xdotool("windowactivate WINDOW");
    viewer.wait_until("the focus", || viewer.display.focus() == viewer.window);
    viewer.press("ctrl+t");
    viewer.wait_until("the window to leave the top", || !is_on_top());
    viewer.press("ctrl+t");
    viewer.wait_until("the window to be on top again", is_on_top);
}

#[test]
fn the_hint_disappears_by_itself_and_keys_toggle_the_help() {
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader(GREEN));
    let viewer = Viewer::open(&folder, "a.glsl --size 400x300");
    let wait_for_no_overlay =
        || viewer.wait_for_pixels("no overlay", |pixels| pixels.pixels().all(|pixel| pixel.0 == GREEN));
    wait_for_no_overlay();
    for (open, close) in [("F1", "Escape"), ("ctrl+k", "ctrl+k")] {
        viewer.press(open);
        viewer.wait_for_pixels("the help", |pixels| center(pixels) != GREEN);
        viewer.press(close);
        wait_for_no_overlay();
    }
}

#[test]
fn a_dropped_file_opens_from_time_zero_and_is_watched() {
    let folder = Folder::new();
    folder
        .write("a.glsl", flat_shader(RED))
        .write("sub/my shader.glsl", numbers_shader(&["iTime"]));
    let viewer = Viewer::open_small(&folder, "--time 50 --paused");
    viewer.wait_for_color(RED);
    viewer
        .display
        .drop_file(viewer.window, &folder.path("sub/my shader.glsl"));
    viewer.wait_for_title("my shader.glsl");
    viewer.expect_numbers([0]);
    folder.write("sub/my shader.glsl", flat_shader(BLUE));
    viewer.wait_for_color(BLUE);
}

#[test]
fn every_way_of_closing_exits_with_success() {
    let ways: [fn(&Viewer); 3] = [
        |viewer| viewer.press("ctrl+q"),
        |viewer| viewer.display.close(viewer.window),
        |viewer| viewer.signal("INT"),
    ];
    for close in ways {
        let folder = Folder::new();
        folder.write("a.glsl", numbers_shader(&["iFrame"]));
        let viewer = Viewer::open_small(&folder, "");
        viewer.wait_for_numbers(|[frame]| frame > 0);
        close(&viewer);
        assert_eq!(viewer.wait_for_exit().succeeded().stdout, "");
    }
}

#[test]
fn a_missing_display_or_file_is_reported_immediately() {
    let folder = Folder::new();
    folder.run("").failed(1, "there is no display");
    folder.run("gone.glsl").failed(1, "there is no such file");
}
