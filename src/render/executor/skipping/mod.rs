//! Skips the draws whose result is already in their target. Nothing here uses the GPU.
//!
//! All commands pass through the [`PassSkipper`] on their way from the sequencer to the GPU, so it knows which draw
//! last wrote each side of each target. A side is one of the textures that a target alternates between. A draw is
//! removed if the side that it would write was last written by the same step with the same inputs.
//! Repeating such a draw changes no texel, even if it discards some. The target is
//! still swapped, so every side holds what it would hold without skipping, and a rollback needs no special care.
//!
//! `inputs` collects what a draw reads from the frame, `contents` has the versions of the targets and the storage, and
//! `costs` paces the frames in which a skipped step is drawn again.

mod contents;
mod costs;
mod inputs;
#[cfg(test)]
mod tests;

use self::contents::Contents;
use self::costs::StepCosts;
pub use self::inputs::{ChannelState, DrawInputs};
use super::commands::{DrawCall, RenderCommand};
use crate::plan::{Plan, Resource, Step, StepKind, TargetId};

/// Removes redundant draws from the commands of one plan.
#[derive(Default)]
pub struct PassSkipper {
    pub costs: StepCosts,
    contents: Contents,
    /// For each step, whether it may be skipped.
    is_skippable: Vec<bool>,
    /// The single-sided targets that a skippable step overwrites completely before any step reads them.
    overwritten_targets: Vec<TargetId>,
}

impl PassSkipper {
    /// Returns a skipper that knows nothing about the contents of the targets of `plan`.
    pub fn new(plan: &Plan) -> Self {
        let is_skippable: Vec<bool> = plan.steps.iter().map(|step| may_skip(plan, step)).collect();
        let mut overwritten_targets = Vec::new();
        for (index, step) in plan.frame_steps() {
            if is_skippable[index] && plan.texture_count(step.target) == 1 {
                overwritten_targets.push(step.target);
            }
        }
        Self {
            costs: StepCosts::new(plan.steps.len()),
            contents: Contents::new(plan),
            is_skippable,
            overwritten_targets,
        }
    }

    /// Moves on to another canvas size. A target whose size stays the same, such as a cubemap, keeps its contents.
    pub fn resize(&mut self, plan: &Plan, old_canvas: [u32; 2], new_canvas: [u32; 2]) {
        for (index, target) in plan.targets.iter().enumerate() {
            if target.extent(old_canvas) != target.extent(new_canvas) {
                self.contents.forget_target(TargetId(index));
            }
        }
        self.contents.forget_storages();
        self.costs = StepCosts::new(plan.steps.len());
    }

    /// Forgets what the last frame writes, because the frame was stopped before all of its commands had run.
    pub fn forget_last_frame(&mut self) {
        self.contents.forget_written_sides();
        self.contents.forget_storages();
    }

    /// Forgets all contents, after an error that may have spoilt any of the recent frames.
    pub fn forget_all(&mut self, plan: &Plan) {
        self.contents = Contents::new(plan);
    }

    /// Returns `commands` without the redundant ones. The caller must run the result, or call a `forget` method.
    ///
    /// `inputs_of` returns what a draw reads from its frame, or None if that may have changed unnoticed.
    pub fn filter(
        &mut self,
        plan: &Plan,
        commands: Vec<RenderCommand>,
        inputs_of: impl Fn(DrawCall) -> Option<DrawInputs>,
    ) -> Vec<RenderCommand> {
        if !self.is_skippable.contains(&true) {
            return commands;
        }
        let mut kept = Vec::with_capacity(commands.len());
        // A step's commands are the draws of its parts and then a swap. The first part decides for all of them.
        let mut is_step_skipped = false;
        for command in commands {
            match command {
                RenderCommand::Draw(call) => {
                    if call.part == 0 {
                        is_step_skipped = self.try_skip(plan, call, &inputs_of);
                    }
                    if !is_step_skipped {
                        kept.push(command);
                    }
                }
                RenderCommand::SwapTarget(id) if is_step_skipped => {
                    is_step_skipped = false;
                    self.contents.swap(id);
                    kept.push(RenderCommand::ReuseTarget(id));
                }
                // No step can see this clear. Without it, a repeat of frame 0 can skip the target's step too.
                RenderCommand::ClearTarget(id) if self.overwritten_targets.contains(&id) => {}
                _ => {
                    self.track_transfer(command);
                    kept.push(command);
                }
            }
        }
        kept
    }

    /// Returns true if the step of `call` can be skipped. Otherwise records that the step is drawn.
    fn try_skip(&mut self, plan: &Plan, call: DrawCall, inputs_of: impl Fn(DrawCall) -> Option<DrawInputs>) -> bool {
        let step = &plan.steps[call.step];
        if self.is_skippable[call.step]
            && let Some(inputs) = inputs_of(call)
        {
            let key = self.contents.key_of(call.step, step, inputs);
            if self.contents.is_already_drawn(step.target, &key) {
                log::trace!("skipping {}, whose inputs have not changed", step.name);
                self.costs.record_skip(call.step);
                return true;
            }
            self.contents.draw(step, key);
        } else {
            self.contents.draw_unknown(step);
        }
        false
    }

    /// Records the effect of any command but a draw.
    fn track_transfer(&mut self, command: RenderCommand) {
        let contents = &mut self.contents;
        match command {
            RenderCommand::Draw(_) => unreachable!("a draw needs the inputs of its frame"),
            RenderCommand::SwapTarget(id) | RenderCommand::ReuseTarget(id) => contents.swap(id),
            RenderCommand::ClearTarget(id) => contents.clear(id),
            RenderCommand::MarkTargets => contents.mark(),
            RenderCommand::RewindTargets => contents.rewind(),
            RenderCommand::RestoreTarget(id) => contents.change_front(id),
            // The draws of an adaptive step have already marked its target as changed.
            RenderCommand::SelectPixels { .. }
            | RenderCommand::LoadPixelBuffer(_)
            | RenderCommand::StorePixelBuffer(_) => {}
            RenderCommand::ClearStorage(id)
            | RenderCommand::CopyStorage { to: id, .. }
            | RenderCommand::RestoreStorage(id, _) => contents.change_storage(id),
            RenderCommand::SaveTarget(_) | RenderCommand::SaveStorage(..) | RenderCommand::ClearTrace { .. } => {}
        }
    }
}

/// Returns whether `step` draws a buffer and has no other effect, such as writing storage or a measurement.
fn may_skip(plan: &Plan, step: &Step) -> bool {
    let has_side_effects = step.dispatch.is_some()
        || step.storages_written().next().is_some()
        || step.traits.is_measurement
        || step.trace_layout.is_some();
    step.kind == StepKind::Buffer && !has_side_effects && !is_shown_as_image(plan, step)
}

/// Returns whether one of halfshade's own steps copies the buffer of `step` to the canvas. Such a buffer is the user's
/// image pass, for example one with `#iSize`, and an image pass is always drawn so that `bench` can measure it.
fn is_shown_as_image(plan: &Plan, step: &Step) -> bool {
    let output = Resource::Target(step.target);
    plan.steps.iter().any(|reader| {
        let is_display = reader.kind == StepKind::Image && reader.traits.is_internal;
        is_display && reader.resources_read().any(|resource| resource == output)
    })
}
