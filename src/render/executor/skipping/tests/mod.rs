//! Tests of which steps are skipped. The `Rig` also checks after each frame that skipping has changed no contents.

mod model;
mod random;
mod rig;

use self::model::PARAMETER;
use self::rig::{A, B, C, CANVAS_SIZE, CUBE, Rig, buffer, dispatch, plan, storage_use};
use crate::plan::Resource::{Keyboard, Stream, Target};
use crate::plan::{Step, StreamId};
use crate::render::Frame;

const NOTHING: [usize; 0] = [];

/// Returns frame `number` of a playback at two frames a second.
fn frame(number: u32) -> Frame {
    Frame {
        number,
        time: f64::from(number) / 2.0,
        ..Frame::default()
    }
}

/// Returns the steps that each of the first four frames draws before the image pass.
fn drawn_steps(steps: Vec<Step>) -> [Vec<usize>; 4] {
    let mut rig = Rig::new(plan(steps));
    [0, 1, 2, 3].map(|number| rig.draw(&frame(number)))
}

#[test]
fn a_chain_of_baked_buffers_and_cubemaps_is_drawn_once() {
    let steps = vec![buffer(A, &[]), buffer(CUBE, &[Target(A)]), buffer(B, &[Target(CUBE)])];
    assert_eq!(drawn_steps(steps), [vec![0, 1, 2], vec![], vec![], vec![]]);
}

#[test]
fn a_change_redraws_only_the_steps_that_depend_on_it() {
    let keyboard = Keyboard { has_release_row: false };
    let mut steps = vec![buffer(A, &[]), buffer(B, &[keyboard]), buffer(C, &[Target(A)])];
    steps[0].traits.uniforms.mouse = true;
    steps[2].traits.uniforms.parameters.insert(0);
    let mut rig = Rig::new(plan(steps));
    rig.draw(&frame(0));

    let mut next = frame(1);
    next.mouse[0] = -0.0;
    assert_eq!(rig.draw(&next), [0, 2]);
    next.keyboard.set(0, true);
    assert_eq!(rig.draw(&next), [1]);
    next.set_parameter(PARAMETER, &[f32::NAN]);
    assert_eq!(rig.draw(&next), [2]);
    assert_eq!(rig.draw(&next), NOTHING);
}

#[test]
fn a_step_that_reads_a_video_is_drawn_for_each_of_its_frames() {
    let steps = vec![buffer(A, &[Stream(StreamId(0))])];
    assert_eq!(drawn_steps(steps), [vec![0], vec![], vec![0], vec![]]);
}

#[test]
fn a_step_that_discards_is_drawn_into_both_sides_and_its_reader_once() {
    let mut steps = vec![buffer(A, &[]), buffer(B, &[Target(A)])];
    steps[0].traits.discards = true;
    assert_eq!(drawn_steps(steps), [vec![0, 1], vec![0], vec![], vec![]]);
}

#[test]
fn a_step_that_reads_a_later_one_is_drawn_until_it_has_seen_the_result() {
    let steps = vec![buffer(A, &[Target(B)]), buffer(B, &[])];
    assert_eq!(drawn_steps(steps), [vec![0, 1], vec![0, 1], vec![], vec![]]);
}

#[test]
fn steps_that_share_a_target_are_drawn_but_their_reader_is_skipped() {
    let steps = vec![buffer(A, &[]), buffer(A, &[Target(A)]), buffer(B, &[Target(A)])];
    assert_eq!(drawn_steps(steps)[1..], [[0, 1]; 3]);
}

#[test]
fn feedback_is_skipped_only_when_its_frame_is_drawn_again() {
    let mut rig = Rig::new(plan(vec![buffer(A, &[Target(A)])]));
    for number in 0..4 {
        assert_eq!(rig.draw(&frame(number)), [0]);
    }
    rig.roll_back();
    assert_eq!(rig.draw(&frame(3)), NOTHING);
    assert_eq!(rig.draw(&frame(4)), [0]);
}

#[test]
fn a_step_that_reads_storage_is_drawn_when_the_storage_has_been_written() {
    let mut reader = buffer(A, &[]);
    reader.storages = storage_use(false);
    assert_eq!(drawn_steps(vec![dispatch(true), reader.clone()])[1], NOTHING);
    assert_eq!(drawn_steps(vec![dispatch(false), reader])[1], [0, 1]);
}

#[test]
fn a_step_with_side_effects_is_always_drawn() {
    let mut steps = vec![buffer(A, &[]), buffer(B, &[]), buffer(C, &[])];
    steps[0].storages = storage_use(true);
    steps[1].traits.is_measurement = true;
    assert_eq!(drawn_steps(steps)[3], [0, 1]);
}

#[test]
fn a_buffer_that_is_copied_to_the_canvas_is_always_drawn() {
    let mut plan = plan(vec![buffer(B, &[]), buffer(A, &[Target(B)])]);
    plan.steps[2].traits.is_internal = true;
    let mut rig = Rig::new(plan);
    rig.draw(&frame(0));
    assert_eq!(rig.draw(&frame(1)), [1]);
}

#[test]
fn a_repeat_of_frame_0_redraws_only_the_steps_that_can_see_the_clear() {
    let mut rig = Rig::new(plan(vec![buffer(A, &[]), buffer(B, &[Target(B)])]));
    rig.draw(&frame(0));
    assert_eq!(rig.draw(&frame(0)), [1]);
}

#[test]
fn a_cancelled_frame_loses_only_the_buffers_that_it_draws() {
    let mut steps = vec![buffer(A, &[]), buffer(B, &[])];
    steps[1].traits.uniforms.time = true;
    let mut rig = Rig::new(plan(steps));
    rig.draw(&frame(0));
    rig.cancel(&frame(1), 1);
    assert_eq!(rig.draw(&frame(1)), [1]);
}

#[test]
fn a_resize_keeps_a_cubemap_and_an_error_keeps_nothing() {
    let mut rig = Rig::new(plan(vec![buffer(A, &[]), buffer(CUBE, &[])]));
    rig.draw(&frame(0));
    rig.skipper.resize(&rig.plan, [4, 4], CANVAS_SIZE);
    assert_eq!(rig.draw(&frame(1)), [0]);
    rig.skipper.forget_all(&rig.plan);
    assert_eq!(rig.draw(&frame(2)), [0, 1]);
}
