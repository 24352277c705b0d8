//! Runs lowered frames on a model of the GPU, in which every texture and every buffer is one number.

use std::collections::HashMap;

use super::*;
use crate::plan::{
    Binding, Channel, Dispatch, Extent, Filter, Formula, ProgramTraits, Resource, Sampling, Size, Stage, StepKind,
    Storage, StorageUse, Target, TargetFormat, TargetKey, Wrap,
};

const CANVAS: TargetId = TargetId(0);
const FEEDBACK: TargetId = TargetId(1);
const UNUSED: TargetId = TargetId(2);
const COUNTER: StorageId = StorageId(0);
const SCRATCH: StorageId = StorageId(1);
const READ_ONLY: StorageId = StorageId(2);

const DISPATCH_STEP: usize = 0;
const FEEDBACK_STEP: usize = 1;

fn step(kind: StepKind, target: TargetId) -> Step {
    Step {
        name: String::new(),
        kind,
        target,
        stage: Stage::Fragment,
        dispatch: None,
        adaptive_unit: None,
        storages: Vec::new(),
        channels: Vec::new(),
        bindings: Vec::new(),
        traits: ProgramTraits::default(),
        guarded_loops: Vec::new(),
        trace_layout: None,
        restarts: false,
    }
}

/// Returns a plan with a dispatch that writes two storages and reads a third, a buffer that reads itself, and an image.
fn simulation() -> Plan {
    let target = |key| Target {
        key,
        shape: Shape::Flat,
        size: Size::Canvas,
        format: TargetFormat::Float,
        mipmapped: false,
        is_storage: false,
    };
    let mut dispatch = step(StepKind::Buffer, UNUSED);
    dispatch.dispatch = Some(Dispatch {
        invocations: [1.0; 3].map(Formula::Number),
        workgroup_size: [1; 3],
        repeats: 1,
        runs_once: false,
        is_top_down: false,
        location: None,
    });
    for id in [COUNTER, SCRATCH, READ_ONLY] {
        dispatch.storages.push(StorageUse {
            slot: id.0,
            id,
            is_written: id != READ_ONLY,
        });
    }
    let mut feedback = step(StepKind::Buffer, FEEDBACK);
    feedback.channels.push(Channel {
        resource: Resource::Target(FEEDBACK),
        sampling: Sampling::without_mipmaps(Filter::Nearest, Wrap::Clamp),
        reports_size: true,
        is_replaceable: false,
    });
    feedback.bindings.push(Binding::Texture {
        channel: 0,
        shape: Shape::Flat,
        is_filtered: false,
    });
    let mut storages =
        ["counter", "scratch", "table"].map(|name| Storage::new(name, Extent::MaxBytes(128 << 20), None));
    storages[SCRATCH.0].is_cleared = true;
    let keys = [TargetKey::Canvas, TargetKey::Named("a".into()), TargetKey::Unused];
    Plan {
        targets: keys.map(target).into(),
        storages: storages.into(),
        steps: vec![dispatch, feedback, step(StepKind::Image, CANVAS)],
        ..Plan::default()
    }
}

/// The model. Each draw of the dispatch adds 1 to the counter, and each draw of the buffer adds 1 to its last frame.
struct Model {
    plan: Plan,
    sequencer: Sequencer,
    counter: u32,
    sides: [u32; 2],
    front: usize,
    marked_front: usize,
    saved_counter: HashMap<Backup, u32>,
    saved_feedback: u32,
    log: Vec<RenderCommand>,
}

impl Model {
    const MAX_REPLAY: usize = 100;

    fn new(plan: Plan) -> Self {
        let mut sequencer = Sequencer::default();
        sequencer.change_plan(&plan, &vec![None; plan.storages.len()], false);
        Self {
            plan,
            sequencer,
            counter: 0,
            sides: [0; 2],
            front: 0,
            marked_front: 0,
            saved_counter: HashMap::new(),
            saved_feedback: 0,
            log: Vec::new(),
        }
    }

