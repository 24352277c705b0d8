//! Saves, errors and parameter values.

use super::rig::{COUNTER, Rig, showing};
use crate::viewer::Options;
use crate::viewer::command::Direction;
use crate::viewer::command::{Command, ShaderCommand};
use crate::{LoadOptions, Setting};

fn with_level(default: u32) -> String {
    format!(
        "const float LEVEL = {default}.; // [0, 255]\n{}",
        showing("LEVEL, 0, 0")
    )
}

fn break_file(rig: &mut Rig) {
    rig.save("a.glsl", "broken");
    rig.wait_until(|rig| rig.shader().error().is_some());
    rig.settle();
}

#[test]
fn a_save_keeps_the_time_and_the_state_and_takes_no_step() {
    let mut rig = Rig::open(COUNTER, Options::default());
    rig.play(0.5);
    rig.execute_and_show(ShaderCommand::TogglePause);
    let count = rig.red();
    rig.save("a.glsl", &COUNTER.replace("count[0], 0, 0", "count[0], count[0], 0"));
    rig.wait_for_color([count, count, 0]);
    rig.execute_and_show(ShaderCommand::StepFrames(1));
    assert_eq!(rig.color(), [count + 1, count + 1, 0]);
}

#[test]
fn a_broken_save_keeps_the_last_good_version_playing_until_it_is_fixed() {
    let mut rig = Rig::open(&showing("iTime * 10., 0, 0"), Options::default());
    break_file(&mut rig);
    rig.play(2.0);
    assert_eq!(rig.color(), [20, 0, 0]);

    rig.execute_and_show(ShaderCommand::TogglePause);
    rig.save("a.glsl", &showing("0, iTime * 10., 0"));
    rig.wait_for_color([0, 20, 0]);
    assert!(rig.shader().error().is_none());
}

#[test]
fn a_slider_moves_the_last_good_version_of_a_broken_file() {
    let mut rig = Rig::open(&with_level(10), Options::default());
    break_file(&mut rig);
    rig.window.studio.is_shown = true;
    rig.settle();
    rig.set("LEVEL", "99");
    assert_eq!(rig.red(), 99);
    rig.play(1.0);
    assert_eq!(rig.red(), 99);
    assert!(rig.shader().error().is_some());
}

#[test]
fn a_parameter_can_be_set_after_an_edit_of_it_was_followed_by_an_error() {
    let mut rig = Rig::open(&with_level(10), Options::default());
    rig.window.studio.is_shown = true;
    rig.settle();
    rig.save("a.glsl", &with_level(20));
    rig.wait_until(|rig| !rig.shader().live_values().0.is_empty() || rig.red() == 20);
    break_file(&mut rig);
    rig.set("LEVEL", "99");
    assert_eq!(rig.red(), 99);
}

#[test]
fn a_value_for_a_broken_file_survives_a_visit_to_the_gallery() {
    let options = Options {
        load: LoadOptions {
            settings: vec![Setting::new("LEVEL", "99")],
            ..LoadOptions::default()
        },
        ..Options::default()
    };
    let mut rig = Rig::open("broken", options);
    rig.session.execute(Command::Step(Direction::Forwards), rig.now);
    assert!(rig.shader().path().to_string_lossy().starts_with("gallery:"));
    rig.execute(Command::Step(Direction::Backwards));
    rig.save("a.glsl", &with_level(10));
    rig.wait_for_color([99, 0, 0]);
}

#[test]
fn a_notice_has_its_hint_on_a_line_of_its_own() {
    let playlist = [("a.glsl", &*showing("1, 0, 0")), ("b.glsl", "broken")];
    let mut rig = Rig::with_files(&playlist, 2, Options::default());
    rig.wait_until(|rig| !rig.notice().is_empty());
    let last_line = rig.notice().lines().last().unwrap();
    assert!(rig.notice().lines().count() > 1, "{}", rig.notice());
    assert!(
        last_line.contains("skipping") && !last_line.contains("\\n"),
        "{last_line}"
    );
}
