//! Encodes the frames of an image sequence that the GPU has already filtered or transformed.

use std::io::{self, Write};

use super::jpeg_entropy::EntropyCoder;
use super::{Encoding, ImageFormat, png};
use crate::export::{BitDepth, FrameSnapshot};
use crate::render::PackedFormat;

/// Finishes encoding an image whose first stages ran on the GPU: PNG's row filter, or JPEG's DCT and quantisation.
pub enum PackedImageEncoder {
    Png(Encoding),
    Jpeg(Box<EntropyCoder>),
}

impl PackedImageEncoder {
    /// Returns an encoder for images of `size`, or `None` if the GPU cannot do any part of the encoding.
    pub fn new(encoding: &Encoding, size: [u32; 2]) -> Option<Self> {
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
    pub fn input_format(&self) -> PackedFormat {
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
    pub fn write(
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
