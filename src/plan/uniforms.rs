//! What programs and the renderer exchange: the uniforms and the guard's report.

use bytemuck::{Pod, Zeroable};

use crate::limits;

/// How many parameters the uniforms have room for. Further ones are compiled in.
pub const MAX_LIVE_PARAMETERS: usize = 64;
/// The side of the square of pixels that one compute workgroup draws.
/// With a smaller one, a cheap shader waits for its workgroups to be started.
pub const WORKGROUP_SIDE: u32 = 16;
/// The side of the squares that a slow frame is cut into.
pub const TILE_SIDE: u32 = 32;

/// The uniforms' type, and the functions that follow from them. It needs the declaration of `Binding::Uniforms`.
pub const WGSL: &str = include_str!("frame.wgsl");

/// The twin of `Frame` in frame.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Uniforms {
    pub resolution: [f32; 3],
    pub time: f32,
    pub mouse: [f32; 4],
    pub date: [f32; 4],
    pub time_delta: f32,
    pub rate: f32,
    pub number: i32,
    /// A cubemap's face, a sound block's first sample, or which repeat of a dispatch this is.
    pub part: u32,
    /// Added to each pixel's position, for a piece of a larger picture or a sample within the pixel.
    pub offset: [f32; 2],
    /// The target's size.
    pub size: [u32; 2],
    /// The first tile to draw, the step from one to the next, how many the target has, and how many a row has.
    /// For a dispatch, the first workgroup to run and the one after the last.
    pub tiles: [u32; 4],
    /// The pass's number, for the guard's report.
    pub pass_number: u32,
    /// Always 2, which no driver can know when it compiles.
    pub two: u32,
    pub pointer: [f32; 2],
    /// Each channel's resolution and time.
    pub channels: [[f32; 4]; limits::CHANNELS],
    /// The pinned pixel, and the run of the probed line to draw. Each is -1 for none.
    pub probe: [i32; 4],
    /// An inspection's gain, the channel to show alone or -1, and the wipe's place.
    pub display: [f32; 4],
    /// The free camera's matrix, by columns.
    pub view: [[f32; 4]; 4],
    /// The first is 1 if that has changed since the last frame.
    pub view_change: [i32; 3],
    /// With 0, `iBeat` follows the time at 120 beats a minute.
    pub beat_lead: f32,
    /// A dispatch's workgroups and invocations along each axis.
    pub grid: [u32; 4],
    pub invocations: [u32; 4],
    pub parameters: [[f32; 4]; MAX_LIVE_PARAMETERS],
}

/// What the guard leaves in the report buffer, which is zero while all is well.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GuardReport {
    pub pass: usize,
    /// An index into the pass's guarded loops.
    pub guarded_loop: usize,
    /// The driver ended a loop, and not our budget.
    pub cut_by_driver: bool,
}

impl GuardReport {
    /// The twin of `report` in guard.wgsl.
    pub fn decode(word: u32) -> Option<Self> {
        let (pass, guarded_loop) = ((word >> 24) as usize, (word >> 2 & 0x3f_ffff) as usize);
        (word != 0).then_some(Self {
            pass,
            guarded_loop,
            cut_by_driver: word & 2 != 0,
        })
    }
}
