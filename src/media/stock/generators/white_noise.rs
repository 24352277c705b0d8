//! Placeholders for Shadertoy's white noise textures and volumes.

use super::hash::hash;
use super::paint::square_texture;
use crate::media::{Shape, Texels, Texture};

/// How far right and down green and alpha repeat red and blue in RGBA noise. Shaders rely on this offset to read two
/// slices of 3D noise with one lookup.
const SLICE_OFFSET: [i32; 2] = [37, 17];
const VOLUME_SIDE: u32 = 32;

/// Generates the 256x256 RGBA white noise texture.
pub fn rgba_medium() -> Texture {
    rgba_noise(256, 1)
}

/// Generates the 64x64 RGBA white noise texture.
pub fn rgba_small() -> Texture {
    rgba_noise(64, 3)
}

/// Generates the 256x256 white noise texture with one channel.
pub fn gray_medium() -> Texture {
    square_texture(256, Texels::Gray8(random_bytes(256 * 256, 5)))
}

/// Generates the 64x64 white noise texture with one channel.
pub fn gray_small() -> Texture {
    square_texture(64, Texels::Gray8(random_bytes(64 * 64, 6)))
}

/// Generates the 3D white noise texture with one channel.
pub fn gray_volume() -> Texture {
    Texture {
        shape: Shape::Volume,
        size: [VOLUME_SIDE; 3],
        texels: Texels::Gray8(random_bytes(VOLUME_SIDE.pow(3), 7)),
    }
}

/// Generates the 3D RGBA white noise texture.
pub fn rgba_volume() -> Texture {
    Texture {
        shape: Shape::Volume,
        size: [VOLUME_SIDE; 3],
        texels: Texels::Rgba8(random_bytes(4 * VOLUME_SIDE.pow(3), 8)),
    }
}

/// Returns `count` pseudo-random bytes that depend only on `seed`.
fn random_bytes(count: u32, seed: u32) -> Vec<u8> {
    (0..count as i32).map(|index| hash(index, 0, seed) as u8).collect()
}

/// Generates a square texture of RGBA white noise. As in Shadertoy's, green and alpha are copies of red and blue that
/// are shifted by [`SLICE_OFFSET`], wrapping around the edges.
fn rgba_noise(side: i32, seed: u32) -> Texture {
    let noise_at = |x: i32, y: i32, seed| hash(x.rem_euclid(side), y.rem_euclid(side), seed) as u8;
    let mut bytes = Vec::new();
    for y in 0..side {
        for x in 0..side {
            let source_x = x - SLICE_OFFSET[0];
            let source_y = y - SLICE_OFFSET[1];
            bytes.extend([
                noise_at(x, y, seed),
                noise_at(source_x, source_y, seed),
                noise_at(x, y, seed + 1),
                noise_at(source_x, source_y, seed + 1),
            ]);
        }
    }
    square_texture(side as usize, Texels::Rgba8(bytes))
}

#[cfg(test)]
mod tests {
    use super::super::tests::{UNIFORM_BYTE_VARIANCE, channel_values, texel_bytes};
    use super::*;

    #[test]
    fn single_lookup_3d_noise_is_continuous_between_slices() {
        let texture = rgba_medium();
        for (vflip, step) in [(false, [37, 17]), (true, [37, 239])] {
            let fetch = |x: usize, y: usize| {
                let row = if vflip { 255 - y % 256 } else { y % 256 };
                &texel_bytes(&texture)[(row * 256 + x % 256) * 4..][..4]
            };
            for (x, y) in (0..256 * 256).map(|index| (index % 256, index / 256)) {
                // A slice ends on red, and the next one starts on green.
                let slice = fetch(x, y);
                let next = fetch(x + step[0], y + step[1]);
                assert_eq!(
                    (slice[0], slice[2]),
                    (next[1], next[3]),
                    "at {x}, {y} with vflip {vflip}"
                );
            }
        }
    }

    /// Returns the correlation of two series of uniformly distributed bytes. `b` may be the shorter one.
    fn correlation(a: &[f32], b: &[f32]) -> f32 {
        let products = a.iter().zip(b).map(|(a, b)| (a - 127.5) * (b - 127.5));
        products.sum::<f32>() / b.len() as f32 / UNIFORM_BYTE_VARIANCE
    }

    #[test]
    fn noise_is_uniform_and_uncorrelated() {
        for texture in [
            rgba_medium(),
            rgba_small(),
            gray_medium(),
            gray_small(),
            gray_volume(),
            rgba_volume(),
        ] {
            let red = channel_values(&texture, 0);
            let limit = 4.0 / (red.len() as f32).sqrt();
            for quarter in 0..4 {
                let share = red.iter().filter(|&&value| value as u8 / 64 == quarter).count() as f32 / red.len() as f32;
                assert!((share - 0.25).abs() < limit / 2.0);
            }
            for lag in [1, 2, texture.size[0] as usize, 1024] {
                assert!(correlation(&red, &red[lag..]).abs() < limit, "lag {lag}");
            }
            if matches!(texture.texels, Texels::Rgba8(_)) {
                assert!((1..4).all(|other| correlation(&red, &channel_values(&texture, other)).abs() < limit));
            }
        }
    }
}
