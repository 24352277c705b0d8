//! Lowers a step that is shaded adaptively.

use crate::plan::Step;
use crate::plan::adaptive::LEVEL_COUNT;
use crate::render::executor::commands::{DrawCall, RenderCommand};
use crate::render::executor::uniforms::FrameInputs;

/// Appends the commands of an adaptive step. Each level selects its pixels from what the coarser levels have produced,
/// and `call` shades them.
pub fn lower_step(step: &Step, call: DrawCall, inputs: &FrameInputs, commands: &mut Vec<RenderCommand>) {
    if inputs.keeps_work_list {
        commands.push(RenderCommand::Draw(call));
        return;
    }
    if step.traits.discards {
        commands.push(RenderCommand::LoadPixelBuffer(step.target));
    }
    for level in 0..LEVEL_COUNT {
        commands.push(RenderCommand::SelectPixels { step: call.step, level });
        commands.push(RenderCommand::Draw(call));
    }
    commands.push(RenderCommand::StorePixelBuffer(step.target));
    commands.push(RenderCommand::SwapTarget(step.target));
}
