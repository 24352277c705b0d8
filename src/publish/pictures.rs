//! A texture as a page holds it: as the JPEG that it came from, as PNG, or as its numbers.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder, ImageFormat};
use serde::Serialize;

use super::base64;
use super::script::shape_name;
use crate::diagnostic::{Error, Result};
use crate::media::{SampleType, Shape, Texels, Texture};
use crate::project::{Channel, Input};
use crate::{disk, limits};

/// Two decoders of JPEG round differently.
const JPEG_TOLERANCE: u8 = 3;

#[derive(Serialize)]
pub struct Picture {
    shape: &'static str,
    size: [u32; 3],
    /// "gray", "byte", "half" or "float".
    format: &'static str,
    /// "png", "jpeg" or "raw".
    encoding: &'static str,
    /// Its rows are still to be turned upside down.
    flip: bool,
    mipmapped: bool,
    /// In base64: one for each face of a cubemap, and otherwise one.
    layers: Vec<String>,
}

impl Picture {
    pub fn of(channel: &Channel, texture: &Texture) -> Result<Self> {
        let (format, texels) = texels(texture);
        let plain = Self {
            shape: shape_name(texture.shape),
            size: texture.size,
            format,
            encoding: "raw",
            flip: false,
            mipmapped: channel.sampling.mipmap.is_some(),
            layers: Vec::new(),
        };
        let faces = if texture.shape == Shape::Cube { 6 } else { 1 };
        let layers = texels.chunks(texels.len() / faces);
        if texture.shape == Shape::Volume || texture.texels.format().sample_type != SampleType::U8 {
            return Ok(Self {
                layers: layers.map(base64).collect(),
                ..plain
            });
        } else if let Some((layers, flip)) = jpegs(&channel.input, layers.clone()) {
            return Ok(Self {
                encoding: "jpeg",
                flip,
                layers,
                ..plain
            });
        }
        let layers = layers.map(|layer| png(layer, texture).map(|file| base64(&file)));
        Ok(Self {
            encoding: "png",
            layers: layers.collect::<Result<_>>()?,
            ..plain
        })
    }
}

/// In a format that WebGL2 has, and its name.
fn texels(texture: &Texture) -> (&'static str, Vec<u8>) {
    let (format, bytes) = (texture.texels.format(), texture.texels.bytes());
    let widened = |sample| {
        let mut rgba = Vec::new();
        format.append_as_rgba(bytes, sample, &mut rgba);
        rgba
    };
    match format.sample_type {
        _ if matches!(texture.texels, Texels::Gray8(_)) => ("gray", bytes.to_vec()),
        SampleType::U8 => ("byte", widened(SampleType::U8)),
        SampleType::U16 => {
            let floats = widened(SampleType::F32);
            let halves = floats
                .as_chunks()
                .0
                .iter()
                .map(|&float| half::f16::from_f32(f32::from_ne_bytes(float)));
            ("half", halves.flat_map(half::f16::to_le_bytes).collect())
        }
        SampleType::F32 => ("float", widened(SampleType::F32)),
    }
}

fn png(layer: &[u8], texture: &Texture) -> Result<Vec<u8>> {
    let ([width, height, _], mut file) = (texture.size, Vec::new());
    let color = if matches!(texture.texels, Texels::Gray8(_)) {
        ExtendedColorType::L8
    } else {
        ExtendedColorType::Rgba8
    };
    let encoder = PngEncoder::new_with_quality(&mut file, CompressionType::Default, FilterType::Adaptive);
    encoder
        .write_image(layer, width, height, color)
        .map_err(|cause| Error::new(cause.to_string()))?;
    Ok(file)
}

/// A photo is several times larger as PNG. So its own files are taken, if they hold these very pixels with no profile
/// and no turn. Also returns whether they are upside down.
fn jpegs<'a>(input: &Input, layers: impl Iterator<Item = &'a [u8]>) -> Option<(Vec<String>, bool)> {
    let (files, flip) = match input {
        Input::Image(still) => (&still.media.files[..], still.flip),
        Input::Footage(cue) => (cue.footage.files(), true),
        _ => return None,
    };
    let mut paths: Vec<_> = files.iter().map(|(path, _)| path).collect();
    if flip && paths.len() == 6 {
        paths.swap(2, 3);
    }
    let same = |(index, layer): (usize, &[u8])| {
        let file = without_metadata(&disk::read(paths.get(index)?, limits::DATA_BYTES).ok()?)?;
        let decoded = image::load_from_memory_with_format(&file, ImageFormat::Jpeg).ok()?;
        let pixels = if flip { decoded.flipv() } else { decoded }.into_rgba8().into_raw();
        let is_close = pixels
            .iter()
            .zip(layer)
            .all(|(theirs, ours)| theirs.abs_diff(*ours) <= JPEG_TOLERANCE);
        (pixels.len() == layer.len() && is_close).then(|| base64(&file))
    };
    Some((layers.enumerate().map(same).collect::<Option<_>>()?, flip))
}

/// Leaves out what tells where and when a photo was taken, and whatever follows the picture. None if it is no JPEG.
fn without_metadata(file: &[u8]) -> Option<Vec<u8>> {
    const START: [u8; 2] = [0xff, 0xd8];
    const END: [u8; 2] = [0xff, 0xd9];
    const SCAN: u8 = 0xda;
    let (mut kept, mut rest) = (START.to_vec(), file.strip_prefix(&START)?);
    loop {
        let &[0xff, marker, high, low, ..] = rest else {
            return None;
        };
        if marker == SCAN {
            let end = rest.windows(2).position(|pair| pair == END)?;
            return Some([&kept, &rest[..end + 2]].concat());
        }
        let segment = rest.split_off(..2 + usize::from(u16::from_be_bytes([high, low])))?;
        // The segments for applications and the comment, but for JFIF's and Adobe's, which say how colours are stored.
        if !matches!(marker, 0xe1..=0xed | 0xef | 0xfe) {
            kept.extend(segment);
        }
    }
}
