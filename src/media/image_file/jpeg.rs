//! Reads JPEG. The `image` crate has the same decoder, but hides its inks and paints what is missing gray.

use image::metadata::Orientation;
use moxcms::ColorProfile;
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::exif::Exif;
use super::{Density, Fault, Stored, color};
use crate::media::bitmap::Bitmap;
use crate::media::{PixelFormat, SampleType};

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
    Ok(Stored {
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

/// Returns the segments in front of the pixels, as far as `file` holds them whole. A file that is no JPEG has none.
pub fn header_segments(file: &[u8]) -> impl Iterator<Item = Segment<'_>> {
    const START_OF_SCAN: u8 = 0xda;
    let mut rest = file.strip_prefix(b"\xff\xd8").unwrap_or_default();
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
    let segment = header_segments(file).find(|segment| segment.marker == JFIF_MARKER)?;
    let [_major, _minor, unit, x_high, x_low, y_high, y_low, ..] = *segment.contents.strip_prefix(b"JFIF\0")? else {
        return None;
    };
    let dots = [[x_high, x_low], [y_high, y_low]].map(|bytes| f64::from(u16::from_be_bytes(bytes)));
    match unit {
        1 => Density::per_inch(dots),
        2 => Density::per_centimetre(dots),
        _ => None,
    }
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
