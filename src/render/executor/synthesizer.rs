//! Runs a plan's Sound passes.

use std::sync::Arc;
use std::time::Duration;

use super::pass_runner::{Draw, KillRecovery, PassRunner, TiledDraw};
use crate::diagnostic::Result;
use crate::media::audio::Stereo;
use crate::plan::uniforms::Uniforms;
use crate::plan::{Resource, Step, Target};
use crate::render::{DisplaySettings, LoadedPlan, ParameterValues, Pixels, ReadbackPool};

/// A block of samples is drawn as a square with this many pixels on a side.
const SIDE: u32 = Target::SOUND_SIDE;
/// The time slice is short, because the window draws on the same GPU meanwhile.
const SLICE: Duration = Duration::from_millis(10);

/// Synthesizes audio in blocks. It runs ahead of the rendered frames, so the buffers that a sound step reads hold
/// zeros, and its audio and video channels are black.
pub struct Synthesizer {
    runner: PassRunner,
    readbacks: ReadbackPool,
}

impl Synthesizer {
    /// The number of samples in a block.
    pub const BLOCK: u64 = (SIDE * SIDE) as u64;

    pub fn new(loaded: &Arc<LoadedPlan>) -> Result<Self> {
        let mut runner = PassRunner::new(Arc::clone(loaded), SLICE)?;
        let is_used = |target| {
            let reads_target = |step: &Step| {
                let mut resources = step.channels.iter().map(|channel| channel.resource);
                resources.any(|resource| resource == Resource::Target(target))
            };
            let mut steps = loaded.plan.sound_steps();
            steps.any(|(_, step)| step.target == target || reads_target(step))
        };
        runner.targets.fit(loaded, [1, 1], is_used)?;
        Ok(Self {
            runner,
            readbacks: ReadbackPool::new(1),
        })
    }

    /// Returns the unclamped samples of a step for the block that starts at sample `first`, or None if `keep_going`
    /// returned false.
    pub fn block(
        &mut self,
        step: usize,
        first: u64,
        parameters: &ParameterValues,
        keep_going: &dyn Fn() -> bool,
    ) -> Result<Option<Vec<Stereo>>> {
        let uniforms = Uniforms {
            resolution: [SIDE as f32, SIDE as f32, 1.0],
            // The shader counts samples in 32 bits, so its audio starts again after 27 hours.
            part: first as u32,
            ..DisplaySettings::default().uniforms()
        };
        let draw = Draw {
            step,
            face: 0,
            uniforms,
            parameters,
        };
        let runner = &mut self.runner;
        if runner.draw_in_tiles(&draw, KillRecovery::CopyStorage, keep_going)? == TiledDraw::Cancelled {
            return Ok(None);
        }
        let target = runner.loaded.plan.steps[step].target;
        let output = &runner.targets[target].front().texture.texture;
        let readback = self
            .readbacks
            .copy(&runner.loaded.gpu, runner.batch.encoder(), output)?;
        runner.run_batch()?;
        let Pixels::Floats(values) = readback.into_picture()?.pixels else {
            unreachable!("a sound step draws floats")
        };
        // A picture has its top row first, and the first samples are in the bottom row.
        let rows = values.as_chunks::<4>().0.chunks(SIDE as usize).rev();
        Ok(Some(rows.flatten().map(|&[left, right, ..]| [left, right]).collect()))
    }
}
