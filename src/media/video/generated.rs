//! A looping video whose frames are painted by a function, without a file or ffmpeg.

use std::f32::consts::TAU;

use super::Timing;
use crate::media::Texture;

/// A procedural video that loops every 12 seconds.
#[derive(Clone, Copy, Debug)]
pub struct GeneratedVideo {
    pub size: [u32; 2],
    /// Paints one frame, given the size and a phase angle that goes from 0 to 2π during each loop.
    pub paint: fn([u32; 2], f32) -> Texture,
}

impl GeneratedVideo {
    /// The frame rate and the length of every generated video.
    pub const TIMING: Timing = Timing {
        rate: 30.0,
        frames: 360,
    };

    /// Paints the frame with this `number`, which may count on past the end of the first loop.
    pub fn frame(&self, number: u64) -> Texture {
        let frame_count = Self::TIMING.frames;
        let phase = TAU * (number % frame_count) as f32 / frame_count as f32;
        (self.paint)(self.size, phase)
    }
}
