//! Memory that steps read and write at any place, and the dispatches that do not draw.

use std::ops::Range;

use super::uniforms::TILE_SIDE;
use super::{Formula, TargetFormat};
use crate::diagnostic::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StorageId(pub usize);

/// It keeps its contents from one plan to the next if it keeps its name, its shader and its element.
#[derive(Clone, Debug, PartialEq)]
pub struct Storage {
    pub name: String,
    /// Which shader of a chain it belongs to.
    pub shader: usize,
    pub extent: Extent,
    /// Every frame starts with zeros in it.
    pub is_cleared: bool,
    /// The name of another, which is copied into it after each step that writes that one.
    pub mirror_source: Option<String>,
    /// Only a compiler knows it.
    pub element: Element,
    pub location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    Elements(Formula),
    /// An array with no length fills this many bytes. Any other type takes what it needs.
    MaxBytes(u64),
    /// Textures of the canvas's size.
    Textures {
        format: TargetFormat,
        layers: u32,
    },
}

/// What a storage buffer is an array of, or its whole type if that is no array.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Element {
    pub stride: u32,
    /// The bytes of the buffer's whole type, unless that ends in an array with no length.
    pub fixed_size: Option<u32>,
    /// The first of its numbers and vectors.
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Such as `bounds.low`. Empty if it is the whole element.
    pub path: String,
    pub offset: u32,
    pub kind: naga::ScalarKind,
    pub width: u32,
}

/// How a program sees a storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Buffer,
    Sampled { is_layered: bool },
    Written { is_layered: bool, format: TargetFormat },
}

/// A grid of invocations, in whole workgroups.
#[derive(Clone, Debug, PartialEq)]
pub struct Dispatch {
    pub invocations: [Formula; 3],
    pub workgroup_size: [u32; 3],
    /// How often it runs in a frame.
    pub repeats: u32,
    /// It runs only in the first frame, and when storage that it writes is new.
    pub runs_once: bool,
    /// Its first row is the picture's top one.
    pub is_top_down: bool,
    pub location: Option<Location>,
}

impl Storage {
    pub fn new(name: &str, extent: Extent, location: Option<Location>) -> Self {
        let element = Element::default();
        Self {
            name: name.into(),
            shader: 0,
            extent,
            is_cleared: false,
            mirror_source: None,
            element,
            location,
        }
    }

    pub fn has_same_identity(&self, other: &Self) -> bool {
        (&self.name, self.shader) == (&other.name, other.shader)
    }

    pub fn bytes(&self, canvas @ [width, height]: [u32; 2]) -> u64 {
        match self.extent {
            Extent::Elements(ref count) => u64::from(count.evaluate_size(canvas)) * u64::from(self.element.stride),
            Extent::MaxBytes(most) => self.element.fixed_size.map_or(most, u64::from),
            Extent::Textures { format, layers } => [width, height, layers]
                .into_iter()
                .map(u64::from)
                .fold(format.texel_bytes(), u64::saturating_mul),
        }
    }
}

impl Field {
    /// Its components in one element's bytes.
    pub fn read(&self, element: &[u8]) -> Vec<f64> {
        let words = element[self.offset as usize..]
            .as_chunks()
            .0
            .iter()
            .take(self.width as usize);
        let number = |&word: &[u8; 4]| match self.kind {
            naga::ScalarKind::Float => f32::from_ne_bytes(word).into(),
            naga::ScalarKind::Sint => i32::from_ne_bytes(word).into(),
            _ => u32::from_ne_bytes(word).into(),
        };
        words.map(number).collect()
    }
}

impl Dispatch {
    /// Workgroups are numbered through, and sent in rows of this many.
    pub const GROUPS_PER_ROW: u32 = 32_768;

    pub fn invocations(&self, canvas: [u32; 2]) -> [u32; 3] {
        self.invocations.each_ref().map(|count| count.evaluate_count(canvas))
    }

    /// Workgroups along each axis.
    pub fn grid(&self, canvas: [u32; 2]) -> [u32; 3] {
        let invocations = self.invocations(canvas);
        [0, 1, 2].map(|axis| invocations[axis].div_ceil(self.workgroup_size[axis]))
    }

    pub fn invocations_per_group(&self) -> u32 {
        self.workgroup_size.into_iter().fold(1, u32::saturating_mul)
    }

    pub fn group_count(&self, canvas: [u32; 2]) -> u32 {
        self.grid(canvas).into_iter().fold(1, u32::saturating_mul)
    }

    /// A slow dispatch is cut into tiles of about as many invocations as a picture's have pixels.
    fn groups_a_tile(&self) -> u32 {
        (TILE_SIDE * TILE_SIDE).div_ceil(self.invocations_per_group())
    }

    pub fn tile_count(&self, canvas: [u32; 2]) -> u32 {
        self.group_count(canvas).div_ceil(self.groups_a_tile())
    }

    /// The numbers of the workgroups in a run of tiles.
    pub fn groups_in_tiles(&self, tiles: Range<u32>, canvas: [u32; 2]) -> Range<u32> {
        let group = |tile: u32| tile.saturating_mul(self.groups_a_tile()).min(self.group_count(canvas));
        group(tiles.start)..group(tiles.end)
    }

    /// The rectangle that its invocations fill when they are looked at as pixels. A line of them is wrapped.
    pub fn image_size(&self, canvas: [u32; 2]) -> [u32; 2] {
        match self.invocations(canvas) {
            [count, 1, _] => [count.min(canvas[0]), count.div_ceil(canvas[0])],
            [width, height, _] => [
                width,
                if self.is_top_down {
                    height.max(canvas[1])
                } else {
                    height
                },
            ],
        }
    }
}
