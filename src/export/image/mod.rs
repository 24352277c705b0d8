//! Encodes single images and image sequences as PNG, JPEG or OpenEXR.
//!
//! Start at [`Encoding`], which selects a format. Every encoder takes its image as a series of horizontal bands, so an
//! image never has to be in memory whole. [`TiledImage`] renders one image of any size that way, and [`ImageSequence`]
//! renders one file per frame. For sequences, the GPU can do the first stages of the encoding, and
//! `packed.rs` does the rest.

mod encoding;
mod exr;
mod job_mark;
mod jpeg;
mod jpeg_entropy;
mod packed;
mod png;
mod screenshot;
mod sequence;
mod tiled;

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

pub use self::encoding::{Encoding, ImageFormat};
pub use self::job_mark::JobMark;
pub use self::screenshot::write_png;
pub use self::sequence::ImageSequence;
pub use self::tiled::TiledImage;
use super::FrameSnapshot;
use crate::render::Picture;

impl ImageFormat {
    /// Returns the job mark in the image at `path`, if the image exists and has one.
    pub fn read_job_mark(self, path: &Path) -> Option<JobMark> {
        // Opening a pipe could block for ever.
        if !path.is_file() {
            return None;
        }
        let text = match self {
            Self::Png => png::read_job_mark(path)?,
            Self::Jpeg => jpeg::read_job_mark(path)?,
            Self::Exr => exr::read_job_mark(path)?,
        };
        JobMark::parse(&text)
    }

    /// Returns whether the regular file at `path` is an image that says that halfshade wrote it.
    pub fn has_software_mark(self, path: &Path) -> bool {
        match self {
            Self::Png => png::has_software_mark(path),
            Self::Jpeg => jpeg::has_software_mark(path),
            Self::Exr => exr::has_software_mark(path),
        }
    }

    /// Returns whether `path` is an image of `size` that was written to its end. A power cut can truncate a file even
    /// after it was renamed.
    pub fn is_complete(self, path: &Path, size: [u32; 2]) -> bool {
        let has_size = path.is_file() && image::image_dimensions(path).is_ok_and(|found| found == size.into());
        if !has_size {
            return false;
        }
        match self {
            Self::Png => file_ends_with(path, png::END_OF_FILE).unwrap_or(false),
            Self::Jpeg => file_ends_with(path, &jpeg::END_OF_IMAGE).unwrap_or(false),
            Self::Exr => exr::read_all_blocks(path).is_ok(),
        }
    }
}

fn file_ends_with(path: &Path, expected: &[u8]) -> io::Result<bool> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::End(-(expected.len() as i64)))?;
    let mut ending = Vec::new();
    file.read_to_end(&mut ending)?;
    Ok(ending == expected)
}

impl Encoding {
    /// Encodes an image of `size` from `bands`, which have the image's full width and are ordered from top to bottom.
    ///
    /// Only PNG stores the `snapshot`.
    pub fn write(
        &self,
        size: [u32; 2],
        snapshot: Option<&FrameSnapshot>,
        bands: impl IntoIterator<Item: Borrow<Picture>>,
        writer: impl Write + Seek,
    ) -> io::Result<()> {
        let bands = bands.into_iter();
        match self.format {
            ImageFormat::Png => png::write(self, size, snapshot, bands, writer),
            ImageFormat::Jpeg => jpeg::write(self, size, bands, writer),
            ImageFormat::Exr => exr::write(self, size, bands, writer),
        }
    }
}
