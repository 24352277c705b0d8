//! Runs a scene's sound passes. As on the site, a block of samples is a square of pixels.

use std::ops::Range;
use std::time::Duration;

use bytemuck::Zeroable;

use super::bindings::Bindings;
use super::pace::{TilePace, Tiles, tile_count, tile_uniform};
use super::submission::Submission;
use super::targets::Targets;
use super::texture::Layout;
use super::{GpuTexture, Pixels, ReadbackPool, Scene};
use crate::compile::interface::Uniforms;
use crate::diagnostic::Result;
use crate::media::Shape;
use crate::project::Role;

const SIDE: u32 = 512;
const SIZE: [u32; 2] = [SIDE, SIDE];
const BLOCK: u64 = (SIDE * SIDE) as u64;
/// Short, because the window draws on the same GPU meanwhile.
const SLICE: Duration = Duration::from_millis(10);

impl Scene {
    /// Whether there is anything to hear.
    pub(crate) fn has_sound(&self) -> bool {
        self.sound_passes().next().is_some()
    }

    /// Left and right at 44100 Hz, from -1 to 1. Each call draws whole blocks of 2^18 samples, so ask for long ranges.
    pub(crate) fn sound(&self, samples: Range<u64>) -> Result<Vec<[f32; 2]>> {
        let mut synthesiser = Synthesiser::new(self)?;
        let mut sound = Vec::new();
        for first in (samples.start / BLOCK..samples.end.div_ceil(BLOCK)).map(|block| block * BLOCK) {
            let wanted = samples.start.saturating_sub(first)..BLOCK.min(samples.end - first);
            sound.extend(synthesiser.block(first)?.into_iter().take(wanted.end as usize).skip(wanted.start as usize));
        }
        Ok(sound)
    }

    fn sound_passes(&self) -> impl Iterator<Item = usize> {
        (0..self.project.passes.len()).filter(|&pass| self.project.passes[pass].role == Role::Sound)
    }
}

struct Synthesiser {
    scene: Scene,
    output: GpuTexture,
    /// Sound is made ahead of the picture, so the buffers that it reads hold zeros.
    targets: Targets,
    bindings: Bindings,
    submission: Submission,
    paces: Vec<TilePace>,
    readback: ReadbackPool,
}

impl Synthesiser {
    fn new(scene: &Scene) -> Result<Self> {
        let mut targets = Targets::default();
        let mut channels = scene.sound_passes().flat_map(|pass| scene.project.passes[pass].channels.iter().flatten());
        if channels.any(|channel| channel.input.target().is_some()) {
            targets.fit(scene, [1, 1])?;
        }
        let layout = Layout {
            shape: Shape::Flat,
            size: [SIDE, SIDE, 1],
            format: wgpu::TextureFormat::Rgba32Float,
            mipmapped: false,
            storage: scene.sound_passes().any(|pass| scene.pipelines[pass].1.facts.compute),
        };
        Ok(Self {
            scene: scene.clone(),
            output: GpuTexture::new(&scene.gpu, layout)?,
            targets,
            bindings: Bindings::new(&scene.gpu)?,
            submission: Submission::new(&scene.gpu),
            paces: vec![TilePace::default(); scene.pipelines.len()],
            readback: ReadbackPool::new(1),
        })
    }

    /// The sum of the passes over the block that starts at sample `first`.
    fn block(&mut self, first: u64) -> Result<Vec<[f32; 2]>> {
        let mut block = vec![[0.0; 2]; BLOCK as usize];
        for pass in self.scene.sound_passes().collect::<Vec<_>>() {
            self.draw(pass, first)?;
            let readback = self.readback.copy(&self.scene.gpu, self.submission.encoder(), &self.output.texture)?;
            self.submission.run()?;
            let Pixels::Floats(values) = readback.into_picture()?.pixels else { continue };
            // A picture has its top row first, and the first samples are in the bottom row.
            let texels = values.as_chunks::<4>().0.chunks(SIDE as usize).rev().flatten();
            for (sum, texel) in block.iter_mut().zip(texels) {
                *sum = [0, 1].map(|side| audible(sum[side] + audible(texel[side])));
            }
        }
        Ok(block)
    }

    fn draw(&mut self, pass: usize, first_sample: u64) -> Result<()> {
        let Self { scene, output, targets, bindings, submission, paces, .. } = self;
        let (all, mut first) = (tile_count(SIZE), 0);
        while first < all {
            let count = paces[pass].tiles.min(all - first);
            let tiles = (count < all).then_some(Tiles { first, count });
            let uniforms_at = submission.add_uniforms(&Uniforms {
                resolution: [SIDE as f32, SIDE as f32, 1.0],
                // The shader counts samples in 32 bits, so its sound starts again after 27 hours.
                part: first_sample as u32,
                size: SIZE,
                tiles: tile_uniform(SIZE, tiles),
                pass: pass as u32,
                two: 2,
                channels: bindings.channel_uniforms(scene, targets, pass),
                ..Uniforms::zeroed()
            });
            let group = bindings.group(scene, targets, pass, &output.view, submission);
            scene.pipelines[pass].1.record(submission.encoder(), &output.view, &group, uniforms_at, tiles);
            let (took, report) = submission.run()?;
            if let Some(report) = report {
                return Err(scene.explain(report));
            }
            paces[pass].learn(count, took, SLICE);
            first += count;
        }
        Ok(())
    }
}

fn audible(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(-1.0, 1.0) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Gpu, Project, SceneOptions};

    #[test]
    fn samples_come_in_order_across_a_block_boundary() {
        let code = "void mainImage(out vec4 O, vec2 P) {}
            vec2 mainSound(int samp, float time) { return vec2(float(samp % 1024) / 1024., time); }";
        let project = Project::from_source("ramp.glsl", code).unwrap();
        let scene = Scene::build(&Gpu::new(None).unwrap(), project, &SceneOptions::default()).unwrap();
        let samples = BLOCK - 600..BLOCK + 600;
        let expected: Vec<_> = samples.clone().map(|sample| [(sample % 1024) as f32 / 1024.0, 1.0]).collect();
        assert!(scene.has_sound());
        assert_eq!(scene.sound(samples).unwrap(), expected);
    }
}
