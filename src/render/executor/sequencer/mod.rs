//! Lowers frames to commands, and makes each frame a transaction that can be rolled back. Nothing here uses the GPU.
//!
//! Render targets are double-buffered, so swapping front and back again undoes a frame. Storage is written in place,
//! and can be too large to copy for every frame. So the sequencer copies it, with the targets, into a checkpoint
//! now and then, and keeps the inputs of the frames since. A rollback restores the checkpoint and replays all of those
//! frames but the last. A frame that is expected to be rolled back gets a checkpoint of its own, and needs no replay.

mod adaptive;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::commands::{DrawCall, RenderCommand};
use super::uniforms::FrameInputs;
use crate::media::Shape;
use crate::plan::{Plan, Step, StorageId, TargetId};
use crate::render::Frame;
use crate::render::resources::storage::Backup;

/// How likely a frame is to be rolled back. This decides when storage is copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rollback {
    /// The caller never rolls the frame back, and starts again from frame 0 if it fails. Nothing is copied.
    Never,
    /// The frame can be rolled back, but that may have to replay earlier frames.
    Possible,
    /// Storage is copied just before the frame.
    Expected,
}

/// The way back to the state before the last frame.
#[derive(Debug)]
pub struct Undo {
    pub commands: Vec<RenderCommand>,
    /// The frames to draw again after the commands.
    pub replay: Vec<Arc<FrameInputs>>,
}

pub struct Sequencer {
    state: PlanState,
    position: Position,
    /// The last frame that was lowered, for as long as it can be undone.
    last_frame: Option<LastFrame>,
    checkpoint: Option<Checkpoint>,
    /// A frame that was rolled back and has not been drawn again. If the caller skips that, it is drawn before the
    /// next.
    owed_frame: Option<Arc<FrameInputs>>,
}

/// Which parts of a plan carry state from one frame to the next.
#[derive(Default)]
struct PlanState {
    has_state: bool,
    /// Whether the passes with `#iRestart` hold all of the state.
    restart_clears_all_state: bool,
    targets: Vec<TargetId>,
    /// The storage that a frame can change and the next frame still sees.
    storages: Vec<StorageId>,
}

/// How far the buffers have been played.
#[derive(Clone, Debug)]
struct Position {
    /// The number of the next frame to draw.
    next_frame: u32,
    /// The number of the frame that `iFrame` counts from. With None, it counts from the next frame.
    origin: Option<u32>,
    /// For each storage, the number of the first frame in which it existed. Run-once dispatches run in it.
    storage_first_frames: Vec<Option<u32>>,
}

struct LastFrame {
    inputs: Arc<FrameInputs>,
    position_before: Position,
    /// The owed frame that this frame took the place of.
    replaced: Option<Arc<FrameInputs>>,
}

struct Checkpoint {
    position: Position,
    /// The frames that have been lowered since the copy was made.
    frames: Vec<Arc<FrameInputs>>,
}

impl Default for Sequencer {
    /// Returns a sequencer at frame 0, which needs [`Sequencer::change_plan`] before its first frame.
    fn default() -> Self {
        Self {
            state: PlanState::default(),
            position: Position {
                next_frame: 0,
                origin: Some(0),
                storage_first_frames: Vec::new(),
            },
            last_frame: None,
            checkpoint: None,
            owed_frame: None,
        }
    }
}

impl Sequencer {
    /// Moves on to another plan or canvas size. `kept_storages` gives, for each storage of the new plan, the storage of
    /// the old plan whose memory it takes over.
    pub fn change_plan(&mut self, plan: &Plan, kept_storages: &[Option<StorageId>], is_resized: bool) {
        self.state = PlanState::of(plan);
        self.last_frame = None;
        self.checkpoint = None;
        let old_first_frames = &self.position.storage_first_frames;
        let first_frame_of = |old: &Option<StorageId>| old_first_frames[(*old)?.0];
        self.position.storage_first_frames = kept_storages.iter().map(first_frame_of).collect();
        if !plan.restarts_on_resize() {
            self.position.origin = Some(0);
        } else if is_resized {
            self.position.origin = None;
        }
    }

    /// Notes that the buffers lead up to no frame, so that playing has to start again from frame 0.
    pub fn forget_state(&mut self) {
        self.position.next_frame = 0;
        self.last_frame = None;
        self.checkpoint = None;
        self.owed_frame = None;
    }

    /// Returns the number of the frame to draw next on the way to `goal`.
    pub fn first_frame_to_draw(&self, goal: &Frame) -> u32 {
        if !self.state.has_state {
            return goal.number;
        }
        let next_frame = self.position.next_frame;
        let resume_at = if next_frame <= goal.number { next_frame } else { 0 };
        if self.state.restart_clears_all_state {
            return resume_at.max(goal.restarted.min(goal.number));
        }
        resume_at
    }

