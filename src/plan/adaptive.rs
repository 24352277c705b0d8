//! The data that an adaptively shaded step shares with the renderer.
//!
//! Such a step does not draw its target directly. The renderer lists the pixels that need shading, the step's program
//! shades the listed pixels into a buffer, and the renderer interpolates the others. This is repeated on finer and
//! finer grids, which are called levels.

use bytemuck::{Pod, Zeroable};

use super::target::TargetFormat;

/// The number of levels. Level 0 shades one unit in 16, and each further level doubles the number of known units.
pub const LEVEL_COUNT: u32 = 5;
/// The number of listed pixels in a chunk, which is what one instance of a draw shades.
pub const CHUNK_PIXELS: u32 = 256;
/// The number of workgroups that share a chunk. Small workgroups spread a short list over more of the GPU.
pub const CHUNK_WORKGROUPS: u32 = 4;

/// The WGSL type of the work list, for a shader that reads it. Each entry of `units` is the position of a listed unit,
/// with x in the low half and y in the high half.
pub const WORK_LIST_WGSL: &str = "struct WorkList { pixel_count: u32, arguments: array<u32, 7>, units: array<u32> }\n";

/// The group of pixels that is shaded or interpolated as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShadingUnit {
    Pixel,
    /// A 2x2 quad. A program that takes derivatives or chooses mip levels needs whole quads to compute them exactly.
    Quad,
}

/// The start of the work list's buffer. Its layout must match [`WORK_LIST_WGSL`].
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct WorkListHeader {
    /// The number of listed pixels.
    pub pixel_count: u32,
    /// The arguments of an indirect dispatch, with the chunks along x and the workgroups of each along y.
    pub dispatch: [u32; 3],
    /// The arguments of an indirect draw with one instance of three vertices for each chunk.
    pub draw: [u32; 4],
}

impl WorkListHeader {
    pub const EMPTY: Self = Self {
        pixel_count: 0,
        dispatch: [0, CHUNK_WORKGROUPS, 1],
        draw: [3, 0, 0, 0],
    };
}

impl ShadingUnit {
    /// Returns the unit's width and height in pixels.
    pub fn side(self) -> u32 {
        match self {
            Self::Pixel => 1,
            Self::Quad => 2,
        }
    }

    /// Returns the WGSL function `listed_pixel`, which gives the position of a pixel from its index in `work_list`.
    /// Four consecutive pixels of a list of quads form one quad. An index past the end gives a position outside any
    /// canvas.
    pub fn listed_pixel_wgsl(self) -> String {
        let side = self.side();
        format!(
            "fn listed_pixel(index: u32) -> vec2u {{
                let unit = select(0xffffffffu, work_list.units[index / {side}u / {side}u], index < work_list.pixel_count);
                return vec2u(unit & 0xffffu, unit >> 16u) * {side}u + vec2u(index, index >> 1u) % {side}u;
            }}\n"
        )
    }
}

/// Returns the number of pixels from one row of the pixel buffer to the next. A copy into a texture needs rows that are
/// a multiple of 256 bytes long.
pub fn row_pixels(width: u32) -> u32 {
    width.next_multiple_of(64)
}

/// Returns the WGSL type `StoredPixel` of the pixel buffer, with functions to convert and to address its elements.
pub fn pixel_buffer_wgsl(format: TargetFormat) -> String {
    let (stored, encode, decode) = match format {
        TargetFormat::Byte => ("u32", "pack4x8unorm", "unpack4x8unorm"),
        TargetFormat::Half | TargetFormat::Float => ("vec4f", "vec4f", "vec4f"),
    };
    format!(
        "alias StoredPixel = {stored};
        fn encode_pixel(color: vec4f) -> StoredPixel {{ return {encode}(color); }}
        fn decode_pixel(stored: StoredPixel) -> vec4f {{ return {decode}(stored); }}
        fn pixel_index(at: vec2u, width: u32) -> u32 {{ return at.y * ((width + 63u) & ~63u) + at.x; }}\n"
    )
}

/// Returns whether a canvas is small enough to be shaded adaptively, on a GPU with this limit for a storage buffer. A
/// buffer needs up to 16 bytes for each pixel, and one dispatch has at most 65,535 chunks.
pub fn fits(canvas: [u32; 2], max_buffer_bytes: u64) -> bool {
    let pixels = u64::from(row_pixels(canvas[0])) * u64::from(canvas[1].next_multiple_of(2));
    pixels * 16 <= max_buffer_bytes && pixels <= u64::from(CHUNK_PIXELS) * u64::from(u16::MAX)
}
