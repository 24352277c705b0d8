//! Encodes a static texture for a web page: as the JPEG file that it came from, as PNG, or as raw texels.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder, ImageFormat};
use serde::Serialize;

use crate::diagnostic::{Error, Result};
use crate::media::{SampleType, Shape, Texels, Texture};
use crate::project::{Channel, Input};
use crate::{disk, limits};

/// How much a byte may differ between two decodings of one JPEG file. Decoders round differently.
const JPEG_TOLERANCE: u8 = 3;
const CUBE_FACES: usize = 6;

/// A static texture as the page's player receives it.
#[derive(Serialize)]
pub struct EmbeddedImage {
    shape: &'static str,
    size: [u32; 3],
    /// The texel format: "gray", "byte", "half" or "float".
    format: &'static str,
    /// How each layer is encoded: "png", "jpeg" or "raw".
    encoding: &'static str,
    /// Whether the player must flip the image vertically.
    flip: bool,
    mipmapped: bool,
    /// The Base64 data of each face of a cubemap, or of the whole texture.
    layers: Vec<String>,
}

impl EmbeddedImage {
    /// Encodes the texture of `channel`. Volumes and textures of more than 8 bits are stored as raw texels. Any other
    /// is stored as its original JPEG files if possible, and otherwise as PNG.
    pub fn encode(channel: &Channel, texture: &Texture) -> Result<Self> {
        let (format, texels) = to_webgl_texels(texture);
        let face_count = if texture.shape == Shape::Cube { CUBE_FACES } else { 1 };
        let layers: Vec<_> = texels.chunks(texels.len() / face_count).collect();
        let mut image = Self {
            shape: shape_name(texture.shape),
            size: texture.size,
            format,
            encoding: "raw",
            flip: false,
            mipmapped: channel.sampling.mipmap.is_some(),
            layers: Vec::new(),
        };

        if texture.shape == Shape::Volume || texture.texels.format().sample_type != SampleType::U8 {
            image.layers = layers.iter().map(|layer| BASE64_STANDARD.encode(layer)).collect();
        } else if let Some(jpegs) = original_jpegs(&channel.input, &layers) {
            image.encoding = "jpeg";
            image.flip = jpegs.needs_flip;
            image.layers = jpegs.files.iter().map(|file| BASE64_STANDARD.encode(file)).collect();
        } else {
            image.encoding = "png";
            for layer in layers {
                image.layers.push(BASE64_STANDARD.encode(encode_png(layer, texture)?));
            }
        }
        Ok(image)
    }
}

/// Returns the player's name for a texture shape.
pub fn shape_name(shape: Shape) -> &'static str {
    match shape {
        Shape::Flat => "flat",
        Shape::Cube => "cube",
        Shape::Volume => "volume",
    }
}

/// Converts a texture's texels to a format that WebGL2 supports. Returns the player's name for that format, and the
/// bytes. Everything except 8-bit grey becomes RGBA, and 16-bit integers become half floats.
fn to_webgl_texels(texture: &Texture) -> (&'static str, Vec<u8>) {
    let format = texture.texels.format();
    let bytes = texture.texels.bytes();
    if matches!(texture.texels, Texels::Gray8(_)) {
        return ("gray", bytes.to_vec());
    }
    let to_rgba = |sample_type| {
        let mut rgba = Vec::new();
        format.append_as_rgba(bytes, sample_type, &mut rgba);
        rgba
    };
    match format.sample_type {
        SampleType::U8 => ("byte", to_rgba(SampleType::U8)),
        SampleType::U16 => ("half", floats_to_halves(&to_rgba(SampleType::F32))),
        SampleType::F32 => ("float", to_rgba(SampleType::F32)),
    }
}

/// Converts the bytes of native-endian 32-bit floats to the bytes of little-endian 16-bit floats.
fn floats_to_halves(bytes: &[u8]) -> Vec<u8> {
    let (floats, _) = bytes.as_chunks();
    floats
        .iter()
        .flat_map(|&float| half::f16::from_f32(f32::from_ne_bytes(float)).to_le_bytes())
        .collect()
}

