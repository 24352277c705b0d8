//! The textures that passes draw into, which keep their contents over a reload and a resize.

use std::collections::BTreeMap;

use super::pipeline::{color_pass, texture_format};
use super::texture::{Layout, level_view};
use super::{GpuTexture, Scene};
use crate::compile::interface::TargetFormat;
use crate::diagnostic::{Error, Result};
use crate::limits;
use crate::media::Shape;
use crate::project::{Pass, Role, Size};

const CUBE_SIDE: u32 = 1024;
/// The key of the image's target. No pass can have this name, so none can read it.
pub const IMAGE: &str = "";

#[derive(Default)]
pub struct Targets {
    by_name: BTreeMap<String, Target>,
    /// The target of the user's image pass, which is another one while it is inspected.
    picture: String,
}

pub struct Target {
    pub layout: Layout,
    /// One for the image. A buffer has one more than the passes that draw it, so its last frame outlasts the next.
    sides: Vec<Side>,
    /// Which side was drawn last.
    current: usize,
    /// Which side that was at the mark.
    marked: usize,
}

pub struct Side {
    pub texture: GpuTexture,
    /// What a pass draws into: one face, or a cubemap's six.
    pub faces: Vec<wgpu::TextureView>,
}

impl Target {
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

impl Targets {
    /// Makes the targets fit `scene` at `size`. On failure they stay as they were.
    pub fn fit(&mut self, scene: &Scene, size: [u32; 2]) -> Result<()> {
        let layouts = layouts(scene, size);
        let mut encoder = scene.gpu.device.create_command_encoder(&Default::default());
        let mut changed = BTreeMap::new();
        let most = scene.gpu.device.limits().max_texture_dimension_2d;
        let bytes = || total_bytes(scene, &layouts);
        if size[0].max(size[1]) <= most && bytes() > limits::TARGET_BYTES {
            let ([width, height], needed, limit) = (size, bytes() >> 20, limits::TARGET_BYTES >> 20);
            return Err(Error::new(format!(
                "at {width}x{height} this shader needs {needed} MiB, past the GPU memory limit of {limit} MiB; use a smaller size"
            )));
        }
        for (&name, &layout) in layouts.iter().filter(|(name, layout)| {
            self.by_name.get(**name).is_none_or(|old| old.layout != **layout || old.sides.len() != sides(scene, name))
        }) {
            let kind = (layout.format, layout.shape, sides(scene, name));
            let old =
                self.by_name.get(name).filter(|old| (old.layout.format, old.layout.shape, old.sides.len()) == kind);
            let new_side = |index: usize| {
                let texture = GpuTexture::new(&scene.gpu, layout)?;
                if let Some(old) = old {
                    copy_overlap(&mut encoder, &old.sides[index].texture.texture, &texture.texture);
                    texture.mipmaps.record(&mut encoder);
                }
                Ok(Side {
                    faces: (0..layout.size[2]).map(|face| level_view(&texture.texture, 0, face)).collect(),
                    texture,
                })
            };
            let sides = (0..sides(scene, name)).map(new_side).collect::<Result<_>>()?;
            let (current, marked) = old.map_or((0, 0), |old| (old.current, old.marked));
            changed.insert(name.to_owned(), Target { layout, sides, current, marked });
        }
        let is_own_image = |pass: &Pass| pass.role == Role::Image && !pass.is_measured();
        let image = scene.picture_passes().find(|(_, pass, _)| is_own_image(pass));
        let picture = image.map_or(IMAGE, |(_, pass, _)| target_of(pass));
        // Pixels that the image discards keep their colours, also when the studio opens or closes.
        if image.is_some_and(|(.., pipeline)| pipeline.facts.usage.discards)
            && picture != self.picture
            && scene.gpu.has(wgpu::Features::FLOAT32_FILTERABLE)
            && let Some((from, to)) =
                self.by_name.get(&self.picture).zip(changed.get(picture).or(self.by_name.get(picture)))
        {
            scene.gpu.mipmapper.convert(&mut encoder, &from.drawn_last().faces[0], &to.drawn_last().faces[0]);
        }
        self.picture = picture.to_owned();
        scene.gpu.submit([encoder.finish()]);
        self.by_name.retain(|name, _| layouts.contains_key(name.as_str()));
        self.by_name.append(&mut changed);
        Ok(())
    }