    fn run(&mut self, commands: &[RenderCommand]) {
        for &command in commands {
            self.log.push(command);
            match command {
                RenderCommand::Draw(call) if call.step == DISPATCH_STEP => self.counter += 1,
                RenderCommand::Draw(call) if call.step == FEEDBACK_STEP => {
                    self.sides[1 - self.front] = self.sides[self.front] + 1;
                }
                RenderCommand::SwapTarget(FEEDBACK) => self.front = 1 - self.front,
                RenderCommand::ClearTarget(FEEDBACK) => self.sides = [0; 2],
                RenderCommand::MarkTargets => self.marked_front = self.front,
                RenderCommand::RewindTargets => self.front = self.marked_front,
                RenderCommand::SaveTarget(FEEDBACK) => self.saved_feedback = self.sides[self.front],
                RenderCommand::RestoreTarget(FEEDBACK) => self.sides[self.front] = self.saved_feedback,
                RenderCommand::ClearStorage(COUNTER) => self.counter = 0,
                RenderCommand::SaveStorage(COUNTER, backup) => drop(self.saved_counter.insert(backup, self.counter)),
                RenderCommand::RestoreStorage(COUNTER, backup) => self.counter = self.saved_counter[&backup],
                _ => {}
            }
        }
    }

    fn lower(&mut self, frame: Frame, rollback: Rollback) -> Vec<RenderCommand> {
        let inputs = Arc::new(FrameInputs {
            frame,
            ..FrameInputs::default()
        });
        self.sequencer
            .lower_frame(&self.plan, &inputs, rollback, Self::MAX_REPLAY)
    }

    fn draw(&mut self, number: u32, rollback: Rollback) {
        if let Some(owed) = self.sequencer.owed_before(number) {
            self.draw(owed.frame.number, rollback);
        }
        let commands = self.lower(frame(number), rollback);
        self.run(&commands);
    }

    fn play(&mut self, numbers: std::ops::Range<u32>, rollback: Rollback) {
        for number in numbers {
            self.draw(number, rollback);
        }
    }

    /// Runs the first `command_count` commands of a frame, and then aborts it.
    fn cancel_after(&mut self, number: u32, command_count: usize) {
        let commands = self.lower(frame(number), Rollback::Expected);
        let first_draw = commands
            .iter()
            .position(|command| matches!(command, RenderCommand::Draw(_)));
        let end = commands.len().min(first_draw.unwrap() + command_count);
        self.run(&commands[..end]);
        let (undo, owed) = self.sequencer.abort().unwrap();
        self.undo(undo, owed);
    }

    /// Returns how many frames were replayed.
    fn roll_back(&mut self) -> usize {
        let (undo, rolled_back) = self.sequencer.roll_back().unwrap();
        let replayed = undo.replay.len();
        self.undo(undo, Some(rolled_back));
        replayed
    }

    fn undo(&mut self, undo: Undo, owed: Option<Arc<FrameInputs>>) {
        self.run(&undo.commands);
        for inputs in undo.replay {
            let commands = self.lower(inputs.frame.clone(), Rollback::Possible);
            self.run(&commands);
        }
        self.sequencer.finish_undo(owed);
    }

    /// Returns how many frames the storage and the buffer have each seen.
    fn counts(&self) -> [u32; 2] {
        [self.counter, self.sides[self.front]]
    }

    fn storage_copies(&self) -> Vec<StorageId> {
        let saved = |command: &RenderCommand| match command {
            RenderCommand::SaveStorage(id, _) => Some(*id),
            _ => None,
        };
        self.log.iter().filter_map(saved).collect()
    }
}

fn frame(number: u32) -> Frame {
    Frame {
        number,
        ..Frame::default()
    }
}

fn draw(step: usize, frame_number: u32) -> RenderCommand {
    RenderCommand::Draw(DrawCall {
        step,
        part: 0,
        frame_number,
    })
}

#[test]
fn a_frame_clears_its_scratch_storage_and_then_draws_and_swaps_each_step_in_order() {
    let mut model = Model::new(simulation());
    model.draw(0, Rollback::Never);
    let expected = [
        RenderCommand::MarkTargets,
        RenderCommand::ClearStorage(SCRATCH),
        draw(0, 1),
        RenderCommand::SwapTarget(UNUSED),
        draw(1, 1),
        RenderCommand::SwapTarget(FEEDBACK),
        draw(2, 1),
        RenderCommand::SwapTarget(CANVAS),
    ];
    assert_eq!(model.lower(frame(1), Rollback::Never), expected);
}

#[test]
fn an_expected_rollback_restores_storage_and_buffers_from_one_copy() {
    let mut model = Model::new(simulation());
    model.play(0..3, Rollback::Never);
    for _ in 0..16 {
        model.draw(3, Rollback::Expected);
        assert_eq!(model.counts(), [4, 4]);
        assert_eq!(model.roll_back(), 0);
        assert_eq!(model.counts(), [3, 3]);
    }
    assert_eq!(model.storage_copies(), [COUNTER]);
}

