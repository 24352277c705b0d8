//! The textures that passes draw into, which keep their contents over a reload and a resize.

use super::pipeline::{color_pass, texture_format};
use super::texture::{TextureLayout, level_view};
use crate::diagnostic::{Error, ErrorKind, Result};
use crate::limits;
use crate::plan::{Plan, StepKind, TargetId, TargetKey};
use crate::render::{Gpu, GpuTexture, LoadedPlan};

#[derive(Default)]
pub struct RenderTargets {
    /// By their ids. None is one that is not drawn here.
    all: Vec<Option<RenderTarget>>,
    /// The target of the user's image pass, which is another than the canvas while it is inspected.
    picture: Option<TargetKey>,
}

#[derive(Clone)]
pub struct RenderTarget {
    key: TargetKey,
    pub layout: TextureLayout,
    sides: Vec<Side>,
    /// Which side was drawn last.
    current: usize,
    /// Which side that was at the mark.
    marked: usize,
}

#[derive(Clone)]
pub struct Side {
    pub texture: GpuTexture,
    /// What a pass draws into: one face, or a cubemap's six.
    pub faces: Vec<wgpu::TextureView>,
}

impl RenderTarget {
    pub fn drawn_last(&self) -> &Side {
        &self.sides[self.current]
    }

    pub fn drawn_next(&self) -> &Side {
        &self.sides[(self.current + 1) % self.sides.len()]
    }

    pub fn swap(&mut self) {
        self.current = (self.current + 1) % self.sides.len();
    }
}

impl RenderTargets {
    /// Makes those targets that are wanted fit a canvas of `size`. On failure they stay as they were.
    pub fn fit(&mut self, loaded: &LoadedPlan, size: [u32; 2], is_wanted: impl Fn(TargetId) -> bool) -> Result<()> {
        let LoadedPlan { gpu, plan, .. } = loaded;
        check_memory(gpu, plan, size)?;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let ids = (0..plan.targets.len()).map(TargetId);
        let fitted = ids.map(|id| {
            is_wanted(id)
                .then(|| self.fitted(loaded, id, size, &mut encoder))
                .transpose()
        });
        let all = fitted.collect::<Result<Vec<_>>>()?;

        let image = plan
            .steps
            .iter()
            .find(|step| step.kind == StepKind::Image && !step.traits.is_measurement);
        let picture = image.map(|step| plan[step.target].key.clone());
        // Pixels that the image discards keep their colours, also when the studio opens or closes.
        if let Some(image) = image.filter(|image| image.traits.discards && picture != self.picture)
            && gpu.has(wgpu::Features::FLOAT32_FILTERABLE)
            && let Some((from, to)) = self
                .picture
                .as_ref()
                .and_then(|key| self.find(key))
                .zip(all[image.target.0].as_ref())
        {
            gpu.mipmapper
                .convert(&mut encoder, &from.drawn_last().faces[0], &to.drawn_last().faces[0]);
        }
        gpu.submit([encoder.finish()]);
        *self = Self { all, picture };
        Ok(())
    }

    pub fn find(&self, key: &TargetKey) -> Option<&RenderTarget> {
        self.all.iter().flatten().find(|target| target.key == *key)
    }

    /// The one of the same key if that still fits, and otherwise a new one with as much of its contents as can be kept.
    fn fitted(
        &self,
        loaded: &LoadedPlan,
        id: TargetId,
        canvas: [u32; 2],
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<RenderTarget> {
        let (planned, side_count) = (&loaded.plan[id], loaded.plan.sides(id));
        let layout = TextureLayout {
            shape: planned.shape,
            size: planned.extent(canvas),
            format: texture_format(planned.format),
            mipmapped: planned.mipmapped,
            storage: planned.is_storage,
        };
        let is_alike = |old: &&RenderTarget| (old.layout.format, old.layout.shape) == (layout.format, layout.shape);
        let old = self.find(&planned.key).filter(is_alike);
        let with_same_sides = old.filter(|old| old.sides.len() == side_count);
        if let Some(same) = with_same_sides.filter(|old| old.layout == layout) {
            return Ok(same.clone());
        }
        let new_side = |index: usize| {
            let texture = GpuTexture::new(&loaded.gpu, &format!("{:?}, side {index}", planned.key), layout)?;
            if let Some(old) = old {
                let side = with_same_sides.map_or(old.drawn_last(), |old| &old.sides[index]);
                copy_overlap(encoder, &side.texture.texture, &texture.texture);
                texture.mipmaps.record(encoder);
            }
            Ok(Side {
                faces: (0..layout.size[2])
                    .map(|face| level_view(&texture.texture, 0, face))
                    .collect(),
                texture,
            })
        };
        let sides = (0..side_count).map(new_side).collect::<Result<_>>()?;
        let (current, marked) = with_same_sides.map_or((0, 0), |old| (old.current, old.marked));
        Ok(RenderTarget {
            key: planned.key.clone(),
            layout,
            sides,
            current,
            marked,
        })
    }

    pub fn clear(&mut self, encoder: &mut wgpu::CommandEncoder, is_wanted: impl Fn(TargetId) -> bool) {
        let wanted = self
            .all
            .iter()
            .enumerate()
            .filter(|(index, _)| is_wanted(TargetId(*index)));
        for side in wanted.flat_map(|(_, target)| target).flat_map(|target| &target.sides) {
            for face in &side.faces {
                color_pass(encoder, face, None, wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT));
            }
            side.texture.mipmaps.record(encoder);
        }
    }

    /// Notes which side of each target is current, so that `rewind` can undo the swaps of a frame.
    pub fn mark(&mut self) {
        for target in self.all.iter_mut().flatten() {
            target.marked = target.current;
        }
    }

    pub fn rewind(&mut self) {
        for target in self.all.iter_mut().flatten() {
            target.current = target.marked;
        }
    }

    pub fn swap(&mut self, id: TargetId) {
        if let Some(target) = &mut self.all[id.0] {
            target.swap();
        }
    }
}

impl std::ops::Index<TargetId> for RenderTargets {
    type Output = RenderTarget;

    fn index(&self, id: TargetId) -> &RenderTarget {
        self.all[id.0]
            .as_ref()
            .expect("a step uses only the targets that were fitted for it")
    }
}

pub fn check_memory(gpu: &Gpu, plan: &Plan, size @ [width, height]: [u32; 2]) -> Result<()> {
    // A side that is too long has its own message.
    if width.max(height) > gpu.device.limits().max_texture_dimension_2d || plan.bytes(size) <= limits::TARGET_BYTES {
        return Ok(());
    }
    let (needed, limit) = (plan.bytes(size) >> 20, limits::TARGET_BYTES >> 20);
    let message = format!(
        "at {width}x{height} this shader needs {needed} MiB, past the GPU memory limit of {limit} MiB; use a smaller size"
    );
    Err(Error::of(ErrorKind::OutOfMemory, message))
}

/// Unscaled and anchored at the bottom left, as on the site.
fn copy_overlap(encoder: &mut wgpu::CommandEncoder, from: &wgpu::Texture, to: &wgpu::Texture) {
    let overlap = wgpu::Extent3d {
        width: from.width().min(to.width()),
        height: from.height().min(to.height()),
        ..to.size()
    };
    encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), overlap);
}
