//! Plays random plans with random input, rollbacks and cancellations.

use super::model::{PARAMETER, hash};
use super::rig::{A, B, C, CUBE, Rig, buffer, dispatch, plan, storage_use};
use crate::plan::{Resource, Step, StreamId, TargetId};
use crate::render::Frame;

const BUFFERS: [TargetId; 4] = [A, B, C, CUBE];
const PLAN_COUNT: u64 = 600;
const ACTIONS_PER_PLAN: usize = 40;

/// A reproducible source of random numbers.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = hash(self.0);
        self.0 as usize % limit
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }
}

fn random_step(random: &mut Random) -> Step {
    if random.one_in(8) {
        return dispatch(random.one_in(2));
    }
    let mut resources = Vec::new();
    for _ in 0..random.below(3) {
        resources.push(match random.below(6) {
            0 => Resource::Keyboard { has_release_row: false },
            1 => Resource::Stream(StreamId(0)),
            _ => Resource::Target(BUFFERS[random.below(BUFFERS.len())]),
        });
    }
    let mut step = buffer(BUFFERS[random.below(BUFFERS.len())], &resources);
    step.restarts = random.one_in(6);
    if random.one_in(4) {
        step.storages = storage_use(random.one_in(4));
    }
    let traits = &mut step.traits;
    traits.discards = random.one_in(3);
    traits.is_measurement = random.one_in(12);
    traits.uniforms.time = random.one_in(6);
    traits.uniforms.number = random.one_in(8);
    traits.uniforms.mouse = random.one_in(3);
    if random.one_in(3) {
        traits.uniforms.parameters.insert(0);
    }
    step
}

/// Changes at most one input of `frame`. Each input has few values, so that it often returns to an earlier one.
fn change_input(random: &mut Random, frame: &mut Frame) {
    match random.below(12) {
        0 => frame.mouse[0] = random.below(2) as f32,
        1 => frame.set_parameter(PARAMETER, &[random.below(2) as f32]),
        2 => frame.keyboard.set(0, random.one_in(2)),
        3 => frame.restarted = frame.number,
        4..8 => frame.time = random.below(4) as f64 / 2.0,
        _ => {}
    }
}

#[test]
fn skipping_never_changes_any_texture_or_storage() {
    let mut skip_count = 0;
    for seed in 0..PLAN_COUNT {
        let random = &mut Random(seed);
        let step_count = 1 + random.below(4);
        let mut plan = plan((0..step_count).map(|_| random_step(random)).collect());
        plan.storages[0].is_cleared = random.one_in(4);
        let mut rig = Rig::new(plan);
        let mut frame = Frame::default();
        for _ in 0..ACTIONS_PER_PLAN {
            change_input(random, &mut frame);
            match random.below(12) {
                0 | 1 => rig.cancel(&frame, random.below(step_count + 1)),
                2 | 3 => {
                    rig.draw(&frame);
                    rig.roll_back();
                }
                4 if random.one_in(3) => {
                    frame.number = 0;
                    frame.restarted = 0;
                }
                _ => {
                    rig.draw(&frame);
                    frame.number += 1;
                }
            }
        }
        skip_count += rig.skip_count;
    }
    assert!(skip_count > 10_000, "only {skip_count} steps were skipped");
}
