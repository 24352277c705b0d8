//! Reads the formats of the `image` crate.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::{Fault, Stored, color};
use crate::limits;
use crate::media::bitmap::{Bitmap, reserve};
use crate::media::{PixelFormat, SampleType};

pub fn read(bytes: &[u8], format: ImageFormat) -> Result<Stored, Fault> {
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
    let color_type = decoder.color_type();
    let sample = match color_type.bytes_per_pixel() / color_type.channel_count() {
        1 => SampleType::U8,
        2 => SampleType::U16,
        _ => SampleType::F32,
    };
    let pixels = PixelFormat {
        channels: color_type.channel_count().into(),
        sample_type: sample,
    };
    let mut bitmap = Bitmap::new(decoder.dimensions().into(), pixels)?;
    // These decoders fill a buffer of their own first, and would end the process if there were no room for it.
    if matches!(
        format,
        ImageFormat::Tiff | ImageFormat::OpenExr | ImageFormat::Hdr | ImageFormat::WebP
    ) {
        reserve(bitmap.bytes.len() / pixels.channels * 4)?;
    }
    // The crate's own limit is below ours.
    let mut allowance = image::Limits::default();
    allowance.max_alloc = Some(2 * decoder.total_bytes() + limits::DATA_BYTES);
    decoder.set_limits(allowance)?;
    // Damage to a tag does not cost the picture.
    let profile = decoder.icc_profile().unwrap_or(None);
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let exif = decoder.exif_metadata().unwrap_or(None);
    decoder.read_image(&mut bitmap.bytes)?;
    Ok(Stored {
        bitmap,
        is_cmyk: false,
        profile: profile.as_deref().and_then(color::parse_profile),
        orientation,
        exif,
    })
}

impl From<ImageError> for Fault {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Unsupported(cause) => Self::Unsupported(format!("halfshade cannot decode it itself ({cause})")),
            // The file is in memory, so a read can only fail at its end.
            ImageError::IoError(cause) if cause.kind() == std::io::ErrorKind::UnexpectedEof => Self::CutShort,
            other => Self::Refused(other.to_string()),
        }
    }
}
