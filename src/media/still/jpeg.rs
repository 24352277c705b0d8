//! Reads JPEG. The `image` crate has the same decoder, but hides its inks and paints what is missing gray.

use image::metadata::Orientation;
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{Fault, Stored};
use crate::media::bitmap::Bitmap;
use crate::media::{PixelFormat, Sample};

const END_MARKER: &[u8] = b"\xff\xd9";

pub fn read(bytes: &[u8]) -> Result<Stored, Fault> {
    // Only strict mode notices a marker that comes too early. It also refuses harmless faults that cameras' files have.
    match decode(bytes, true) {
        Err(Fault::CutShort) if may_lack_only_its_marker(bytes) => {
            decode(&[bytes, END_MARKER].concat(), true).map_err(|_| Fault::CutShort)
        }
        Err(Fault::Refused(_) | Fault::Unsupported(_)) => decode(bytes, false),
        outcome => outcome,
    }
}

/// Some programs leave the end marker out. But zeros at the end are room that a download never filled, and a
/// progressive JPEG looks whole after any of its scans.
fn may_lack_only_its_marker(bytes: &[u8]) -> bool {
    let mut decoder = JpegDecoder::new(ZCursor::new(bytes));
    let has_one_scan = decoder.decode_headers().is_ok() && decoder.buffers_all_coefficients() == Some(false);
    has_one_scan && !bytes.ends_with(END_MARKER) && !bytes.ends_with(&[0; 16])
}

fn decode(bytes: &[u8], is_strict: bool) -> Result<Stored, Fault> {
    let options = DecoderOptions::default()
        .set_strict_mode(is_strict)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    // This makes an early end an error in either mode.
    decoder.set_incremental_mode(true);
    decoder.decode_headers()?;
    let output = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => ColorSpace::Luma,
        Some(ColorSpace::CMYK | ColorSpace::YCCK) => ColorSpace::CMYK,
        _ => ColorSpace::RGB,
    };
    decoder.set_options(options.jpeg_set_out_colorspace(output));
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let format = PixelFormat {
        channels: output.num_components(),
        sample: Sample::U8,
    };
    let mut bitmap = Bitmap::new([width as u32, height as u32], format)?;
    decoder.decode_into(&mut bitmap.bytes)?;

    let is_cmyk = output == ColorSpace::CMYK;
    if is_cmyk {
        // JPEG stores full ink as 0.
        for byte in &mut bitmap.bytes {
            *byte = u8::MAX - *byte;
        }
    }
    let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
    let orientation = orientation.unwrap_or(Orientation::NoTransforms);
    Ok(Stored {
        bitmap,
        is_cmyk,
        profile: decoder.icc_profile(),
        orientation,
        exif: decoder.exif().cloned(),
    })
}

impl From<DecodeErrors> for Fault {
    fn from(error: DecodeErrors) -> Self {
        match error {
            _ if error.is_recoverable_eof() => Self::CutShort,
            DecodeErrors::FormatStatic(cause) if cause.starts_with("Premature marker") => Self::CutShort,
            // Such as lossless JPEG, or 12 bits.
            DecodeErrors::Unsupported(_) | DecodeErrors::SofError(_) => {
                Self::Unsupported("it is a kind of JPEG that halfshade does not decode itself".into())
            }
            other => Self::Refused(format!("it is damaged: {}", other.to_string().trim())),
        }
    }
}