    /// Returns the frame that has to be drawn before frame `number`, because it was rolled back and never redrawn.
    pub fn owed_before(&self, number: u32) -> Option<Arc<FrameInputs>> {
        let owed = self.owed_frame.as_ref()?;
        let is_needed = self.state.has_state && owed.frame.number.checked_add(1) == Some(number);
        is_needed.then(|| Arc::clone(owed))
    }

    /// Returns whether a dispatch that runs only once would run in `frame`.
    pub fn runs_setup(&self, plan: &Plan, frame: &Frame) -> bool {
        let runs_once = |step: &&Step| step.dispatch.as_ref().is_some_and(|dispatch| dispatch.runs_once);
        let mut setup_steps = plan.steps.iter().filter(runs_once);
        setup_steps.any(|step| self.position.is_first_frame_of(step, frame))
    }

    /// Lowers one frame. A rollback of it will replay at most `max_replay` frames.
    pub fn lower_frame(
        &mut self,
        plan: &Plan,
        inputs: &Arc<FrameInputs>,
        rollback: Rollback,
        max_replay: usize,
    ) -> Vec<RenderCommand> {
        let mut commands = vec![RenderCommand::MarkTargets];
        self.update_checkpoint(rollback, max_replay, &mut commands);
        if let Some(checkpoint) = &mut self.checkpoint {
            checkpoint.frames.push(Arc::clone(inputs));
        }
        self.last_frame = Some(LastFrame {
            inputs: Arc::clone(inputs),
            position_before: self.position.clone(),
            replaced: self.owed_frame.take(),
        });

        let frame = &inputs.frame;
        self.lower_clears(plan, frame, &mut commands);
        for (index, _) in plan.frame_steps() {
            self.lower_step(plan, index, inputs, &mut commands);
        }
        self.position.next_frame = frame.number.saturating_add(1);
        commands
    }

    /// Undoes the last frame so that it can be drawn again. Run the commands, draw the replay, and then pass the
    /// returned frame to [`Self::finish_undo`].
    ///
    /// Returns None, and changes nothing, if there is no frame that can be undone.
    pub fn roll_back(&mut self) -> Option<(Undo, Arc<FrameInputs>)> {
        let (undo, last_frame) = self.undo_last_frame()?;
        Some((undo, last_frame.inputs))
    }

    /// Undoes a last frame that was cancelled or has failed, as if it had never been lowered. Also returns the frame
    /// that was owed before it.
    pub fn abort(&mut self) -> Option<(Undo, Option<Arc<FrameInputs>>)> {
        let (undo, last_frame) = self.undo_last_frame()?;
        Some((undo, last_frame.replaced))
    }

    /// Ends an undo, once its frames have been replayed.
    pub fn finish_undo(&mut self, owed_frame: Option<Arc<FrameInputs>>) {
        self.last_frame = None;
        self.owed_frame = owed_frame;
    }

    fn undo_last_frame(&mut self) -> Option<(Undo, LastFrame)> {
        if self.checkpoint.is_none() && !self.state.storages.is_empty() {
            return None;
        }
        let last_frame = self.last_frame.take()?;
        let mut undo = Undo {
            commands: vec![RenderCommand::RewindTargets],
            replay: Vec::new(),
        };
        self.position = last_frame.position_before.clone();
        if let Some(checkpoint) = &mut self.checkpoint {
            for &id in &self.state.storages {
                undo.commands
                    .push(RenderCommand::RestoreStorage(id, Backup::Checkpoint));
            }
            for &id in &self.state.targets {
                undo.commands.push(RenderCommand::RestoreTarget(id));
            }
            checkpoint.frames.pop();
            undo.replay = std::mem::take(&mut checkpoint.frames);
            self.position = checkpoint.position.clone();
        }
        Some((undo, last_frame))
    }

    /// Takes a new checkpoint if the current one is too old for the next frame.
    fn update_checkpoint(&mut self, rollback: Rollback, max_replay: usize, commands: &mut Vec<RenderCommand>) {
        if rollback == Rollback::Never || self.state.storages.is_empty() {
            self.checkpoint = None;
            return;
        }
        let max_replay = if rollback == Rollback::Expected { 0 } else { max_replay };
        if let Some(checkpoint) = &self.checkpoint
            && checkpoint.frames.len() <= max_replay
        {
            return;
        }
        for &id in &self.state.storages {
            commands.push(RenderCommand::SaveStorage(id, Backup::Checkpoint));
        }
        for &id in &self.state.targets {
            commands.push(RenderCommand::SaveTarget(id));
        }
        self.checkpoint = Some(Checkpoint {
            position: self.position.clone(),
            frames: Vec::new(),
        });
    }

