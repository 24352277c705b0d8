//! The buttons, the sliders and the credit.

use serde_json::json;

use super::super::browser::{DOWN, END, ENTER, ESCAPE, LEFT, RIGHT, TAB};
use super::Step::{Move, Press, Release};
use super::{CANVAS, Engine, PAINT, Visit, with_parameters};
use crate::support::{GREEN, assert_flat, glsl};

in_both_browsers!(
    the_controls_show_only_while_they_are_wanted,
    a_tap_on_a_hidden_button_only_shows_the_controls,
    keys_work_after_a_click_on_any_control,
    every_control_works_with_the_keyboard_alone,
    sliders_step_round_and_scale_as_in_the_studio,
    the_credit_opens_without_moving_the_buttons,
);

fn the_controls_show_only_while_they_are_wanted(engine: Engine) {
    let mut page = Visit::start(engine, &with_parameters(), "");
    page.wait_for_color([51, 6, 0]);
    assert_flat(&page.picture(), [51, 6, 0], "a page that was left alone");
    page.click("#pause");
    page.wait_for_controls(true);
    page.mouse(&[Move([100.0, 100.0])]);
    page.wait_for_controls(false);
    assert!(page.is_paused());

    page.set_hash("controls=0");
    page.wait_for("document.querySelector('#pause').ariaPressed == 'false'");
    page.click("canvas");
    page.press(&[TAB, ' ']);
    assert!(!page.is_paused());
    assert_flat(&page.picture(), [51, 6, 0], "a background");
}

fn a_tap_on_a_hidden_button_only_shows_the_controls(engine: Engine) {
    let mut page = Visit::start(engine, PAINT, "size=200x100");
    page.touch(&[Move([20.0, 50.0]), Press, Move([100.0, 50.0]), Release]);
    page.wait_for_pixel([100, 50], GREEN);
    assert_eq!(
        page.eval("document.body.matches('.awake')"),
        false,
        "a stroke shows no controls"
    );
    page.tap("#restart");
    page.wait_for_controls(true);
    page.draws_in_a_while();
    assert_eq!(page.picture()[(100, 50)].0, GREEN);
}

fn keys_work_after_a_click_on_any_control(engine: Engine) {
    let head = "const float GAIN = 0.; // [0, 1]\nconst bool FLAG = false; // [false, true]\n";
    let body = "O = vec4(FLAG ? 1e-9 * GAIN : 0., 0, texelFetch(iChannel0, ivec2(37, 0), 0).x, 1);";
    let shader = format!("#iChannel0 \"keyboard\"\n{head}{}", glsl(body));
    let mut page = Visit::start(engine, &shader, "size=64x36");
    for control in [
        "#restart",
        "#pause",
        "#credit",
        "[type=range]",
        "[type=checkbox]",
        "summary",
    ] {
        for key in [' ', LEFT] {
            page.click(control);
            let state =
                "[location.hash, document.querySelector('details').open, document.querySelector('#about').hidden]";
            let before = page.eval(state);
            let was_paused = page.is_paused();
            page.key("keyDown", key);
            page.wait_for_color([0, 0, if key == LEFT { 255 } else { 0 }]);
            page.key("keyUp", key);
            page.wait_for_color([0; 3]);
            assert_eq!(page.is_paused(), was_paused != (key == ' '), "{control}");
            assert_eq!(page.eval(state), before, "{control}");
        }
    }
    page.click("#restart");
    page.press(&['f']);
    page.wait_for("document.fullscreenElement");
}

fn every_control_works_with_the_keyboard_alone(engine: Engine) {
    let inputs = json!([
        { "NAME": "gain", "TYPE": "float", "DEFAULT": 0, "MIN": 0, "MAX": 1 },
        { "NAME": "way", "TYPE": "long", "VALUES": [1, 2], "LABELS": ["one", "two"], "DEFAULT": 1 },
        { "NAME": "on", "TYPE": "bool", "DEFAULT": false },
    ]);
    let body = "void main() { gl_FragColor = vec4(gain, float(way) / 255., on, 1); }";
    let mut page = Visit::start(engine, &format!("/*{}*/ {body}", json!({ "INPUTS": inputs })), "");
    let focused =
        "(one => [one.ariaLabel ?? one.textContent, getComputedStyle(one).outlineStyle])(document.activeElement)";
    let stops: [(&str, &[char]); 8] = [
        ("Parameters", &[ENTER, ENTER]),
        ("gain", &[END]),
        ("way", &[DOWN]),
        ("on", &[' ']),
        ("Reset all", &[]),
        ("Pause", &[' ']),
        ("Restart", &[ENTER]),
        ("a", &[ENTER, ESCAPE]),
    ];
    for (name, keys) in stops {
        page.press(&[TAB]);
        assert_eq!(page.eval(focused), json!([name, "solid"]));
        page.wait_for_controls(true);
        page.press(keys);
    }
    page.wait_for_color([255, 2, 255]);
    assert!(page.is_paused() && page.eval("document.querySelector('#about').hidden") == true);
    page.press(&[TAB, ENTER]);
    page.wait_for(&format!("document.fullscreenElement && {CANVAS}.clientWidth > 600"));
}

fn sliders_step_round_and_scale_as_in_the_studio(engine: Engine) {
    let head = "const int SEED = 12345; // [0, 99999]
        const int STEPS = 60; // [8, 256, 8]
        const float SCALE = 1.; // [0.01, 100]
        const float SHIFT = -0.3; // [-0.3, 1, 0.1]\n";
    let body = glsl("O = vec4(SEED, STEPS, SCALE, SHIFT);");
    let mut page = Visit::start(engine, &(head.to_owned() + &body), "size=64x36");
    assert_eq!(page.readout("SEED"), "12345");
    let share = |name: &str| {
        let slider = format!("document.querySelector('[aria-label={name}]')");
        format!("(one => (one.value - one.min) / (one.max - one.min))({slider})")
    };
    assert_eq!(page.eval(&share("STEPS")), 52.0 / 248.0);
    assert_eq!(page.eval(&share("SCALE")), 0.5);

    page.press(&[TAB, TAB, RIGHT, TAB, RIGHT, RIGHT, TAB, RIGHT, TAB, RIGHT, RIGHT, RIGHT]);
    let readouts = ["SEED", "STEPS", "SCALE", "SHIFT"].map(|name| page.readout(name));
    assert_eq!(readouts, ["12346", "72", "1.1", "0"]);

    page.drag_slider("STEPS", 0.3, 0.61);
    assert_eq!(page.readout("STEPS").parse::<u32>().unwrap() % 8, 0);
    page.drag_slider("SCALE", 0.5, 0.25);
    let scale = page.readout("SCALE");
    assert!(
        scale.len() <= 5 && (0.07..0.13).contains(&scale.parse::<f64>().unwrap()),
        "{scale}"
    );
}

fn the_credit_opens_without_moving_the_buttons(engine: Engine) {
    let credit = "// A line of a long licence.\n".repeat(12);
    let mut page = Visit::start(engine, &(credit + &glsl("O.g = 1.;")), "time=0");
    let button = page.place_of("#pause");
    page.click("#credit");
    assert!(page.place_of("#about").height > 150.0);
    page.mouse(&[Move(button.along(0.5)), Press]);
    assert_eq!(page.place_of("#pause"), button);
    page.mouse(&[Release]);
    assert!(!page.is_paused());
}
