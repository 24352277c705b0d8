//! Decoded pixels, ready to upload.

use super::bitmap::Bitmap;
use super::{PixelFormat, SampleType};

/// What becomes of the colours of a picture that has a profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// They are converted to sRGB, so that the picture looks as it does in other programs.
    Srgb,
    /// The stored numbers are used as they are.
    Raw,
    /// The stored numbers are taken to be sRGB, and become linear light.
    Linear,
}

/// How a shader addresses a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Flat,
    /// Six square faces, in the order +X, -X, +Y, -Y, +Z, -Z.
    Cube,
    Volume,
}

/// Texels with x running fastest, then rows, then faces or slices.
#[derive(Clone, Debug, PartialEq)]
pub enum Texels {
    /// One channel, which a shader reads as (r, 0, 0, 1).
    Gray8(Vec<u8>),
    Rgba8(Vec<u8>),
    Rgba32F(Vec<f32>),
    /// As a file has them. A shader reads gray in all three colours, and 1 for an alpha that is missing.
    Packed {
        format: PixelFormat,
        bytes: Vec<u8>,
    },
    /// The planes of a video of even sides, in limited range and filled up to whole words. Only the GPU reads them.
    Yuv420 {
        planes: Vec<u8>,
        matrix: YuvMatrix,
    },
}

/// The shares of two colours in luma.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct YuvMatrix {
    pub red_weight: f64,
    pub blue_weight: f64,
}

/// A picture, a cubemap or a volume. Rows are in file order: the top row comes first.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub shape: Shape,
    /// Width, height and the number of faces or slices.
    pub size: [u32; 3],
    pub texels: Texels,
}

impl Texels {
    pub fn format(&self) -> PixelFormat {
        match self {
            Self::Gray8(_) | Self::Yuv420 { .. } => PixelFormat {
                channels: 1,
                sample_type: SampleType::U8,
            },
            Self::Rgba8(_) => PixelFormat::rgba(SampleType::U8),
            Self::Rgba32F(_) => PixelFormat::rgba(SampleType::F32),
            Self::Packed { format, .. } => *format,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Gray8(bytes)
            | Self::Rgba8(bytes)
            | Self::Packed { bytes, .. }
            | Self::Yuv420 { planes: bytes, .. } => bytes,
            Self::Rgba32F(floats) => bytemuck::cast_slice(floats),
        }
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Gray8(bytes)
            | Self::Rgba8(bytes)
            | Self::Packed { bytes, .. }
            | Self::Yuv420 { planes: bytes, .. } => bytes,
            Self::Rgba32F(floats) => bytemuck::cast_slice_mut(floats),
        }
    }
}

impl From<Bitmap> for Texture {
    fn from(bitmap: Bitmap) -> Self {
        let [width, height] = bitmap.size;
        Self {
            shape: Shape::Flat,
            size: [width, height, 1],
            texels: Texels::Packed {
                format: bitmap.format,
                bytes: bitmap.bytes,
            },
        }
    }
}

impl Texture {
    pub fn is_opaque(&self) -> bool {
        let format = self.texels.format();
        let alpha = |pixel: &[u8]| {
            format
                .sample_type
                .read(&pixel[format.bytes_per_pixel() - format.sample_type.bytes_per_sample()..])
        };
        !format.has_alpha()
            || self
                .texels
                .bytes()
                .chunks_exact(format.bytes_per_pixel())
                .all(|pixel| alpha(pixel) >= 1.0)
    }

    /// Whether any pixel is fully transparent.
    pub fn has_transparent_pixel(&self) -> bool {
        let format = self.texels.format();
        let mut pixels = self.texels.bytes().chunks_exact(format.bytes_per_pixel());
        format.has_alpha() && pixels.any(|pixel| is_transparent(pixel, format.sample_type))
    }

    /// Makes every fully transparent pixel transparent black. Image editors erase by setting alpha to 0, and leave the
    /// colour in the file.
    pub fn blacken_transparent_pixels(&mut self) {
        let format = self.texels.format();
        if !format.has_alpha() {
            return;
        }
        for pixel in self.texels.bytes_mut().chunks_exact_mut(format.bytes_per_pixel()) {
            if is_transparent(pixel, format.sample_type) {
                pixel.fill(0);
            }
        }
    }

    /// Turns sRGB into linear light, in 16 bits. Floats are linear already.
    pub fn decode_srgb(&mut self) {
        let (format, mut bytes) = (self.texels.format(), Vec::new());
        if format.sample_type == SampleType::F32 {
            return;
        }
        let linear = |code: u16| match f32::from(code) / 65535.0 {
            dark @ ..0.04045 => dark / 12.92,
            light => ((light + 0.055) / 1.055).powf(2.4),
        };
        let table: Vec<_> = (0..=u16::MAX)
            .map(|code| (linear(code) * 65535.0).round() as u16)
            .collect();
        format.append_as_rgba(self.texels.bytes(), SampleType::U16, &mut bytes);
        for pixel in bytes.as_chunks_mut().0.chunks_exact_mut(4) {
            pixel[..3]
                .iter_mut()
                .for_each(|code| *code = table[usize::from(u16::from_ne_bytes(*code))].to_ne_bytes());
        }
        self.texels = Texels::Packed {
            format: PixelFormat::rgba(SampleType::U16),
            bytes,
        };
    }

    /// Multiplies each colour by its alpha.
    pub fn premultiply(&mut self) {
        let (format, mut product) = (self.texels.format(), Vec::new());
        let sample = format.sample_type;
        for pixel in self
            .texels
            .bytes_mut()
            .chunks_exact_mut(format.bytes_per_pixel())
            .take_while(|_| format.has_alpha())
        {
            let (color, alpha) = pixel.split_at_mut(format.bytes_per_pixel() - sample.bytes_per_sample());
            product.clear();
            for value in color.chunks_exact(sample.bytes_per_sample()) {
                sample.write(sample.read(value) * sample.read(alpha), &mut product);
            }
            color.copy_from_slice(&product);
        }
    }
    /// Turns each face upside down. A cubemap's +Y and -Y change places too, so that its faces still meet.
    pub fn flip(&mut self) {
        let [_, height, layers] = self.size.map(|side| side as usize);
        let bytes = self.texels.bytes_mut();
        let face = bytes.len() / layers;
        for rows in bytes.chunks_exact_mut(face) {
            let mut rows = rows.chunks_exact_mut(face / height);
            while let (Some(top), Some(bottom)) = (rows.next(), rows.next_back()) {
                top.swap_with_slice(bottom);
            }
        }
        if self.shape == Shape::Cube {
            bytes[2 * face..4 * face].rotate_left(face);
        }
    }
}

/// Whether the alpha of `pixel`, which is its last sample, is 0.
fn is_transparent(pixel: &[u8], sample: SampleType) -> bool {
    let alpha = &pixel[pixel.len() - sample.bytes_per_sample()..];
    match sample {
        SampleType::U8 => alpha[0] == 0,
        SampleType::U16 | SampleType::F32 => sample.read(alpha) <= 0.0,
    }
}
