//! PNG encoding.

use std::io::{self, Write};

use crate::render::{Picture, Pixels};

#[derive(Clone, Copy, Debug)]
pub enum Effort {
    /// For the frames of a film, where the encoder sets the pace.
    Quick,
    Small,
}

/// Opaque, as the window and the site show it.
pub fn write(picture: &Picture, effort: Effort, to: impl Write) -> io::Result<()> {
    let mut encoder = png::Encoder::new(to, picture.size[0], picture.size[1]);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder.set_compression(match effort {
        Effort::Quick => png::Compression::Fast,
        Effort::Small => png::Compression::Balanced,
    });
    let rgb: Vec<[u8; 3]> = match &picture.pixels {
        Pixels::Bytes(bytes) => bytes.as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b]).collect(),
        Pixels::Floats(floats) => floats
            .as_chunks()
            .0
            .iter()
            .map(|&[r, g, b, _]| [r, g, b].map(|value| (value * 255.0).round() as u8))
            .collect(),
    };
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgb.as_flattened())?;
    Ok(writer.finish()?)
}
