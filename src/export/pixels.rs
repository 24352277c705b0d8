//! Turns a picture's values into those that files hold.

use std::borrow::Cow;

use crate::render::{Picture, Pixels};

/// Bits in one value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum BitDepth {
    #[default]
    #[value(name = "8")]
    Eight,
    #[value(name = "16")]
    Sixteen,
}

pub fn bytes(picture: &Picture) -> Cow<'_, [u8]> {
    match &picture.pixels {
        Pixels::Bytes(bytes) => bytes.into(),
        Pixels::Floats(floats) => floats.iter().map(|value| (value * 255.0 + 0.5) as u8).collect(),
    }
}

pub fn floats(picture: &Picture) -> Cow<'_, [f32]> {
    match &picture.pixels {
        Pixels::Bytes(bytes) => bytes.iter().map(|&value| f32::from(value) / 255.0).collect(),
        Pixels::Floats(floats) => floats.into(),
    }
}

/// RGBA. Sixteen bits have their high byte first.
pub fn rgba(picture: &Picture, depth: BitDepth) -> Cow<'_, [u8]> {
    let word = |value: &f32| ((value * 65535.0 + 0.5) as u16).to_be_bytes();
    match depth {
        BitDepth::Eight => bytes(picture),
        BitDepth::Sixteen => floats(picture)
            .iter()
            .map(word)
            .collect::<Vec<_>>()
            .into_flattened()
            .into(),
    }
}

/// Like `rgba`, but opaque unless `alpha` is asked for. The picture loses its own alpha too.
pub fn raw_rgba(picture: &mut Picture, depth: BitDepth, alpha: bool) -> Cow<'_, [u8]> {
    match &mut picture.pixels {
        _ if alpha => {}
        Pixels::Bytes(bytes) => bytes.as_chunks_mut::<4>().0.iter_mut().for_each(|pixel| pixel[3] = 255),
        Pixels::Floats(floats) => floats
            .as_chunks_mut::<4>()
            .0
            .iter_mut()
            .for_each(|pixel| pixel[3] = 1.0),
    }
    rgba(picture, depth)
}

/// Copies the colours of `rgba` into `rgb`.
pub fn drop_alpha(rgba: &[u8], depth: BitDepth, rgb: &mut [u8]) {
    fn copy<const FROM: usize, const TO: usize>(rgba: &[u8], rgb: &mut [u8]) {
        for (to, from) in rgb.as_chunks_mut::<TO>().0.iter_mut().zip(rgba.as_chunks::<FROM>().0) {
            to.copy_from_slice(&from[..TO]);
        }
    }
    match depth {
        BitDepth::Eight => copy::<4, 3>(rgba, rgb),
        BitDepth::Sixteen => copy::<8, 6>(rgba, rgb),
    }
}

/// The share of pixels whose colours differ by more than rounding does.
pub fn difference(first: &Picture, second: &Picture) -> f64 {
    const ROUNDING: u8 = 3;
    let (first, second) = (bytes(first), bytes(second));
    let pairs = first.chunks(4).zip(second.chunks(4));
    let differing = pairs
        .clone()
        .filter(|(a, b)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > ROUNDING));
    differing.count() as f64 / pairs.len() as f64
}
