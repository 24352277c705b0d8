//! The data that the renderer and the programs exchange: the uniform block, and the loop guard's report.

use bytemuck::{Pod, Zeroable};

use crate::limits;

/// The number of parameters that fit in the uniform block. Any further parameters are compiled in.
pub const MAX_LIVE_PARAMETERS: usize = 64;
/// The side of the square of pixels that one compute workgroup draws.
/// With smaller workgroups, a cheap shader is limited by how fast the GPU can start them.
pub const WORKGROUP_SIDE: u32 = 16;
/// The side, in pixels, of the square tiles into which a slow frame is split.
pub const TILE_SIDE: u32 = 32;

/// The WGSL type of the uniform block, with functions that use it. It needs the declaration of `Binding::Uniforms`.
pub const WGSL: &str = include_str!("frame.wgsl");

/// The uniform block. Its layout and field names must match `Frame` in frame.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Uniforms {
    pub resolution: [f32; 3],
    pub time: f32,
    pub mouse: [f32; 4],
    pub date: [f32; 4],
    pub time_delta: f32,
    /// The frame rate.
    pub rate: f32,
    /// The frame number.
    pub number: i32,
    /// The face of a cubemap, the first sample of an audio block, or the repeat index of a dispatch.
    pub part: u32,
    /// An offset that is added to each pixel's position, for a tile of a larger image or for a subpixel sample.
    pub offset: [f32; 2],
    /// The target's size.
    pub size: [u32; 2],
    /// The first tile to draw, the stride between tiles, the number of tiles in the target, and the number in a row.
    /// A dispatch uses only the first two: the first workgroup to run, and the one after the last.
    pub tiles: [u32; 4],
    /// The pass's number, for the guard's report.
    pub pass_number: u32,
    /// The number 2, as a value that the driver cannot fold at compile time. The loop guard uses it.
    pub two: u32,
    pub pointer: [f32; 2],
    /// Each channel's resolution and time.
    pub channels: [[f32; 4]; limits::CHANNELS],
    /// The pinned pixel, or -1 for none, and then the run of the probed line to draw: an index, -1 for the last run, or
    /// -2 for the run at the surface.
    pub probe: [i32; 4],
    /// The exposure gain of a debug view, the colour channel to show alone or -1, and the position of the wipe.
    pub display: [f32; 4],
    /// The free camera's matrix, by columns.
    pub view: [[f32; 4]; 4],
    /// The first element is 1 if the free camera has moved since the previous frame. The rest is padding.
    pub view_change: [i32; 3],
    /// The offset of `iBeat` from a clock that runs at 120 beats per minute.
    pub beat_lead: f32,
    /// The number of workgroups of a dispatch along each axis.
    pub grid: [u32; 4],
    /// The number of invocations of a dispatch along each axis.
    pub invocations: [u32; 4],
    pub parameters: [[f32; 4]; MAX_LIVE_PARAMETERS],
}

/// The loop guard's report of a loop that ran too long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GuardReport {
    pub pass: usize,
    /// An index into the pass's guarded loops.
    pub guarded_loop: usize,
    /// Whether the driver's own iteration limit ended the loop, rather than halfshade's loop budget.
    pub cut_by_driver: bool,
}

impl GuardReport {
    /// Unpacks the status word that the loop guard writes in guard.wgsl. Returns None for 0, which means that no loop
    /// ran too long.
    ///
    /// Bit 0 is always set, bit 1 is `cut_by_driver`, bits 2 to 23 are the loop, and the top byte is the pass.
    pub fn decode(word: u32) -> Option<Self> {
        if word == 0 {
            return None;
        }
        Some(Self {
            pass: (word >> 24) as usize,
            guarded_loop: ((word >> 2) & 0x3f_ffff) as usize,
            cut_by_driver: word & 2 != 0,
        })
    }
}
