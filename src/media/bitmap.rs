//! Pixels with the channels and the depth that their file has. They grow to RGBA only on their way to the GPU.

use image::metadata::Orientation;

use crate::limits;

/// What one channel of one pixel is stored as, in the machine's byte order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SampleType {
    U8,
    U16,
    F32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PixelFormat {
    /// 1 is gray, 2 is gray and alpha, 3 is RGB and 4 is RGBA.
    pub channels: usize,
    pub sample_type: SampleType,
}

/// Rows of pixels, the top one first.
#[derive(Clone, Debug, PartialEq)]
pub struct Bitmap {
    pub size: [u32; 2],
    pub format: PixelFormat,
    pub bytes: Vec<u8>,
}

impl SampleType {
    pub fn bytes_per_sample(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 => 2,
            Self::F32 => 4,
        }
    }

    pub(super) fn read(self, bytes: &[u8]) -> f32 {
        match self {
            Self::U8 => f32::from(bytes[0]) / 255.0,
            Self::U16 => f32::from(bytemuck::pod_read_unaligned::<u16>(bytes)) / 65535.0,
            Self::F32 => bytemuck::pod_read_unaligned(bytes),
        }
    }

    pub(super) fn write(self, value: f32, bytes: &mut Vec<u8>) {
        match self {
            Self::U8 => bytes.push((value * 255.0).round() as u8),
            Self::U16 => bytes.extend(((value * 65535.0).round() as u16).to_ne_bytes()),
            Self::F32 => bytes.extend(value.to_ne_bytes()),
        }
    }
}

impl PixelFormat {
    pub const fn rgba(sample: SampleType) -> Self {
        Self {
            channels: 4,
            sample_type: sample,
        }
    }

    pub fn bytes_per_pixel(self) -> usize {
        self.channels * self.sample_type.bytes_per_sample()
    }

    pub fn has_alpha(self) -> bool {
        matches!(self.channels, 2 | 4)
    }

    /// Appends `pixels`, which are in this format, to `rgba` as four samples each.
    pub fn append_as_rgba(self, pixels: &[u8], sample: SampleType, rgba: &mut Vec<u8>) {
        if sample != self.sample_type {
            let mut converted = Vec::new();
            for bytes in pixels.chunks_exact(self.sample_type.bytes_per_sample()) {
                sample.write(self.sample_type.read(bytes), &mut converted);
            }
            return Self {
                sample_type: sample,
                ..self
            }
            .append_as_rgba(&converted, sample, rgba);
        }
        match sample {
            SampleType::U8 => add_channels(pixels, self.channels, [u8::MAX], rgba),
            SampleType::U16 => add_channels(pixels, self.channels, u16::MAX.to_ne_bytes(), rgba),
            SampleType::F32 => add_channels(pixels, self.channels, 1_f32.to_ne_bytes(), rgba),
        }
    }
}

/// Samples are `N` bytes each.
fn add_channels<const N: usize>(pixels: &[u8], channels: usize, opaque: [u8; N], rgba: &mut Vec<u8>) {
    let start = rgba.len();
    rgba.resize(start + pixels.len() / channels * 4, 0);
    let wide_pixels = rgba[start..].as_chunks_mut::<N>().0.as_chunks_mut::<4>().0;
    for (wide, pixel) in wide_pixels
        .iter_mut()
        .zip(pixels.as_chunks::<N>().0.chunks_exact(channels))
    {
        *wide = match *pixel {
            [gray] => [gray, gray, gray, opaque],
            [gray, alpha] => [gray, gray, gray, alpha],
            [red, green, blue] => [red, green, blue, opaque],
            _ => [pixel[0], pixel[1], pixel[2], pixel[3]],
        };
    }
}

impl Bitmap {
    /// It holds zeros. Fails for a size that is past the limit or past the memory that is left.
    pub fn new(size: [u32; 2], format: PixelFormat) -> Result<Self, String> {
        check_size(size)?;
        let length = size[0] as usize * size[1] as usize * format.bytes_per_pixel();
        let mut bytes = reserve(length)?;
        bytes.resize(length, 0);
        Ok(Self { size, format, bytes })
    }

