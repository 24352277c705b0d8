//! OpenEXR, with the shader's own 32-bit floats.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, BufReader, Seek, Write};
use std::path::Path;

use exr::block::writer::ChunksWriter;
use exr::block::{BlockIndex, UncompressedBlock};
use exr::meta::attribute::{AttributeValue, ChannelDescription, LineOrder, SampleType, Text};
use exr::meta::header::{Header, LayerAttributes};
use exr::meta::{BlockDescription, MetaData};
use exr::prelude::{Compression, Error, Vec2};
use rayon::prelude::*;

use super::Encoding;
use crate::export::{job_mark, pixels};
use crate::render::Picture;

/// In the order of their names, as the format wants them, each with its place in a pixel.
const CHANNELS: [(&str, usize); 4] = [("A", 3), ("B", 2), ("G", 1), ("R", 0)];

pub fn write(
    encoding: &Encoding,
    size: [u32; 2],
    bands: impl Iterator<Item: Borrow<Picture>>,
    to: impl Write + Seek,
) -> io::Result<()> {
    let [width, height] = size.map(|side| side as usize);
    let channels = &CHANNELS[usize::from(!encoding.alpha)..];
    let descriptions = channels.iter().map(|&(name, _)| ChannelDescription::named(name, SampleType::F32));
    let mut attributes = LayerAttributes::default();
    if let Some(mark) = encoding.job_mark {
        attributes.other.insert(job_mark::KEY.into(), AttributeValue::Text(mark.to_string().as_str().into()));
    }
    // This compression takes one row at a time, so a band may end anywhere.
    let header = Header::new("image".into(), (width, height), descriptions.collect())
        .with_encoding(Compression::ZIP1, BlockDescription::ScanLines, LineOrder::Increasing)
        .with_attributes(attributes);
    let block = |y: usize, row: &[f32]| {
        let planes = channels.iter().flat_map(|&(_, place)| row.iter().skip(place).step_by(4));
        UncompressedBlock {
            index: BlockIndex { layer: 0, pixel_position: Vec2(0, y), pixel_size: Vec2(width, 1), level: Vec2(0, 0) },
            data: planes.flat_map(|value| value.to_ne_bytes()).collect(),
        }
    };
    let written = exr::block::write(to, [header].into_iter().collect(), true, |meta, writer| {
        let mut top = 0;
        for band in bands {
            let values = pixels::floats(band.borrow());
            let rows = values.par_chunks(width * 4).enumerate();
            let chunks: Vec<_> = rows.map(|(y, row)| block(top + y, row).compress_to_chunk(&meta.headers)).collect();
            for chunk in chunks {
                writer.write_chunk(top, chunk?)?;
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

pub fn job_mark(path: &Path) -> Option<String> {
    let meta = MetaData::read_from_file(path, false).ok()?;
    match meta.headers.first()?.own_attributes.other.get(&Text::from(job_mark::KEY))? {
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
