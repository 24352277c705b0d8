//! The textures that passes draw into, which keep their contents over a reload and a resize.

use super::pipeline::texture_format;
use crate::diagnostic::{Error, ErrorKind, Result};
use crate::limits;
use crate::plan::{Plan, StepKind, TargetId, TargetKey};
use crate::render::texture::TextureLayout;
use crate::render::wgpu_helpers::{color_pass, level_view};
use crate::render::{Gpu, GpuTexture, LoadedPlan};

#[derive(Default)]
pub struct RenderTargets {
    /// The targets, indexed by [`TargetId`]. One that this executor never uses is None.
    targets: Vec<Option<RenderTarget>>,
    /// The target of the user's image pass. While the shader is inspected, that is not the canvas.
    image_key: Option<TargetKey>,
}

/// A ring of textures, called sides. A pass reads the front side and draws into the one after it.
#[derive(Clone)]
pub struct RenderTarget {
    key: TargetKey,
    pub layout: TextureLayout,
    sides: Vec<Side>,
    front: usize,
    /// The value of `front` when [`RenderTargets::mark`] was last called.
    marked_front: usize,
    /// The copy of the front side in the checkpoint.
    backup: Option<GpuTexture>,
}

#[derive(Clone)]
pub struct Side {
    pub texture: GpuTexture,
    /// The views that passes draw into: one for a 2D texture, and six for a cubemap.
    pub faces: Vec<wgpu::TextureView>,
}

impl RenderTarget {
    /// Returns the side that was drawn last.
    pub fn front(&self) -> &Side {
        &self.sides[self.front]
    }

    /// Returns the side that is drawn next.
    pub fn back(&self) -> &Side {
        &self.sides[(self.front + 1) % self.sides.len()]
    }
}

impl RenderTargets {
    /// Allocates the targets for which `is_used` is true, for a canvas of `size`. On failure nothing changes.
    pub fn fit(&mut self, loaded: &LoadedPlan, size: [u32; 2], is_used: impl Fn(TargetId) -> bool) -> Result<()> {
        let LoadedPlan { gpu, plan, .. } = loaded;
        check_memory(gpu, plan, size)?;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut targets = Vec::new();
        for id in (0..plan.targets.len()).map(TargetId) {
            let target = is_used(id).then(|| self.fitted(loaded, id, size, &mut encoder));
            targets.push(target.transpose()?);
        }

        let mut steps = plan.steps.iter();
        let image_step = steps.find(|step| step.kind == StepKind::Image && !step.traits.is_measurement);
        let image_key = image_step.map(|step| plan[step.target].key.clone());
        // Pixels that the image pass discards keep their colours, also when the studio opens or closes.
        if let Some(step) = image_step
            && step.traits.discards
            && image_key != self.image_key
            && gpu.has(wgpu::Features::FLOAT32_FILTERABLE)
            && let Some(old) = self.image_key.as_ref().and_then(|key| self.find(key))
            && let Some(new) = &targets[step.target.0]
        {
            let mipmapper = &gpu.mipmapper;
            mipmapper.convert(&mut encoder, &old.front().faces[0], &new.front().faces[0]);
        }
        gpu.submit([encoder.finish()]);
        *self = Self { targets, image_key };
        Ok(())
    }

    pub fn find(&self, key: &TargetKey) -> Option<&RenderTarget> {
        self.targets.iter().flatten().find(|target| target.key == *key)
    }