#[test]
fn playing_copies_storage_rarely_and_a_rollback_replays_the_frames_since() {
    let mut model = Model::new(simulation());
    model.play(0..250, Rollback::Possible);
    assert_eq!(model.storage_copies(), [COUNTER; 3]);
    assert_eq!(model.roll_back(), 47);
    assert_eq!(model.counts(), [249, 249]);
    model.play(249..260, Rollback::Possible);
    assert_eq!(model.counts(), [260, 260]);
}

#[test]
fn a_cancelled_frame_leaves_no_trace_wherever_it_stops() {
    for command_count in 0..7 {
        let mut model = Model::new(simulation());
        model.play(0..5, Rollback::Possible);
        model.cancel_after(5, command_count);
        assert_eq!(model.counts(), [5, 5], "after {command_count} commands");
        assert_eq!(model.sequencer.first_frame_to_draw(&frame(9)), 5);
    }
}

#[test]
fn a_cancelled_redo_loses_no_step() {
    for command_count in 0..7 {
        let mut model = Model::new(simulation());
        model.play(0..5, Rollback::Possible);
        model.roll_back();
        let plan = model.plan.clone();
        let kept = [Some(COUNTER), Some(SCRATCH), Some(READ_ONLY)];
        model.sequencer.change_plan(&plan, &kept, false);
        model.cancel_after(4, command_count);
        assert!(model.sequencer.roll_back().is_none(), "it is rolled back already");
        model.draw(5, Rollback::Possible);
        assert_eq!(model.counts(), [6, 6], "after {command_count} commands");
    }
}

#[test]
fn a_frame_that_was_never_meant_to_be_rolled_back_cannot_be() {
    let mut model = Model::new(simulation());
    model.draw(0, Rollback::Expected);
    model.draw(1, Rollback::Never);
    assert!(model.sequencer.roll_back().is_none());
}

#[test]
fn a_plan_without_storage_rolls_back_without_any_copy() {
    let mut plan = simulation();
    plan.steps[DISPATCH_STEP].storages.clear();
    let mut model = Model::new(plan);
    model.play(0..5, Rollback::Expected);
    model.log.clear();
    model.roll_back();
    assert_eq!(model.log, [RenderCommand::RewindTargets]);
    assert_eq!(model.counts()[1], 4);
}

#[test]
fn an_instrumented_copy_of_a_pass_does_not_change_storage() {
    let mut plan = simulation();
    plan.steps[DISPATCH_STEP].traits.is_measurement = true;
    let mut model = Model::new(plan);
    model.play(0..3, Rollback::Possible);
    assert_eq!(model.counts(), [0, 3]);
}

#[test]
fn a_dispatch_that_runs_once_runs_again_in_a_redo_of_its_frame_and_for_new_storage() {
    let mut plan = simulation();
    plan.steps[DISPATCH_STEP].dispatch.as_mut().unwrap().runs_once = true;
    let mut model = Model::new(plan.clone());
    model.draw(0, Rollback::Expected);
    model.roll_back();
    model.play(0..4, Rollback::Possible);
    assert_eq!(model.counter, 1);
    model
        .sequencer
        .change_plan(&plan, &[None, Some(SCRATCH), Some(READ_ONLY)], false);
    model.play(4..8, Rollback::Possible);
    assert_eq!(model.counter, 2);
}

#[test]
fn a_restart_clears_only_its_own_buffer_and_its_own_frame_count() {
    let mut plan = simulation();
    plan.steps[FEEDBACK_STEP].restarts = true;
    let mut model = Model::new(plan.clone());
    model.play(0..5, Rollback::Never);
    let restarted = Frame {
        restarted: 5,
        ..frame(5)
    };
    let commands = model.lower(restarted.clone(), Rollback::Never);
    model.run(&commands);
    assert_eq!(model.counts(), [6, 1]);
    assert!(commands.contains(&draw(FEEDBACK_STEP, 0)) && commands.contains(&draw(2, 5)));

    assert_eq!(Model::new(plan.clone()).sequencer.first_frame_to_draw(&restarted), 0);
    plan.steps[DISPATCH_STEP].storages.clear();
    assert_eq!(Model::new(plan).sequencer.first_frame_to_draw(&restarted), 5);
}
