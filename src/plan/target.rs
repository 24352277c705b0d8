//! A texture that steps draw into.

use crate::media::Shape;

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub key: TargetKey,
    pub shape: Shape,
    pub size: Size,
    pub format: TargetFormat,
    pub mipmapped: bool,
    /// Whether a compute shader writes it.
    pub is_storage: bool,
}

/// A target keeps its contents from one plan to the next if it keeps its key.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TargetKey {
    /// The picture that is shown, which no step can read.
    Canvas,
    Named(String),
    /// A block of samples.
    Sound,
    /// That of a dispatch, which draws nothing.
    Unused,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Size {
    Formulas([super::Formula; 2]),
    Canvas,
    Scaled(f32),
    Fixed([u32; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TargetFormat {
    Byte,
    Half,
    Float,
}

impl Target {
    pub const CUBE_SIZE: Size = Size::Fixed([1024; 2]);
    /// As on the site, a block of samples is a square of pixels.
    pub const SOUND_SIDE: u32 = 512;

    /// Width, height and faces.
    pub fn extent(&self, canvas: [u32; 2]) -> [u32; 3] {
        let [width, height] = match self.size {
            Size::Canvas => canvas,
            Size::Scaled(scale) => canvas.map(|side| ((side as f32 * scale) as u32).max(1)),
            Size::Fixed(size) => size,
            Size::Formulas(ref sides) => sides.each_ref().map(|side| side.evaluate_size(canvas)),
        };
        [width, height, if self.shape == Shape::Cube { 6 } else { 1 }]
    }

    /// Of one side.
    pub fn bytes(&self, canvas: [u32; 2]) -> u64 {
        let level_0 = self
            .extent(canvas)
            .into_iter()
            .map(u64::from)
            .fold(self.format.texel_bytes(), u64::saturating_mul);
        if self.mipmapped {
            level_0.saturating_mul(4) / 3
        } else {
            level_0
        }
    }
}

impl TargetFormat {
    pub(super) fn texel_bytes(self) -> u64 {
        match self {
            Self::Byte => 4,
            Self::Half => 8,
            Self::Float => 16,
        }
    }

    pub fn wgsl_name(self) -> &'static str {
        match self {
            Self::Byte => "rgba8unorm",
            Self::Half => "rgba16float",
            Self::Float => "rgba32float",
        }
    }
}
