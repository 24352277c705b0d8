//! Decodes any format that the `image` crate supports.

use std::io::{Cursor, ErrorKind};

use image::metadata::Orientation;
use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::color;
use super::error::DecodeError;
use super::stored_image::StoredImage;
use crate::limits;
use crate::media::bitmap::{Bitmap, try_allocate};
use crate::media::{PixelFormat, SampleType};

/// Decodes the contents of an image `file` with the `image` crate, and keeps its channels and bit depth.
pub fn decode(file: &[u8], format: ImageFormat) -> Result<StoredImage, DecodeError> {
    let mut decoder = ImageReader::with_format(Cursor::new(file), format).into_decoder()?;
    let color_type = decoder.color_type();
    let pixel_format = PixelFormat {
        channels: color_type.channel_count().into(),
        sample_type: match color_type.bytes_per_pixel() / color_type.channel_count() {
            1 => SampleType::U8,
            2 => SampleType::U16,
            _ => SampleType::F32,
        },
    };
    let mut bitmap = Bitmap::new(decoder.dimensions().into(), pixel_format)?;

    // These decoders allocate a second buffer, and would abort the process if that failed. So check that it would fit.
    if matches!(
        format,
        ImageFormat::Tiff | ImageFormat::OpenExr | ImageFormat::Hdr | ImageFormat::WebP
    ) {
        try_allocate(bitmap.bytes.len() / pixel_format.channels * 4)?;
    }
    // The crate's default memory limit is too low for the largest images that we allow.
    let mut decoder_limits = image::Limits::default();
    decoder_limits.max_alloc = Some(2 * decoder.total_bytes() + limits::DATA_BYTES);
    decoder.set_limits(decoder_limits)?;

    // A damaged tag is ignored, so that the pixels can still be used.
    let icc_profile = decoder.icc_profile().unwrap_or(None);
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let exif = decoder.exif_metadata().unwrap_or(None);
    decoder.read_image(&mut bitmap.bytes)?;
    Ok(StoredImage {
        bitmap,
        is_cmyk: false,
        profile: icc_profile.as_deref().and_then(color::parse_profile),
        orientation,
        exif,
    })
}

impl From<ImageError> for DecodeError {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Unsupported(cause) => Self::Unsupported(format!("halfshade cannot decode it itself ({cause})")),
            // The file is in memory, so a read can only fail at its end.
            ImageError::IoError(cause) if cause.kind() == ErrorKind::UnexpectedEof => Self::Truncated,
            other => Self::Rejected(other.to_string()),
        }
    }
}
