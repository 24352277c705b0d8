//! Storage that steps read and write at arbitrary positions, and the dispatches of compute passes.

use std::ops::Range;

use super::formula::Formula;
use super::target::TargetFormat;
use super::uniforms::TILE_SIDE;
use crate::diagnostic::Location;

/// An index into the plan's storages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StorageId(pub usize);

/// A storage buffer, or a set of storage textures.
///
/// Its contents survive a reload if its name, its shader and its element type stay the same.
#[derive(Clone, Debug, PartialEq)]
pub struct Storage {
    pub name: String,
    /// The index of the shader that owns the storage, in a chain of shaders.
    pub shader: usize,
    pub extent: Extent,
    /// Whether the storage is zeroed at the start of every frame.
    pub is_cleared: bool,
    /// The name of another storage, which is copied into this one after each step that writes that other storage.
    pub mirror_source: Option<String>,
    /// The element type, which is not known until the shader has been compiled.
    pub element: Element,
    pub location: Option<Location>,
}

/// How large a storage is.
#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    /// An array with this many elements.
    Elements(Formula),
    /// A runtime-sized array fills this many bytes. Any other type takes only the bytes that it needs.
    MaxBytes(u64),
    /// Textures that have the size of the canvas.
    Textures { format: TargetFormat, layers: u32 },
}

/// The element type of a storage buffer, or its whole type if that is not an array.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Element {
    /// The distance in bytes from one element to the next.
    pub stride: u32,
    /// The size in bytes of the buffer's whole type, or None if that ends in a runtime-sized array.
    pub fixed_size: Option<u32>,
    /// The first few scalars and vectors in the element.
    pub fields: Vec<Field>,
}

/// A scalar or a vector inside an [`Element`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// The path within the element, such as `bounds.low`. It is empty if the field is the whole element.
    pub path: String,
    /// The offset in bytes from the start of the element.
    pub offset: u32,
    pub kind: naga::ScalarKind,
    /// The number of components.
    pub width: u32,
}

/// How a storage is bound to a program: as a buffer, as a sampled texture or as a writable storage texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Buffer,
    Sampled { is_layered: bool },
    Written { is_layered: bool, format: TargetFormat },
}

/// The grid of invocations that a compute pass runs. The grid is rounded up to whole workgroups.
#[derive(Clone, Debug, PartialEq)]
pub struct Dispatch {
    /// The number of invocations along each axis.
    pub invocations: [Formula; 3],
    pub workgroup_size: [u32; 3],
    /// How many times the dispatch runs in each frame.
    pub repeats: u32,
    /// Whether the dispatch runs only in the first frame, and when storage that it writes has been newly created.
    pub runs_once: bool,
    /// Whether the grid's first row corresponds to the top of the image.
    pub is_top_down: bool,
    pub location: Option<Location>,
}

impl Storage {
    pub fn new(name: &str, extent: Extent, location: Option<Location>) -> Self {
        Self {
            name: name.into(),
            shader: 0,
            extent,
            is_cleared: false,
            mirror_source: None,
            element: Element::default(),
            location,
        }
    }

    /// Returns whether both storages have the same name and belong to the same shader of a chain.
    pub fn has_same_identity(&self, other: &Self) -> bool {
        self.name == other.name && self.shader == other.shader
    }

    /// Returns the size of the storage in bytes at this canvas size.
    pub fn bytes(&self, canvas: [u32; 2]) -> u64 {
        match self.extent {
            Extent::Elements(ref count) => u64::from(count.evaluate_size(canvas)) * u64::from(self.element.stride),
            Extent::MaxBytes(max_bytes) => self.element.fixed_size.map_or(max_bytes, u64::from),
            Extent::Textures { format, layers } => format.texture_bytes([canvas[0], canvas[1], layers]),
        }
    }
}

impl Field {
    /// Reads the field's components from the bytes of one element.
    pub fn read(&self, element: &[u8]) -> Vec<f64> {
        let (words, _) = element[self.offset as usize..].as_chunks();
        let to_number = |&word: &[u8; 4]| match self.kind {
            naga::ScalarKind::Float => f32::from_ne_bytes(word).into(),
            naga::ScalarKind::Sint => i32::from_ne_bytes(word).into(),
            _ => u32::from_ne_bytes(word).into(),
        };
        words.iter().take(self.width as usize).map(to_number).collect()
    }
}

impl Dispatch {
    /// Workgroups are numbered consecutively, and are submitted to the GPU in rows of this many.
    pub const GROUPS_PER_ROW: u32 = 32_768;

    /// Returns the number of invocations along each axis at this canvas size.
    pub fn invocations(&self, canvas: [u32; 2]) -> [u32; 3] {
        self.invocations.each_ref().map(|count| count.evaluate_count(canvas))
    }

    /// Returns the number of workgroups along each axis at this canvas size.
    pub fn grid(&self, canvas: [u32; 2]) -> [u32; 3] {
        let invocations = self.invocations(canvas);
        [0, 1, 2].map(|axis| invocations[axis].div_ceil(self.workgroup_size[axis]))
    }

    pub fn invocations_per_group(&self) -> u32 {
        self.workgroup_size.into_iter().fold(1, u32::saturating_mul)
    }

    /// Returns the total number of workgroups at this canvas size.
    pub fn group_count(&self, canvas: [u32; 2]) -> u32 {
        self.grid(canvas).into_iter().fold(1, u32::saturating_mul)
    }

    /// Returns the number of workgroups in a tile. A slow dispatch is submitted in tiles, each with about as many
    /// invocations as a tile of an image has pixels.
    fn groups_per_tile(&self) -> u32 {
        (TILE_SIDE * TILE_SIDE).div_ceil(self.invocations_per_group())
    }

    /// Returns the number of tiles into which the dispatch is split if it is too slow for one submission.
    pub fn tile_count(&self, canvas: [u32; 2]) -> u32 {
        self.group_count(canvas).div_ceil(self.groups_per_tile())
    }

    /// Converts a range of tile numbers to the range of workgroup numbers that those tiles contain.
    pub fn groups_in_tiles(&self, tiles: Range<u32>, canvas: [u32; 2]) -> Range<u32> {
        let first_group = |tile: u32| {
            tile.saturating_mul(self.groups_per_tile())
                .min(self.group_count(canvas))
        };
        first_group(tiles.start)..first_group(tiles.end)
    }

    /// Returns the size of an image that has one pixel for each invocation, for the debug views. A one-dimensional
    /// dispatch wraps at the canvas width, and a top-down one is at least as high as the canvas.
    pub fn image_size(&self, canvas: [u32; 2]) -> [u32; 2] {
        let [canvas_width, canvas_height] = canvas;
        match self.invocations(canvas) {
            [count, 1, _] => [count.min(canvas_width), count.div_ceil(canvas_width)],
            [width, height, _] if self.is_top_down => [width, height.max(canvas_height)],
            [width, height, _] => [width, height],
        }
    }
}
