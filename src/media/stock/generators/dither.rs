//! Threshold patterns: the Bayer matrix and blue noise.

use rayon::prelude::*;

use super::field::hash;
use super::paint::square;
use crate::media::{Texels, Texture};

const SIDE: usize = 1024;
/// Blue noise repeats after this many texels. Ranking the whole picture would take seconds.
const TILE: usize = 128;
/// The deviation of the Gaussian by which points repel each other, and where it is cut off.
const SIGMA: f32 = 1.7;
const REACH: usize = 7;
/// Added to a ranked texel's energy. It exceeds any sum of repulsions, so the texel is never chosen again.
const TAKEN: i32 = 1 << 30;

pub fn bayer() -> Texture {
    let rank = |x: u8, y: u8| (0..3).fold(0, |rank, bit| rank << 2 | ((x ^ y) >> bit & 1) << 1 | (y >> bit & 1));
    square(
        8,
        Texels::Gray8((0..64).map(|index| rank(index % 8, index / 8) * 4).collect()),
    )
}

pub fn blue_noise() -> Texture {
    let tiles: Vec<_> = (0..4).into_par_iter().map(blue_tile).collect();
    let texel = |index: usize| [0, 1, 2, 3].map(|channel| tiles[channel][index / SIDE % TILE * TILE + index % TILE]);
    square(
        SIDE,
        Texels::Rgba8((0..SIDE * SIDE).map(texel).collect::<Vec<_>>().into_flattened()),
    )
}

/// Ulichney's void-and-cluster ranking, started from an empty torus: each point goes into the largest void.
fn blue_tile(seed: u32) -> Vec<u8> {
    let falloff = |offset: usize| (-(offset.abs_diff(REACH).pow(2) as f32) / (2.0 * SIGMA * SIGMA)).exp();
    let kernel: [i32; 2 * REACH + 1] = std::array::from_fn(|offset| (falloff(offset) * 4096.0).round() as i32);
    // The faint noise breaks ties, which would otherwise lay the first points on a grid.
    let mut energy: Vec<[i32; TILE]> = (0..TILE as i32)
        .map(|y| std::array::from_fn(|x| (hash(x as i32, y, 20 + seed) >> 16) as i32))
        .collect();
    let lowest = |row: &[i32; TILE]| row.iter().copied().fold(i32::MAX, i32::min);
    let find = |row: &[i32; TILE], wanted: i32| row.iter().position(|&value| value == wanted).unwrap_or(0);
    let mut row_minima: [i32; TILE] = std::array::from_fn(|y| lowest(&energy[y]));

    let mut levels = vec![0; TILE * TILE];
    for rank in 0..TILE * TILE {
        let void = lowest(&row_minima);
        let y = find(&row_minima, void);
        let x = find(&energy[y], void);
        levels[y * TILE + x] = (rank * 256 / (TILE * TILE)) as u8;
        energy[y][x] += TAKEN;
        for (dy, down) in kernel.iter().enumerate() {
            let row = (y + TILE + dy - REACH) % TILE;
            let mut stale = row == y;
            for (dx, across) in kernel.iter().enumerate() {
                let value = &mut energy[row][(x + TILE + dx - REACH) % TILE];
                stale |= *value == row_minima[row];
                *value += down * across;
            }
            if stale {
                row_minima[row] = lowest(&energy[row]);
            }
        }
    }
    levels
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::super::tests::{bytes, channel};
    use super::*;

    #[test]
    fn bayer_is_the_classic_matrix() {
        let mut ranks: Vec<u8> = bytes(&bayer()).iter().map(|level| level / 4).collect();
        assert_eq!(
            ranks[..16],
            [0, 32, 8, 40, 2, 34, 10, 42, 48, 16, 56, 24, 50, 18, 58, 26]
        );
        ranks.sort_unstable();
        assert!(ranks.into_iter().eq(0..64));
    }

    /// Mean power over a ring of frequencies, in cycles per tile. Uniform white noise has 1.
    fn power(levels: &[f32], radius: f32) -> f32 {
        let at = |angle: f32| {
            let (fx, fy) = ((radius * angle.cos()).round(), (radius * angle.sin()).round());
            let (mut real, mut imaginary) = (0.0, 0.0);
            for (x, y) in (0..TILE * TILE).map(|index| (index % TILE, index / TILE)) {
                let (sin, cos) = (TAU * (fx * x as f32 + fy * y as f32) / TILE as f32).sin_cos();
                real += (levels[y * SIDE + x] - 127.5) * cos;
                imaginary += (levels[y * SIDE + x] - 127.5) * sin;
            }
            (real * real + imaginary * imaginary) / (TILE * TILE) as f32 / 5461.25
        };
        (0..16).map(|step| at(step as f32 * TAU / 32.0)).sum::<f32>() / 16.0
    }

    #[test]
    fn blue_noise_is_uniform_and_lacks_low_frequencies() {
        let texture = blue_noise();
        for index in 0..4 {
            let levels = channel(&texture, index);
            let mut histogram = [0; 256];
            levels.iter().for_each(|&level| histogram[level as usize] += 1);
            assert_eq!(histogram, [SIDE * SIDE / 256; 256]);
            let spectrum = [4.0, 16.0, 60.0].map(|radius| power(&levels, radius));
            assert!(
                spectrum[0] < 0.01 && spectrum[1] < 0.02 && spectrum[2] > 0.7,
                "{spectrum:?}"
            );
            assert_ne!(levels, channel(&texture, (index + 1) % 4));
        }
    }
}
