//! How many frames are drawn in a second.

use super::rig::{CLOCK, COUNTER, Rig, showing};
use crate::viewer::Options;
use crate::viewer::RecordingFormat;
use crate::viewer::command::Command;

fn open_on_screen(shader: &str, screen_rate: Option<f64>, fps: Option<f64>) -> Rig {
    let options = Options {
        fps,
        record_as: RecordingFormat::Gif,
        ..Options::default()
    };
    let mut rig = Rig::open(shader, options);
    rig.window.screen_rate = screen_rate;
    rig
}

fn frames_in_a_second(rig: &mut Rig) -> u32 {
    // The second starts between two frames, so that rounding cannot move one across its ends.
    rig.play(0.103);
    let first = rig.shader().frame_number();
    rig.play(1.0);
    rig.shader().frame_number() - first
}

#[test]
fn a_shader_without_state_follows_the_screen() {
    for (screen_rate, frames) in [(Some(144.0), 144), (Some(50.0), 50), (None, 60)] {
        let mut rig = open_on_screen(CLOCK, screen_rate, None);
        assert_eq!(frames_in_a_second(&mut rig), frames);
    }
}

#[test]
fn a_shader_with_state_steps_sixty_times_a_second_on_a_faster_screen() {
    let mut rig = open_on_screen(COUNTER, Some(144.0), None);
    assert_eq!(frames_in_a_second(&mut rig), 60);
}

#[test]
fn a_given_frame_rate_is_the_cap() {
    for shader in [CLOCK, COUNTER] {
        let mut rig = open_on_screen(shader, Some(144.0), Some(30.0));
        assert_eq!(frames_in_a_second(&mut rig), 30);
    }
}

#[test]
fn a_recording_has_sixty_frames_a_second_on_a_faster_screen() {
    let mut rig = open_on_screen(CLOCK, Some(144.0), None);
    rig.execute(Command::ToggleRecording);
    assert_eq!(frames_in_a_second(&mut rig), 60);
}

#[test]
fn a_picture_that_cannot_change_is_drawn_once_and_sets_no_timer() {
    let mut rig = open_on_screen(&showing("1, 2, 3"), Some(144.0), None);
    assert_eq!(frames_in_a_second(&mut rig), 0);
    assert_eq!(rig.settle(), None);
}

#[test]
fn a_hidden_window_draws_nothing_while_its_time_goes_on() {
    let mut rig = open_on_screen(CLOCK, None, None);
    rig.window.is_visible = false;
    rig.play(2.0);
    assert_eq!(rig.shader().frame_number(), 0);
    rig.window.is_visible = true;
    rig.settle();
    assert_eq!(rig.red(), 20);
}
