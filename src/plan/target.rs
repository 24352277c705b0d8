//! Render targets: the textures that steps draw into.

use super::formula::Formula;
use crate::media::Shape;

/// An index into the plan's targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetId(pub usize);

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub key: TargetKey,
    pub shape: Shape,
    pub size: Size,
    pub format: TargetFormat,
    pub mipmapped: bool,
    /// Whether a compute shader writes the target, so that it must be a storage texture.
    pub is_storage: bool,
}

/// The identity of a target. A target's contents survive a reload if its key stays the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TargetKey {
    /// The image that is shown, which no step can read.
    Canvas,
    Named(String),
    /// One block of audio samples.
    Sound,
    /// The placeholder target of a compute pass, which draws nothing.
    Unused,
}

/// The size of a target, which may depend on the size of the canvas.
#[derive(Clone, Debug, PartialEq)]
pub enum Size {
    Formulas([Formula; 2]),
    Canvas,
    /// The canvas size multiplied by this factor.
    Scaled(f32),
    Fixed([u32; 2]),
}

/// The type of each component of an RGBA texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TargetFormat {
    Byte,
    Half,
    Float,
}

impl Target {
    /// The size of each face of a cubemap pass.
    pub const CUBE_SIZE: Size = Size::Fixed([1024; 2]);
    /// The side of the square of pixels that holds one block of audio samples, as on Shadertoy.
    pub const SOUND_SIDE: u32 = 512;

    /// Returns the target's width, height and number of faces at this canvas size.
    pub fn extent(&self, canvas: [u32; 2]) -> [u32; 3] {
        let [width, height] = match self.size {
            Size::Canvas => canvas,
            Size::Scaled(scale) => canvas.map(|side| ((side as f32 * scale) as u32).max(1)),
            Size::Fixed(size) => size,
            Size::Formulas(ref sides) => sides.each_ref().map(|side| side.evaluate_size(canvas)),
        };
        let faces = if self.shape == Shape::Cube { 6 } else { 1 };
        [width, height, faces]
    }

    /// Returns the memory that one of the target's textures needs. Mipmaps add a third.
    pub fn bytes(&self, canvas: [u32; 2]) -> u64 {
        let base_level = self.format.texture_bytes(self.extent(canvas));
        if self.mipmapped {
            base_level.saturating_mul(4) / 3
        } else {
            base_level
        }
    }
}

impl TargetFormat {
    /// Returns the memory that a texture of this format needs without mipmaps, given its width, height and layer count.
    pub fn texture_bytes(self, extent: [u32; 3]) -> u64 {
        let texel_bytes = match self {
            Self::Byte => 4,
            Self::Half => 8,
            Self::Float => 16,
        };
        extent.into_iter().map(u64::from).fold(texel_bytes, u64::saturating_mul)
    }

    /// Returns the name of the format in a WGSL storage texture type.
    pub fn wgsl_name(self) -> &'static str {
        match self {
            Self::Byte => "rgba8unorm",
            Self::Half => "rgba16float",
            Self::Float => "rgba32float",
        }
    }
}
