//! Decodes JPEG files, and reads their header segments.
//!
//! The `image` crate uses the same decoder, but it converts CMYK to RGB, and fills the rest of a truncated file with
//! gray.

use image::metadata::Orientation;
use moxcms::ColorProfile;
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::error::DecodeError;
use super::exif::Exif;
use super::stored_image::StoredImage;
use super::{Density, color};
use crate::media::bitmap::Bitmap;
use crate::media::{PixelFormat, SampleType};

const START_MARKER: &[u8] = b"\xff\xd8";
const END_MARKER: &[u8] = b"\xff\xd9";

/// Decodes a JPEG `file`. A truncated file is an error, but a missing end marker and other harmless defects are
/// tolerated.
pub fn decode(file: &[u8]) -> Result<StoredImage, DecodeError> {
    // Only strict mode notices a marker that comes too early. But it also rejects harmless defects in cameras' files,
    // so any other error leads to a lenient second attempt.
    match decode_in_mode(file, Mode::Strict) {
        Err(DecodeError::Truncated) if may_lack_only_end_marker(file) => {
            let with_end_marker = [file, END_MARKER].concat();
            decode_in_mode(&with_end_marker, Mode::Strict).map_err(|_| DecodeError::Truncated)
        }
        Err(DecodeError::Rejected(_) | DecodeError::Unsupported(_)) => decode_in_mode(file, Mode::Lenient),
        result => result,
    }
}

/// Whether the decoder rejects files that break the standard.
#[derive(PartialEq, Eq)]
enum Mode {
    Strict,
    Lenient,
}

/// Returns whether a JPEG `file` that seems truncated might be complete except for its end marker, which some programs
/// leave out.
///
/// That is ruled out if the file ends in zeros, which are space that a download never filled. It is also ruled out for
/// a progressive JPEG, which would look complete after any of its scans.
fn may_lack_only_end_marker(file: &[u8]) -> bool {
    let mut decoder = JpegDecoder::new(ZCursor::new(file));
    let has_one_scan = decoder.decode_headers().is_ok() && decoder.buffers_all_coefficients() == Some(false);
    has_one_scan && !file.ends_with(END_MARKER) && !file.ends_with(&[0; 16])
}

/// Makes one attempt to decode a JPEG `file` to gray, RGB or CMYK, and reads its orientation, colour profile and EXIF
/// block.
fn decode_in_mode(file: &[u8], mode: Mode) -> Result<StoredImage, DecodeError> {
    let options = DecoderOptions::default()
        .set_strict_mode(mode == Mode::Strict)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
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
        sample_type: SampleType::U8,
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
    let mut profile = decoder.icc_profile().as_deref().and_then(color::parse_profile);
    if profile.is_none()
        && decoder
            .exif()
            .is_some_and(|block| Exif::from_block(block).is_adobe_rgb())
    {
        profile = Some(ColorProfile::new_adobe_rgb());
    }
    Ok(StoredImage {
        bitmap,
        is_cmyk,
        profile,
        orientation,
        exif: decoder.exif().cloned(),
    })
}

/// One of the segments in front of a JPEG's pixels.
pub struct Segment<'a> {
    /// The byte after 0xff that says what kind of segment it is.
    pub marker: u8,
    pub contents: &'a [u8],
}

/// Returns the segments in front of a JPEG's pixel data, up to the first incomplete one. If `file` is not a JPEG, there
/// are none.
pub fn header_segments(file: &[u8]) -> impl Iterator<Item = Segment<'_>> {
    const START_OF_SCAN: u8 = 0xda;
    let mut rest = file.strip_prefix(START_MARKER).unwrap_or_default();
    std::iter::from_fn(move || {
        let [0xff, marker, high, low, ..] = *rest else {
            return None;
        };
        // The length includes its own two bytes, but not the marker's.
        let end = 2 + usize::from(u16::from_be_bytes([high, low]));
        let contents = rest.get(4..end)?;
        rest = &rest[end..];
        (marker != START_OF_SCAN).then_some(Segment { marker, contents })
    })
}

/// Returns the print resolution in a JPEG's JFIF segment, if that states one in a physical unit.
pub fn density(file: &[u8]) -> Option<Density> {
    const JFIF_MARKER: u8 = 0xe0;
    const UNIT_INCH: u8 = 1;
    const UNIT_CENTIMETER: u8 = 2;
    let segment = header_segments(file).find(|segment| segment.marker == JFIF_MARKER)?;
    let [_major, _minor, unit, x_high, x_low, y_high, y_low, ..] = *segment.contents.strip_prefix(b"JFIF\0")? else {
        return None;
    };
    let dots = [[x_high, x_low], [y_high, y_low]].map(|bytes| f64::from(u16::from_be_bytes(bytes)));
    match unit {
        UNIT_INCH => Density::per_inch(dots),
        UNIT_CENTIMETER => Density::per_centimetre(dots),
        _ => None,
    }
}

impl From<DecodeErrors> for DecodeError {
    fn from(error: DecodeErrors) -> Self {
        match error {
            _ if error.is_recoverable_eof() => Self::Truncated,
            DecodeErrors::FormatStatic(cause) if cause.starts_with("Premature marker") => Self::Truncated,
            // Examples are lossless JPEG and 12-bit JPEG.
            DecodeErrors::Unsupported(_) | DecodeErrors::SofError(_) => {
                Self::Unsupported("it is a kind of JPEG that halfshade does not decode itself".into())
            }
            other => Self::Rejected(format!("it is damaged: {}", other.to_string().trim())),
        }
    }
}
