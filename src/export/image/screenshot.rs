//! Writes a rendered picture as a plain PNG, for the window's screenshots and for programs that embed halfshade.

use std::io::{self, Seek, Write};
use std::path::Path;

use super::Encoding;
use crate::diagnostic::Result;
use crate::export::FrameSnapshot;
use crate::export::output::Output;
use crate::render::Picture;

/// Writes `picture` as an opaque 8-bit PNG, which is how the window shows it.
///
/// If a `snapshot` is given, it is embedded in the PNG, so that `render --like` can render the same frame again.
pub fn write_png(picture: &Picture, snapshot: Option<&FrameSnapshot>, writer: impl Write + Seek) -> io::Result<()> {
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