    pub fn clear(&mut self, encoder: &mut wgpu::CommandEncoder) {
        for side in self.by_name.values().flat_map(|target| &target.sides) {
            for face in &side.faces {
                color_pass(encoder, face, None, wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT));
            }
            side.texture.mipmaps.record(encoder);
        }
    }

    /// Notes which side of each target is current, so that `rewind` can undo the swaps of a frame.
    pub fn mark(&mut self) {
        self.by_name.values_mut().for_each(|target| target.marked = target.current);
    }

    pub fn rewind(&mut self) {
        self.by_name.values_mut().for_each(|target| target.current = target.marked);
    }

    pub fn swap(&mut self, name: &str) {
        self.by_name.get_mut(name).into_iter().for_each(Target::swap);
    }
}

impl std::ops::Index<&str> for Targets {
    type Output = Target;

    fn index(&self, name: &str) -> &Target {
        &self.by_name[name]
    }
}

impl Scene {
    /// `size` if the GPU can hold a canvas that large, and otherwise the largest of that shape that it can.
    pub(crate) fn largest_canvas(&self, size: [u32; 2]) -> [u32; 2] {
        let most = self.gpu.device.limits().max_texture_dimension_2d;
        let longest = u64::from(size[0].max(size[1]).max(1));
        let shrunk = |to: u32| size.map(|side| (u64::from(side) * u64::from(to) / longest).max(1) as u32);
        let sides: Vec<u32> = (1..=most.min(longest as u32)).collect();
        let fitting =
            sides.partition_point(|&side| total_bytes(self, &layouts(self, shrunk(side))) <= limits::TARGET_BYTES);
        shrunk(fitting as u32)
    }
}

/// The key of the target that a pass draws.
pub fn target_of(pass: &Pass) -> &str {
    if pass.draws_canvas() { IMAGE } else { &pass.target }
}

fn sides(scene: &Scene, name: &str) -> usize {
    let mut writers = scene.picture_passes().filter(|(_, pass, _)| target_of(pass) == name).peekable();
    if writers.peek().is_some_and(|(_, pass, _)| pass.role == Role::Image) { 1 } else { writers.count().max(1) + 1 }
}

fn total_bytes(scene: &Scene, layouts: &BTreeMap<&str, Layout>) -> u64 {
    layouts.iter().map(|(name, layout)| layout.bytes() * sides(scene, name) as u64).sum()
}

fn layouts(scene: &Scene, canvas: [u32; 2]) -> BTreeMap<&str, Layout> {
    let layout = |shape, size, format| {
        let [width, height] = match size {
            Size::Canvas => canvas,
            Size::Scaled(scale) => canvas.map(|side| ((side as f32 * scale) as u32).max(1)),
            Size::Fixed(size) => size,
        };
        let size = if shape == Shape::Cube { [CUBE_SIDE, CUBE_SIDE, 6] } else { [width, height, 1] };
        Layout { shape, size, format: texture_format(format), mipmapped: false, storage: false }
    };
    let mut layouts = BTreeMap::new();
    for (_, pass, pipeline) in scene.picture_passes() {
        let shape = if pass.role == Role::Cube { Shape::Cube } else { Shape::Flat };
        layouts.entry(target_of(pass)).or_insert(layout(shape, pass.size, pipeline.facts.format)).storage |=
            pipeline.facts.compute;
    }
    // A buffer that is read but has no pass holds zeros.
    for channel in scene.project.channels() {
        let (Some(name), shape) = (channel.input.target(), channel.input.shape()) else { continue };
        let format = if shape == Shape::Cube { TargetFormat::Half } else { TargetFormat::Float };
        layouts.entry(name).or_insert(layout(shape, Size::Canvas, format)).mipmapped |=
            channel.sampling.mipmap.is_some();
    }
    layouts
}

/// Unscaled and anchored at the bottom left, as on the site.
fn copy_overlap(encoder: &mut wgpu::CommandEncoder, from: &wgpu::Texture, to: &wgpu::Texture) {
    let overlap =
        wgpu::Extent3d { width: from.width().min(to.width()), height: from.height().min(to.height()), ..to.size() };
    encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), overlap);
}
