//! Playback: the displayed image, the title and the clock.

use std::time::Instant;

use super::harness::*;
use crate::support::{Folder, glsl, wgsl};

#[test]
fn colors_are_not_washed_out_and_the_image_is_upright_and_opaque() {
    let folder = Folder::new();
    folder.write("a.glsl", glsl("O = vec4(.5, gl_FragCoord.y / iResolution.y, 0, 0);"));
    let pixels =
        Viewer::open_small(&folder, "").wait_for_pixels("half red", |pixels| matches!(center(pixels)[0], 127 | 128));
    assert!(pixels[(239, 0)][1] > 250 && pixels[(239, 134)][1] < 5);
}

#[test]
fn the_title_shows_the_file_the_size_and_the_frame_rate() {
    let folder = Folder::new();
    folder.write("sub/b.wgsl", wgsl("return vec4f(0, 1, step(iTime, -1.0), 1);"));
    let viewer = Viewer::open(&folder, "sub/b.wgsl --size 200x150 --fps 20 --sharp");
    viewer.wait_for_color(GREEN);
    let rate = || {
        viewer
            .title()
            .strip_prefix("b.wgsl - 200x150 - ")?
            .strip_suffix(" fps - halfshade")?
            .parse()
            .ok()
    };
    viewer.wait_until("a rate", || rate().is_some_and(|rate: f64| rate > 0.0 && rate < 25.0));
}

#[test]
fn pause_holds_the_time_and_restart_goes_back_to_zero() {
    let folder = Folder::new();
    folder.write("a.glsl", numbers_shader(&["round(iTime * 20.)", "iFrame"]));
    let viewer = Viewer::open_small(&folder, "--time 1000");
    viewer.wait_for_numbers(|[ticks, frame]| ticks > 20_000 && frame > 2);
    let paused = (viewer.pause() * 20.0).round() as i32;
    viewer.wait_for_numbers(|[ticks, _]| ticks == paused);
    wait_grace_period();
    assert_eq!(viewer.numbers::<2>()[0], paused);
    viewer.press("ctrl+p");
    viewer.wait_for_numbers(|[ticks, _]| ticks > paused);
    viewer.pause();
    viewer.press("ctrl+r");
    viewer.expect_numbers([0, 0]);
    viewer.wait_for_title("paused at 0.000 s");
}

#[test]
fn fps_caps_the_frame_rate() {
    let folder = Folder::new();
    folder.write("a.glsl", numbers_shader(&["iFrame"]));
    let viewer = Viewer::open(&folder, "a.glsl --size 200x150 --fps 5 --paused");
    viewer.expect_numbers([0]);
    let start = Instant::now();
    viewer.press("ctrl+p");
    let [frames] = viewer.wait_for_numbers(|[frame]| frame >= 12);
    assert!(f64::from(frames - 2) <= start.elapsed().as_secs_f64() * 5.0);
}

#[test]
fn a_shader_that_cannot_change_is_drawn_once() {
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader(GREEN));
    let viewer = Viewer::open_small(&folder, "");
    viewer.wait_for_color(GREEN);
    viewer.point_at(50, 50);
    viewer.xdotool("click 1 key a");
    wait_grace_period();
    viewer.wait_for_title(" 0 fps");
    viewer.pause();
    folder.write("a.glsl", numbers_shader(&["iFrame"]));
    viewer.wait_for_pixels("the new shader", |pixels| center(pixels) != GREEN);
    assert_eq!(viewer.numbers(), [0], "a paused reload draws the last frame again");
}

#[test]
fn a_buffer_keeps_its_state_over_a_resize_and_a_reload_but_not_a_restart() {
    let folder = Folder::new();
    let memory = |first: u32| {
        let body = format!("O = iFrame == 0 ? vec4({first}) : texelFetch(iChannel0, ivec2(P), 0);");
        format!("#iChannel0 \"self\"\n{}", glsl(&body))
    };
    let image = |mark| {
        let values = [
            "texelFetch(iChannel0, ivec2(5), 0).x",
            "iResolution.x",
            "iFrame > 10",
            mark,
        ];
        format!("#iChannel0 \"memory.glsl\"\n{}", numbers_shader(&values))
    };
    folder.write("memory.glsl", memory(7)).write("a.glsl", image("1"));
    let viewer = Viewer::open_small(&folder, "");
    viewer.expect_numbers([7, 240, 1, 1]);
    viewer.resize(300, 200);
    viewer.expect_numbers([7, 300, 1, 1]);
    folder.write("memory.glsl", memory(9)).write("a.glsl", image("2"));
    viewer.expect_numbers([7, 300, 1, 2]);
    viewer.press("ctrl+r");
    viewer.expect_numbers([9, 300, 1, 2]);
}

#[test]
fn keys_step_through_the_gallery_and_back_to_the_users_file() {
    let folder = Folder::new();
    folder.write("a.glsl", flat_shader(GREEN));
    let gallery = folder.run("gallery").stdout;
    let names: Vec<_> = gallery.lines().filter_map(|line| line.split(' ').next()).collect();
    let viewer = Viewer::open_small(&folder, "--paused");
    viewer.wait_for_color(GREEN);
    viewer.press("ctrl+Right");
    viewer.wait_for_title(names[0]);
    viewer.wait_for_pixels("the first scene", |pixels| center(pixels) != GREEN);
    viewer.press("ctrl+Left ctrl+Left");
    viewer.wait_for_title(names.last().unwrap());
    viewer.press("ctrl+Right");
    viewer.wait_for_title("a.glsl");
    viewer.wait_for_color(GREEN);
}
