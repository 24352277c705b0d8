//! Comparing two shaders on one clock.

use super::rig::{CLOCK, COUNTER, Rig, pixels_of, showing};
use crate::Setting;
use crate::viewer::Options;
use crate::viewer::command::{Command, Input, LoopRange, ScreenshotSize, ShaderCommand};
use crate::viewer::comparison::{ComparisonCommand, Mode};

/// A shader without state that shows every uniform which moves by itself or with the mouse.
const RESTLESS: &str = "void mainImage(out vec4 O, vec2 P) {
    O = fract(vec4(iTime * 7.3 + iTimeDelta * 9., float(iFrame) * .37 + iDate.w, iMouse.x * .11 + iFrameRate, 1));
}";

/// A shader with state, which sums the time and the mouse over all its frames.
const INTEGRATOR: &str = "#iStorage float sum[1]
#iCompute add 1
void add() { sum[0] += iTime + iMouse.x; }
void mainImage(out vec4 O, vec2 P) { O = vec4(fract(sum[0] * .37), .5, 0, 1); }";

fn comparing_with(current: &str, other: &str, options: Options) -> Rig {
    let options = Options {
        compare: Some("b.glsl".into()),
        ..options
    };
    let mut rig = Rig::with_files(&[("a.glsl", current), ("b.glsl", other)], 1, options);
    rig.play(0.02);
    rig
}

fn comparing(current: &str, other: &str, mode: Mode) -> Rig {
    let mut rig = comparing_with(current, other, Options::default());
    set_mode(&mut rig, mode);
    rig
}

fn set_mode(rig: &mut Rig, mode: Mode) {
    rig.execute(Command::Comparison(ComparisonCommand::SetMode(mode)));
}

/// Returns the red of each pixel in the top row of the picture.
fn reds(rig: &Rig) -> Vec<u8> {
    let pixels = pixels_of(rig.session.image().unwrap());
    pixels.chunks(4).take(8).map(|pixel| pixel[0]).collect()
}

#[track_caller]
fn assert_black(rig: &Rig, after: &str) {
    let pixels = pixels_of(rig.session.image().unwrap());
    assert!(
        pixels.chunks(4).all(|pixel| pixel[..3] == [0; 3]),
        "after {after}: {pixels:?}"
    );
}

#[test]
fn the_wipe_has_the_other_shader_on_its_left_and_follows_the_pointer() {
    let mut rig = comparing_with(&showing("10, 0, 0"), &showing("20, 0, 0"), Options::default());
    assert_eq!(reds(&rig), [20, 20, 20, 255, 255, 10, 10, 10]);
    rig.execute(Input::PointerMoved {
        pixel: [6.0, 0.0],
        is_over_picture: true,
        movement: [0.0; 2],
    });
    assert_eq!(reds(&rig), [20, 20, 20, 20, 20, 255, 255, 10]);
    let labels = rig.session.comparison().unwrap().side_labels(rig.session.current());
    let labels = labels.unwrap().map(|label| (label.name, label.frame_time.is_some()));
    assert_eq!(labels, [("b.glsl".into(), true), ("a.glsl".into(), true)]);
}

#[test]
fn the_wipe_key_goes_through_the_modes_and_the_gain_amplifies_the_difference() {
    let mut rig = comparing_with(&showing("10, 7, 5"), &showing("12, 6, 5"), Options::default());
    for color in [[32, 16, 0], [12, 6, 5], [10, 7, 5], [12, 6, 5], [32, 16, 0]] {
        rig.execute(ShaderCommand::ToggleWipe);
        assert_eq!(rig.color(), color);
    }
    rig.execute(Command::Comparison(ComparisonCommand::SetGain(100)));
    assert_eq!(rig.color(), [200, 100, 0]);
}

#[test]
fn equal_shaders_have_a_black_difference_whatever_the_clock_and_the_input_do() {
    let loop_range = LoopRange { start: 0.1, end: 0.2 };
    let commands = [
        ShaderCommand::Input(Input::ButtonPressed { pixel: [3.0, 2.0] }),
        ShaderCommand::SetSpeed(3.0),
        ShaderCommand::TogglePause,
        ShaderCommand::StepFrames(-2),
        ShaderCommand::Seek(1.5),
        ShaderCommand::Input(Input::ButtonReleased),
        ShaderCommand::TogglePause,
        ShaderCommand::Restart,
        ShaderCommand::SetLoop(Some(loop_range)),
    ];
    for shader in [RESTLESS, INTEGRATOR] {
        let mut rig = comparing(shader, shader, Mode::Difference);
        for command in &commands {
            let image = rig.session.image().unwrap().id();
            rig.execute(command.clone());
            for _ in 0..5 {
                rig.play(0.02);
                assert_black(&rig, &format!("{command:?}"));
            }
            let is_paused = rig.shader().transport().is_paused();
            assert!(is_paused || rig.session.image().unwrap().id() != image, "{command:?}");
        }
    }
}

