//! Writes JPEG files that are tagged as sRGB and have no chroma subsampling.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use image::codecs::jpeg::{JpegEncoder, PixelDensity, PixelDensityUnit};
use image::{GenericImageView, ImageError, Rgb};
use moxcms::ColorProfile;

use super::{Encoding, job_mark};
use crate::export::{SOFTWARE_MARK, pixels};
use crate::media::{EXIF_PREFIX, jpeg_header_segments};
use crate::render::Picture;

/// The marker that ends every complete JPEG.
pub const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
const COMMENT_MARKER: u8 = 0xfe;
const EXIF_MARKER: u8 = 0xe1;
const PROFILE_MARKER: u8 = 0xe2;
/// What comes in front of an ICC profile that is part 1 of 1.
const PROFILE_PREFIX: &[u8] = b"ICC_PROFILE\0\x01\x01";
/// halfshade's comments are within this many bytes of a file's start. Only the EXIF segment before them can be long.
const MAX_METADATA_BYTES: u64 = 1 << 17;
/// The size of the start marker and the JFIF segment, which must come before any other segment.
const HEADER_BYTES: usize = 20;
/// The size of a segment's length field. The length that the field holds includes the field itself.
const LENGTH_FIELD_BYTES: usize = 2;
/// The most rows that the encoder reads back above the lowest row it has read. It works down the image in blocks.
const LOOK_BACK_ROWS: usize = 16;

/// Encodes an image of `size` from `bands`, which have its full width and are ordered from top to bottom.
pub fn write(
    encoding: &Encoding,
    size: [u32; 2],
    bands: impl Iterator<Item: Borrow<Picture>>,
    writer: impl Write,
) -> io::Result<()> {
    let writer = SegmentInserter {
        inner: writer,
        header_bytes_left: HEADER_BYTES,
        segments: metadata_segments(encoding)?,
    };
    let mut encoder = JpegEncoder::new_with_quality(writer, encoding.quality);
    if let Some(density) = encoding.metadata.density {
        encoder.set_pixel_density(PixelDensity {
            density: density.dots_per_inch().map(|dots| dots.round() as u16).into(),
            unit: PixelDensityUnit::Inches,
        });
    }
    let image = StreamedImage {
        size,
        window: RefCell::new(RowWindow {
            bands: bands.fuse(),
            start: 0,
            rgba: Vec::new(),
        }),
    };
    encoder.encode_image(&image).map_err(|error| match error {
        ImageError::IoError(error) => error,
        other => io::Error::other(other),
    })
}

/// Returns the text of the job mark in the JPEG at `path`, if there is one.
pub fn read_job_mark(path: &Path) -> Option<String> {
    let comments = read_comments(path).ok()?;
    let mark = comments.iter().find_map(|text| text.strip_prefix(job_mark::KEY))?;
    Some(mark.trim_start().to_owned())
}

pub fn has_software_mark(path: &Path) -> bool {
    read_comments(path).is_ok_and(|comments| comments.iter().any(|text| text == SOFTWARE_MARK))
}

/// Returns the comments at the start of the JPEG at `path`.
fn read_comments(path: &Path) -> io::Result<Vec<String>> {
    let mut start = Vec::new();
    File::open(path)?.take(MAX_METADATA_BYTES).read_to_end(&mut start)?;
    let comments = jpeg_header_segments(&start)
        .filter(|segment| segment.marker == COMMENT_MARKER)
        .map(|segment| String::from_utf8_lossy(segment.contents).into_owned());
    Ok(comments.collect())
}