/// Encodes one layer of `texture`, given as 8-bit grey or RGBA texels, as a PNG file.
fn encode_png(layer: &[u8], texture: &Texture) -> Result<Vec<u8>> {
    let [width, height, _] = texture.size;
    let color = if matches!(texture.texels, Texels::Gray8(_)) {
        ExtendedColorType::L8
    } else {
        ExtendedColorType::Rgba8
    };
    let mut file = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut file, CompressionType::Default, FilterType::Adaptive);
    encoder
        .write_image(layer, width, height, color)
        .map_err(|cause| Error::new(cause.to_string()))?;
    Ok(file)
}

/// The JPEG files that a texture was loaded from, without their metadata.
struct OriginalJpegs {
    /// The contents of the file for each layer.
    files: Vec<Vec<u8>>,
    /// Whether the files must be flipped vertically to match the texture.
    needs_flip: bool,
}

/// Returns the JPEG files that `input` was loaded from, since a photo is several times larger as PNG.
///
/// Returns `None` unless each file decodes to the RGBA pixels in `layers`. A file does not if it is not a JPEG, or if a
/// colour profile or an EXIF rotation was applied when it was loaded.
fn original_jpegs(input: &Input, layers: &[&[u8]]) -> Option<OriginalJpegs> {
    let (sources, needs_flip) = match input {
        Input::Image(image) => (&image.media.files[..], image.flip),
        Input::Footage(cue) => (cue.footage.files(), true),
        _ => return None,
    };
    let mut paths: Vec<_> = sources.iter().map(|(path, _)| path).collect();
    if needs_flip && paths.len() == CUBE_FACES {
        // Flipping a cubemap also exchanges its +Y and -Y faces.
        paths.swap(2, 3);
    }

    let mut files = Vec::new();
    for (index, layer) in layers.iter().enumerate() {
        let original = disk::read(paths.get(index)?, limits::DATA_BYTES).ok()?;
        let file = strip_jpeg_metadata(&original)?;
        if !jpeg_matches(&file, needs_flip, layer) {
            return None;
        }
        files.push(file);
    }
    Some(OriginalJpegs { files, needs_flip })
}

/// Returns whether a JPEG file, flipped vertically if `flip` is set, decodes to nearly the same pixels as `rgba`.
fn jpeg_matches(file: &[u8], flip: bool, rgba: &[u8]) -> bool {
    let Ok(mut decoded) = image::load_from_memory_with_format(file, ImageFormat::Jpeg) else {
        return false;
    };
    if flip {
        decoded = decoded.flipv();
    }
    let pixels = decoded.into_rgba8().into_raw();
    let mut pairs = pixels.iter().zip(rgba);
    pixels.len() == rgba.len() && pairs.all(|(actual, expected)| actual.abs_diff(*expected) <= JPEG_TOLERANCE)
}

/// Returns a JPEG file without its metadata, such as where and when the photo was taken, and without any data after
/// the end of the image. Returns `None` if `file` is not a well-formed JPEG.
fn strip_jpeg_metadata(file: &[u8]) -> Option<Vec<u8>> {
    const START_OF_IMAGE: [u8; 2] = [0xff, 0xd8];
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    const START_OF_SCAN: u8 = 0xda;
    const MARKER_BYTES: usize = 2;

    let mut rest = file.strip_prefix(&START_OF_IMAGE)?;
    let mut kept = START_OF_IMAGE.to_vec();
    loop {
        let &[0xff, marker, length_high, length_low, ..] = rest else {
            return None;
        };
        if marker == START_OF_SCAN {
            let end = rest.windows(MARKER_BYTES).position(|pair| pair == END_OF_IMAGE)?;
            kept.extend(&rest[..end + MARKER_BYTES]);
            return Some(kept);
        }
        let length = usize::from(u16::from_be_bytes([length_high, length_low]));
        let segment = rest.split_off(..MARKER_BYTES + length)?;
        // Metadata is in the application segments (0xe0 to 0xef) and the comment (0xfe). JFIF's segment (0xe0) and
        // Adobe's (0xee) are kept, because they say how colours are stored.
        let is_metadata = matches!(marker, 0xe1..=0xed | 0xef | 0xfe);
        if !is_metadata {
            kept.extend(segment);
        }
    }
}
