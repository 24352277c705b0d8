//! Runs a scene's sound passes. As on the site, a block of samples is a square of pixels.

use std::time::Duration;

use super::bindings::Bindings;
use super::pace::{TilePace, Tiles, tile_count, tile_uniform};
use super::submission::Submission;
use super::targets::Targets;
use super::texture::Layout;
use super::{GpuTexture, Pixels, Progress, ReadbackPool, Scene};
use crate::compile::interface::Uniforms;
use crate::diagnostic::Result;
use crate::media::Shape;
use crate::media::audio::Stereo;
use crate::project::Role;

const SIDE: u32 = 512;
const SIZE: [u32; 2] = [SIDE, SIDE];
pub const BLOCK: u64 = (SIDE * SIDE) as u64;
/// Short, because the window draws on the same GPU meanwhile.
const SLICE: Duration = Duration::from_millis(10);

impl Scene {
    pub(super) fn sound_passes(&self) -> impl Iterator<Item = usize> {
        (0..self.project.passes.len()).filter(|&pass| self.project.passes[pass].role == Role::Sound)
    }
}

pub struct Synthesiser {
    scene: Scene,
    output: GpuTexture,
    /// Sound is made ahead of the picture, so the buffers that it reads hold zeros, and sound and video are black.
    targets: Targets,
    bindings: Bindings,
    submission: Submission,
    paces: Vec<TilePace>,
    readback: ReadbackPool,
}

impl Synthesiser {
    pub fn new(scene: &Scene) -> Result<Self> {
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

    /// What a pass gives for the block that starts at sample `first`, unclamped. None if `go_on` said no.
    pub fn block(&mut self, pass: usize, first: u64, go_on: &dyn Fn() -> bool) -> Result<Option<Vec<Stereo>>> {
        if self.draw(pass, first, go_on)? == Progress::Abandoned {
            return Ok(None);
        }
        let readback = self.readback.copy(&self.scene.gpu, self.submission.encoder(), &self.output.texture)?;
        self.submission.run()?;
        let Pixels::Floats(values) = readback.into_picture()?.pixels else { unreachable!("the output holds floats") };
        // A picture has its top row first, and the first samples are in the bottom row.
        let texels = values.as_chunks::<4>().0.chunks(SIDE as usize).rev().flatten();
        Ok(Some(texels.map(|&[left, right, ..]| [left, right]).collect()))
    }

    fn draw(&mut self, pass: usize, first_sample: u64, go_on: &dyn Fn() -> bool) -> Result<Progress> {
        let Self { scene, output, targets, bindings, submission, paces, .. } = self;
        let (all, mut first) = (tile_count(SIZE), 0);
        while first < all {
            if !go_on() {
                return Ok(Progress::Abandoned);
            }
            let count = paces[pass].tiles.min(all - first);
            let tiles = (count < all).then_some(Tiles { first, count });
            let uniforms_at = submission.add_uniforms(&Uniforms {
                resolution: [SIDE as f32, SIDE as f32, 1.0],
                // The shader counts samples in 32 bits, so its sound starts again after 27 hours.
                part: first_sample as u32,
                size: SIZE,
                tiles: tile_uniform(SIZE, tiles),
                pass: pass as u32,
                channels: bindings.channel_uniforms(scene, targets, pass),
                ..scene.dials.uniforms()
            });
            let group = bindings.group(scene, targets, pass, &output.view, submission);
            scene.pipelines[pass].1.record(submission.encoder(), &output.view, &group, uniforms_at, tiles, None);
            let (took, report) = submission.run()?;
            if let Some(report) = report {
                return Err(scene.explain(report));
            }
            paces[pass].learn(count, took, SLICE);
            first += count;
        }
        Ok(Progress::Done)
    }
}
