//! Screenshots.

use super::harness::*;
use crate::support::{Folder, assert_flat, glsl};

fn moving() -> String {
    glsl("O = vec4(fract(P / 37. + iTime), fract(iTime * 7.), .2);")
}

#[test]
fn a_screenshot_equals_render_at_the_time_in_its_name() {
    let folder = Folder::new();
    folder.write("a.glsl", moving());
    let viewer = Viewer::open(&folder, "a.glsl --size 200x150 --time 3 --shots shots/new");
    viewer.wait_for_pixels("the picture", |pixels| pixels[(199, 149)].0 != BLACK);
    viewer.press("F1");
    let playing = viewer.capture("ctrl+s");
    viewer.pause();
    for (path, picture) in [playing, viewer.capture("F12")] {
        let time = path.strip_prefix("shots/new/a-").unwrap().split('s').next().unwrap();
        assert!(picture == folder.render(&format!("a.glsl --size 200x150 --time {time}")), "{path}");
        assert!(image::open(folder.path(&path)).unwrap().into_rgba8().pixels().all(|pixel| pixel[3] == 255));
    }
}

#[test]
fn a_screenshot_never_overwrites() {
    let folder = Folder::new();
    folder.write("a.glsl", flat(GREEN)).write("a-2.000s.png", "mine");
    let viewer = Viewer::small(&folder, "--paused --time 2");
    viewer.wait_for_color(GREEN);
    assert_eq!([viewer.capture("F12").0, viewer.capture("F12").0], ["a-2.000s-2.png", "a-2.000s-3.png"]);
    assert_eq!(folder.read("a-2.000s.png"), "mine");
}

#[test]
fn quitting_finishes_the_screenshots() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("O = fract(sin(P.xyxy * P.yxxy + iTime) * 999.);"));
    let viewer = Viewer::small(&folder, "--size 1600x900 --shots shots --paused");
    viewer.wait_for_pixels("the picture", |pixels| center(pixels) != BLACK);
    viewer.press("--delay 0 F12 F12 ctrl+q");
    let run = viewer.wait_for_exit().succeeded();
    assert_eq!((run.stdout.lines().count(), folder.list("shots").len()), (2, 2));
    assert!(run.stdout.lines().all(|path| folder.image(path).dimensions() == (1600, 900)));
}

#[test]
fn a_screenshot_that_cannot_be_written_is_said_and_the_window_goes_on() {
    let folder = Folder::new();
    folder.write("a.glsl", flat(GREEN)).write("shots", "a file");
    let viewer = Viewer::small(&folder, "--shots shots");
    viewer.wait_for_color(GREEN);
    viewer.press("F12");
    viewer.wait_until("the cause", || viewer.stderr().contains("cannot write"));
    std::fs::remove_file(folder.path("shots")).unwrap();
    assert_flat(&viewer.capture("F12").1, GREEN, "the screenshot");
}
