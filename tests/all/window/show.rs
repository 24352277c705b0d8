//! `--show`: one window with only the shader for the audience, and a control window for everything else.

use super::display::SCREEN;
use super::harness::*;
use crate::support::{Folder, assert_flat, glsl};

#[test]
fn the_show_window_has_no_overlay_or_pointer() {
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader(GREEN));
    let viewer = Viewer::open(&folder, "a.glsl --show --size 320x180 --fps 10 --record-as gif");
    let assert_no_overlay = |what| {
        assert_flat(
            &viewer.wait_for_pixels(what, |pixels| center(pixels) == GREEN),
            GREEN,
            what,
        )
    };
    assert_no_overlay("at the start");
    viewer.point_at(100, 100);
    viewer.wait_until("the pointer to go", || !viewer.display.shows_pointer());

    viewer.capture("ctrl+s");
    viewer.press("ctrl+e ctrl+m ctrl+Right");
    viewer.wait_for_title("recording");
    folder.write("a.glsl", "broken");
    viewer.wait_for_title(" - error");
    wait_grace_period();
    assert_no_overlay("with notices, a recording and an error");
}

#[test]
fn the_last_good_shader_keeps_playing_after_a_save_with_an_infinite_loop() {
    let folder = Folder::new();
    folder.write("a.glsl", numbers_shader(&["iFrame"]));
    let viewer = Viewer::open_small(&folder, "--show");
    viewer.numbers::<1>();
    folder.write("a.glsl", glsl("while (iTime >= 0.) O += 1.;"));
    viewer.wait_for_notice("did not end");
    let [frame] = viewer.numbers();
    viewer.wait_for_numbers(|[later]| later > frame + 5);
    folder.write("a.glsl", flat_shader(BLUE));
    viewer.wait_for_color(BLUE);
}

#[test]
fn the_studio_is_a_second_window_which_also_gets_the_errors() {
    let folder = Folder::new();
    folder.write(
        "a.glsl",
        format!(
            "#define GAIN 0. // [0, 1]\n{}",
            glsl("O = vec4(0, 1. - GAIN, GAIN, 1);")
        ),
    );
    let mut viewer = Viewer::open_with(&folder, "a.glsl --show --size 160x90 --fps 10", |command| {
        command.env("RUST_LOG", "halfshade::widgets=trace")
    });
    let show_window = viewer.window;
    viewer.wait_for_color(GREEN);
    viewer.xdotool("windowmove WINDOW 0 480");
    viewer.press("ctrl+i");
    viewer.window = viewer.wait("a second window", || {
        viewer
            .display
            .windows()
            .into_iter()
            .find(|&window| window != show_window)
    });
    viewer.resize(700, 400);
    viewer.wait_until("the studio to fit", || viewer.find("GAIN slider")[2] < 700);
    viewer.wait_for_viewport_color(GREEN);
    viewer.drag("GAIN slider", 200);
    let show_is_all_blue = || {
        viewer
            .display
            .pixels(show_window)
            .is_some_and(|pixels| pixels.pixels().all(|pixel| pixel.0 == BLUE))
    };
    viewer.wait_until("the show to follow the slider", show_is_all_blue);

    folder.write("a.glsl", "broken");
    viewer.wait_for_pixels("the error strip", |pixels| {
        pixels.pixels().any(|pixel| pixel.0 == ERROR_STRIP_COLOR)
    });
    assert!(show_is_all_blue());
    viewer.display.close(viewer.window);
    viewer.wait_until("the show to be alone", || viewer.display.windows() == [show_window]);
    folder.write("a.glsl", flat_shader(RED));
    viewer.window = show_window;
    viewer.wait_for_color(RED);
}

#[test]
fn a_show_starts_in_fullscreen_on_the_chosen_monitor_and_rejects_a_missing_one() {
    let folder = Folder::new();
    folder.write("a.glsl", numbers_shader(&["iResolution.x", "iResolution.y"]));
    let viewer = Viewer::open_small(&folder, "--show --sharp --fullscreen --monitor 1");
    viewer.expect_numbers(SCREEN.map(u32::cast_signed));
    let mut second = folder.command();
    second
        .args(["a.glsl", "--monitor", "2"])
        .env("DISPLAY", &viewer.display.name);
    crate::support::Run::of(&mut second).failed(1, "there is no monitor 2; 1 is screen (800x600)");
}
