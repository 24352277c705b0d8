//! Reads a photo's EXIF fields, and writes those that still apply to an image that is made from the photo.
//!
//! The block is always written anew from its fields. Editing it in place would leave the bytes of a removed field
//! behind.

use std::io::Cursor;

use exif::experimental::Writer;
use exif::{Context, Field, In, Rational, Reader, Tag, Value};

use super::Density;

/// The fields that are safe to publish: the dates, the copyright, and those that say how to read the block and the
/// colours.
const SAFE_TAGS: [Tag; 12] = [
    Tag::DateTime,
    Tag::DateTimeOriginal,
    Tag::DateTimeDigitized,
    Tag::OffsetTime,
    Tag::OffsetTimeOriginal,
    Tag::OffsetTimeDigitized,
    Tag::SubSecTime,
    Tag::SubSecTimeOriginal,
    Tag::SubSecTimeDigitized,
    Tag::Copyright,
    Tag::ExifVersion,
    Tag::ColorSpace,
];

/// The fields of the main directory that describe the photo. The others describe how its file stores the pixels, or
/// hold blocks such as XMP, which have thumbnails and colour tags of their own.
const DESCRIPTIVE_MAIN_TAGS: [Tag; 17] = [
    Tag::ImageDescription,
    Tag::Make,
    Tag::Model,
    Tag::Orientation,
    Tag::Software,
    Tag::DateTime,
    Tag::Artist,
    Tag::Copyright,
    // DocumentName and HostComputer.
    Tag(Context::Tiff, 0x010d),
    Tag(Context::Tiff, 0x013c),
    // The rating, in stars and in percent.
    Tag(Context::Tiff, 0x4746),
    Tag(Context::Tiff, 0x4749),
    // The title, comment, author, keywords and subject that Windows Explorer edits.
    Tag(Context::Tiff, 0x9c9b),
    Tag(Context::Tiff, 0x9c9c),
    Tag(Context::Tiff, 0x9c9d),
    Tag(Context::Tiff, 0x9c9e),
    Tag(Context::Tiff, 0x9c9f),
];

/// The fields of the camera's directory that describe the stored pixels, and so would be wrong for any other image.
const STORED_PIXEL_TAGS: [Tag; 7] = [
    Tag::PixelXDimension,
    Tag::PixelYDimension,
    Tag::ComponentsConfiguration,
    Tag::CompressedBitsPerPixel,
    Tag::SubjectArea,
    Tag::SubjectLocation,
    Tag::Gamma,
];

const UPRIGHT: u16 = 1;
const SRGB: u16 = 1;
const UNCALIBRATED: u32 = 0xffff;
const UNIT_INCH: u16 = 2;
const UNIT_CENTIMETRE: u16 = 3;
/// What JPEG and WebP files put in front of the block.
pub const BLOCK_PREFIX: &[u8] = b"Exif\0\0";
/// The longest block that fits a JPEG segment, whose 16-bit length includes itself and the prefix.
const MAX_BLOCK_BYTES: usize = u16::MAX as usize - 2 - BLOCK_PREFIX.len();
const JPEG_SIGNATURE: &[u8] = b"\xff\xd8\xff";

/// The EXIF fields of a file's main image.
#[derive(Clone, Debug, Default)]
pub struct Exif {
    fields: Vec<Field>,
    is_little_endian: bool,
}

impl Exif {
    /// Parses an EXIF block. Damaged fields are skipped.
    pub fn from_block(block: &[u8]) -> Self {
        let block = block.strip_prefix(BLOCK_PREFIX).unwrap_or(block);
        Self::from_result(Reader::new().continue_on_error(true).read_raw(block.to_vec()))
    }

    /// Finds the fields in a whole JPEG, PNG, WebP, TIFF, HEIF or AVIF file. Any other file has none.
    pub fn from_file(file: &[u8]) -> Self {
        let mut file = Cursor::new(file);
        Self::from_result(Reader::new().continue_on_error(true).read_from_container(&mut file))
    }

    /// Keeps the main image's fields from the `result` of parsing EXIF, even if parsing was only partly successful.
    /// Fields that could not be written again are skipped, and the total size is bounded.
    fn from_result(result: Result<exif::Exif, exif::Error>) -> Self {
        let Ok(parsed) = result.or_else(|error| error.distill_partial_result(drop)) else {
            return Self::default();
        };
        // In a malformed block, thousands of fields can point to the same large value.
        let mut bytes_left = 2 * parsed.buf().len();
        let mut fields = Vec::new();
        for field in parsed.fields() {
            let Some(size) = size_in_bytes(&field.value) else {
                continue;
            };
            if size > bytes_left {
                break;
            }
            bytes_left -= size;
            if field.ifd_num == In::PRIMARY && size <= MAX_BLOCK_BYTES {
                fields.push(field.clone());
            }
        }
        Self {
            fields,
            is_little_endian: parsed.little_endian(),
        }
    }

    fn value(&self, tag: Tag) -> Option<&Value> {
        let field = self.fields.iter().find(|field| field.tag == tag)?;
        Some(&field.value)
    }

    fn number(&self, tag: Tag) -> Option<u32> {
        self.value(tag)?.get_uint(0)
    }

    /// Returns the text of a field, unless it is missing or blank. Text that is not UTF-8 is read as Windows-1252.
    pub fn text(&self, tag: Tag) -> Option<String> {
        let Value::Ascii(parts) = self.value(tag)? else {
            return None;
        };
        let bytes = parts.join(&b' ');
        let text = match std::str::from_utf8(&bytes) {
            Ok(text) => text.into(),
            Err(_) => encoding_rs::WINDOWS_1252.decode(&bytes).0,
        };
        let text = text.trim();
        (!text.is_empty()).then(|| text.to_owned())
    }

