//! A photo's metadata, in a form that can be written to any output format.

use std::io::Cursor;

use exif::Tag;
use image::ImageFormat;
use jiff::civil::DateTime;
use jiff::fmt::rfc2822;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::exif::Exif;
use super::png::TextEntry;
use super::{Density, jpeg, png};

/// The keywords of the PNG text chunks that hold the copyright and the date.
const COPYRIGHT: &str = "Copyright";
const CREATION_TIME: &str = "Creation Time";
/// The other standard keywords that describe an image. `Title` and `Software` are missing: halfshade writes its own.
const DESCRIPTIVE_KEYWORDS: [&str; 6] = ["Author", "Description", "Disclaimer", "Warning", "Source", "Comment"];
/// How EXIF and OpenEXR write a date.
pub const EXIF_DATE_FORMAT: &str = "%Y:%m:%d %H:%M:%S";

/// When a photo was taken.
#[derive(Clone, Copy, Debug)]
pub struct CaptureDate {
    pub local: DateTime,
    /// The time zone, if the file states it.
    pub offset: Option<Offset>,
}

/// The metadata of a photo, as far as it is also true of an upright sRGB image that is made from the photo.
#[derive(Clone, Debug, Default)]
pub struct ImageMetadata {
    /// The date and the copyright are always here, wherever the photo's file had them.
    exif: Exif,
    texts: Vec<TextEntry>,
    pub density: Option<Density>,
}

impl ImageMetadata {
    /// Reads the metadata of an image `file`. `exif_block` is the block that its decoder found, if it found one.
    /// `is_transposed` says that turning the image upright exchanges its axes.
    pub(super) fn read(file: &[u8], exif_block: Option<&[u8]>, is_transposed: bool) -> Self {
        let mut metadata = Self {
            exif: exif_block.map_or_else(|| Exif::from_file(file), Exif::from_block),
            ..Self::default()
        };
        match image::guess_format(file) {
            Ok(ImageFormat::Jpeg) => metadata.density = jpeg::density(file),
            Ok(ImageFormat::Png) => metadata.add_png_chunks(file),
            Ok(ImageFormat::OpenExr) => metadata.add_exr_attributes(file),
            _ => {}
        }
        metadata.density = metadata.density.or_else(|| metadata.exif.density());
        if is_transposed && let Some(density) = &mut metadata.density {
            density.transpose();
        }
        metadata.exif.adapt_to_derived_image();
        metadata
    }

    /// Takes the descriptive text chunks and the print resolution from a PNG `file`. Its copyright and creation time
    /// also fill in the matching EXIF fields, if those are missing.
    fn add_png_chunks(&mut self, file: &[u8]) {
        let is_wanted =
            |keyword: &str| [COPYRIGHT, CREATION_TIME].contains(&keyword) || DESCRIPTIVE_KEYWORDS.contains(&keyword);
        let Some(chunks) = png::descriptive_chunks(file, is_wanted) else {
            return;
        };
        for TextEntry { keyword, text } in &chunks.texts {
            match keyword.as_str() {
                COPYRIGHT => self.exif.fill_in(Tag::Copyright, text),
                CREATION_TIME => {
                    if let Some(date) = parse_date(text) {
                        self.fill_in_date(date);
                    }
                }
                _ => {}
            }
        }
        self.texts = chunks.texts;
        self.density = chunks.density;
    }

    /// Takes the copyright owner, the capture date and the print resolution from the first header of an OpenEXR `file`.
    fn add_exr_attributes(&mut self, file: &[u8]) {
        let Ok(headers) = exr::meta::MetaData::read_from_buffered(Cursor::new(file), false) else {
            return;
        };
        let Some(header) = headers.headers.first() else {
            return;
        };
        let attributes = &header.own_attributes;
        if let Some(owner) = &attributes.owner {
            self.exif
                .fill_in(Tag::Copyright, &String::from_utf8_lossy(owner.bytes()));
        }
        if let Some(text) = &attributes.capture_date
            && let Some(mut date) = parse_date(&text.to_string())
        {
            // OpenEXR stores the seconds from local time to UTC, so its sign is the opposite of a time zone's.
            date.offset = attributes
                .utc_offset
                .and_then(|seconds| Offset::from_seconds(-seconds as i32).ok());
            self.fill_in_date(date);
        }
        if let Some(horizontal) = attributes.horizontal_density {
            let vertical = horizontal * header.shared_attributes.pixel_aspect;
            self.density = Density::per_inch([horizontal.into(), vertical.into()]);
        }
    }

    /// Stores `date` and its time zone in the EXIF fields as the capture date, unless they already contain a date.
    fn fill_in_date(&mut self, date: CaptureDate) {
        if self.date().is_some() {
            return;
        }
        let local = date.local.strftime(EXIF_DATE_FORMAT).to_string();
        self.exif.fill_in(Tag::DateTimeOriginal, &local);
        if let Some(offset) = date.offset {
            let sign = if offset.is_negative() { '-' } else { '+' };
            let minutes = offset.seconds().abs() / 60;
            let text = format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60);
            self.exif.fill_in(Tag::OffsetTimeOriginal, &text);
        }
    }

    /// Returns the part that is safe to publish: the date, the copyright and the print resolution.
    pub fn safe_subset(&self) -> Self {
        let mut subset = self.clone();
        subset.exif.retain_safe_fields();
        subset
            .texts
            .retain(|entry| [COPYRIGHT, CREATION_TIME].contains(&entry.keyword.as_str()));
        subset
    }

    pub fn copyright(&self) -> Option<String> {
        self.exif.text(Tag::Copyright)
    }

    /// Returns when the photo was taken, or else when it was scanned or last edited.
    pub fn date(&self) -> Option<CaptureDate> {
        let candidates = [
            (Tag::DateTimeOriginal, Tag::OffsetTimeOriginal),
            (Tag::DateTimeDigitized, Tag::OffsetTimeDigitized),
            (Tag::DateTime, Tag::OffsetTime),
        ];
        candidates.into_iter().find_map(|(date_tag, offset_tag)| {
            let local = DateTime::strptime(EXIF_DATE_FORMAT, self.exif.text(date_tag)?).ok()?;
            let offset = self.exif.text(offset_tag).and_then(|text| parse_offset(&text));
            Some(CaptureDate { local, offset })
        })
    }

    /// Returns the EXIF block for a JPEG or a PNG, or `None` if it would be empty.
    pub fn exif_block(&self) -> Option<Vec<u8>> {
        self.exif.to_block(self.density)
    }

    /// Returns the text chunks for a PNG.
    pub fn png_texts(&self) -> &[TextEntry] {
        &self.texts
    }
}

/// Parses a date as EXIF, ISO 8601 or RFC 2822 writes it. PNG prescribes no form, and all three occur.
fn parse_date(text: &str) -> Option<CaptureDate> {
    let text = text.trim();
    if let Ok(local) = DateTime::strptime(EXIF_DATE_FORMAT, text) {
        return Some(CaptureDate { local, offset: None });
    }
    if let Ok(pieces) = Pieces::parse(text) {
        return Some(CaptureDate {
            local: pieces.date().to_datetime(pieces.time().unwrap_or_default()),
            offset: pieces.to_numeric_offset(),
        });
    }
    let zoned = rfc2822::parse(text).ok()?;
    Some(CaptureDate {
        local: zoned.datetime(),
        offset: Some(zoned.offset()),
    })
}

/// Parses a time zone such as `+02:00`.
fn parse_offset(text: &str) -> Option<Offset> {
    jiff::fmt::strtime::parse("%:z", text).ok()?.offset()
}
