//! Pixels with the same channels and bit depth as their file. They are expanded to RGBA only when they are uploaded.

use image::metadata::Orientation;

use crate::limits;

/// The type of one channel of one pixel. Samples are stored in the machine's byte order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SampleType {
    U8,
    U16,
    F32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PixelFormat {
    /// The number of channels: 1 is gray, 2 is gray and alpha, 3 is RGB and 4 is RGBA.
    pub channels: usize,
    pub sample_type: SampleType,
}

/// A 2D image in memory. Its rows have no padding, and the top row comes first.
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

    /// Decodes the bytes of one sample. Integer samples are normalised to the range from 0 to 1.
    pub(super) fn read(self, bytes: &[u8]) -> f32 {
        match self {
            Self::U8 => f32::from(bytes[0]) / 255.0,
            Self::U16 => f32::from(bytemuck::pod_read_unaligned::<u16>(bytes)) / 65535.0,
            Self::F32 => bytemuck::pod_read_unaligned(bytes),
        }
    }

    /// Encodes `value` as one sample, and appends it to `bytes`. For integer samples, 1.0 becomes the largest integer.
    pub(super) fn write(self, value: f32, bytes: &mut Vec<u8>) {
        match self {
            Self::U8 => bytes.push((value * 255.0).round() as u8),
            Self::U16 => bytes.extend(((value * 65535.0).round() as u16).to_ne_bytes()),
            Self::F32 => bytes.extend(value.to_ne_bytes()),
        }
    }
}

impl PixelFormat {
    pub const fn rgba(sample_type: SampleType) -> Self {
        Self {
            channels: 4,
            sample_type,
        }
    }

    pub fn bytes_per_pixel(self) -> usize {
        self.channels * self.sample_type.bytes_per_sample()
    }

    pub fn has_alpha(self) -> bool {
        matches!(self.channels, 2 | 4)
    }

    /// Converts `pixels` from this format to RGBA with samples of `output_type`, and appends them to `rgba`. Gray is
    /// copied to red, green and blue, and a missing alpha becomes opaque.
    pub fn append_as_rgba(self, pixels: &[u8], output_type: SampleType, rgba: &mut Vec<u8>) {
        let mut converted = Vec::new();
        let mut pixels = pixels;
        if output_type != self.sample_type {
            for sample in pixels.chunks_exact(self.sample_type.bytes_per_sample()) {
                output_type.write(self.sample_type.read(sample), &mut converted);
            }
            pixels = &converted;
        }
        match output_type {
            SampleType::U8 => expand_to_rgba(pixels, self.channels, [u8::MAX], rgba),
            SampleType::U16 => expand_to_rgba(pixels, self.channels, u16::MAX.to_ne_bytes(), rgba),
            SampleType::F32 => expand_to_rgba(pixels, self.channels, 1_f32.to_ne_bytes(), rgba),
        }
    }
}

/// Expands `pixels`, which have `channels` samples of `N` bytes each, to four channels, and appends them to `rgba`.
/// `opaque` is the alpha for pixels that have none.
fn expand_to_rgba<const N: usize>(pixels: &[u8], channels: usize, opaque: [u8; N], rgba: &mut Vec<u8>) {
    let old_length = rgba.len();
    rgba.resize(old_length + pixels.len() / channels * 4, 0);
    let (input_samples, _) = pixels.as_chunks::<N>();
    let (output_samples, _) = rgba[old_length..].as_chunks_mut::<N>();
    let (output_pixels, _) = output_samples.as_chunks_mut::<4>();
    for (output, input) in output_pixels.iter_mut().zip(input_samples.chunks_exact(channels)) {
        *output = match *input {
            [gray] => [gray, gray, gray, opaque],
            [gray, alpha] => [gray, gray, gray, alpha],
            [red, green, blue] => [red, green, blue, opaque],
            _ => [input[0], input[1], input[2], input[3]],
        };
    }
}