/// Returns the segments that hold the EXIF block, the colour profile and halfshade's marks.
fn metadata_segments(encoding: &Encoding) -> io::Result<Vec<u8>> {
    let mut segments = Vec::new();
    if let Some(block) = encoding.metadata.exif_block() {
        append_segment(&mut segments, EXIF_MARKER, &[EXIF_PREFIX, &block].concat())?;
    }
    let profile = [PROFILE_PREFIX, &srgb_profile()?].concat();
    append_segment(&mut segments, PROFILE_MARKER, &profile)?;
    append_segment(&mut segments, COMMENT_MARKER, SOFTWARE_MARK.as_bytes())?;
    if let Some(mark) = encoding.job_mark {
        let comment = format!("{} {mark}", job_mark::KEY);
        append_segment(&mut segments, COMMENT_MARKER, comment.as_bytes())?;
    }
    Ok(segments)
}

/// Returns an ICC profile for sRGB.
fn srgb_profile() -> io::Result<Vec<u8>> {
    /// Where a profile's header has the date of its creation: year, month, day, hour, minute and second.
    const DATE_FIELD: std::ops::Range<usize> = 24..36;
    const FIXED_DATE: [u16; 6] = [2000, 1, 1, 0, 0, 0];

    let mut profile = ColorProfile::new_srgb();
    // moxcms fills this tag with values for video, which an RGB profile must not have.
    profile.cicp = None;
    let mut bytes = profile.encode().map_err(io::Error::other)?;
    // moxcms writes the current time, with which no two exports would be the same.
    bytes[DATE_FIELD].copy_from_slice(FIXED_DATE.map(u16::to_be_bytes).as_flattened());
    Ok(bytes)
}

fn append_segment(segments: &mut Vec<u8>, marker: u8, contents: &[u8]) -> io::Result<()> {
    let length = u16::try_from(LENGTH_FIELD_BYTES + contents.len()).map_err(io::Error::other)?;
    segments.extend_from_slice(&[0xff, marker]);
    segments.extend_from_slice(&length.to_be_bytes());
    segments.extend_from_slice(contents);
    Ok(())
}

/// A writer that inserts `segments` after the JPEG header. The image crate's encoder has no way to write a comment.
struct SegmentInserter<W> {
    inner: W,
    header_bytes_left: usize,
    segments: Vec<u8>,
}

impl<W: Write> Write for SegmentInserter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.header_bytes_left == 0 {
            return self.inner.write(bytes);
        }
        let header_part = &bytes[..bytes.len().min(self.header_bytes_left)];
        let written = self.inner.write(header_part)?;
        self.header_bytes_left -= written;
        if self.header_bytes_left == 0 {
            self.inner.write_all(&self.segments)?;
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

/// Presents a series of bands to the encoder as one image. Each band is fetched when the encoder first reads from it.
struct StreamedImage<I> {
    size: [u32; 2],
    window: RefCell<RowWindow<I>>,
}

/// The rows of a [`StreamedImage`] that are in memory.
struct RowWindow<I> {
    /// The bands that have not been fetched yet.
    bands: I,
    /// The byte offset of `rgba` within the whole image.
    start: usize,
    rgba: Vec<u8>,
}

impl<I: Iterator<Item: Borrow<Picture>>> GenericImageView for StreamedImage<I> {
    type Pixel = Rgb<u8>;

    fn dimensions(&self) -> (u32, u32) {
        self.size.into()
    }

    fn get_pixel(&self, x: u32, y: u32) -> Rgb<u8> {
        let mut window = self.window.borrow_mut();
        let row_bytes = self.size[0] as usize * 4;
        let offset_in_image = y as usize * row_bytes + x as usize * 4;
        while offset_in_image >= window.start + window.rgba.len() {
            // The bands end early only if rendering failed. The file is then discarded, so any colour will do.
            let Some(band) = window.bands.next() else {
                return Rgb([0; 3]);
            };
            let finished_bytes = window.rgba.len().saturating_sub(LOOK_BACK_ROWS * row_bytes);
            window.rgba.drain(..finished_bytes);
            window.start += finished_bytes;
            window.rgba.extend_from_slice(&pixels::to_rgba8(band.borrow()));
        }
        let pixel = &window.rgba[offset_in_image - window.start..];
        Rgb([pixel[0], pixel[1], pixel[2]])
    }
}
