//! PNG, tagged as sRGB, with its moment in text chunks.

use std::borrow::Borrow;
use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use super::{Encoding, job_mark};
use crate::export::{BitDepth, FrameSnapshot, pixels, snapshot};
use crate::render::Picture;

const METRES_PER_INCH: f64 = 0.0254;
const CHUNK_BYTES: usize = 1 << 18;

pub fn write(
    encoding: &Encoding,
    [width, height]: [u32; 2],
    moment: Option<&FrameSnapshot>,
    bands: impl Iterator<Item: Borrow<Picture>>,
    to: impl Write,
) -> io::Result<()> {
    let fault = Cell::new(None);
    let mut encoder = png::Encoder::new(Latch { to, fault: &fault }, width, height);
    describe(&mut encoder, encoding, moment)?;
    let mut writer = encoder.write_header()?;
    if let Some(exif) = &encoding.exif {
        writer.write_chunk(png::chunk::eXIf, exif)?;
    }
    let mut stream = writer.stream_writer_with_size(CHUNK_BYTES)?;
    let row_values = width as usize * if encoding.depth == BitDepth::Eight { 1 } else { 2 };
    let mut rgb = vec![0; row_values * 3];
    for band in bands {
        for row in pixels::rgba(band.borrow(), encoding.depth).chunks(row_values * 4) {
            if encoding.alpha {
                stream.write_all(row)?;
            } else {
                pixels::drop_alpha(row, encoding.depth, &mut rgb);
                stream.write_all(&rgb)?;
            }
        }
        fault.take().map_or(Ok(()), Err)?;
    }
    stream.finish()?;
    writer.finish()?;
    fault.take().map_or(Ok(()), Err)
}

/// `rows` are those of [`PackedFormat::PngRows`](crate::render::PackedFormat::PngRows). `room` is for its own use.
pub fn write_filtered(
    encoding: &Encoding,
    moment: &FrameSnapshot,
    rows: &[u8],
    room: &mut Vec<u8>,
    to: impl Write,
) -> io::Result<()> {
    let mut encoder = png::Encoder::new(to, moment.size[0], moment.size[1]);
    describe(&mut encoder, encoding, Some(moment))?;
    let mut writer = encoder.write_header()?;
    if let Some(exif) = &encoding.exif {
        writer.write_chunk(png::chunk::eXIf, exif)?;
    }
    room.clear();
    let mut deflater = fdeflate::Compressor::new(room)?;
    deflater.write_data(rows)?;
    deflater
        .finish()?
        .chunks(CHUNK_BYTES)
        .try_for_each(|part| writer.write_chunk(png::chunk::IDAT, part))?;
    Ok(writer.finish()?)
}

fn describe(
    encoder: &mut png::Encoder<impl Write>,
    encoding: &Encoding,
    moment: Option<&FrameSnapshot>,
) -> io::Result<()> {
    encoder.set_color(if encoding.alpha {
        png::ColorType::Rgba
    } else {
        png::ColorType::Rgb
    });
    encoder.set_depth(if encoding.depth == BitDepth::Eight {
        png::BitDepth::Eight
    } else {
        png::BitDepth::Sixteen
    });
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder.set_compression(if encoding.quick {
        png::Compression::Fast
    } else {
        png::Compression::Balanced
    });
    encoder.set_pixel_dims(encoding.dpi.map(|dpi| {
        let per_metre = (f64::from(dpi) / METRES_PER_INCH).round() as u32;
        png::PixelDimensions {
            xppu: per_metre,
            yppu: per_metre,
            unit: png::Unit::Meter,
        }
    }));
    encoder.add_text_chunk("Software".into(), "halfshade".into())?;
    if let Some(mark) = encoding.job_mark {
        encoder.add_text_chunk(job_mark::KEY.into(), mark.to_string())?;
    }
    for (keyword, text) in moment.into_iter().flat_map(FrameSnapshot::chunks) {
        // More programs read the plain kind, which is Latin-1.
        let add = match text.is_ascii() {
            true if keyword == snapshot::PAST => png::Encoder::add_ztxt_chunk,
            true => png::Encoder::add_text_chunk,
            false => png::Encoder::add_itxt_chunk,
        };
        add(encoder, keyword.into(), text.replace('\0', ""))?;
    }
    Ok(())
}

pub fn job_mark(path: &Path) -> Option<String> {
    let reader = png::Decoder::new(BufReader::new(File::open(path).ok()?))
        .read_info()
        .ok()?;
    let chunk = reader
        .info()
        .uncompressed_latin1_text
        .iter()
        .find(|chunk| chunk.keyword == job_mark::KEY)?;
    Some(chunk.text.clone())
}

/// Keeps a failed write from the streaming encoder, which would lose one in its last chunk or panic on it.
struct Latch<'a, W> {
    to: W,
    fault: &'a Cell<Option<io::Error>>,
}

impl<W: Write> Write for Latch<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.fault
            .set(self.fault.take().or_else(|| self.to.write_all(bytes).err()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.fault.set(self.fault.take().or_else(|| self.to.flush().err()));
        Ok(())
    }
}