impl Bitmap {
    /// Allocates a bitmap that is filled with zeros. Fails if `size` exceeds the image size limit, or if memory runs
    /// out.
    pub fn new(size: [u32; 2], format: PixelFormat) -> Result<Self, String> {
        check_size(size)?;
        let length = size[0] as usize * size[1] as usize * format.bytes_per_pixel();
        let mut bytes = try_allocate(length)?;
        bytes.resize(length, 0);
        Ok(Self { size, format, bytes })
    }

    pub fn pixel_count(&self) -> usize {
        self.bytes.len() / self.format.bytes_per_pixel()
    }

    pub fn bytes_per_row(&self) -> usize {
        self.size[0] as usize * self.format.bytes_per_pixel()
    }

    /// Rotates and flips the image as an EXIF `orientation` says, so that it is upright. Cameras store the pixels as
    /// the sensor saw them, and record in that tag how the camera was held.
    pub fn apply_orientation(self, orientation: Orientation) -> Result<Self, String> {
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
        let upright_size = if transposes { [height, width] } else { self.size };
        let mut upright = Self::new(upright_size, self.format)?;

        let pixel_bytes = self.format.bytes_per_pixel();
        let row_bytes = upright.bytes_per_row();
        for (y, row) in upright.bytes.chunks_exact_mut(row_bytes).enumerate() {
            for (x, pixel) in row.chunks_exact_mut(pixel_bytes).enumerate() {
                let [mut stored_x, mut stored_y] = if transposes { [y, x] } else { [x, y] };
                if reverses_x {
                    stored_x = width as usize - 1 - stored_x;
                }
                if reverses_y {
                    stored_y = height as usize - 1 - stored_y;
                }
                let offset = (stored_y * width as usize + stored_x) * pixel_bytes;
                pixel.copy_from_slice(&self.bytes[offset..offset + pixel_bytes]);
            }
        }
        Ok(upright)
    }
}

/// Fails if an image of this size would be empty, or would have a side above the image size limit.
pub fn check_size([width, height]: [u32; 2]) -> Result<(), String> {
    let max_side = limits::IMAGE_SIDE;
    if width.min(height) == 0 || width.max(height) > max_side {
        return Err(format!(
            "it is {width}x{height}, and the image size limit is {max_side} a side"
        ));
    }
    Ok(())
}

/// Returns an empty vector with a capacity of `bytes`, or an error message if memory runs out. An ordinary allocation
/// would abort the process in that case.
pub fn try_allocate(bytes: usize) -> Result<Vec<u8>, String> {
    let mut buffer = Vec::new();
    match buffer.try_reserve_exact(bytes) {
        Ok(()) => Ok(buffer),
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
    fn every_orientation_gives_the_same_pixels_as_the_image_crate() {
        let stored = image::RgbImage::from_raw(3, 2, (0..18).collect()).unwrap();
        for orientation in (1..=8).map(|tag| Orientation::from_exif(tag).unwrap()) {
            let bitmap = Bitmap {
                size: [3, 2],
                format: PixelFormat {
                    channels: 3,
                    sample_type: SampleType::U8,
                },
                bytes: stored.to_vec(),
            };
            let upright = bitmap.apply_orientation(orientation).unwrap();

            let mut expected = image::DynamicImage::from(stored.clone());
            expected.apply_orientation(orientation);
            assert_eq!(upright.size, [expected.width(), expected.height()]);
            assert_eq!(upright.bytes, expected.as_bytes(), "{orientation:?}");
        }
    }

    #[test]
    fn conversion_to_rgba_fills_the_channels_and_keeps_the_values() {
        let mut rgba = Vec::new();
        let gray = PixelFormat {
            channels: 1,
            sample_type: SampleType::U16,
        };
        gray.append_as_rgba(&13107_u16.to_ne_bytes(), SampleType::F32, &mut rgba);
        assert_eq!(bytemuck::pod_read_unaligned::<[f32; 4]>(&rgba), [0.2, 0.2, 0.2, 1.0]);

        rgba.clear();
        let gray_with_alpha = PixelFormat {
            channels: 2,
            sample_type: SampleType::U8,
        };
        gray_with_alpha.append_as_rgba(&[1, 2], SampleType::U16, &mut rgba);
        assert_eq!(bytemuck::pod_read_unaligned::<[u16; 4]>(&rgba), [257, 257, 257, 514]);
    }
}
