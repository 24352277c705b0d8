//! JPEG, with colour at full resolution.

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

/// The encoder works down the picture in blocks, so it never looks back further than this.
const BLOCK_ROWS: usize = 16;
/// The start marker and the JFIF segment, which have to come first.
const HEADER_BYTES: usize = 20;
const COMMENT_MARKER: [u8; 2] = [0xff, 0xfe];
const EXIF_MARKER: [u8; 2] = [0xff, 0xe1];

pub fn write(
    encoding: &Encoding,
    size: [u32; 2],
    bands: impl Iterator<Item: Borrow<Picture>>,
    to: impl Write,
) -> io::Result<()> {
    let comment = encoding
        .job_mark
        .and_then(|mark| segment(COMMENT_MARKER, format!("{} {mark}", job_mark::KEY).as_bytes()));
    let exif = encoding
        .exif
        .as_ref()
        .and_then(|exif| segment(EXIF_MARKER, &[b"Exif\0\0", &exif[..]].concat()));
    let to = WithSegments {
        to,
        header_left: HEADER_BYTES,
        segments: comment.into_iter().chain(exif).flatten().collect(),
    };
    let mut encoder = JpegEncoder::new_with_quality(to, encoding.quality);
    if let Some(dpi) = encoding.dpi {
        encoder.set_pixel_density(PixelDensity::dpi(dpi));
    }
    let view = Scroll {
        size,
        window: RefCell::new(Window {
            bands: bands.fuse(),
            start: 0,
            rgba: Vec::new(),
        }),
    };
    encoder.encode_image(&view).map_err(|fault| match fault {
        ImageError::IoError(fault) => fault,
        other => io::Error::other(other),
    })
}

pub fn job_mark(path: &Path) -> Option<String> {
    let mut file = File::open(path).ok()?;
    let mut start = [0; HEADER_BYTES + 4];
    file.read_exact(&mut start).ok()?;
    let length = start[HEADER_BYTES..].strip_prefix(&COMMENT_MARKER)?.try_into().ok()?;
    let mut text = String::new();
    file.take(u16::from_be_bytes(length).checked_sub(2)?.into())
        .read_to_string(&mut text)
        .ok()?;
    Some(text.strip_prefix(job_mark::KEY)?.trim_start().to_owned())
}

/// A segment's length counts its own two bytes. None if that does not fit in them.
fn segment(marker: [u8; 2], contents: &[u8]) -> Option<Vec<u8>> {
    Some(
        [
            &marker,
            &u16::try_from(contents.len() + 2).ok()?.to_be_bytes(),
            contents,
        ]
        .concat(),
    )
}

/// Slips segments in after the header, since the encoder writes no comment.
struct WithSegments<W> {
    to: W,
    header_left: usize,
    segments: Vec<u8>,
}

impl<W: Write> Write for WithSegments<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.header_left == 0 {
            return self.to.write(bytes);
        }
        let written = self.to.write(&bytes[..bytes.len().min(self.header_left)])?;
        self.header_left -= written;
        if self.header_left == 0 {
            self.to.write_all(&self.segments)?;
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}

/// Looks like a whole picture to the encoder, and fetches each band as that reaches it.
struct Scroll<I> {
    size: [u32; 2],
    window: RefCell<Window<I>>,
}

struct Window<I> {
    bands: I,
    /// How many of the picture's bytes come before `rgba`.
    start: usize,
    rgba: Vec<u8>,
}

impl<I: Iterator<Item: Borrow<Picture>>> GenericImageView for Scroll<I> {
    type Pixel = Rgb<u8>;

    fn dimensions(&self) -> (u32, u32) {
        self.size.into()
    }

    fn get_pixel(&self, x: u32, y: u32) -> Rgb<u8> {
        let (window, row_bytes) = (&mut *self.window.borrow_mut(), self.size[0] as usize * 4);
        let at = y as usize * row_bytes + x as usize * 4;
        while at >= window.start + window.rgba.len() {
            // The bands end early only if drawing failed, and then the file is thrown away.
            let Some(band) = window.bands.next() else {
                return Rgb([0; 3]);
            };
            let passed = window.rgba.len().saturating_sub(BLOCK_ROWS * row_bytes);
            window.rgba.drain(..passed);
            window.rgba.extend_from_slice(&pixels::bytes(band.borrow()));
            window.start += passed;
        }
        Rgb([0, 1, 2].map(|channel| window.rgba[at - window.start + channel]))
    }
}
