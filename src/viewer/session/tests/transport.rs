//! Pausing, seeking, stepping and looping.

use super::rig::{CLOCK, COUNTER, Rig, showing};
use crate::viewer::Options;
use crate::viewer::command::LoopRange;
use crate::viewer::command::{Command, ShaderCommand};

fn paused() -> Options {
    Options {
        paused: true,
        ..Options::default()
    }
}

#[test]
fn a_pause_stops_the_time_and_the_frames_and_playing_goes_on_from_there() {
    let mut rig = Rig::open(CLOCK, Options::default());
    rig.play(1.0);
    rig.execute_and_show(ShaderCommand::TogglePause);
    let paused_frame = rig.shader().frame_number();
    rig.play(30.0);
    assert_eq!((rig.red(), rig.shader().frame_number()), (10, paused_frame));

    rig.execute(ShaderCommand::TogglePause);
    rig.play(0.5);
    assert_eq!(rig.red(), 15);
}

#[test]
fn a_tapped_beat_runs_on_through_a_pause() {
    let mut rig = Rig::open(&showing("round(iBeat), 0, 0"), paused());
    rig.execute(Command::Tap(rig.now));
    rig.play(5.0);
    rig.execute_and_show(ShaderCommand::TogglePause);
    assert_eq!(rig.red(), 10);
}

#[test]
fn a_seek_without_state_draws_only_its_own_frame() {
    let mut rig = Rig::open(CLOCK, paused());
    rig.execute_and_show(ShaderCommand::Seek(20.0));
    assert_eq!((rig.red(), rig.shader().frame_number()), (200, 1200));
}

#[test]
fn a_seek_with_state_replays_forwards_and_backwards() {
    let mut rig = Rig::open(COUNTER, paused());
    for (time, count) in [(2.0, 121), (0.5, 31), (0.5, 31), (3.0, 181), (0.0, 1)] {
        rig.execute_and_show(ShaderCommand::Seek(time));
        assert_eq!(rig.red(), count, "at {time} s");
    }
}

#[test]
fn stepping_moves_a_simulation_by_single_frames() {
    let mut rig = Rig::open(COUNTER, paused());
    for (frames, count) in [(1, 2), (10, 12), (-1, 11), (-100, 1)] {
        rig.execute_and_show(ShaderCommand::StepFrames(frames));
        assert_eq!(rig.red(), count, "after {frames} frames");
    }
}

#[test]
fn a_step_counts_from_a_frame_that_is_still_being_drawn() {
    let mut rig = Rig::open(COUNTER, paused());
    rig.execute_and_show(ShaderCommand::StepFrames(5));
    rig.execute_and_show(ShaderCommand::Seek(0.0));
    rig.session.execute(ShaderCommand::StepFrames(1).into(), rig.now);
    rig.update();
    assert_eq!(rig.shader().frames_in_flight(), 1);
    rig.execute_and_show(ShaderCommand::StepFrames(1));
    assert_eq!(rig.shader().frame_number(), 2);
}

#[test]
fn a_restart_empties_the_buffers_and_goes_to_time_zero() {
    let mut rig = Rig::open(COUNTER, Options::default());
    rig.play(1.0);
    rig.execute_and_show(ShaderCommand::TogglePause);
    rig.execute_and_show(ShaderCommand::Restart);
    assert_eq!((rig.red(), rig.shader().time(rig.now)), (1, 0.0));
}

#[test]
fn a_loop_goes_back_to_its_start() {
    let mut rig = Rig::open(CLOCK, Options::default());
    rig.execute(ShaderCommand::SetLoop(Some(LoopRange { start: 1.0, end: 2.0 })));
    rig.play(3.5);
    assert_eq!(rig.red(), 15);
}

#[test]
fn speed_scales_the_clock_inside_a_loop() {
    let mut rig = Rig::open(CLOCK, Options::default());
    rig.execute(ShaderCommand::SetLoop(Some(LoopRange { start: 0.0, end: 4.0 })));
    rig.execute(ShaderCommand::SetSpeed(4.0));
    rig.play(0.5);
    // At this speed, the last frame may be up to 0.07 s old.
    assert!((19..=20).contains(&rig.red()), "{}", rig.red());
    rig.play(0.8);
    assert!((11..=12).contains(&rig.red()), "{}", rig.red());
}

#[test]
fn a_changed_parameter_restarts_only_the_buffer_that_asks_for_it() {
    let accumulator = "#iChannel0 \"self\"
#iRestart
void mainImage(out vec4 O, vec2 P) { O = texelFetch(iChannel0, ivec2(0), 0) + 1.; }";
    let image = format!(
        "#iChannel0 \"sum.glsl\"
#iStorage uint count[1]
#iCompute add 1
uniform float gain; // 0 [0, 1]
void add() {{ count[0]++; }}
{}",
        showing("texelFetch(iChannel0, ivec2(0), 0).x + gain * 1e-9, count[0], iFrame")
    );
    let mut rig = Rig::with_files(&[("a.glsl", &image), ("sum.glsl", accumulator)], 1, paused());
    rig.execute_and_show(ShaderCommand::StepFrames(9));
    assert_eq!(rig.color(), [10, 10, 9]);
    rig.set("gain", "1");
    assert_eq!(rig.color(), [1, 10, 9]);
    rig.execute_and_show(ShaderCommand::StepFrames(2));
    assert_eq!(rig.color(), [3, 12, 11]);
}
