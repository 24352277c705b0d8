//! Decodes TIFF files, and counts their pages.
//!
//! Ordinary TIFFs are left to the `image` crate. This module decodes the kinds that the crate rejects or converts, and
//! reads the colour profile, which the crate loses in a small file.

use std::fs::File;
use std::io::{BufReader, Cursor, ErrorKind};
use std::path::Path;

use image::ImageFormat;
use image::metadata::Orientation;
use tiff::decoder::Decoder;
use tiff::tags::{CompressionMethod, PlanarConfiguration, SampleFormat, Tag};
use tiff::{ColorType, TiffError};

use super::error::DecodeError;
use super::stored_image::StoredImage;
use super::{color, generic};
use crate::media::bitmap::Bitmap;
use crate::media::{PixelFormat, SampleType};

/// Decodes the first page of a TIFF `file`, with its colour profile and orientation. Float gray, gray with alpha,
/// JPEG-compressed YCbCr and CMYK are decoded here, and all other pixel formats by the `image` crate.
pub fn decode(file: &[u8]) -> Result<StoredImage, DecodeError> {
    let mut decoder = Decoder::new(Cursor::new(file))?;
    let icc_profile = decoder.get_tag_u8_vec(Tag::IccProfile).ok();
    let profile = icc_profile.as_deref().and_then(color::parse_profile);
    let mut tag_value = |tag| decoder.find_tag_unsigned::<u16>(tag).ok().flatten();
    let is_float = tag_value(Tag::SampleFormat) == Some(SampleFormat::IEEEFP.to_u16());
    let is_jpeg = tag_value(Tag::Compression) == Some(CompressionMethod::ModernJPEG.to_u16());
    let is_planar = tag_value(Tag::PlanarConfiguration) == Some(PlanarConfiguration::Planar.to_u16());
    let orientation = tag_value(Tag::Orientation).and_then(|value| Orientation::from_exif(value.try_into().ok()?));

    let color_type = decoder.colortype()?;
    let (channels, sample_type) = match color_type {
        ColorType::Gray(32) if is_float => (1, SampleType::F32),
        ColorType::Multiband {
            bit_depth: 8,
            num_samples: 2,
        } => (2, SampleType::U8),
        ColorType::Multiband {
            bit_depth: 16,
            num_samples: 2,
        } => (2, SampleType::U16),
        ColorType::YCbCr(8) if is_jpeg => (3, SampleType::U8),
        ColorType::CMYK(8) => (4, SampleType::U8),
        ColorType::CMYK(16) => (4, SampleType::U16),
        _ => {
            let image = generic::decode(file, ImageFormat::Tiff)?;
            return Ok(StoredImage { profile, ..image });
        }
    };
    if is_planar && channels > 1 {
        return Err(DecodeError::Rejected(
            "it has a plane for each channel; save it with the channels interleaved".into(),
        ));
    }

    let mut bitmap = Bitmap::new(decoder.dimensions()?.into(), PixelFormat { channels, sample_type })?;
    decoder.read_image_bytes(&mut bitmap.bytes)?;
    if color_type == ColorType::YCbCr(8) {
        let (pixels, _) = bitmap.bytes.as_chunks_mut();
        for pixel in pixels {
            *pixel = ycbcr_to_rgb(*pixel);
        }
    }
    Ok(StoredImage {
        bitmap,
        is_cmyk: matches!(color_type, ColorType::CMYK(_)),
        profile,
        orientation: orientation.unwrap_or(Orientation::NoTransforms),
        exif: None,
    })
}

/// Returns how many pages follow the first in the file at `path`, which is 0 for anything but a TIFF. Thumbnails and
/// masks do not count as pages.
pub fn extra_page_count(path: &Path) -> usize {
    /// The bits of `NewSubfileType` that mark a copy at a lower resolution, and a transparency mask.
    const THUMBNAIL_OR_MASK: u32 = 0b101;
    // Opening a pipe could block for ever.
    if !path.is_file() {
        return 0;
    }
    let Ok(file) = File::open(path) else {
        return 0;
    };
    let Ok(mut decoder) = Decoder::new(BufReader::new(file)) else {
        return 0;
    };
    let mut count = 0;
    while decoder.more_images() && decoder.next_image().is_ok() {
        let subfile_type = decoder.find_tag_unsigned::<u32>(Tag::NewSubfileType);
        if subfile_type.ok().flatten().unwrap_or(0) & THUMBNAIL_OR_MASK == 0 {
            count += 1;
        }
    }
    count
}

/// Converts a full-range YCbCr pixel to RGB, with the BT.601 matrix that JPEG uses.
fn ycbcr_to_rgb([y, cb, cr]: [u8; 3]) -> [u8; 3] {
    let y = f32::from(y);
    let cb = f32::from(cb) - 128.0;
    let cr = f32::from(cr) - 128.0;
    let rgb = [y + 1.402 * cr, y - 0.344_136 * cb - 0.714_136 * cr, y + 1.772 * cb];
    rgb.map(|value| value.round() as u8)
}

impl From<TiffError> for DecodeError {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::UnsupportedError(cause) => {
                Self::Unsupported(format!("halfshade cannot decode it itself ({cause})"))
            }
            TiffError::IoError(cause) if cause.kind() == ErrorKind::UnexpectedEof => Self::Truncated,
            other => Self::Rejected(other.to_string()),
        }
    }
}