    pub fn row_bytes(&self) -> usize {
        self.size[0] as usize * self.format.bytes_per_pixel()
    }

    /// Cameras store a photo on its side and say so in a tag.
    pub fn upright(self, orientation: Orientation) -> Result<Self, String> {
        // Whether the stored axes are exchanged, and whether the stored x and y run backwards.
        let (transposes, reverses_x, reverses_y) = match orientation {
            Orientation::NoTransforms => return Ok(self),
            Orientation::FlipHorizontal => (false, true, false),
            Orientation::FlipVertical => (false, false, true),
            Orientation::Rotate180 => (false, true, true),
            Orientation::Rotate90FlipH => (true, false, false),
            Orientation::Rotate90 => (true, false, true),
            Orientation::Rotate270 => (true, true, false),
            Orientation::Rotate270FlipH => (true, true, true),
        };
        let [width, height] = self.size;
        let mut turned = Self::new(if transposes { [height, width] } else { self.size }, self.format)?;
        let (pixel_bytes, row_bytes) = (self.format.bytes_per_pixel(), turned.row_bytes());
        for (y, row) in turned.bytes.chunks_exact_mut(row_bytes).enumerate() {
            for (x, pixel) in row.chunks_exact_mut(pixel_bytes).enumerate() {
                let (x, y) = if transposes { (y, x) } else { (x, y) };
                let x = if reverses_x { width as usize - 1 - x } else { x };
                let y = if reverses_y { height as usize - 1 - y } else { y };
                pixel.copy_from_slice(&self.bytes[(y * width as usize + x) * pixel_bytes..][..pixel_bytes]);
            }
        }
        Ok(turned)
    }
}

pub fn check_size([width, height]: [u32; 2]) -> Result<(), String> {
    let most = limits::IMAGE_SIDE;
    if width.min(height) == 0 || width.max(height) > most {
        return Err(format!(
            "it is {width}x{height}, and the image size limit is {most} a side"
        ));
    }
    Ok(())
}

/// An empty vector with room for `bytes`. Growing a vector in the usual way ends the process when memory runs out.
pub fn reserve(bytes: usize) -> Result<Vec<u8>, String> {
    let mut room = Vec::new();
    match room.try_reserve_exact(bytes) {
        Ok(()) => Ok(room),
        Err(_) => Err(format!(
            "out of memory: it needs another {} MiB; scale it down",
            bytes.div_ceil(1 << 20)
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_orientation_turns_as_the_image_crate_does() {
        let stored = image::RgbImage::from_raw(3, 2, (0..18).collect()).unwrap();
        for orientation in (1..=8).map(|tag| Orientation::from_exif(tag).unwrap()) {
            let format = PixelFormat {
                channels: 3,
                sample_type: SampleType::U8,
            };
            let turned = Bitmap {
                size: [3, 2],
                format,
                bytes: stored.to_vec(),
            }
            .upright(orientation)
            .unwrap();
            let mut expected = image::DynamicImage::from(stored.clone());
            expected.apply_orientation(orientation);
            assert_eq!(turned.size, [expected.width(), expected.height()]);
            assert_eq!(turned.bytes, expected.as_bytes(), "{orientation:?}");
        }
    }

    #[test]
    fn widening_fills_the_channels_and_keeps_the_values() {
        let mut rgba = Vec::new();
        let gray = PixelFormat {
            channels: 1,
            sample_type: SampleType::U16,
        };
        gray.append_as_rgba(&13107_u16.to_ne_bytes(), SampleType::F32, &mut rgba);
        assert_eq!(bytemuck::pod_read_unaligned::<[f32; 4]>(&rgba), [0.2, 0.2, 0.2, 1.0]);
        rgba.clear();
        PixelFormat {
            channels: 2,
            sample_type: SampleType::U8,
        }
        .append_as_rgba(&[1, 2], SampleType::U16, &mut rgba);
        assert_eq!(bytemuck::pod_read_unaligned::<[u16; 4]>(&rgba), [257, 257, 257, 514]);
    }
}
