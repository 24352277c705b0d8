//! Voronoi (cellular) patterns that tile over the unit square.

use super::hash::random;
use super::paint::{fract, length};

/// A tileable Voronoi pattern, with one randomly placed site in each square of a grid.
pub struct Voronoi {
    /// The number of grid squares along each side.
    grid_size: usize,
    /// The sites, row by row. Two extra rows and columns repeat the first ones, so that lookups need no modulo.
    sites: Vec<Site>,
}

#[derive(Clone, Copy)]
struct Site {
    /// The position of this point within its grid square, from 0 to 1.
    position: [f32; 2],
    random: f32,
}

/// Where a point is in a Voronoi pattern. Lengths are in grid squares.
pub struct VoronoiSample {
    /// The vector from the nearest site to the point.
    pub offset: [f32; 2],
    /// The distance to the nearest site (F1).
    pub distance: f32,
    /// How much farther away the second nearest site is (F2 - F1). It is zero on the border between two cells.
    pub border_distance: f32,
    /// A random number from 0 to 1 that is constant over the cell.
    pub random: f32,
}

impl Voronoi {
    /// Scatters `grid_size` by `grid_size` sites over the unit square, one in each grid square.
    pub fn new(grid_size: usize, seed: u32) -> Self {
        let mut sites = Vec::new();
        for row in 0..grid_size + 2 {
            for column in 0..grid_size + 2 {
                let x = (column % grid_size) as i32;
                let y = (row % grid_size) as i32;
                sites.push(Site {
                    position: [0.1 + 0.8 * random(x, y, seed), 0.1 + 0.8 * random(x, y, !seed)],
                    random: random(x, !y, seed),
                });
            }
        }
        Self { grid_size, sites }
    }

    /// Finds the two sites nearest to (`u`, `v`) among the surrounding 3x3 grid squares, and describes the point's
    /// position in its Voronoi cell. The pattern repeats with a period of 1.
    #[inline]
    pub fn sample(&self, u: f32, v: f32) -> VoronoiSample {
        let (left, x) = self.locate_neighborhood(u);
        let (top, y) = self.locate_neighborhood(v);
        let site_at = |column: usize, row: usize| self.sites[(top + row) * (self.grid_size + 2) + left + column];
        let offset_from_site = |column: usize, row: usize| {
            let [site_x, site_y] = site_at(column, row).position;
            [x - column as f32 - site_x, y - row as f32 - site_y]
        };

        // Each key is a squared distance whose four lowest bits are replaced by the row and the column. Positive floats
        // sort as their bits do, so the search needs no branches.
        let mut nearest_key = u32::MAX;
        let mut second_key = u32::MAX;
        for row in 0..3 {
            for column in 0..3 {
                let [dx, dy] = offset_from_site(column, row);
                let key = (dx * dx + dy * dy).to_bits() & !0b1111 | (row * 4 + column) as u32;
                second_key = second_key.min(nearest_key.max(key));
                nearest_key = nearest_key.min(key);
            }
        }

        let column = nearest_key as usize & 0b11;
        let row = nearest_key as usize >> 2 & 0b11;
        let offset = offset_from_site(column, row);
        let distance = length(offset[0], offset[1]);
        VoronoiSample {
            offset,
            distance,
            border_distance: f32::from_bits(second_key).sqrt() - distance,
            random: site_at(column, row).random,
        }
    }

    /// Returns the first of the three grid squares to search along one axis for a texture `coordinate`, and the point's
    /// position relative to that square. The position is from 1 to 2, because the point is in the middle square.
    #[inline]
    fn locate_neighborhood(&self, coordinate: f32) -> (usize, f32) {
        let scaled = fract(coordinate) * self.grid_size as f32;
        let first_square = (scaled as usize).min(self.grid_size - 1);
        (first_square, scaled - first_square as f32 + 1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pattern_repeats_in_both_directions() {
        let voronoi = Voronoi::new(7, 2);
        for index in 0..200 {
            let u = random(index, 0, 3);
            let v = random(index, 1, 3);
            assert!((voronoi.sample(u, v).distance - voronoi.sample(u - 1.0, v + 2.0).distance).abs() < 1e-3);
        }
    }
}
