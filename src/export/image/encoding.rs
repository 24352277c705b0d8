//! The image formats and their settings.

use super::JobMark;
use crate::export::{BitDepth, DEFAULT_QUALITY};
use crate::media::ImageMetadata;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    Png,
    Jpeg,
    Exr,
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
}
