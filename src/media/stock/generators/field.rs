//! Random patterns that repeat over the unit square.

use std::f32::consts::TAU;

use rayon::prelude::*;

use super::paint::{length, split};

pub fn hash(x: i32, y: i32, seed: u32) -> u32 {
    let stir = |mut bits: u32| {
        bits = (bits ^ (bits >> 16)).wrapping_mul(0x85eb_ca6b);
        bits = (bits ^ (bits >> 13)).wrapping_mul(0xc2b2_ae35);
        bits ^ (bits >> 16)
    };
    stir(stir(seed.wrapping_mul(0x9e37_79b9).wrapping_add(y as u32)).wrapping_add(x as u32))
}

/// Uniform in 0..1.
pub fn random(x: i32, y: i32, seed: u32) -> f32 {
    (hash(x, y, seed) >> 8) as f32 / (1 << 24) as f32
}

/// Fractal gradient noise with a mean of 0 and a deviation of 1.
///
/// It is tabulated because whole rows cost far less than the same points one by one.
pub struct Field {
    side: usize,
    values: Vec<f32>,
}

impl Field {
    /// The first octave has `cells` across and down. Each further one has twice as many and `gain` times the
    /// strength, down to cells of two texels. `side` is a power of two.
    pub fn new(side: usize, cells: [usize; 2], gain: f32, seed: u32) -> Self {
        let mut values = vec![0.0; side * side];
        let (mut cells, mut strength) = (cells, 1.0);
        while cells[0].max(cells[1]) * 2 <= side {
            add_octave(&mut values, side, cells, strength, hash(cells[0] as i32, 0, seed));
            cells = cells.map(|count| count * 2);
            strength *= gain;
        }
        let average = |term: fn(f32) -> f32| {
            let rows = values
                .chunks(side)
                .map(|row| row.iter().map(|&value| term(value)).sum::<f32>());
            rows.sum::<f32>() / values.len() as f32
        };
        let mean = average(|value| value);
        let scale = (average(|value| value * value) - mean * mean).sqrt().recip();
        values.iter_mut().for_each(|value| *value = (*value - mean) * scale);
        Self { side, values }
    }

    #[inline]
    pub fn at(&self, u: f32, v: f32) -> f32 {
        let ((x, across), (y, down)) = (split(u * self.side as f32 - 0.5), split(v * self.side as f32 - 0.5));
        let mask = self.side - 1;
        let row = |y: i32| {
            let start = (y as usize & mask) * self.side;
            let left = self.values[start + (x as usize & mask)];
            left + (self.values[start + ((x + 1) as usize & mask)] - left) * across
        };
        let top = row(y);
        top + (row(y + 1) - top) * down
    }

    /// The nearest texel, for a picture whose own texels line up with the field's.
    #[inline]
    pub fn texel(&self, u: f32, v: f32) -> f32 {
        let index = |t: f32| (t * self.side as f32) as i32 as usize & (self.side - 1);
        self.values[index(v) * self.side + index(u)]
    }

    /// How much the field, taken as a height, faces a light at the top left.
    #[inline]
    pub fn relief(&self, u: f32, v: f32) -> f32 {
        let step = 1.0 / self.side as f32;
        self.texel(u + step, v + step) - self.texel(u, v)
    }
}

