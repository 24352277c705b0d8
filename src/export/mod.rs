//! Writes pictures to files. Nothing here knows winit.

pub(crate) mod output;
mod png;
pub(crate) mod sequence;

use std::path::Path;

use self::output::Output;
pub(crate) use self::png::{Effort, write as write_png};
use crate::diagnostic::Result;
use crate::render::Picture;

impl Picture {
    /// Writes an opaque 8-bit PNG. An existing file is replaced only by a finished one.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut output = Output::create(path.as_ref())?;
        output.write(|file| write_png(self, Effort::Small, file))?;
        output.replace()
    }
}