    /// Returns the current target of the same key if it still fits, and otherwise a new one with as much of the old
    /// contents as can be kept.
    fn fitted(
        &self,
        loaded: &LoadedPlan,
        id: TargetId,
        canvas: [u32; 2],
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<RenderTarget> {
        let planned = &loaded.plan[id];
        let side_count = loaded.plan.texture_count(id);
        let layout = TextureLayout {
            shape: planned.shape,
            size: planned.extent(canvas),
            format: texture_format(planned.format),
            mipmapped: planned.mipmapped,
            storage: planned.is_storage,
        };
        let is_compatible =
            |old: &&RenderTarget| old.layout.format == layout.format && old.layout.shape == layout.shape;
        let old = self.find(&planned.key).filter(is_compatible);
        let old_with_same_sides = old.filter(|old| old.sides.len() == side_count);
        if let Some(old) = old_with_same_sides
            && old.layout == layout
        {
            return Ok(old.clone());
        }

        let mut sides = Vec::new();
        for index in 0..side_count {
            let texture = GpuTexture::new(&loaded.gpu, &format!("{:?}, side {index}", planned.key), layout)?;
            if let Some(old) = old {
                let old_side = old_with_same_sides.map_or(old.front(), |old| &old.sides[index]);
                copy_overlap(encoder, &old_side.texture, &texture);
            }
            let faces = (0..layout.size[2]).map(|face| level_view(&texture.texture, 0, face));
            sides.push(Side {
                faces: faces.collect(),
                texture,
            });
        }
        let front = old_with_same_sides.map_or(0, |old| old.front);
        Ok(RenderTarget {
            key: planned.key.clone(),
            layout,
            sides,
            front,
            marked_front: front,
            backup: None,
        })
    }

    /// Clears every side of a target.
    pub fn clear(&self, id: TargetId, encoder: &mut wgpu::CommandEncoder) {
        let Some(target) = &self.targets[id.0] else { return };
        for side in &target.sides {
            for face in &side.faces {
                clear_view(encoder, face);
            }
            side.texture.mipmaps.record(encoder);
        }
    }

    /// Makes the side that was just drawn the front.
    pub fn swap(&mut self, id: TargetId) {
        if let Some(target) = &mut self.targets[id.0] {
            target.front = (target.front + 1) % target.sides.len();
        }
    }

    /// Remembers the front side of each target, so that [`Self::rewind`] can undo the swaps of a frame.
    pub fn mark(&mut self) {
        for target in self.targets.iter_mut().flatten() {
            target.marked_front = target.front;
        }
    }

    pub fn rewind(&mut self) {
        for target in self.targets.iter_mut().flatten() {
            target.front = target.marked_front;
        }
    }

    /// Copies a target's front side into its backup.
    pub fn save(&mut self, gpu: &Gpu, id: TargetId, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let Some(target) = &mut self.targets[id.0] else {
            return Ok(());
        };
        let layout = TextureLayout {
            mipmapped: false,
            ..target.layout
        };
        let backup = match &mut target.backup {
            Some(backup) => backup,
            empty => empty.insert(GpuTexture::new(gpu, "checkpoint", layout)?),
        };
        copy_overlap(encoder, &target.sides[target.front].texture, backup);
        Ok(())
    }

    /// Copies a target's backup into its front side.
    pub fn restore(&self, id: TargetId, encoder: &mut wgpu::CommandEncoder) {
        if let Some(target) = &self.targets[id.0]
            && let Some(backup) = &target.backup
        {
            copy_overlap(encoder, backup, &target.front().texture);
        }
    }
}

impl std::ops::Index<TargetId> for RenderTargets {
    type Output = RenderTarget;

    fn index(&self, id: TargetId) -> &RenderTarget {
        let target = self.targets[id.0].as_ref();
        target.expect("a step uses only the targets that were allocated for it")
    }
}

/// Rejects a canvas size at which the plan would need more GPU memory than the limit.
pub fn check_memory(gpu: &Gpu, plan: &Plan, size: [u32; 2]) -> Result<()> {
    let [width, height] = size;
    // A side that is too long gets its own message when the texture is created.
    let is_too_long = width.max(height) > gpu.caps.limits.max_texture_dimension_2d;
    if is_too_long || plan.memory_bytes(size) <= limits::TARGET_BYTES {
        return Ok(());
    }
    let needed = plan.memory_bytes(size) >> 20;
    let limit = limits::TARGET_BYTES >> 20;
    let message = format!(
        "at {width}x{height} this shader needs {needed} MiB, past the GPU memory limit of {limit} MiB; use a smaller size"
    );
    Err(Error::with_kind(ErrorKind::OutOfMemory, message))
}

pub(super) fn clear_view(encoder: &mut wgpu::CommandEncoder, view: &wgpu::TextureView) {
    color_pass(encoder, view, None, wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT));
}

/// Copies the pixels that both textures have, unscaled and anchored at the bottom left as Shadertoy does on a resize.
/// Then generates the destination's mipmaps.
fn copy_overlap(encoder: &mut wgpu::CommandEncoder, from: &GpuTexture, to: &GpuTexture) {
    let overlap = wgpu::Extent3d {
        width: from.texture.width().min(to.texture.width()),
        height: from.texture.height().min(to.texture.height()),
        ..to.texture.size()
    };
    encoder.copy_texture_to_texture(from.texture.as_image_copy(), to.texture.as_image_copy(), overlap);
    to.mipmaps.record(encoder);
}