#[test]
fn the_other_shader_moves_although_the_current_one_is_static() {
    let mut rig = comparing(&showing("0, 0, 0"), CLOCK, Mode::OtherAlone);
    rig.play(0.5);
    assert_eq!(rig.red(), 5);
    rig.execute(ShaderCommand::TogglePause);
    rig.execute_and_show(ShaderCommand::Seek(3.0));
    assert_eq!(rig.red(), 30);

    let mut rig = comparing(&showing("0, 0, 0"), &showing("iMouse.x, 0, 0"), Mode::OtherAlone);
    rig.execute_and_show(Input::ButtonPressed { pixel: [6.0, 2.0] });
    assert_eq!(rig.red(), 6);
}

#[test]
fn an_other_shader_with_state_replays_to_the_frame_of_a_current_one_without() {
    let mut rig = comparing(CLOCK, COUNTER, Mode::OtherAlone);
    rig.execute(ShaderCommand::TogglePause);
    for (time, count) in [(2.0, 121), (0.5, 31)] {
        rig.execute_and_show(ShaderCommand::Seek(time));
        assert_eq!(rig.red(), count);
    }
}

#[test]
fn a_simulation_that_joins_late_catches_up_with_the_same_input() {
    let mut rig = comparing(INTEGRATOR, "broken", Mode::Difference);
    rig.play(0.1);
    rig.execute(Input::ButtonPressed { pixel: [3.0, 2.0] });
    rig.play(0.1);
    rig.save("b.glsl", INTEGRATOR);
    rig.wait_for_color([0; 3]);
    rig.play(0.1);
    assert_black(&rig, "catching up");
}

#[test]
fn a_value_reaches_a_parameter_of_the_same_name_and_default() {
    let shader = |green_default: u8| {
        let parameters =
            format!("uniform float red = 1.; // [0, 255]\nuniform float green = {green_default}.; // [0, 255]");
        format!("{parameters}\n{}", showing("red, green, 0"))
    };
    let mut options = Options::default();
    options.load.settings = vec![Setting::new("red", "50"), Setting::new("green", "60")];
    let mut rig = comparing_with(&shader(2), &shader(3), options);
    set_mode(&mut rig, Mode::OtherAlone);
    assert_eq!(rig.color(), [50, 3, 0]);
    rig.set("red", "70");
    rig.play(0.5);
    assert_eq!(rig.color(), [70, 3, 0]);
}

#[test]
fn an_error_in_the_other_shader_is_shown_while_the_current_one_plays_on() {
    let endless = "void mainImage(out vec4 O, vec2 P) { O = vec4(0); while (O.x < 1.) O.y += iTime; }";
    for broken in ["broken", endless] {
        let mut rig = comparing(CLOCK, broken, Mode::Difference);
        rig.play(0.5);
        assert_eq!(rig.red(), 5);
        assert!(rig.shader().error().is_none());
        assert!(
            !rig.shader().is_leader(),
            "the current shader may lower its quality again"
        );
        assert!(rig.session.shown_error().unwrap().to_string().contains("b.glsl"));
        rig.save("b.glsl", CLOCK);
        rig.wait_for_color([0; 3]);
        assert!(rig.session.shown_error().is_none());
    }
}

#[test]
fn the_other_shader_plays_alone_until_the_current_one_works() {
    let mut rig = comparing("broken", &showing("9, 0, 0"), Mode::Difference);
    assert_eq!(rig.red(), 9);
    rig.save("a.glsl", &showing("8, 0, 0"));
    rig.wait_for_color([16, 0, 0]);
}

#[test]
fn a_screenshot_holds_the_current_shader_alone() {
    let mut rig = comparing(&showing("10, 0, 0"), &showing("20, 0, 0"), Mode::Wipe);
    rig.execute(Command::Screenshot(ScreenshotSize::AsShown));
    let screenshot = image::open(rig.wait_for_file()).unwrap().into_rgb8();
    assert!(screenshot.pixels().all(|pixel| pixel.0 == [10, 0, 0]));
}

#[test]
fn a_comparison_outlives_a_lost_gpu_and_ends_with_its_shader() {
    let mut rig = comparing(&showing("10, 0, 0"), &showing("12, 0, 0"), Mode::Difference);
    rig.adapter.lose_device();
    rig.play(5.0);
    rig.wait_for_color([32, 0, 0]);
    assert!(rig.session.shown_error().is_none());
    rig.execute(Command::OpenFile(rig.path("b.glsl")));
    assert_eq!(rig.red(), 12);
    assert!(rig.session.comparison().is_none());
}
