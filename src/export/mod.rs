//! Writes images, video and audio to files, for the `render` command and for the window's captures.
//!
//! Start at [`job`], which plans an export and drives the other modules. [`offline_renderer`] renders frames with exact
//! timing. [`image`], [`video`] and [`wav`] encode them, and [`encode_pipeline`] overlaps the encoding with the
//! rendering. [`output`] keeps a file hidden until it is complete. Nothing here depends on the window or on `cli`.

mod encode_pipeline;
pub(crate) mod exposure;
pub(crate) mod image;
pub(crate) mod in_place;
pub(crate) mod input_log;
pub(crate) mod inputs;
pub(crate) mod job;
mod metadata;
pub(crate) mod offline_renderer;
pub(crate) mod output;
mod part_file;
mod pixels;
mod raw;
mod snapshot;
pub(crate) mod video;
mod wav;

use std::io::{self, Seek, Write};
use std::path::Path;

use self::image::Encoding;
pub(crate) use self::metadata::{MetadataPolicy, SOFTWARE_MARK};
use self::output::Output;
pub(crate) use self::pixels::BitDepth;
pub(crate) use self::snapshot::FrameSnapshot;
use crate::diagnostic::Result;
use crate::render::Picture;

/// The default quality of lossy formats, from 1 to 100. It is high enough to keep fine detail and dark gradients.
pub(crate) const DEFAULT_QUALITY: u8 = 90;

/// Writes `picture` as an opaque 8-bit PNG, which is how the window shows it.
///
/// If a `snapshot` is given, it is embedded in the PNG, so that `render --like` can render the same frame again.
pub(crate) fn write_png(
    picture: &Picture,
    snapshot: Option<&FrameSnapshot>,
    writer: impl Write + Seek,
) -> io::Result<()> {
    Encoding::default().write(picture.size, snapshot, [picture], writer)
}

impl Picture {
    /// Writes an opaque 8-bit PNG. An existing file is replaced only by a finished one.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut output = Output::create(path.as_ref())?;
        output.write(|file| write_png(self, None, file))?;
        output.replace()
    }
}
