//! Writes PNG files that are tagged as sRGB and carry a [`FrameSnapshot`] in their text chunks.

use std::borrow::Borrow;
use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use super::{Encoding, job_mark};
use crate::export::{BitDepth, FrameSnapshot, SOFTWARE_MARK, pixels, snapshot};
use crate::render::Picture;

/// The last bytes of every complete PNG: the type and checksum of its empty `IEND` chunk.
pub const END_OF_FILE: &[u8] = b"IEND\xae\x42\x60\x82";
const SOFTWARE_KEYWORD: &str = "Software";
/// The size of the `IDAT` chunks that hold the compressed pixels.
const CHUNK_BYTES: usize = 1 << 18;

/// Encodes an image of `size` from `bands`, which have its full width and are ordered from top to bottom.
pub fn write(
    encoding: &Encoding,
    size: [u32; 2],
    snapshot: Option<&FrameSnapshot>,
    bands: impl Iterator<Item: Borrow<Picture>>,
    writer: impl Write,
) -> io::Result<()> {
    let deferred_error = Cell::new(None);
    let check_for_write_error = || match deferred_error.take() {
        Some(error) => Err(error),
        None => Ok(()),
    };
    let writer = ErrorDeferringWriter {
        inner: writer,
        error: &deferred_error,
    };
    let mut png_writer = write_header(encoding, size, snapshot, writer)?;
    let mut stream = png_writer.stream_writer_with_size(CHUNK_BYTES)?;

    let row_bytes_per_channel = size[0] as usize * encoding.depth.bytes_per_channel();
    let mut rgb_row = vec![0; row_bytes_per_channel * 3];
    for band in bands {
        let rgba = pixels::to_rgba_bytes(band.borrow(), encoding.depth);
        for rgba_row in rgba.chunks(row_bytes_per_channel * 4) {
            if encoding.alpha {
                stream.write_all(rgba_row)?;
            } else {
                pixels::copy_without_alpha(rgba_row, encoding.depth, &mut rgb_row);
                stream.write_all(&rgb_row)?;
            }
        }
        check_for_write_error()?;
    }
    stream.finish()?;
    png_writer.finish()?;
    check_for_write_error()
}

/// Encodes an image from `rows` that the GPU has already filtered, as
/// [`PackedFormat::PngRows`](crate::render::PackedFormat::PngRows) describes. The rows are compressed into `scratch`.
pub fn write_filtered_rows(
    encoding: &Encoding,
    snapshot: &FrameSnapshot,
    rows: &[u8],
    scratch: &mut Vec<u8>,
    writer: impl Write,
) -> io::Result<()> {
    let mut png_writer = write_header(encoding, snapshot.size, Some(snapshot), writer)?;
    scratch.clear();
    let mut compressor = fdeflate::Compressor::new(scratch)?;
    compressor.write_data(rows)?;
    let compressed = compressor.finish()?;
    for chunk in compressed.chunks(CHUNK_BYTES) {
        png_writer.write_chunk(png::chunk::IDAT, chunk)?;
    }
    png_writer.finish()?;
    Ok(())
}

/// Writes every chunk that comes before the pixels, and returns the writer for the pixels.
fn write_header<W: Write>(
    encoding: &Encoding,
    [width, height]: [u32; 2],
    snapshot: Option<&FrameSnapshot>,
    writer: W,
) -> io::Result<png::Writer<W>> {
    let mut encoder = png::Encoder::new(writer, width, height);
    encoder.set_color(if encoding.alpha {
        png::ColorType::Rgba
    } else {
        png::ColorType::Rgb
    });
    encoder.set_depth(match encoding.depth {
        BitDepth::Eight => png::BitDepth::Eight,
        BitDepth::Sixteen => png::BitDepth::Sixteen,
    });
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder.set_compression(if encoding.quick {
        png::Compression::Fast
    } else {
        png::Compression::Balanced
    });
    if let Some(density) = encoding.metadata.density {
        let [xppu, yppu] = density.dots_per_metre();
        encoder.set_pixel_dims(Some(png::PixelDimensions {
            xppu,
            yppu,
            unit: png::Unit::Meter,
        }));
    }

    encoder.add_text_chunk(SOFTWARE_KEYWORD.into(), SOFTWARE_MARK.into())?;
    if let Some(mark) = encoding.job_mark {
        encoder.add_text_chunk(job_mark::KEY.into(), mark.to_string())?;
    }
    if let Some(snapshot) = snapshot {
        for (keyword, text) in snapshot.chunks() {
            add_text_chunk(&mut encoder, keyword, &text)?;
        }
    }
    for entry in encoding.metadata.png_texts() {
        add_text_chunk(&mut encoder, &entry.keyword, &entry.text)?;
    }

    let mut png_writer = encoder.write_header()?;
    if let Some(block) = encoding.metadata.exif_block() {
        png_writer.write_chunk(png::chunk::eXIf, &block)?;
    }
    Ok(png_writer)
}

fn add_text_chunk(encoder: &mut png::Encoder<impl Write>, keyword: &str, text: &str) -> io::Result<()> {
    let text = text.replace('\0', "");
    // More programs read the Latin-1 chunks, `tEXt` and `zTXt`, so the UTF-8 `iTXt` is used only when needed.
    if !text.is_ascii() {
        encoder.add_itxt_chunk(keyword.into(), text)?;
    } else if keyword == snapshot::PAST {
        encoder.add_ztxt_chunk(keyword.into(), text)?;
    } else {
        encoder.add_text_chunk(keyword.into(), text)?;
    }
    Ok(())
}

/// Returns the text of the job mark in the PNG at `path`, if there is one.
pub fn read_job_mark(path: &Path) -> Option<String> {
    read_text_chunk(path, job_mark::KEY)
}

pub fn has_software_mark(path: &Path) -> bool {
    read_text_chunk(path, SOFTWARE_KEYWORD).is_some_and(|text| text == SOFTWARE_MARK)
}

/// Returns the uncompressed text that the PNG at `path` has under `keyword`, in front of its pixels.
fn read_text_chunk(path: &Path, keyword: &str) -> Option<String> {
    let file = BufReader::new(File::open(path).ok()?);
    let reader = png::Decoder::new(file).read_info().ok()?;
    let chunks = &reader.info().uncompressed_latin1_text;
    let chunk = chunks.iter().find(|chunk| chunk.keyword == keyword)?;
    Some(chunk.text.clone())
}

/// A writer that always reports success, and stores the first real error for its owner to check.
///
/// The png crate's streaming encoder must not see a write error: it loses one in its last chunk, or panics on it.
struct ErrorDeferringWriter<'a, W> {
    inner: W,
    error: &'a Cell<Option<io::Error>>,
}

impl<W> ErrorDeferringWriter<'_, W> {
    /// Runs `operation` on the inner writer and stores its error, unless an error is already stored.
    fn attempt(&mut self, operation: impl FnOnce(&mut W) -> io::Result<()>) {
        let error = match self.error.take() {
            Some(earlier) => Some(earlier),
            None => operation(&mut self.inner).err(),
        };
        self.error.set(error);
    }
}

impl<W: Write> Write for ErrorDeferringWriter<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|inner| inner.write_all(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(W::flush);
        Ok(())
    }
}
