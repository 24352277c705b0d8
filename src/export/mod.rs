//! Writes pictures, films and sound to files. Nothing here knows winit.

pub(crate) mod encode_pipeline;
pub(crate) mod exposure;
pub(crate) mod image;
pub(crate) mod in_place;
pub(crate) mod input_log;
pub(crate) mod inputs;
pub(crate) mod offline_renderer;
pub(crate) mod output;
mod part_file;
mod pixels;
pub(crate) mod raw;
mod snapshot;
pub(crate) mod video;
pub(crate) mod wav;

use std::io::{self, Seek, Write};
use std::path::Path;

use self::image::Encoding;
use self::output::Output;
pub(crate) use self::pixels::{BitDepth, difference};
pub(crate) use self::snapshot::FrameSnapshot;
use crate::diagnostic::Result;
use crate::render::Picture;

/// From 1 to 100. At this, fine detail and dark ramps survive.
pub(crate) const DEFAULT_QUALITY: u8 = 90;

/// Opaque and in 8 bits, as the window and the site show it. With `moment`, `render --like` can draw it again.
pub(crate) fn write_png(picture: &Picture, moment: Option<&FrameSnapshot>, to: impl Write + Seek) -> io::Result<()> {
    Encoding::default().write(picture.size, moment, [picture], to)
}

impl Picture {
    /// Writes an opaque 8-bit PNG. An existing file is replaced only by a finished one.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut output = Output::create(path.as_ref())?;
        output.write(|file| write_png(self, None, file))?;
        output.replace()
    }
}
