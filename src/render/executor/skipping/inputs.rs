//! The values that a draw reads from outside the plan's targets and storage.

use crate::limits;
use crate::plan::uniforms::Uniforms;
use crate::plan::{Plan, Resource};
use crate::render::Keyboard;
use crate::render::executor::commands::DrawCall;
use crate::render::executor::uniforms::FrameInputs;

/// The state of a step's channels that neither the plan nor the frame determines.
#[derive(Default)]
pub struct ChannelState {
    /// The values of `iChannelResolution` and `iChannelTime`.
    pub uniforms: [[f32; 4]; limits::CHANNELS],
    /// For each audio or video channel that the step reads, how many times its texture has changed.
    pub stream_versions: Vec<u64>,
}

/// The uniforms, keys and streams that one draw reads.
#[derive(Debug)]
pub struct DrawInputs {
    /// The uniforms, in which those that the program does not read are zero.
    uniforms: Uniforms,
    /// The keyboard, if the program reads it.
    keyboard: Option<Keyboard>,
    stream_versions: Vec<u64>,
}

impl DrawInputs {
    /// Collects what `call` reads in the frame that `inputs` describe, on a canvas of the given size.
    pub fn new(plan: &Plan, call: DrawCall, inputs: &FrameInputs, canvas: [u32; 2], channels: ChannelState) -> Self {
        let step = &plan.steps[call.step];
        let mut uniforms = inputs.uniforms(plan, call, canvas);
        uniforms.channels = channels.uniforms;
        for (slot, parameter) in uniforms.parameters.iter_mut().zip(&plan.parameters) {
            let given = inputs.frame.parameters.0.get(&parameter.name);
            *slot = given.copied().unwrap_or(parameter.value);
        }
        step.traits.uniforms.clear_unread(&mut uniforms);

        let is_keyboard = |resource| matches!(resource, Resource::Keyboard { .. });
        let reads_keyboard = step.resources_read().any(is_keyboard);
        Self {
            uniforms,
            keyboard: reads_keyboard.then(|| inputs.frame.keyboard.clone()),
            stream_versions: channels.stream_versions,
        }
    }
}

impl PartialEq for DrawInputs {
    /// Compares the uniforms bit by bit, because a shader can tell 0 from -0, and a NaN that stays is no change.
    fn eq(&self, other: &Self) -> bool {
        bytemuck::bytes_of(&self.uniforms) == bytemuck::bytes_of(&other.uniforms)
            && self.keyboard == other.keyboard
            && self.stream_versions == other.stream_versions
    }
}
