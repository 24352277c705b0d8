//! Going from one shader to the next.

use super::rig::{Rig, showing};
use crate::LoadOptions;
use crate::viewer::command::Direction;
use crate::viewer::command::{Command, ShaderCommand};
use crate::viewer::{Options, load_transition};

const RED: [u8; 3] = [200, 0, 0];
const GREEN: [u8; 3] = [0, 200, 0];

/// Opens a red shader, followed by the files in `between` and by a green shader.
fn red_then_green(between: &[(&str, &str)], options: Options) -> Rig {
    let red = showing("200, 0, 0");
    let green = showing("0, 200, 0");
    let files = [&[("red.glsl", &*red)], between, &[("green.glsl", &*green)]].concat();
    Rig::with_files(&files, files.len(), options)
}

fn every(seconds: f64) -> Options {
    Options {
        every: Some(seconds),
        ..Options::default()
    }
}

#[test]
fn each_shader_gets_its_turn_and_the_list_goes_round() {
    let mut rig = red_then_green(&[], every(6.0));
    for color in [RED, GREEN, RED] {
        rig.play(0.1);
        assert_eq!(rig.color(), color);
        rig.play(5.8);
        assert_eq!(rig.color(), color);
        rig.play(0.1);
    }
}

#[test]
fn the_playlist_waits_while_the_editor_has_the_focus() {
    let mut rig = red_then_green(&[], every(6.0));
    rig.window.studio.is_editing = true;
    rig.play(8.0);
    assert_eq!(rig.color(), RED);
    rig.window.studio.is_editing = false;
    rig.play(0.1);
    assert_eq!(rig.color(), GREEN);
}

#[test]
fn a_restart_after_a_late_start_does_not_stall_the_playlist() {
    let options = Options {
        time: 1000.0,
        ..every(6.0)
    };
    let mut rig = red_then_green(&[], options);
    rig.play(1.0);
    rig.execute(ShaderCommand::Restart);
    rig.play(5.1);
    assert_eq!(rig.color(), GREEN);
}

#[test]
fn a_pause_holds_the_playlist() {
    let mut rig = red_then_green(&[], every(6.0));
    rig.play(5.0);
    rig.execute(ShaderCommand::TogglePause);
    rig.play(60.0);
    assert_eq!(rig.color(), RED);
    rig.execute(ShaderCommand::TogglePause);
    rig.play(1.1);
    assert_eq!(rig.color(), GREEN);
}

#[test]
fn a_broken_entry_is_skipped_in_either_direction() {
    let mut rig = red_then_green(&[("broken.glsl", "broken")], Options::default());
    rig.execute(Command::Step(Direction::Forwards));
    assert_eq!(rig.color(), GREEN);
    assert!(rig.notice().contains("broken.glsl"), "{}", rig.notice());
    rig.execute(Command::Step(Direction::Backwards));
    assert_eq!(rig.color(), RED);
}

#[test]
fn a_fade_blends_the_two_shaders_and_then_lets_go_of_the_outgoing_one() {
    let options = Options {
        fade: 2.0,
        transition: Some(load_transition(None, &LoadOptions::default()).unwrap()),
        ..Options::default()
    };
    let mut rig = red_then_green(&[], options);
    rig.execute(Command::Step(Direction::Forwards));
    rig.play(1.0);
    let [red, green, _] = rig.color();
    assert!(red.abs_diff(green) < 10 && red > 50, "{red} {green}");
    rig.play(1.1);
    assert_eq!(rig.color(), GREEN);
    assert!(!rig.session.transition.is_active());
}

#[test]
fn a_shader_gets_its_values_back_and_starts_from_time_zero() {
    let tinted = format!(
        "uniform float level; // 0 [0, 255]\n{}",
        showing("level, iTime * 10., 0")
    );
    let files = [("a.glsl", &*tinted), ("b.glsl", &*showing("0, 0, 9"))];
    let mut rig = Rig::with_files(&files, 2, Options::default());
    rig.set("level", "99");
    rig.play(3.0);
    rig.execute(Command::Step(Direction::Forwards));
    assert_eq!(rig.color(), [0, 0, 9]);
    rig.execute(Command::Step(Direction::Forwards));
    assert_eq!(rig.color(), [99, 0, 0]);
}
