//! Fractal gradient noise (fBm) that tiles over the unit square.

use std::f32::consts::TAU;

use rayon::prelude::*;

use super::hash::{hash, random};
use super::paint::floor_and_fract;

/// The number of directions from which a lattice point's gradient is chosen.
const DIRECTION_COUNT: usize = 32;

/// A square table of tileable fractal gradient noise, with a mean of 0 and a standard deviation of 1.
///
/// The noise is tabulated, because computing whole rows is far cheaper than computing the same points one by one.
pub struct FractalNoise {
    side: usize,
    values: Vec<f32>,
}

impl FractalNoise {
    /// Computes a table of `side` by `side` noise values. `side` must be a power of two.
    ///
    /// The first octave has `base_cells` lattice cells across and down. Each further octave has twice as many and
    /// `gain` times the amplitude, down to cells of two texels.
    pub fn new(side: usize, base_cells: [usize; 2], gain: f32, seed: u32) -> Self {
        let mut values = vec![0.0; side * side];
        let mut cells = base_cells;
        let mut amplitude = 1.0;
        while cells[0].max(cells[1]) * 2 <= side {
            add_octave(&mut values, side, cells, amplitude, hash(cells[0] as i32, 0, seed));
            cells = cells.map(|count| count * 2);
            amplitude *= gain;
        }
        standardize(&mut values, side);
        Self { side, values }
    }

    /// Returns the noise at (`u`, `v`), interpolated bilinearly. The noise repeats with a period of 1.
    #[inline]
    pub fn sample(&self, u: f32, v: f32) -> f32 {
        let (x, x_fraction) = floor_and_fract(u * self.side as f32 - 0.5);
        let (y, y_fraction) = floor_and_fract(v * self.side as f32 - 0.5);
        let wrap_mask = self.side - 1;
        let sample_row = |y: i32| {
            let row_start = (y as usize & wrap_mask) * self.side;
            let left = self.values[row_start + (x as usize & wrap_mask)];
            let right = self.values[row_start + ((x + 1) as usize & wrap_mask)];
            left + (right - left) * x_fraction
        };
        let top = sample_row(y);
        let bottom = sample_row(y + 1);
        top + (bottom - top) * y_fraction
    }

    /// Returns the noise at (`u`, `v`) without interpolation. This suits an image whose texels line up with the
    /// table's.
    #[inline]
    pub fn sample_nearest(&self, u: f32, v: f32) -> f32 {
        let wrapped_index = |coordinate: f32| (coordinate * self.side as f32) as i32 as usize & (self.side - 1);
        self.values[wrapped_index(v) * self.side + wrapped_index(u)]
    }

    /// Returns a bump lighting term at (`u`, `v`). With the noise as a height map, it is positive where the surface
    /// faces a light at the top left.
    #[inline]
    pub fn bump_light(&self, u: f32, v: f32) -> f32 {
        let texel_size = 1.0 / self.side as f32;
        self.sample_nearest(u + texel_size, v + texel_size) - self.sample_nearest(u, v)
    }
}

/// Shifts and scales `values`, which are rows of length `side`, to a mean of 0 and a standard deviation of 1.
fn standardize(values: &mut [f32], side: usize) {
    // Summing each row first keeps the rounding error small.
    let average_of = |term: fn(f32) -> f32| {
        let row_sums = values
            .chunks(side)
            .map(|row| row.iter().map(|&value| term(value)).sum::<f32>());
        row_sums.sum::<f32>() / values.len() as f32
    };
    let mean = average_of(|value| value);
    let variance = average_of(|value| value * value) - mean * mean;
    let scale = variance.sqrt().recip();
    for value in values {
        *value = (*value - mean) * scale;
    }
}

/// Where a texel is within a noise lattice, along one axis.
#[derive(Clone, Copy)]
struct LatticePosition {
    cell: usize,
    /// The position within the cell, from 0 to 1.
    fraction: f32,
    /// The smoothstep of `fraction`, which is the interpolation weight of the cell's far side.
    weight: f32,
}

impl LatticePosition {
    /// Locates `texel` on an axis that has `side` texels and `cell_count` lattice cells. The lattice is shifted by
    /// `shift` cells, and wraps around.
    fn new(texel: usize, side: usize, cell_count: usize, shift: f32) -> Self {
        let (cell, fraction) = floor_and_fract(texel as f32 * cell_count as f32 / side as f32 + shift);
        Self {
            cell: cell as usize % cell_count,
            fraction,
            weight: fraction * fraction * (3.0 - 2.0 * fraction),
        }
    }
}

/// The contribution of one lattice column to one row of noise, as a linear function of the distance from that column.
#[derive(Clone, Copy)]
struct Line {
    slope: f32,
    intercept: f32,
}

/// Adds one octave of tileable Perlin gradient noise, scaled by `amplitude`, to a table of `side` by `side` `values`.
/// The octave's lattice has `columns` by `rows` cells.
fn add_octave(values: &mut [f32], side: usize, [columns, rows]: [usize; 2], amplitude: f32, seed: u32) {
    let directions: [[f32; 2]; DIRECTION_COUNT] =
        std::array::from_fn(|index| (index as f32 * TAU / DIRECTION_COUNT as f32).sin_cos().into());
    let gradients: Vec<_> = (0..columns * rows)
        .map(|index| directions[hash(index as i32, 0, seed) as usize % DIRECTION_COUNT])
        .collect();
    // Each octave has its own origin. Otherwise the zeros of all octaves would line up in a visible grid.
    let x_shift = random(0, 1, seed);
    let y_shift = random(1, 1, seed);
    let x_positions: Vec<_> = (0..side)
        .map(|x| LatticePosition::new(x, side, columns, x_shift))
        .collect();

    values.par_chunks_mut(side).enumerate().for_each(|(row_index, row)| {
        let y = LatticePosition::new(row_index, side, rows, y_shift);
        let gradients_above = &gradients[y.cell * columns..][..columns];
        let gradients_below = &gradients[(y.cell + 1) % rows * columns..][..columns];

        // Interpolating vertically first leaves one straight line for each lattice column.
        let mut lines = Vec::with_capacity(columns + 1);
        for (above, below) in gradients_above.iter().zip(gradients_below) {
            lines.push(Line {
                slope: above[0] + (below[0] - above[0]) * y.weight,
                intercept: above[1] * y.fraction * (1.0 - y.weight) + below[1] * (y.fraction - 1.0) * y.weight,
            });
        }
        lines.push(lines[0]);

        for (value, x) in row.iter_mut().zip(&x_positions) {
            let left = lines[x.cell].slope * x.fraction + lines[x.cell].intercept;
            let right = lines[x.cell + 1].slope * (x.fraction - 1.0) + lines[x.cell + 1].intercept;
            *value += amplitude * (left + (right - left) * x.weight);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_noise_repeats_in_both_directions() {
        let noise = FractalNoise::new(64, [3, 5], 0.5, 1);
        for index in 0..200 {
            let u = random(index, 0, 3);
            let v = random(index, 1, 3);
            assert!((noise.sample(u, v) - noise.sample(u - 1.0, v + 2.0)).abs() < 1e-3);
        }
    }
}
