//! Shadertoy's `.bin` volumes: a 20-byte header, then interleaved texels, all little endian.

use super::{Shape, Texels, Texture};

const HEADER: usize = 20;
const FORMAT_BYTE: u16 = 0;
const FORMAT_FLOAT: u16 = 10;

pub fn decode(bytes: &[u8]) -> Result<Texture, String> {
    let (header, data) = bytes
        .split_at_checked(HEADER)
        .filter(|(header, _)| header.starts_with(b"BIN\0"))
        .ok_or("it is not a Shadertoy volume, which starts with \"BIN\"")?;
    let size = [4, 8, 12].map(|at| u32::from_le_bytes([header[at], header[at + 1], header[at + 2], header[at + 3]]));
    let (channels, format) = (usize::from(header[16]), u16::from_le_bytes([header[18], header[19]]));
    if !(1..=4).contains(&channels) || ![FORMAT_BYTE, FORMAT_FLOAT].contains(&format) || size.contains(&0) {
        return Err(format!(
            "its header is not valid: size {size:?}, {channels} channels, format {format}"
        ));
    }
    let texel_bytes = channels * if format == FORMAT_FLOAT { 4 } else { 1 };
    let needed = size
        .iter()
        .fold(texel_bytes, |bytes, &side| bytes.saturating_mul(side as usize));
    let data = data
        .get(..needed)
        .ok_or(format!("it is cut short: {} of {needed} bytes of texels", data.len()))?;
    let texels = match (format, channels) {
        (FORMAT_BYTE, 1) => Texels::Gray8(data.to_vec()),
        (FORMAT_BYTE, _) => Texels::Rgba8(widen(data, channels, [0, 0, 0, 255])),
        _ => {
            let floats: Vec<_> = data.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
            Texels::Rgba32F(widen(&floats, channels, [0.0, 0.0, 0.0, 1.0]))
        }
    };
    Ok(Texture {
        shape: Shape::Volume,
        size,
        texels,
    })
}

/// Fills each texel up to four channels, as OpenGL does when it samples.
fn widen<T: Copy>(values: &[T], channels: usize, missing: [T; 4]) -> Vec<T> {
    values
        .chunks(channels)
        .flat_map(|texel| texel.iter().chain(&missing[channels..]))
        .copied()
        .collect()
}