fn add_octave(values: &mut [f32], side: usize, [across, down]: [usize; 2], strength: f32, seed: u32) {
    let directions: [(f32, f32); 32] = std::array::from_fn(|index| (index as f32 * TAU / 32.0).sin_cos());
    let gradients: Vec<_> = (0..across * down)
        .map(|index| directions[hash(index as i32, 0, seed) as usize % 32])
        .collect();
    // Each octave has its own origin, or their zeros would line up in a visible grid.
    let locate = |texel: usize, cells: usize, axis: i32| {
        let (cell, t) = split(texel as f32 * cells as f32 / side as f32 + random(axis, 1, seed));
        (cell as usize % cells, t, t * t * (3.0 - 2.0 * t))
    };
    let columns: Vec<_> = (0..side).map(|x| locate(x, across, 0)).collect();
    values.par_chunks_mut(side).enumerate().for_each(|(y, row)| {
        let (cell, t, ease) = locate(y, down, 1);
        let (above, below) = (
            &gradients[cell * across..][..across],
            &gradients[(cell + 1) % down * across..][..across],
        );
        // Along one row, each lattice column contributes a straight line.
        let line = |(a, b): (&(f32, f32), &(f32, f32))| {
            (
                a.0 + (b.0 - a.0) * ease,
                a.1 * t * (1.0 - ease) + b.1 * (t - 1.0) * ease,
            )
        };
        let mut lines: Vec<_> = above.iter().zip(below).map(line).collect();
        lines.push(lines[0]);
        for (value, &(cell, t, ease)) in row.iter_mut().zip(&columns) {
            let left = lines[cell].0 * t + lines[cell].1;
            let right = lines[cell + 1].0 * (t - 1.0) + lines[cell + 1].1;
            *value += strength * (left + (right - left) * ease);
        }
    });
}

/// A Voronoi pattern: one scattered site in each square of a grid.
pub struct Cells {
    count: usize,
    /// Each site's position in its square, and its tone. A wrapped border spares lookups a division.
    sites: Vec<[f32; 3]>,
}

/// Where a point lies in a Voronoi pattern. Lengths are in grid squares.
pub struct Cell {
    /// From the nearest site to the point.
    pub offset: [f32; 2],
    pub distance: f32,
    /// How much farther the second site is: zero on the border between two cells.
    pub margin: f32,
    /// Constant over the cell, and uniform in 0..1.
    pub tone: f32,
}

impl Cells {
    pub fn new(count: usize, seed: u32) -> Self {
        let wrapped = || (0..count + 2).map(|index| (index % count) as i32);
        let site = |x, y| {
            [
                0.1 + 0.8 * random(x, y, seed),
                0.1 + 0.8 * random(x, y, !seed),
                random(x, !y, seed),
            ]
        };
        Self {
            count,
            sites: wrapped().flat_map(|y| wrapped().map(move |x| site(x, y))).collect(),
        }
    }

    #[inline]
    pub fn at(&self, u: f32, v: f32) -> Cell {
        let locate = |t: f32| {
            let scaled = split(t).1 * self.count as f32;
            let square = (scaled as usize).min(self.count - 1);
            (square, scaled - square as f32 + 1.0)
        };
        let ((left, x), (top, y)) = (locate(u), locate(v));
        let site = |dx: usize, dy: usize| {
            let [site_x, site_y, tone] = self.sites[(top + dy) * (self.count + 2) + left + dx];
            ([x - dx as f32 - site_x, y - dy as f32 - site_y], tone)
        };
        // Positive floats sort as their bits do. With the square in the low bits, the search needs no branches.
        let (mut first, mut second) = (u32::MAX, u32::MAX);
        for dy in 0..3 {
            for dx in 0..3 {
                let ([x, y], _) = site(dx, dy);
                let key = (x * x + y * y).to_bits() & !15 | (dy * 4 + dx) as u32;
                second = second.min(first.max(key));
                first = first.min(key);
            }
        }
        let (offset, tone) = site(first as usize & 3, first as usize >> 2 & 3);
        let distance = length(offset[0], offset[1]);
        Cell {
            offset,
            distance,
            margin: f32::from_bits(second).sqrt() - distance,
            tone,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_repeat_in_both_directions() {
        let (field, cells) = (Field::new(64, [3, 5], 0.5, 1), Cells::new(7, 2));
        for index in 0..200 {
            let (u, v) = (random(index, 0, 3), random(index, 1, 3));
            assert!((field.at(u, v) - field.at(u - 1.0, v + 2.0)).abs() < 1e-3);
            assert!((cells.at(u, v).distance - cells.at(u - 1.0, v + 2.0).distance).abs() < 1e-3);
        }
    }
}
