//! OpenEXR, with the shader's own 32-bit floats.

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
use crate::export::pixels;
use crate::render::Picture;

/// In the order of their names, as the format wants them, each with its place in a pixel.
const CHANNELS: [(&str, usize); 4] = [("A", 3), ("B", 2), ("G", 1), ("R", 0)];

const LEVEL: i32 = 4;

pub fn write(
    encoding: &Encoding,
    size: [u32; 2],
    bands: impl Iterator<Item: Borrow<Picture>>,
    to: impl Write + Seek,
) -> io::Result<()> {
    let [width, height] = size.map(|side| side as usize);
    let channels = &CHANNELS[usize::from(!encoding.alpha)..];
    let descriptions = channels
        .iter()
        .map(|&(name, _)| ChannelDescription::named(name, SampleType::F32));
    let mut attributes = LayerAttributes::default();
    if let Some(mark) = encoding.job_mark {
        attributes.other.insert(
            job_mark::KEY.into(),
            AttributeValue::Text(mark.to_string().as_str().into()),
        );
    }
    // This compression takes one row at a time, so a band may end anywhere.
    let header = Header::new("image".into(), (width, height), descriptions.collect())
        .with_encoding(Compression::ZIP1, BlockDescription::ScanLines, LineOrder::Increasing)
        .with_attributes(attributes);
    let chunk = |y: usize, row: &[f32]| {
        let mut planes = Vec::with_capacity(channels.len() * width);
        for &(_, place) in channels {
            planes.extend(row.as_chunks::<4>().0.iter().map(|pixel| pixel[place].to_le_bytes()));
        }
        let compressed_pixels_le = zipped(planes.into_flattened(), encoding.quick);
        let block = CompressedScanLineBlock {
            y_coordinate: y as i32,
            compressed_pixels_le,
        };
        Chunk {
            layer_index: 0,
            compressed_block: CompressedBlock::ScanLine(block),
        }
    };
    let written = exr::block::write(to, [header].into_iter().collect(), true, |_, writer| {
        let mut top = 0;
        for band in bands {
            let values = pixels::floats(band.borrow());
            let rows = values.par_chunks(width * 4).enumerate();
            let chunks: Vec<_> = rows.map(|(y, row)| chunk(top + y, row)).collect();
            for chunk in chunks {
                writer.write_chunk(top, chunk)?;
                top += 1;
            }
        }
        Ok(())
    });
    written.map_err(|fault| match fault {
        Error::Io(fault) => fault,
        other => io::Error::other(other),
    })
}

/// The format's ZIP: the even bytes and then the odd ones, each less the one before, deflated. The crate's own is
/// several times slower. What does not shrink is stored as it is.
fn zipped(bytes: Vec<u8>, is_quick: bool) -> Vec<u8> {
    let pairs = bytes.as_chunks::<2>().0.iter();
    let sorted: Vec<u8> = [128]
        .into_iter()
        .chain(pairs.clone().map(|pair| pair[0]))
        .chain(pairs.map(|pair| pair[1]))
        .collect();
    let differences: Vec<u8> = sorted
        .windows(2)
        .map(|two| two[1].wrapping_sub(two[0]).wrapping_add(128))
        .collect();
    let mut room = vec![0; bytes.len() - 1];
    // The low bits of floats are noise, in which a search finds little but runs.
    let strategy = if is_quick {
        zlib_rs::Strategy::Rle
    } else {
        zlib_rs::Strategy::Default
    };
    match zlib_rs::compress_slice(
        &mut room,
        &differences,
        zlib_rs::DeflateConfig {
            strategy,
            ..zlib_rs::DeflateConfig::new(LEVEL)
        },
    ) {
        (deflated, zlib_rs::ReturnCode::Ok) => deflated.to_vec(),
        _ => bytes,
    }
}

pub fn job_mark(path: &Path) -> Option<String> {
    let meta = MetaData::read_from_file(path, false).ok()?;
    match meta
        .headers
        .first()?
        .own_attributes
        .other
        .get(&Text::from(job_mark::KEY))?
    {
        AttributeValue::Text(text) => Some(text.to_string()),
        _ => None,
    }
}

pub fn has_all_blocks(path: &Path) -> bool {
    let read = || {
        exr::block::read(BufReader::new(File::open(path)?), true)?
            .all_chunks(true)?
            .try_for_each(|chunk| chunk.map(drop))
    };
    read().is_ok()
}
