//! Writes OpenEXR files that hold the shader's 32-bit floats unchanged.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, BufReader, Seek, Write};
use std::path::Path;

use exr::block::chunk::{Chunk, CompressedBlock, CompressedScanLineBlock};
use exr::block::writer::ChunksWriter;
use exr::meta::attribute::{AttributeValue, ChannelDescription, LineOrder, SampleType, Text};
use exr::meta::header::{Header, LayerAttributes};
use exr::meta::{BlockDescription, MetaData};
use exr::prelude::{Compression, Error};
use rayon::prelude::*;

use super::{Encoding, job_mark};
use crate::export::{SOFTWARE_MARK, pixels};
use crate::media::{EXIF_DATE_FORMAT, ImageMetadata};
use crate::render::Picture;

const DEFLATE_LEVEL: i32 = 4;

struct Channel {
    name: &'static str,
    /// The channel's index within an RGBA pixel.
    index: usize,
}

/// The channels in alphabetical order, which is the order that the format requires.
static CHANNELS: [Channel; 4] = [
    Channel { name: "A", index: 3 },
    Channel { name: "B", index: 2 },
    Channel { name: "G", index: 1 },
    Channel { name: "R", index: 0 },
];

/// Encodes an image of `size` from `bands`, which have its full width and are ordered from top to bottom.
pub fn write(
    encoding: &Encoding,
    size: [u32; 2],
    bands: impl Iterator<Item: Borrow<Picture>>,
    writer: impl Write + Seek,
) -> io::Result<()> {
    let channels = if encoding.alpha { &CHANNELS[..] } else { &CHANNELS[1..] };
    let headers = [header(encoding, size, channels)].into_iter().collect();
    let values_per_row = size[0] as usize * 4;

    let result = exr::block::write(writer, headers, true, |_, chunk_writer| {
        let mut rows_written = 0;
        for band in bands {
            let values = pixels::to_rgba32f(band.borrow());
            let chunks: Vec<Chunk> = values
                .par_chunks(values_per_row)
                .enumerate()
                .map(|(row_in_band, row)| encode_row(row, rows_written + row_in_band, channels, encoding.quick))
                .collect();
            for chunk in chunks {
                chunk_writer.write_chunk(rows_written, chunk)?;
                rows_written += 1;
            }
        }
        Ok(())
    });
    result.map_err(|error| match error {
        Error::Io(error) => error,
        other => io::Error::other(other),
    })
}

fn header(encoding: &Encoding, [width, height]: [u32; 2], channels: &[Channel]) -> Header {
    let descriptions = channels
        .iter()
        .map(|channel| ChannelDescription::named(channel.name, SampleType::F32))
        .collect();
    let mut attributes = descriptive_attributes(&encoding.metadata);
    if let Some(mark) = encoding.job_mark {
        let text = Text::from(mark.to_string().as_str());
        attributes
            .other
            .insert(job_mark::KEY.into(), AttributeValue::Text(text));
    }
    // ZIP1 compresses each row separately, so a band can have any height.
    Header::new("image".into(), (width as usize, height as usize), descriptions)
        .with_encoding(Compression::ZIP1, BlockDescription::ScanLines, LineOrder::Increasing)
        .with_attributes(attributes)
}

/// Returns halfshade's mark, and the standard attributes for the copyright, the date and the print resolution.
fn descriptive_attributes(metadata: &ImageMetadata) -> LayerAttributes {
    let utf8 = |text: &str| Text::from_slice_unchecked(text.as_bytes());
    let mut attributes = LayerAttributes {
        software_name: Some(utf8(SOFTWARE_MARK)),
        owner: metadata.copyright().as_deref().map(utf8),
        ..LayerAttributes::default()
    };
    if let Some(date) = metadata.date() {
        attributes.capture_date = Some(utf8(&date.local.strftime(EXIF_DATE_FORMAT).to_string()));
        // OpenEXR counts the seconds from local time to UTC, which is the other way round.
        attributes.utc_offset = date.offset.map(|offset| -offset.seconds() as f32);
    }
    if let Some(density) = metadata.density {
        let [horizontal, _] = density.dots_per_inch();
        attributes.horizontal_density = Some(horizontal as f32);
    }
    attributes
}

/// Returns the compressed chunk for row `y`, in which the values of each channel are stored together.
fn encode_row(rgba: &[f32], y: usize, channels: &[Channel], quick: bool) -> Chunk {
    let (pixels, _) = rgba.as_chunks::<4>();
    let mut planar = Vec::with_capacity(channels.len() * pixels.len());
    for channel in channels {
        planar.extend(pixels.iter().map(|pixel| pixel[channel.index].to_le_bytes()));
    }
    let block = CompressedScanLineBlock {
        y_coordinate: y as i32,
        compressed_pixels_le: zip_compress(planar.into_flattened(), quick),
    };
    Chunk {
        layer_index: 0,
        compressed_block: CompressedBlock::ScanLine(block),
    }
}

/// Applies OpenEXR's ZIP compression, several times faster than the exr crate does. Data that does not get smaller is
/// returned unchanged, as the format requires.
fn zip_compress(bytes: Vec<u8>, quick: bool) -> Vec<u8> {
    /// The bias of each stored difference. The first byte is also predicted from this value, which leaves it unchanged.
    const BIAS: u8 = 128;

    // The even bytes come first, and then the odd bytes.
    let (pairs, _) = bytes.as_chunks::<2>();
    let mut reordered = Vec::with_capacity(1 + bytes.len());
    reordered.push(BIAS);
    reordered.extend(pairs.iter().map(|[even, _]| even));
    reordered.extend(pairs.iter().map(|[_, odd]| odd));

    // Each byte is stored as its difference from the byte before.
    let differences: Vec<u8> = reordered
        .windows(2)
        .map(|window| window[1].wrapping_sub(window[0]).wrapping_add(BIAS))
        .collect();

    let mut config = zlib_rs::DeflateConfig::new(DEFLATE_LEVEL);
    if quick {
        // The low bits of floats are noise, in which a full search finds little more than runs.
        config.strategy = zlib_rs::Strategy::Rle;
    }
    // The buffer is one byte shorter than the input, so deflate fails unless it saves space.
    let mut buffer = vec![0; bytes.len() - 1];
    match zlib_rs::compress_slice(&mut buffer, &differences, config) {
        (compressed, zlib_rs::ReturnCode::Ok) => compressed.to_vec(),
        _ => bytes,
    }
}

/// Returns the text of the job mark in the EXR file at `path`, if there is one.
pub fn read_job_mark(path: &Path) -> Option<String> {
    match read_attributes(path)?.other.get(&Text::from(job_mark::KEY))? {
        AttributeValue::Text(text) => Some(text.to_string()),
        _ => None,
    }
}

pub fn has_software_mark(path: &Path) -> bool {
    let software = read_attributes(path).and_then(|attributes| attributes.software_name);
    software.is_some_and(|name| name.bytes() == SOFTWARE_MARK.as_bytes())
}

fn read_attributes(path: &Path) -> Option<LayerAttributes> {
    let metadata = MetaData::read_from_file(path, false).ok()?;
    let header = metadata.headers.into_iter().next()?;
    Some(header.own_attributes)
}

/// Reads every block of the EXR file at `path` without decompressing it. This fails if the file is truncated.
pub fn read_all_blocks(path: &Path) -> Result<(), Error> {
    let file = BufReader::new(File::open(path)?);
    for chunk in exr::block::read(file, true)?.all_chunks(true)? {
        chunk?;
    }
    Ok(())
}
