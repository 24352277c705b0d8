//! Runs a plan's sound steps.

use std::sync::Arc;
use std::time::Duration;

use super::pass_runner::{Draw, PassRunner};
use crate::diagnostic::Result;
use crate::media::audio::Stereo;
use crate::plan::uniforms::Uniforms;
use crate::plan::{Resource, Target};
use crate::render::{DisplaySettings, LoadedPlan, ParameterValues, Pixels, ReadbackPool};

const SIDE: u32 = Target::SOUND_SIDE;
/// Short, because the window draws on the same GPU meanwhile.
const SLICE: Duration = Duration::from_millis(10);

/// Sound is made ahead of the picture, so the buffers that it reads hold zeros, and sound and video are black.
pub struct Synthesizer {
    runner: PassRunner,
    readback: ReadbackPool,
}

impl Synthesizer {
    /// Samples in a block.
    pub const BLOCK: u64 = (SIDE * SIDE) as u64;

    pub fn new(loaded: &Arc<LoadedPlan>) -> Result<Self> {
        let mut runner = PassRunner::new(Arc::clone(loaded), SLICE)?;
        let is_wanted = |target| {
            let mut steps = loaded.plan.sound_steps().map(|(_, step)| step);
            steps.any(|step| {
                step.target == target || step.channels.iter().any(|one| one.resource == Resource::Target(target))
            })
        };
        runner.targets.fit(loaded, [1, 1], is_wanted)?;
        Ok(Self {
            runner,
            readback: ReadbackPool::new(1),
        })
    }

    /// What a step gives for the block that starts at sample `first`, unclamped. None if `keep_going` said no.
    pub fn block(
        &mut self,
        step: usize,
        first: u64,
        parameters: &ParameterValues,
        keep_going: &dyn Fn() -> bool,
    ) -> Result<Option<Vec<Stereo>>> {
        // The shader counts samples in 32 bits, so its sound starts again after 27 hours.
        let uniforms = Uniforms {
            resolution: [SIDE as f32, SIDE as f32, 1.0],
            part: first as u32,
            ..DisplaySettings::default().uniforms()
        };
        if self
            .runner
            .draw_in_tiles(
                &Draw {
                    step,
                    face: 0,
                    uniforms,
                    parameters,
                },
                keep_going,
            )?
            .is_none()
        {
            return Ok(None);
        }
        let PassRunner {
            loaded,
            targets,
            submission,
            ..
        } = &mut self.runner;
        let output = &targets[loaded.plan.steps[step].target].drawn_last().texture.texture;
        let readback = self.readback.copy(&loaded.gpu, submission.encoder(), output)?;
        self.runner.run()?;
        let Pixels::Floats(values) = readback.into_picture()?.pixels else {
            unreachable!("the output holds floats")
        };
        // A picture has its top row first, and the first samples are in the bottom row.
        let texels = values.as_chunks::<4>().0.chunks(SIDE as usize).rev().flatten();
        Ok(Some(texels.map(|&[left, right, ..]| [left, right]).collect()))
    }
}
