//! JPEG, with colour at full resolution.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::io::{self, Write};

use image::codecs::jpeg::{JpegEncoder, PixelDensity};
use image::{GenericImageView, ImageError, Rgb};

use super::Encoding;
use crate::export::pixels;
use crate::render::Picture;

/// The encoder works down the picture in blocks, so it never looks back further than this.
const BLOCK_ROWS: usize = 16;

pub fn write(
    encoding: &Encoding,
    size: [u32; 2],
    bands: impl Iterator<Item: Borrow<Picture>>,
    to: impl Write,
) -> io::Result<()> {
    let mut encoder = JpegEncoder::new_with_quality(to, encoding.quality);
    if let Some(dpi) = encoding.dpi {
        encoder.set_pixel_density(PixelDensity::dpi(dpi));
    }
    let view = Scroll { size, window: RefCell::new(Window { bands: bands.fuse(), start: 0, rgba: Vec::new() }) };
    encoder.encode_image(&view).map_err(|fault| match fault {
        ImageError::IoError(fault) => fault,
        other => io::Error::other(other),
    })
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
            let Some(band) = window.bands.next() else { return Rgb([0; 3]) };
            let passed = window.rgba.len().saturating_sub(BLOCK_ROWS * row_bytes);
            window.rgba.drain(..passed);
            window.rgba.extend_from_slice(&pixels::bytes(band.borrow()));
            window.start += passed;
        }
        Rgb([0, 1, 2].map(|channel| window.rgba[at - window.start + channel]))
    }
}
