//! The formats of single pictures. Each takes a picture in bands, so that it need never be in memory whole.

mod exr;
mod job_mark;
mod jpeg;
mod jpeg_entropy;
mod png;
mod sequence;
mod tiled;

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

pub use self::job_mark::JobMark;
pub use self::sequence::{ImageSequence, RemainingFrames};
pub use self::tiled::TiledImage;
use super::{BitDepth, DEFAULT_QUALITY, FrameSnapshot};
use crate::render::{PackedFormat, Picture};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    Png,
    Jpeg,
    Exr,
}

/// A format and its settings. It ignores those that it has no use for.
#[derive(Clone, Debug)]
pub struct Encoding {
    pub format: ImageFormat,
    pub depth: BitDepth,
    pub alpha: bool,
    pub quality: u8,
    pub dpi: Option<u16>,
    /// Trades size for speed, where the encoder would set the pace.
    pub quick: bool,
    /// For a frame of a numbered output.
    pub job_mark: Option<JobMark>,
    pub exif: Option<std::sync::Arc<[u8]>>,
}

impl Default for Encoding {
    /// An opaque PNG in 8 bits.
    fn default() -> Self {
        Self {
            format: ImageFormat::Png,
            depth: BitDepth::Eight,
            alpha: false,
            quality: DEFAULT_QUALITY,
            dpi: None,
            quick: false,
            job_mark: None,
            exif: None,
        }
    }
}

impl Encoding {
    /// Whether it holds more than the window's bytes do.
    pub fn needs_floats(&self) -> bool {
        self.format == ImageFormat::Exr || self.depth == BitDepth::Sixteen
    }

    /// `bands` have the picture's full width, and come from its top down.
    pub fn write(
        &self,
        size: [u32; 2],
        moment: Option<&FrameSnapshot>,
        bands: impl IntoIterator<Item: Borrow<Picture>>,
        to: impl Write + Seek,
    ) -> io::Result<()> {
        match self.format {
            ImageFormat::Png => png::write(self, size, moment, bands.into_iter(), to),
            ImageFormat::Jpeg => jpeg::write(self, size, bands.into_iter(), to),
            ImageFormat::Exr => exr::write(self, size, bands.into_iter(), to),
        }
    }
}

/// The last stage of an encoding whose first ones the GPU has done.
#[derive(Clone)]
pub enum PackedImageEncoder {
    Png(Encoding),
    Jpeg(Box<jpeg_entropy::EntropyCoder>),
}

impl PackedImageEncoder {
    /// None for a format that has none.
    pub fn of(encoding: &Encoding, size: [u32; 2]) -> Option<Self> {
        match encoding.format {
            ImageFormat::Png => Some(Self::Png(encoding.clone())),
            ImageFormat::Jpeg => jpeg_entropy::EntropyCoder::new(encoding, size)
                .ok()
                .map(|scanner| Self::Jpeg(scanner.into())),
            ImageFormat::Exr => None,
        }
    }

    /// What it starts from.
    pub fn packed(&self) -> PackedFormat {
        match self {
            Self::Png(encoding) => PackedFormat::PngRows {
                is_deep: encoding.depth == BitDepth::Sixteen,
                keeps_alpha: encoding.alpha,
            },
            Self::Jpeg(scanner) => PackedFormat::JpegBlocks { steps: scanner.steps },
        }
    }

    /// `room` is for its own use, and is best kept from frame to frame.
    pub fn write(&self, moment: &FrameSnapshot, packed: &[u8], room: &mut Vec<u8>, to: impl Write) -> io::Result<()> {
        match self {
            Self::Png(encoding) => png::write_filtered(encoding, moment, packed, room, to),
            Self::Jpeg(scanner) => scanner.write(bytemuck::cast_slice(packed).as_chunks().0, room, to),
        }
    }
}

impl ImageFormat {
    /// The mark in the picture at `path`, if it has one.
    pub fn job_mark(self, path: &Path) -> Option<JobMark> {
        // Opening a pipe could wait for ever.
        if !path.is_file() {
            return None;
        }
        let text = match self {
            Self::Png => png::job_mark(path),
            Self::Jpeg => jpeg::job_mark(path),
            Self::Exr => exr::job_mark(path),
        };
        JobMark::parse(&text?)
    }

    /// Whether `path` is a picture of `size` that was written to its end. A power cut can leave one that was not.
    pub fn is_finished(self, path: &Path, size: [u32; 2]) -> bool {
        let ends_with = |mark: &[u8]| {
            let (mut file, mut end) = (File::open(path)?, Vec::new());
            file.seek(SeekFrom::End(-(mark.len() as i64)))?;
            file.read_to_end(&mut end).map(|_| end == mark)
        };
        path.is_file()
            && image::image_dimensions(path).is_ok_and(|found| found == size.into())
            && match self {
                Self::Png => ends_with(b"IEND\xae\x42\x60\x82").unwrap_or(false),
                Self::Jpeg => ends_with(b"\xff\xd9").unwrap_or(false),
                Self::Exr => exr::has_all_blocks(path),
            }
    }
}
