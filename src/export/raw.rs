//! Turns frames into raw bytes with no header, for a pipe to ffmpeg or to stdout.

use std::fs::File;
use std::io;

use super::{BitDepth, pixels};
use crate::diagnostic::Result;
use crate::media::ffmpeg;
use crate::render::{Picture, PixelLayout, Readback};

/// Returns the layout of interleaved RGBA at `depth`. Unless `keeps_alpha` is set, every pixel is opaque.
pub fn rgba_layout(depth: BitDepth, keeps_alpha: bool) -> PixelLayout {
    PixelLayout {
        subsampling: None,
        has_high_bit_depth: depth == BitDepth::Sixteen,
        keeps_alpha,
    }
}

/// Gives the bytes of each frame in one pixel layout, converting on the CPU unless the GPU already has.
pub struct RawFrameConverter {
    layout: PixelLayout,
    is_packed_on_gpu: bool,
    /// The previous frame, whose memory is reused for the next one.
    previous: Option<Picture>,
}

impl RawFrameConverter {
    /// Creates a converter to `layout`. The CPU can only convert to RGBA, so a YUV layout needs `is_packed_on_gpu`.
    pub fn new(layout: PixelLayout, is_packed_on_gpu: bool) -> Self {
        Self {
            layout,
            is_packed_on_gpu,
            previous: None,
        }
    }

    /// Waits for `readback`, and calls `write` with the frame's bytes.
    pub fn convert_readback(&mut self, readback: Readback, write: impl FnOnce(&[u8]) -> Result<()>) -> Result<()> {
        if self.is_packed_on_gpu {
            return readback.with_bytes(write)?;
        }
        let picture = readback.into_picture_reusing(self.previous.take())?;
        self.convert_picture(picture, write)
    }

    /// Converts `picture` to RGBA on the CPU, and calls `write` with its bytes.
    pub fn convert_picture(&mut self, mut picture: Picture, write: impl FnOnce(&[u8]) -> Result<()>) -> Result<()> {
        if !self.layout.keeps_alpha {
            pixels::make_opaque(&mut picture);
        }
        let depth = if self.layout.has_high_bit_depth {
            BitDepth::Sixteen
        } else {
            BitDepth::Eight
        };
        write(&pixels::to_rgba_bytes(&picture, depth))?;
        self.previous = Some(picture);
        Ok(())
    }
}

/// Returns stdout as an unbuffered file. The standard library's `Stdout` is line-buffered, so it would search every
/// frame for line ends and copy it.
pub fn unbuffered_stdout() -> io::Result<File> {
    #[cfg(unix)]
    let stdout = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
    #[cfg(windows)]
    let stdout = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
    ffmpeg::enlarge_pipe(&stdout);
    Ok(stdout.into())
}
