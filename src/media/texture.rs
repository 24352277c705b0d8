//! Decoded pixels that are ready to upload to the GPU.

use super::bitmap::{Bitmap, PixelFormat, SampleType};

/// How the colours of an image or a video are converted when it is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// Colours are converted from the file's profile to sRGB, so that the image looks as it does in other programs.
    Srgb,
    /// The stored values are used unchanged.
    Raw,
    /// The stored values are assumed to be sRGB, and are converted to linear light.
    Linear,
}

/// How a shader addresses a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// A 2D texture.
    Flat,
    /// A cubemap of six square faces, in the order +X, -X, +Y, -Y, +Z, -Z.
    Cube,
    /// A 3D texture.
    Volume,
}

/// The data of a texture, ordered by x first, then by row, and then by face or slice.
#[derive(Clone, Debug, PartialEq)]
pub enum Texels {
    /// One channel, which a shader reads as (r, 0, 0, 1).
    Gray8(Vec<u8>),
    Rgba8(Vec<u8>),
    Rgba32F(Vec<f32>),
    /// Pixels in the format of their file. A shader reads gray in red, green and blue, and reads a missing alpha as 1.
    Packed {
        format: PixelFormat,
        bytes: Vec<u8>,
    },
    /// The limited-range Y, U and V planes of a video frame whose sides are even, padded to a multiple of four bytes.
    /// Only the GPU converts these to RGB.
    Yuv420 {
        planes: Vec<u8>,
        matrix: YuvMatrix,
    },
}

/// The weights of red and blue in luma (Kr and Kb), which define the conversion between YUV and RGB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct YuvMatrix {
    pub red_weight: f64,
    pub blue_weight: f64,
}

/// A 2D image, a cubemap or a volume in memory. Rows are in file order, so the top row comes first.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub shape: Shape,
    /// The width, the height, and the number of faces or slices.
    pub size: [u32; 3],
    pub texels: Texels,
}

impl Texels {
    /// Returns the format of the pixels in [`Self::bytes`]. YUV planes count as one 8-bit channel.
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
        let texels = Texels::Packed {
            format: bitmap.format,
            bytes: bitmap.bytes,
        };
        Self::flat(bitmap.size, texels)
    }
}

impl Texture {
    /// Creates a 2D texture.
    pub fn flat([width, height]: [u32; 2], texels: Texels) -> Self {
        Self {
            shape: Shape::Flat,
            size: [width, height, 1],
            texels,
        }
    }

    /// Returns whether every pixel is fully opaque. A format without alpha always is.
    pub fn is_opaque(&self) -> bool {
        let format = self.texels.format();
        if !format.has_alpha() {
            return true;
        }
        let alpha_offset = format.bytes_per_pixel() - format.sample_type.bytes_per_sample();
        let mut pixels = self.texels.bytes().chunks_exact(format.bytes_per_pixel());
        pixels.all(|pixel| format.sample_type.read(&pixel[alpha_offset..]) >= 1.0)
    }

    /// Returns whether any pixel is fully transparent.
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

    /// Converts the colours from sRGB to linear light, and stores them as 16-bit RGBA. Alpha keeps its value. A float
    /// texture is left unchanged, because it is linear already.
    pub fn decode_srgb(&mut self) {
        let format = self.texels.format();
        if format.sample_type == SampleType::F32 {
            return;
        }
        let linear_values: Vec<u16> = (0..=u16::MAX)
            .map(|encoded| (srgb_to_linear(f32::from(encoded) / 65535.0) * 65535.0).round() as u16)
            .collect();

        let mut bytes = Vec::new();
        format.append_as_rgba(self.texels.bytes(), SampleType::U16, &mut bytes);
        let (samples, _) = bytes.as_chunks_mut();
        for pixel in samples.chunks_exact_mut(4) {
            for sample in &mut pixel[..3] {
                let encoded = u16::from_ne_bytes(*sample);
                *sample = linear_values[usize::from(encoded)].to_ne_bytes();
            }
        }
        self.texels = Texels::Packed {
            format: PixelFormat::rgba(SampleType::U16),
            bytes,
        };
    }

    /// Multiplies the colour of each pixel by its alpha.
    pub fn premultiply(&mut self) {
        let format = self.texels.format();
        if !format.has_alpha() {
            return;
        }
        let sample_type = format.sample_type;
        let alpha_offset = format.bytes_per_pixel() - sample_type.bytes_per_sample();
        let mut premultiplied = Vec::new();
        for pixel in self.texels.bytes_mut().chunks_exact_mut(format.bytes_per_pixel()) {
            let (color, alpha) = pixel.split_at_mut(alpha_offset);
            premultiplied.clear();
            for sample in color.chunks_exact(sample_type.bytes_per_sample()) {
                sample_type.write(sample_type.read(sample) * sample_type.read(alpha), &mut premultiplied);
            }
            color.copy_from_slice(&premultiplied);
        }
    }

    /// Flips each face or slice vertically. A cubemap's +Y and -Y faces are swapped too, so that its edges still match.
    pub fn flip(&mut self) {
        let [_, height, layer_count] = self.size.map(|side| side as usize);
        let bytes = self.texels.bytes_mut();
        let layer_bytes = bytes.len() / layer_count;
        for layer in bytes.chunks_exact_mut(layer_bytes) {
            let mut rows = layer.chunks_exact_mut(layer_bytes / height);
            while let (Some(top), Some(bottom)) = (rows.next(), rows.next_back()) {
                top.swap_with_slice(bottom);
            }
        }
        if self.shape == Shape::Cube {
            let y_faces = &mut bytes[2 * layer_bytes..4 * layer_bytes];
            y_faces.rotate_left(layer_bytes);
        }
    }
}

/// Converts an sRGB-encoded value from 0 to 1 to linear light.
pub fn srgb_to_linear(encoded: f32) -> f32 {
    if encoded <= 0.04045 {
        encoded / 12.92
    } else {
        ((encoded + 0.055) / 1.055).powf(2.4)
    }
}

/// Returns whether the alpha of `pixel`, which is its last sample, is 0.
fn is_transparent(pixel: &[u8], sample_type: SampleType) -> bool {
    let alpha = &pixel[pixel.len() - sample_type.bytes_per_sample()..];
    match sample_type {
        SampleType::U8 => alpha[0] == 0,
        SampleType::U16 | SampleType::F32 => sample_type.read(alpha) <= 0.0,
    }
}
