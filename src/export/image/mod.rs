//! Encodes single images and image sequences as PNG, JPEG or OpenEXR.
//!
//! Start at [`Encoding`], which selects a format. Every encoder takes its image as a series of horizontal bands, so an
//! image never has to be in memory whole. [`TiledImage`] renders one image of any size that way, and [`ImageSequence`]
//! renders one file per frame. For sequences, the GPU can do the first stages of the encoding, and
//! [`PackedImageEncoder`] does the rest.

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
use self::jpeg_entropy::EntropyCoder;
pub use self::sequence::ImageSequence;
pub use self::tiled::TiledImage;
use super::{BitDepth, DEFAULT_QUALITY, FrameSnapshot};
use crate::media::ImageMetadata;
use crate::render::{PackedFormat, Picture};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    Png,
    Jpeg,
    Exr,
}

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

/// An image format and its settings. Each format ignores the settings that do not apply to it.
#[derive(Clone, Debug)]
pub struct Encoding {
    pub format: ImageFormat,
    /// The bit depth of a PNG.
    pub depth: BitDepth,
    /// Whether a PNG or EXR has an alpha channel.
    pub alpha: bool,
    /// The quality of a JPEG, from 1 to 100.
    pub quality: u8,
    /// Whether to compress faster at the cost of a larger file.
    pub quick: bool,
    /// The mark to embed, if the image is a frame of a sequence.
    pub job_mark: Option<JobMark>,
    /// The metadata to embed, as far as the format has a place for it.
    pub metadata: ImageMetadata,
}

impl Default for Encoding {
    /// Returns the encoding of an opaque 8-bit PNG.
    fn default() -> Self {
        Self {
            format: ImageFormat::Png,
            depth: BitDepth::Eight,
            alpha: false,
            quality: DEFAULT_QUALITY,
            quick: false,
            job_mark: None,
            metadata: ImageMetadata::default(),
        }
    }
}

impl Encoding {
    /// Returns whether the file stores more than 8 bits per channel, so that the scene must be rendered to floats.
    pub fn needs_floats(&self) -> bool {
        self.format == ImageFormat::Exr || self.depth == BitDepth::Sixteen
    }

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

/// Finishes encoding an image whose first stages ran on the GPU: PNG's row filter, or JPEG's DCT and quantisation.
enum PackedImageEncoder {
    Png(Encoding),
    Jpeg(Box<EntropyCoder>),
}

impl PackedImageEncoder {
    /// Returns an encoder for images of `size`, or `None` if the GPU cannot do any part of the encoding.
    fn new(encoding: &Encoding, size: [u32; 2]) -> Option<Self> {
        match encoding.format {
            ImageFormat::Png => Some(Self::Png(encoding.clone())),
            ImageFormat::Jpeg => {
                let coder = EntropyCoder::new(encoding, size).ok()?;
                Some(Self::Jpeg(Box::new(coder)))
            }
            ImageFormat::Exr => None,
        }
    }

    /// Returns the format in which the GPU has to deliver frames to this encoder.
    fn input_format(&self) -> PackedFormat {
        match self {
            Self::Png(encoding) => PackedFormat::PngRows {
                has_high_bit_depth: encoding.depth == BitDepth::Sixteen,
                keeps_alpha: encoding.alpha,
            },
            Self::Jpeg(coder) => PackedFormat::JpegBlocks {
                steps: coder.quantisation_tables(),
            },
        }
    }

    /// Writes the image file for one `packed` frame. Pass the same `scratch` for every frame to save allocations.
    fn write(
        &self,
        snapshot: &FrameSnapshot,
        packed: &[u8],
        scratch: &mut Vec<u8>,
        writer: impl Write,
    ) -> io::Result<()> {
        match self {
            Self::Png(encoding) => png::write_filtered_rows(encoding, snapshot, packed, scratch, writer),
            Self::Jpeg(coder) => {
                let coefficients: &[i16] = bytemuck::cast_slice(packed);
                let (blocks, _) = coefficients.as_chunks();
                coder.write(blocks, scratch, writer)
            }
        }
    }
}
