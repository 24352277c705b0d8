//! Writes JPEG files with no chroma subsampling.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use image::codecs::jpeg::{JpegEncoder, PixelDensity};
use image::{GenericImageView, ImageError, Rgb};

use super::{Encoding, job_mark};
use crate::export::pixels;
use crate::render::Picture;

/// The marker that ends every complete JPEG.
pub const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
const COMMENT_MARKER: [u8; 2] = [0xff, 0xfe];
const EXIF_MARKER: [u8; 2] = [0xff, 0xe1];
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
        segments: metadata_segments(encoding),
    };
    let mut encoder = JpegEncoder::new_with_quality(writer, encoding.quality);
    if let Some(dpi) = encoding.dpi {
        encoder.set_pixel_density(PixelDensity::dpi(dpi));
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

/// Returns the text of the job mark in the JPEG at `path`, if there is one. The mark is always the first segment after
/// the header.
pub fn read_job_mark(path: &Path) -> Option<String> {
    let mut file = File::open(path).ok()?;
    let mut start = [0; HEADER_BYTES + COMMENT_MARKER.len() + LENGTH_FIELD_BYTES];
    file.read_exact(&mut start).ok()?;
    let length_field = start[HEADER_BYTES..].strip_prefix(&COMMENT_MARKER)?;
    let segment_length = u16::from_be_bytes(length_field.try_into().ok()?);
    let comment_length = u64::from(segment_length).checked_sub(LENGTH_FIELD_BYTES as u64)?;

    let mut comment = String::new();
    file.take(comment_length).read_to_string(&mut comment).ok()?;
    let mark = comment.strip_prefix(job_mark::KEY)?;
    Some(mark.trim_start().to_owned())
}

/// Returns the segments that hold the job mark and the Exif data.
fn metadata_segments(encoding: &Encoding) -> Vec<u8> {
    let mut segments = Vec::new();
    if let Some(mark) = encoding.job_mark {
        let comment = format!("{} {mark}", job_mark::KEY);
        append_segment(&mut segments, COMMENT_MARKER, comment.as_bytes());
    }
    if let Some(exif) = &encoding.exif {
        let contents = [b"Exif\0\0", &exif[..]].concat();
        append_segment(&mut segments, EXIF_MARKER, &contents);
    }
    segments
}

/// Appends one segment to `segments`. Contents that are too long for a segment's 16-bit length are left out.
fn append_segment(segments: &mut Vec<u8>, marker: [u8; 2], contents: &[u8]) {
    if let Ok(length) = u16::try_from(LENGTH_FIELD_BYTES + contents.len()) {
        segments.extend_from_slice(&marker);
        segments.extend_from_slice(&length.to_be_bytes());
        segments.extend_from_slice(contents);
    }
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
