//! White noise, flat and in volumes.

use super::field::hash;
use super::paint::square;
use crate::media::{Shape, Texels, Texture};

/// Green and alpha repeat red and blue this far right and down, so that one lookup yields two slices of 3D noise.
const SLICE_OFFSET: [i32; 2] = [37, 17];
const VOLUME_SIDE: u32 = 32;

pub fn rgba_medium() -> Texture {
    rgba(256, 1)
}

pub fn rgba_small() -> Texture {
    rgba(64, 3)
}

pub fn gray_medium() -> Texture {
    square(256, Texels::Gray8(white(256 * 256, 5)))
}

pub fn gray_small() -> Texture {
    square(64, Texels::Gray8(white(64 * 64, 6)))
}

pub fn gray_volume() -> Texture {
    Texture {
        shape: Shape::Volume,
        size: [VOLUME_SIDE; 3],
        texels: Texels::Gray8(white(VOLUME_SIDE.pow(3), 7)),
    }
}

pub fn rgba_volume() -> Texture {
    Texture {
        shape: Shape::Volume,
        size: [VOLUME_SIDE; 3],
        texels: Texels::Rgba8(white(4 * VOLUME_SIDE.pow(3), 8)),
    }
}

fn white(count: u32, seed: u32) -> Vec<u8> {
    (0..count as i32).map(|index| hash(index, 0, seed) as u8).collect()
}

fn rgba(side: i32, seed: u32) -> Texture {
    let value = |x: i32, y: i32, seed| hash(x.rem_euclid(side), y.rem_euclid(side), seed) as u8;
    let texel = |index| {
        let (x, y) = (index % side, index / side);
        let (from_x, from_y) = (x - SLICE_OFFSET[0], y - SLICE_OFFSET[1]);
        [
            value(x, y, seed),
            value(from_x, from_y, seed),
            value(x, y, seed + 1),
            value(from_x, from_y, seed + 1),
        ]
    };
    square(side as usize, Texels::Rgba8((0..side * side).flat_map(texel).collect()))
}

#[cfg(test)]
mod tests {
    use super::super::tests::{bytes, channel};
    use super::*;

    #[test]
    fn one_lookup_noise_is_continuous_between_slices() {
        let texture = rgba_medium();
        for (vflip, step) in [(false, [37, 17]), (true, [37, 239])] {
            let fetch = |x: usize, y: usize| {
                let row = if vflip { 255 - y % 256 } else { y % 256 };
                &bytes(&texture)[(row * 256 + x % 256) * 4..][..4]
            };
            for (x, y) in (0..256 * 256).map(|index| (index % 256, index / 256)) {
                // A slice ends on red, and the next one starts on green.
                let (slice, next) = (fetch(x, y), fetch(x + step[0], y + step[1]));
                assert_eq!(
                    (slice[0], slice[2]),
                    (next[1], next[3]),
                    "at {x}, {y} with vflip {vflip}"
                );
            }
        }
    }

    #[test]
    fn noise_is_uniform_and_uncorrelated() {
        let correlation = |a: &[f32], b: &[f32]| {
            a.iter().zip(b).map(|(a, b)| (a - 127.5) * (b - 127.5)).sum::<f32>() / b.len() as f32 / 5461.25
        };
        for texture in [
            rgba_medium(),
            rgba_small(),
            gray_medium(),
            gray_small(),
            gray_volume(),
            rgba_volume(),
        ] {
            let red = channel(&texture, 0);
            let limit = 4.0 / (red.len() as f32).sqrt();
            for quarter in 0..4 {
                let share = red.iter().filter(|&&value| value as u8 / 64 == quarter).count() as f32 / red.len() as f32;
                assert!((share - 0.25).abs() < limit / 2.0);
            }
            for lag in [1, 2, texture.size[0] as usize, 1024] {
                assert!(correlation(&red, &red[lag..]).abs() < limit, "lag {lag}");
            }
            if matches!(texture.texels, Texels::Rgba8(_)) {
                assert!((1..4).all(|other| correlation(&red, &channel(&texture, other)).abs() < limit));
            }
        }
    }
}
