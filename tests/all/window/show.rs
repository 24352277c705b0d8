//! `--show`: a picture for an audience, and a second window for all else.

use super::display::SCREEN;
use super::harness::*;
use crate::support::{Folder, assert_flat, glsl};

#[test]
fn nothing_but_the_shader_reaches_the_picture() {
    let folder = Folder::new();
    folder.write("a.glsl", flat(GREEN));
    let viewer = Viewer::open(&folder, "a.glsl --show --size 320x180 --fps 10 --record-as gif");
    let assert_bare = |what| {
        assert_flat(
            &viewer.wait_for_pixels(what, |pixels| center(pixels) == GREEN),
            GREEN,
            what,
        )
    };
    assert_bare("at the start");
    viewer.point_at(100, 100);
    viewer.wait_until("the pointer to go", || !viewer.display.shows_pointer());

    viewer.capture("ctrl+s");
    viewer.press("ctrl+e ctrl+m ctrl+Right");
    viewer.wait_for_title("recording");
    folder.write("a.glsl", "broken");
    viewer.wait_for_title(" - error");
    linger();
    assert_bare("with notices, a recording and an error");
}

#[test]
fn the_last_good_shader_plays_on_after_a_save_whose_loop_does_not_end() {
    let folder = Folder::new();
    folder.write("a.glsl", showing(&["iFrame"]));
    let viewer = Viewer::small(&folder, "--show");
    viewer.numbers::<1>();
    folder.write("a.glsl", glsl("while (iTime >= 0.) O += 1.;"));
    viewer.wait_for_notice("did not end");
    let [frame] = viewer.numbers();
    viewer.wait_for_numbers(|[later]| later > frame + 5);
    folder.write("a.glsl", flat(BLUE));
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
    let stage = viewer.window;
    viewer.wait_for_color(GREEN);
    viewer.xdotool("windowmove WINDOW 0 480");
    viewer.press("ctrl+i");
    viewer.window = viewer.wait("a second window", || {
        viewer.display.windows().into_iter().find(|&one| one != stage)
    });
    viewer.resize(700, 400);
    viewer.wait_until("the studio to fit", || viewer.find("GAIN slider")[2] < 700);
    viewer.wait_for_picture(GREEN);
    viewer.drag("GAIN slider", 200);
    let is_bare = || {
        viewer
            .display
            .pixels(stage)
            .is_some_and(|pixels| pixels.pixels().all(|pixel| pixel.0 == BLUE))
    };
    viewer.wait_until("the show to follow the slider", is_bare);

    folder.write("a.glsl", "broken");
    viewer.wait_for_pixels("the error strip", |pixels| {
        pixels.pixels().any(|pixel| pixel.0 == STRIP)
    });
    assert!(is_bare());
    viewer.display.close(viewer.window);
    viewer.wait_until("the show to be alone", || viewer.display.windows() == [stage]);
    folder.write("a.glsl", flat(RED));
    viewer.window = stage;
    viewer.wait_for_color(RED);
}

#[test]
fn it_starts_in_fullscreen_on_a_monitor_that_exists() {
    let folder = Folder::new();
    folder.write("a.glsl", showing(&["iResolution.x", "iResolution.y"]));
    let viewer = Viewer::small(&folder, "--show --sharp --fullscreen --monitor 1");
    viewer.expect_numbers(SCREEN.map(u32::cast_signed));
    let mut second = folder.command();
    second
        .args(["a.glsl", "--monitor", "2"])
        .env("DISPLAY", &viewer.display.name);
    crate::support::Run::of(&mut second).failed(1, "there is no monitor 2; 1 is screen (800x600)");
}
