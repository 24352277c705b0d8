//! Frames as plain bytes, for a pipe.

use super::{BitDepth, pixels};
use crate::diagnostic::Result;
use crate::render::{Picture, PixelLayout, Readback};

pub struct RawFrameConverter {
    /// What they are to be. None if the GPU has packed them, and otherwise it is RGBA.
    unpacked: Option<PixelLayout>,
    last: Option<Picture>,
}

impl RawFrameConverter {
    pub fn rgba(depth: BitDepth, keeps_alpha: bool) -> PixelLayout {
        PixelLayout {
            subsampling: None,
            is_deep: depth == BitDepth::Sixteen,
            keeps_alpha,
        }
    }

    pub fn new(packing: PixelLayout, is_packed: bool) -> Self {
        Self {
            unpacked: (!is_packed).then_some(packing),
            last: None,
        }
    }

    pub fn write(&mut self, frame: Readback, write: impl FnOnce(&[u8]) -> Result<()>) -> Result<()> {
        let Some(PixelLayout {
            is_deep, keeps_alpha, ..
        }) = self.unpacked
        else {
            return frame.with_bytes(write)?;
        };
        let picture = frame.into_picture_over(self.last.take())?;
        let depth = if is_deep { BitDepth::Sixteen } else { BitDepth::Eight };
        write(&pixels::raw_rgba(self.last.insert(picture), depth, keeps_alpha))
    }
}

/// The standard library's own searches all that it is given for line ends, and copies it.
pub fn unbuffered_stdout() -> std::io::Result<std::fs::File> {
    #[cfg(unix)]
    let stdout = std::os::fd::AsFd::as_fd(&std::io::stdout()).try_clone_to_owned()?;
    #[cfg(windows)]
    let stdout = std::os::windows::io::AsHandle::as_handle(&std::io::stdout()).try_clone_to_owned()?;
    crate::media::ffmpeg::widen(&stdout);
    Ok(stdout.into())
}
