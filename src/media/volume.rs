//! Decodes Shadertoy's `.bin` volumes (3D textures): a 20-byte header and then interleaved texels, all little endian.

use super::{Shape, Texels, Texture};

const HEADER_BYTES: usize = 20;
const SIGNATURE: &[u8] = b"BIN\0";
/// The values of the header's format field for 8-bit and for 32-bit float samples.
const FORMAT_BYTE: u16 = 0;
const FORMAT_FLOAT: u16 = 10;

/// Decodes the contents of a Shadertoy `.bin` file to a 3D texture.
pub fn decode(file: &[u8]) -> Result<Texture, String> {
    if file.len() < HEADER_BYTES || !file.starts_with(SIGNATURE) {
        return Err("it is not a Shadertoy volume, which starts with \"BIN\"".into());
    }
    let (header, data) = file.split_at(HEADER_BYTES);
    let (header_words, _) = header.as_chunks::<4>();
    let size = [header_words[1], header_words[2], header_words[3]].map(u32::from_le_bytes);
    let channels = usize::from(header[16]);
    let format = u16::from_le_bytes([header[18], header[19]]);
    if !(1..=4).contains(&channels) || ![FORMAT_BYTE, FORMAT_FLOAT].contains(&format) || size.contains(&0) {
        return Err(format!(
            "its header is not valid: size {size:?}, {channels} channels, format {format}"
        ));
    }

    let bytes_per_sample = if format == FORMAT_FLOAT { 4 } else { 1 };
    let mut expected_bytes = channels * bytes_per_sample;
    for side in size {
        expected_bytes = expected_bytes.saturating_mul(side as usize);
    }
    let Some(data) = data.get(..expected_bytes) else {
        return Err(format!(
            "it is truncated: it has {} of {expected_bytes} bytes of texels",
            data.len()
        ));
    };

    let texels = if format == FORMAT_FLOAT {
        let (samples, _) = data.as_chunks();
        let floats: Vec<f32> = samples.iter().copied().map(f32::from_le_bytes).collect();
        Texels::Rgba32F(pad_to_rgba(&floats, channels, [0.0, 0.0, 0.0, 1.0]))
    } else if channels == 1 {
        Texels::Gray8(data.to_vec())
    } else {
        Texels::Rgba8(pad_to_rgba(data, channels, [0, 0, 0, 255]))
    };
    Ok(Texture {
        shape: Shape::Volume,
        size,
        texels,
    })
}

/// Pads each texel of `channels` samples to four, taking the missing ones from `defaults`, as OpenGL does when it
/// samples.
fn pad_to_rgba<T: Copy>(samples: &[T], channels: usize, defaults: [T; 4]) -> Vec<T> {
    samples
        .chunks(channels)
        .flat_map(|texel| texel.iter().chain(&defaults[channels..]))
        .copied()
        .collect()
}
