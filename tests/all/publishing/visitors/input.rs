//! The mouse, a finger and the keys, as the shader sees them.

use super::super::browser::LEFT;
use super::Step::{Move, Press, Release};
use super::{Browser, CANVAS, Engine, PAINT, Visit};
use crate::support::{GREEN, glsl};

in_both_browsers!(
    the_mouse_a_finger_and_the_keys_reach_the_shader,
    clicks_and_key_presses_between_two_frames_are_all_seen,
    a_painting_survives_a_smaller_window_and_a_turned_phone,
    what_is_painted_while_paused_stays,
    a_frame_does_not_trap_scrolling_unless_the_shader_reads_the_mouse,
);

fn the_mouse_a_finger_and_the_keys_reach_the_shader(engine: Engine) {
    let body = "O = vec4(iMouse.xy / 255., 0, 1); if (P.x > 100.) O = vec4(iMouse.z > 0., abs(iMouse.zw) / 255., 1);";
    let mut page = Visit::start(engine, &glsl(body), "size=200x100&time=1");
    page.mouse(&[Move([30.0, 80.0]), Press, Move([150.0, 10.0])]);
    page.wait_for_color([150, 90, 0]);
    page.wait_for_pixel([199, 0], [255, 30, 20]);
    page.mouse(&[Release, Move([10.0, 10.0])]);
    page.wait_for_pixel([199, 0], [0, 30, 20]);
    page.wait_for_color([150, 90, 0]);
    assert_eq!(page.paused_frame(), 60);

    let body = "O.r = iMouse.x / 255.;
        O.gb = vec2(texelFetch(iChannel0, ivec2(37, 0), 0).r, texelFetch(iChannel0, ivec2(37, 2), 0).r);";
    page.load(&format!("#iChannel0 \"keyboard\"\n{}", glsl(body)), "size=200x100");
    page.key("keyDown", LEFT);
    page.wait_for_color([0, 255, 255]);
    page.key("keyUp", LEFT);
    page.wait_for_color([0, 0, 255]);
    page.touch(&[Move([20.0, 50.0]), Press, Move([120.0, 50.0]), Release]);
    page.wait_for_color([120, 0, 255]);
    // Nothing in it moves by itself, so it comes to rest.
    while page.draws_in_a_while() > 0 {}
}

fn clicks_and_key_presses_between_two_frames_are_all_seen(engine: Engine) {
    let body = "O = texelFetch(iChannel0, ivec2(P), 0);
        O.rg += vec2(iMouse.z > 0. && iMouse.w > 0., texelFetch(iChannel1, ivec2(65, 1), 0).x) / 255.;";
    let shader = format!("#iChannel0 \"self\"\n#iChannel1 \"keyboard\"\n{}", glsl(body));
    let mut page = Visit::start(engine, &shader, "size=64x36&fps=3");
    page.mouse(&[Move([9.0, 9.0]), Press, Release, Press, Release]);
    page.press(&['a', 'a', 'a']);
    page.wait_for_color([2, 3, 0]);
}

fn a_painting_survives_a_smaller_window_and_a_turned_phone(engine: Engine) {
    let mut page = Visit::new(Browser::start(engine));
    page.resize([300, 500]);
    page.load(PAINT, "controls=0");
    page.drag([280.0, 250.0], [40.0, 20.0]);
    page.wait_for_pixel([40, 480], GREEN);
    page.drag([280.0, 400.0], [280.0, 400.0]);
    page.wait_for_pixel([280, 100], GREEN);
    let painting = page.picture();
    for [width, height] in [[500, 300], [150, 120], [200, 600], [300, 500]] {
        page.resize([width, height]);
        page.wait_for(&format!("{CANVAS}.width == {width} && {CANVAS}.height == {height}"));
    }
    assert!(page.picture() == painting);
}

fn what_is_painted_while_paused_stays(engine: Engine) {
    let mut page = Visit::new(Browser::start_with_reduced_motion(engine));
    page.load(PAINT, "size=200x100");
    assert_eq!((page.paused_frame(), page.draws_in_a_while()), (0, 0));
    for x in [30, 170] {
        page.drag([f64::from(x), 50.0], [f64::from(x), 50.0]);
        page.wait_for_pixel([x, 50], GREEN);
    }
    page.paused_frame();
    page.eval("draws = 0");
    page.press(&[' ']);
    page.wait_for("draws > 6");
    let picture = page.picture();
    assert_eq!([30, 100, 170].map(|x| picture[(x, 50)].0), [GREEN, [0; 3], GREEN]);
}

fn a_frame_does_not_trap_scrolling_unless_the_shader_reads_the_mouse(engine: Engine) {
    let mut page = Visit::new(Browser::start(engine));
    let outer = "<body style='margin:0;height:9000px'><iframe src=page.html width=700 height=500></iframe>";
    let url = format!(
        "file://{}",
        page.folder.write("outer.html", outer).path("outer.html").display()
    );
    for (body, touch_action) in [("O = iMouse;", "none"), ("O.g = 1.;", "auto")] {
        page.load(&glsl(body), "");
        assert_eq!(
            page.eval(&format!("getComputedStyle({CANVAS}).touchAction")),
            touch_action
        );
    }
    page.navigate(&url);
    page.mouse(&[Move([200.0, 200.0]), Press, Release]);
    page.scroll_wheel([200, 200], 100);
    page.wait_for("scrollY > 0");
}