    /// Gives the field `tag` this text, unless it already has one.
    pub fn fill_in(&mut self, tag: Tag, text: &str) {
        if self.text(tag).is_none() {
            self.set(tag, Value::Ascii(vec![text.into()]));
        }
    }

    /// Gives the field `tag` this `value`, replacing any that it had.
    fn set(&mut self, tag: Tag, value: Value) {
        self.fields.retain(|field| field.tag != tag);
        self.fields.push(Field {
            tag,
            ifd_num: In::PRIMARY,
            value,
        });
    }

    /// Returns the print resolution, if the fields state one in a physical unit.
    pub fn density(&self) -> Option<Density> {
        let resolution = |tag| match self.value(tag)? {
            Value::Rational(values) => values.first().map(Rational::to_f64),
            _ => None,
        };
        let dots = [resolution(Tag::XResolution)?, resolution(Tag::YResolution)?];
        let unit = self.number(Tag::ResolutionUnit).unwrap_or(UNIT_INCH.into());
        match u16::try_from(unit) {
            Ok(UNIT_INCH) => Density::per_inch(dots),
            Ok(UNIT_CENTIMETRE) => Density::per_centimetre(dots),
            _ => None,
        }
    }

    /// Whether the fields say that the colours are Adobe RGB. Cameras say so in place of embedding a profile.
    pub fn is_adobe_rgb(&self) -> bool {
        self.number(Tag::ColorSpace) == Some(UNCALIBRATED)
            && self.text(Tag::InteroperabilityIndex).as_deref() == Some("R03")
    }

    /// Removes or corrects every field that would be wrong for an upright sRGB image of another size and content.
    pub fn adapt_to_derived_image(&mut self) {
        self.fields.retain(|field| {
            let describes_photo = match field.tag.context() {
                Context::Tiff => DESCRIPTIVE_MAIN_TAGS.contains(&field.tag),
                Context::Exif => !STORED_PIXEL_TAGS.contains(&field.tag),
                Context::Gps => true,
                _ => false,
            };
            describes_photo && !contains_preview(&field.value)
        });
        if self.value(Tag::Orientation).is_some() {
            self.set(Tag::Orientation, Value::Short(vec![UPRIGHT]));
        }
        if self.value(Tag::ColorSpace).is_some() {
            self.set(Tag::ColorSpace, Value::Short(vec![SRGB]));
        }
    }

    /// Removes every field but the dates, the copyright and the colour space.
    pub fn retain_safe_fields(&mut self) {
        self.fields.retain(|field| SAFE_TAGS.contains(&field.tag));
    }

    /// Returns the block for an image with the print resolution `density`, or `None` if there are no fields. If the
    /// fields do not all fit into a JPEG, the largest are left out.
    pub fn to_block(&self, density: Option<Density>) -> Option<Vec<u8>> {
        if self.fields.is_empty() {
            return None;
        }
        let mut exif = self.clone();
        // A reader that finds EXIF with no resolution assumes 72 dpi, whatever the rest of the file says.
        if let Some(density) = density {
            let [horizontal, vertical] = density.dots_per_inch().map(to_rational);
            exif.set(Tag::XResolution, horizontal);
            exif.set(Tag::YResolution, vertical);
            exif.set(Tag::ResolutionUnit, Value::Short(vec![UNIT_INCH]));
        }
        exif.fields.sort_by_key(|field| size_in_bytes(&field.value));

        // The header, and the count, link and pointer of up to three directories.
        const FIXED_BYTES: usize = 8 + 3 * 18;
        // An entry, and a byte that aligns its value.
        const BYTES_PER_FIELD: usize = 13;
        let mut block_bytes = FIXED_BYTES;
        let mut writer = Writer::new();
        for field in &exif.fields {
            block_bytes += BYTES_PER_FIELD + size_in_bytes(&field.value)?;
            if block_bytes <= MAX_BLOCK_BYTES {
                writer.push_field(field);
            }
        }
        let mut block = Cursor::new(Vec::new());
        writer.write(&mut block, self.is_little_endian).ok()?;
        Some(block.into_inner())
    }
}

/// Whether `value` contains a JPEG. Some maker notes include a preview, which would show what a filter has hidden.
fn contains_preview(value: &Value) -> bool {
    match value {
        Value::Undefined(bytes, _) | Value::Byte(bytes) => {
            bytes.windows(JPEG_SIGNATURE.len()).any(|start| start == JPEG_SIGNATURE)
        }
        _ => false,
    }
}

/// Rounds a resolution to a tenth of a dot, which turns PNG's 11811 dots a metre back into 300 dpi.
fn to_rational(dots: f64) -> Value {
    let tenths = (dots * 10.0).round() as u32;
    Value::Rational(vec![Rational { num: tenths, denom: 10 }])
}

/// Returns the size that `value` has in a block, or `None` if its type is unknown, so that it cannot be written.
fn size_in_bytes(value: &Value) -> Option<usize> {
    Some(match value {
        Value::Ascii(parts) => parts.iter().map(|part| part.len() + 1).sum(),
        Value::Byte(bytes) | Value::Undefined(bytes, _) => bytes.len(),
        Value::SByte(values) => values.len(),
        Value::Short(values) => 2 * values.len(),
        Value::SShort(values) => 2 * values.len(),
        Value::Long(values) => 4 * values.len(),
        Value::SLong(values) => 4 * values.len(),
        Value::Float(values) => 4 * values.len(),
        Value::Rational(values) => 8 * values.len(),
        Value::SRational(values) => 8 * values.len(),
        Value::Double(values) => 8 * values.len(),
        _ => return None,
    })
}
