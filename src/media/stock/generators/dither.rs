//! Threshold textures for dithering: the Bayer matrix and blue noise.

use rayon::prelude::*;

use super::hash::hash;
use super::paint::square_texture;
use crate::media::{Texels, Texture};

const BLUE_NOISE_SIDE: usize = 1024;
/// The side of the tile that the blue noise repeats. Ranking all texels of the whole texture would take seconds.
const TILE_SIDE: usize = 128;
/// The standard deviation of the Gaussian with which points repel each other.
const KERNEL_SIGMA: f32 = 1.7;
/// The distance at which that Gaussian is cut off.
const KERNEL_RADIUS: usize = 7;
/// The energy that is added to a texel once it is ranked. It exceeds any sum of repulsions, so that the texel is never
/// chosen again.
const RANKED_ENERGY: i32 = 1 << 30;

/// Generates the 8x8 Bayer matrix for ordered dithering, with values from 0 to 252.
pub fn bayer() -> Texture {
    let levels = (0..64).map(|index| bayer_rank(index % 8, index / 8) * 4);
    square_texture(8, Texels::Gray8(levels.collect()))
}

/// Returns entry (`x`, `y`) of the 8x8 Bayer matrix, from 0 to 63. It interleaves the bits of `x ^ y` and `y` in
/// reverse order.
fn bayer_rank(x: u8, y: u8) -> u8 {
    let mut rank = 0;
    for bit in 0..3 {
        let high_bit = (x ^ y) >> bit & 1;
        let low_bit = y >> bit & 1;
        rank = rank << 2 | high_bit << 1 | low_bit;
    }
    rank
}

/// Generates a 1024x1024 RGBA texture of blue noise. Each channel repeats its own 128x128 tile.
pub fn blue_noise() -> Texture {
    let tiles: Vec<_> = (0..4).into_par_iter().map(blue_noise_tile).collect();
    let texel = |index: usize| {
        let tile_x = index % TILE_SIDE;
        let tile_y = index / BLUE_NOISE_SIDE % TILE_SIDE;
        [0, 1, 2, 3].map(|channel| tiles[channel][tile_y * TILE_SIDE + tile_x])
    };
    let texels: Vec<_> = (0..BLUE_NOISE_SIDE * BLUE_NOISE_SIDE).map(texel).collect();
    square_texture(BLUE_NOISE_SIDE, Texels::Rgba8(texels.into_flattened()))
}

/// Generates one tileable square of blue noise with Ulichney's void-and-cluster method, starting from an empty tile.
///
/// Each step places a point in the largest void, which is the texel with the lowest energy, and raises the energy
/// around it. A texel's value is its rank in that order, scaled to the range from 0 to 255.
fn blue_noise_tile(seed: u32) -> Vec<u8> {
    let kernel: [i32; 2 * KERNEL_RADIUS + 1] = std::array::from_fn(|index| {
        let squared_distance = index.abs_diff(KERNEL_RADIUS).pow(2) as f32;
        let weight = (-squared_distance / (2.0 * KERNEL_SIGMA * KERNEL_SIGMA)).exp();
        (weight * 4096.0).round() as i32
    });
    // The faint initial noise breaks ties, which would otherwise put the first points on a grid.
    let mut energy: Vec<[i32; TILE_SIDE]> = (0..TILE_SIDE as i32)
        .map(|y| std::array::from_fn(|x| (hash(x as i32, y, 20 + seed) >> 16) as i32))
        .collect();
    // With the minimum of each row cached, finding a void needs no search of the whole tile.
    let mut row_minima: [i32; TILE_SIDE] = std::array::from_fn(|y| minimum(&energy[y]));

    let mut levels = vec![0; TILE_SIDE * TILE_SIDE];
    for rank in 0..TILE_SIDE * TILE_SIDE {
        let lowest_energy = minimum(&row_minima);
        let y = index_of(&row_minima, lowest_energy);
        let x = index_of(&energy[y], lowest_energy);
        levels[y * TILE_SIDE + x] = (rank * 256 / (TILE_SIDE * TILE_SIDE)) as u8;
        energy[y][x] += RANKED_ENERGY;

        for (dy, y_weight) in kernel.iter().enumerate() {
            let row = (y + TILE_SIDE + dy - KERNEL_RADIUS) % TILE_SIDE;
            let mut is_minimum_stale = row == y;
            for (dx, x_weight) in kernel.iter().enumerate() {
                let value = &mut energy[row][(x + TILE_SIDE + dx - KERNEL_RADIUS) % TILE_SIDE];
                is_minimum_stale |= *value == row_minima[row];
                *value += y_weight * x_weight;
            }
            if is_minimum_stale {
                row_minima[row] = minimum(&energy[row]);
            }
        }
    }
    levels
}

fn minimum(values: &[i32; TILE_SIDE]) -> i32 {
    values.iter().copied().fold(i32::MAX, i32::min)
}

/// Returns the index of the first of `values` that equals `wanted`, or 0 if there is none.
fn index_of(values: &[i32; TILE_SIDE], wanted: i32) -> usize {
    values.iter().position(|&value| value == wanted).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::super::tests::{UNIFORM_BYTE_VARIANCE, channel_values, texel_bytes};
    use super::*;

    #[test]
    fn bayer_is_the_classic_matrix() {
        let mut ranks: Vec<u8> = texel_bytes(&bayer()).iter().map(|level| level / 4).collect();
        assert_eq!(
            ranks[..16],
            [0, 32, 8, 40, 2, 34, 10, 42, 48, 16, 56, 24, 50, 18, 58, 26]
        );
        ranks.sort_unstable();
        assert!(ranks.into_iter().eq(0..64));
    }

    /// Returns the mean spectral power of one tile of `levels` at the frequencies that are `radius` cycles per tile
    /// from zero. Uniform white noise has a power of 1.
    fn radial_power(levels: &[f32], radius: f32) -> f32 {
        let power_at = |angle: f32| {
            let x_frequency = (radius * angle.cos()).round();
            let y_frequency = (radius * angle.sin()).round();
            let mut real = 0.0;
            let mut imaginary = 0.0;
            for y in 0..TILE_SIDE {
                for x in 0..TILE_SIDE {
                    let phase = TAU * (x_frequency * x as f32 + y_frequency * y as f32) / TILE_SIDE as f32;
                    let deviation = levels[y * BLUE_NOISE_SIDE + x] - 127.5;
                    real += deviation * phase.cos();
                    imaginary += deviation * phase.sin();
                }
            }
            (real * real + imaginary * imaginary) / (TILE_SIDE * TILE_SIDE) as f32 / UNIFORM_BYTE_VARIANCE
        };
        (0..16).map(|step| power_at(step as f32 * TAU / 32.0)).sum::<f32>() / 16.0
    }

    #[test]
    fn blue_noise_is_uniform_and_lacks_low_frequencies() {
        let texture = blue_noise();
        for channel in 0..4 {
            let levels = channel_values(&texture, channel);
            let mut histogram = [0; 256];
            for &level in &levels {
                histogram[level as usize] += 1;
            }
            assert_eq!(histogram, [BLUE_NOISE_SIDE * BLUE_NOISE_SIDE / 256; 256]);
            let spectrum = [4.0, 16.0, 60.0].map(|radius| radial_power(&levels, radius));
            assert!(
                spectrum[0] < 0.01 && spectrum[1] < 0.02 && spectrum[2] > 0.7,
                "{spectrum:?}"
            );
            assert_ne!(levels, channel_values(&texture, (channel + 1) % 4));
        }
    }
}
