//! Converts a [`Picture`]'s pixels to the number formats that files store.

use std::borrow::Cow;

use crate::render::{Picture, Pixels};

/// The number of bits per colour channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum BitDepth {
    #[default]
    #[value(name = "8")]
    Eight,
    #[value(name = "16")]
    Sixteen,
}

impl BitDepth {
    pub fn bytes_per_channel(self) -> usize {
        match self {
            Self::Eight => 1,
            Self::Sixteen => 2,
        }
    }
}

/// Returns the picture as 8-bit RGBA. Floats are clamped to the range 0 to 1.
pub fn to_rgba8(picture: &Picture) -> Cow<'_, [u8]> {
    match &picture.pixels {
        Pixels::Bytes(bytes) => Cow::Borrowed(bytes),
        Pixels::Floats(floats) => floats.iter().map(|value| (value * 255.0 + 0.5) as u8).collect(),
    }
}

/// Returns the picture as RGBA floats.
pub fn to_rgba32f(picture: &Picture) -> Cow<'_, [f32]> {
    match &picture.pixels {
        Pixels::Bytes(bytes) => bytes.iter().map(|&value| f32::from(value) / 255.0).collect(),
        Pixels::Floats(floats) => Cow::Borrowed(floats),
    }
}

/// Returns the picture as the bytes of RGBA at `depth`. 16-bit values are big-endian.
pub fn to_rgba_bytes(picture: &Picture, depth: BitDepth) -> Cow<'_, [u8]> {
    match depth {
        BitDepth::Eight => to_rgba8(picture),
        BitDepth::Sixteen => {
            let to_big_endian = |value: &f32| ((value * 65535.0 + 0.5) as u16).to_be_bytes();
            let values: Vec<[u8; 2]> = to_rgba32f(picture).iter().map(to_big_endian).collect();
            Cow::Owned(values.into_flattened())
        }
    }
}

/// Sets the alpha of every pixel to fully opaque.
pub fn make_opaque(picture: &mut Picture) {
    fn set_alpha<T: Copy>(rgba: &mut [T], alpha: T) {
        let (pixels, _) = rgba.as_chunks_mut::<4>();
        for pixel in pixels {
            pixel[3] = alpha;
        }
    }
    match &mut picture.pixels {
        Pixels::Bytes(bytes) => set_alpha(bytes, u8::MAX),
        Pixels::Floats(floats) => set_alpha(floats, 1.0),
    }
}

/// Copies the colour channels of `rgba` into `rgb`. Both have channels of `depth`.
pub fn copy_without_alpha(rgba: &[u8], depth: BitDepth, rgb: &mut [u8]) {
    // The sizes of a pixel are constants, so that the compiler can unroll the copy.
    fn copy<const RGBA_BYTES: usize, const RGB_BYTES: usize>(rgba: &[u8], rgb: &mut [u8]) {
        let (sources, _) = rgba.as_chunks::<RGBA_BYTES>();
        let (destinations, _) = rgb.as_chunks_mut::<RGB_BYTES>();
        for (source, destination) in sources.iter().zip(destinations) {
            destination.copy_from_slice(&source[..RGB_BYTES]);
        }
    }
    match depth {
        BitDepth::Eight => copy::<4, 3>(rgba, rgb),
        BitDepth::Sixteen => copy::<8, 6>(rgba, rgb),
    }
}

/// Returns the share of pixels, from 0 to 1, whose colours differ by more than rounding can explain.
pub fn differing_share(first: &Picture, second: &Picture) -> f64 {
    /// The largest difference in an 8-bit channel that counts as rounding.
    const TOLERANCE: u8 = 3;
    let first = to_rgba8(first);
    let second = to_rgba8(second);
    let pixel_pairs = first.chunks(4).zip(second.chunks(4));
    let pixel_count = pixel_pairs.len();
    let differing_count = pixel_pairs
        .filter(|(a, b)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > TOLERANCE))
        .count();
    differing_count as f64 / pixel_count as f64
}
