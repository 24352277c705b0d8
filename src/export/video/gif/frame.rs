//! Compresses an indexed image as a GIF frame that holds only what has changed since the image before it.

use std::ops::Range;

use super::quantise::IndexedImage;

/// Returns a frame that is drawn on a transparent background, and is removed again afterwards. It has no delay yet.
pub fn replacing(image: &IndexedImage) -> gif::Frame<'static> {
    compress(image, &image.indices, gif::DisposalMethod::Background)
}

/// Returns a frame that turns the opaque image `previous` into `image`. It has no delay yet.
pub fn updating(image: &IndexedImage, previous: Option<&IndexedImage>) -> gif::Frame<'static> {
    let mut indices = image.indices.clone();
    if let (Some(previous), Some(transparent_index)) = (previous, image.transparent_index()) {
        // For each of the previous image's entries, this has the entry of the same colour, if there is one.
        let mut same_color = [transparent_index; 256];
        for (entry, color) in same_color.iter_mut().zip(&previous.colors) {
            if let Some(position) = image.colors.iter().position(|other| other == color) {
                *entry = position as u8;
            }
        }
        for (index, &previous_index) in indices.iter_mut().zip(&previous.indices) {
            let is_unchanged = *index == same_color[usize::from(previous_index)];
            *index = if is_unchanged { transparent_index } else { *index };
        }
    }
    compress(image, &indices, gif::DisposalMethod::Keep)
}

/// Compresses the smallest rectangle of `indices` that has all of its opaque pixels.
fn compress(image: &IndexedImage, indices: &[u8], dispose: gif::DisposalMethod) -> gif::Frame<'static> {
    let transparent_index = image.transparent_index();
    let Bounds { columns, rows } = opaque_bounds(indices, image.width, transparent_index);
    let mut buffer = Vec::with_capacity(columns.len() * rows.len());
    for row in indices.chunks(image.width).take(rows.end).skip(rows.start) {
        buffer.extend_from_slice(&row[columns.clone()]);
    }
    let mut palette = image.colors.concat();
    if transparent_index.is_some() {
        palette.extend([0; 3]);
    }

    let mut frame = gif::Frame {
        left: columns.start as u16,
        top: rows.start as u16,
        width: columns.len() as u16,
        height: rows.len() as u16,
        buffer: buffer.into(),
        palette: Some(palette),
        transparent: transparent_index,
        dispose,
        ..gif::Frame::default()
    };
    frame.make_lzw_pre_encoded();
    frame
}

struct Bounds {
    columns: Range<usize>,
    rows: Range<usize>,
}

/// A frame cannot be empty, so with no opaque pixel the bounds are those of the first pixel.
fn opaque_bounds(indices: &[u8], width: usize, transparent_index: Option<u8>) -> Bounds {
    let is_opaque = |&index: &u8| Some(index) != transparent_index;
    let mut found: Option<Bounds> = None;
    for (y, row) in indices.chunks(width).enumerate() {
        let (Some(first), Some(last)) = (row.iter().position(is_opaque), row.iter().rposition(is_opaque)) else {
            continue;
        };
        let bounds = found.get_or_insert(Bounds {
            columns: first..first,
            rows: y..y,
        });
        bounds.columns = bounds.columns.start.min(first)..bounds.columns.end.max(last + 1);
        bounds.rows.end = y + 1;
    }
    found.unwrap_or(Bounds {
        columns: 0..1,
        rows: 0..1,
    })
}