    /// Clears the storage and the targets that must be zero when `frame` starts.
    fn lower_clears(&mut self, plan: &Plan, frame: &Frame, commands: &mut Vec<RenderCommand>) {
        let origin = self.position.origin_for(frame.number);
        self.position.origin = Some(origin);
        let is_first = origin == frame.number;
        for (index, first_frame) in self.position.storage_first_frames.iter_mut().enumerate() {
            if is_first || plan.storages[index].is_cleared {
                commands.push(RenderCommand::ClearStorage(StorageId(index)));
            }
            if is_first || first_frame.is_none() {
                *first_frame = Some(frame.number);
            }
        }
        if frame.number != 0 && frame.number != frame.restarted {
            return;
        }
        for id in (0..plan.targets.len()).map(TargetId) {
            let restarts = plan.steps.iter().any(|step| step.restarts && step.target == id);
            if frame.number == 0 || restarts {
                commands.push(RenderCommand::ClearTarget(id));
            }
        }
    }

    fn lower_step(&self, plan: &Plan, index: usize, inputs: &FrameInputs, commands: &mut Vec<RenderCommand>) {
        let step = &plan.steps[index];
        let frame = &inputs.frame;
        let frame_number = self.position.frame_number_in(step, frame);
        if step.adaptive_unit.is_some() {
            let call = DrawCall {
                step: index,
                part: 0,
                frame_number,
            };
            return adaptive::lower_step(step, call, inputs, commands);
        }
        let parts = match &step.dispatch {
            Some(dispatch) if dispatch.runs_once && !self.position.is_first_frame_of(step, frame) => 0,
            Some(dispatch) => dispatch.repeats,
            None if plan[step.target].shape == Shape::Cube => 6,
            None => 1,
        };

        // An instrumented step writes its measurements into a trace buffer.
        if step.trace_layout.is_some() {
            commands.push(RenderCommand::ClearTrace { step: index });
        }
        if step.traits.is_measurement {
            let written = step.storages_written();
            commands.extend(written.map(|id| RenderCommand::SaveStorage(id, Backup::Measurement)));
        }
        for part in 0..parts {
            commands.push(RenderCommand::Draw(DrawCall {
                step: index,
                part,
                frame_number,
            }));
            update_mirrors(plan, step, commands);
        }
        if step.traits.is_measurement {
            let written = step.storages_written();
            commands.extend(written.map(|id| RenderCommand::RestoreStorage(id, Backup::Measurement)));
            update_mirrors(plan, step, commands);
        }
        commands.push(RenderCommand::SwapTarget(step.target));
    }
}

/// Copies each storage that `step` writes into the storages that mirror it.
fn update_mirrors(plan: &Plan, step: &Step, commands: &mut Vec<RenderCommand>) {
    for from in step.storages_written() {
        commands.extend(plan.mirrors_of(from).map(|to| RenderCommand::CopyStorage { from, to }));
    }
}

impl PlanState {
    fn of(plan: &Plan) -> Self {
        let mut storages = Vec::new();
        let mut targets = Vec::new();
        for (_, step) in plan.frame_steps() {
            for written in step.storages_written() {
                for id in std::iter::once(written).chain(plan.mirrors_of(written)) {
                    if !plan[id].is_cleared && !storages.contains(&id) {
                        storages.push(id);
                    }
                }
            }
            let outlives_frame = plan.texture_count(step.target) > 1 || step.traits.discards;
            if outlives_frame && !targets.contains(&step.target) {
                targets.push(step.target);
            }
        }
        Self {
            has_state: plan.first_stateful_step().is_some(),
            restart_clears_all_state: plan.restart_clears_all_state(),
            targets,
            storages,
        }
    }
}

impl Position {
    /// Returns the number of the frame that `iFrame` counts from in frame `number`.
    fn origin_for(&self, number: u32) -> u32 {
        self.origin.map_or(number, |origin| origin.min(number))
    }

    /// Returns the value of `iFrame` in `step`.
    fn frame_number_in(&self, step: &Step, frame: &Frame) -> u32 {
        match frame.number.checked_sub(frame.restarted) {
            Some(since_restart) if step.restarts => since_restart,
            _ => frame.number - self.origin_for(frame.number),
        }
    }

    /// Returns whether `frame` is the first for `step`, or for a storage that it writes.
    fn is_first_frame_of(&self, step: &Step, frame: &Frame) -> bool {
        let is_new = |id: StorageId| self.storage_first_frames[id.0].is_none_or(|first| first == frame.number);
        self.frame_number_in(step, frame) == 0 || step.storages_written().any(is_new)
    }
}
