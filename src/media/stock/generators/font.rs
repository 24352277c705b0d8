//! The font atlas: Latin-1 in 16 by 16 cells from the top left, with symbols in place of the control codes.
//!
//! Red is coverage. Alpha is 0.5 plus the signed distance to the outline in cell widths, negative inside. Green and
//! blue are that distance's gradient, rightwards and down the file, mapped from -1..1.

use rayon::prelude::*;
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::OutlinePen;
use skrifa::{FontRef, MetadataProvider};

use super::paint::{round_to_u8, square_texture};
use crate::media::{Texels, Texture};

const FONT: &[u8] = include_bytes!("../../../../assets/font/atlas.ttf");
const CELLS_PER_SIDE: usize = 16;
/// The side of one character's cell, in texels.
const CELL_SIZE: usize = 64;
const ATLAS_SIZE: usize = CELLS_PER_SIDE * CELL_SIZE;
/// The font size and the glyph origin of Shadertoy's atlas, in texels. Shaders space their text to match these.
const FONT_SIZE: f32 = 50.0;
const GLYPH_ORIGIN: Point = [17.0, 49.0];
/// The texels by which outlines are grown. Shadertoy's letters have a regular weight, which a browser made synthetic
/// bold.
const EMBOLDENING: f32 = FONT_SIZE / 64.0;
/// The length in texels of the longer side of a symbol in the first two rows.
const SYMBOL_SIZE: f32 = 36.0;
/// The number of straight edges that approximate each Bézier curve.
const EDGES_PER_CURVE: u8 = 3;

/// The symbols that replace the control codes 0 to 31, and 128 to 159.
const SYMBOLS_FROM_0: &str = "⏮⏪⏴⏺⏹⏵⏸⏩⏭♩♪♫♬♭♮♯←↑→↓↔↕↖↗↘↙↺↻★☻🕨🕪";
const SYMBOLS_FROM_128: &str = "αβγδεθλμξπρστφψωΓΔΘΛΠΣΦΨΩ∞ƒ∘∫∂∇√";

type Point = [f32; 2];
/// A straight piece of an outline, from its first point to its second.
type Edge = [Point; 2];
/// The signed distance in texels from each texel of a cell to the glyph's outline, indexed by row and then column.
type DistanceField = [[f32; CELL_SIZE]; CELL_SIZE];

/// Generates the placeholder for Shadertoy's font texture: a 16x16 grid of characters, each with its coverage and its
/// signed distance field.
pub fn atlas() -> Texture {
    let font = FontRef::new(FONT).expect("the built-in font is valid");
    let mut bytes = vec![0; ATLAS_SIZE * ATLAS_SIZE * 4];
    let cell_rows = bytes.par_chunks_mut(ATLAS_SIZE * CELL_SIZE * 4).enumerate();
    cell_rows.for_each(|(row, row_bytes)| {
        let (texels, _) = row_bytes.as_chunks_mut();
        for column in 0..CELLS_PER_SIDE {
            let code = (row * CELLS_PER_SIDE + column) as u8;
            let distances = distance_field(&glyph_edges(&font, code));
            for y in 0..CELL_SIZE {
                for x in 0..CELL_SIZE {
                    texels[y * ATLAS_SIZE + column * CELL_SIZE + x] = encode_texel(&distances, x, y);
                }
            }
        }
    });
    square_texture(ATLAS_SIZE, Texels::Rgba8(bytes))
}

/// Returns the character that the font atlas shows in the cell for `code`: Latin-1, with symbols for the control codes.
fn character_for_code(code: u8) -> Option<char> {
    match code {
        0..32 => SYMBOLS_FROM_0.chars().nth(code.into()),
        128..160 => SYMBOLS_FROM_128.chars().nth(usize::from(code) - 128),
        _ => Some(code.into()),
    }
}

/// Returns the outline of the glyph for character `code` as straight edges, in texels from the top left of its cell.
/// The list is empty if the font has no such glyph.
fn glyph_edges(font: &FontRef, code: u8) -> Vec<Edge> {
    let mut outline = OutlineFlattener::default();
    if let Some(character) = character_for_code(code)
        && let Some(glyph_id) = font.charmap().map(character)
        && let Some(glyph) = font.outline_glyphs().get(glyph_id)
    {
        glyph
            .draw((Size::new(FONT_SIZE), LocationRef::default()), &mut outline)
            .expect("the built-in font is valid");
    }

    // The symbols come from several fonts whose metrics do not agree, so each is scaled and centred by its own bounds.
    let points = outline.edges.as_flattened_mut();
    let mut scale = 1.0;
    let mut origin = GLYPH_ORIGIN;
    if code < 32 {
        let [left, right] = bounds_along(points, 0);
        let [bottom, top] = bounds_along(points, 1);
        scale = SYMBOL_SIZE / (right - left).max(top - bottom);
        origin = [
            (CELL_SIZE as f32 - (left + right) * scale) / 2.0,
            (CELL_SIZE as f32 + (top + bottom) * scale) / 2.0,
        ];
    }
    // The font's y axis points up, and the texture's points down.
    for [x, y] in points {
        *x = origin[0] + *x * scale;
        *y = origin[1] - *y * scale;
    }
    outline.edges
}

/// Returns the lowest and the highest coordinate of `points` along `axis`, which is 0 for x and 1 for y.
fn bounds_along(points: &[Point], axis: usize) -> [f32; 2] {
    let mut min = f32::MAX;
    let mut max = f32::MIN;
    for point in points {
        min = min.min(point[axis]);
        max = max.max(point[axis]);
    }
    [min, max]
}

/// Computes the signed distance from the centre of each texel of a cell to the glyph outline made of `edges`, grown by
/// [`EMBOLDENING`]. The distance is negative inside the glyph, which is decided by the non-zero winding rule.
fn distance_field(edges: &[Edge]) -> DistanceField {
    let texel_centers: [f32; CELL_SIZE] = std::array::from_fn(|index| index as f32 + 0.5);
    texel_centers.map(|y| {
        let mut squared_distances = [(CELL_SIZE * CELL_SIZE) as f32; CELL_SIZE];
        let mut windings = [0; CELL_SIZE];
        for &[from, to] in edges {
            // (dx, dy) is the edge's direction, and (px, py) is a texel's position relative to the edge's start.
            let dx = to[0] - from[0];
            let dy = to[1] - from[1];
            let py = y - from[1];
            let inverse_squared_length = (dx * dx + dy * dy).recip();
            for (nearest, x) in squared_distances.iter_mut().zip(texel_centers) {
                let px = x - from[0];
                let t = ((px * dx + py * dy) * inverse_squared_length).clamp(0.0, 1.0);
                *nearest = nearest.min((px - t * dx).powi(2) + (py - t * dy).powi(2));
            }

            let crosses_row = (from[1] <= y) != (to[1] <= y);
            if crosses_row {
                let first_texel_to_the_right = usize::from(round_to_u8(from[0] + dx * py / dy));
                for winding in windings.iter_mut().skip(first_texel_to_the_right) {
                    *winding += dy.signum() as i32;
                }
            }
        }
        std::array::from_fn(|x| {
            let sign = if windings[x] == 0 { 1.0 } else { -1.0 };
            squared_distances[x].sqrt() * sign - EMBOLDENING
        })
    })
}

/// Returns the RGBA texel at (`x`, `y`) of a glyph's cell: the coverage in red, the gradient of the signed distance in
/// green and blue, and the distance itself in alpha.
fn encode_texel(distances: &DistanceField, x: usize, y: usize) -> [u8; 4] {
    let left = x.saturating_sub(1);
    let right = (x + 1).min(CELL_SIZE - 1);
    let above = y.saturating_sub(1);
    let below = (y + 1).min(CELL_SIZE - 1);

    let coverage = 0.5 - distances[y][x];
    let gradient_x = 0.5 + 0.5 * (distances[y][right] - distances[y][left]) / (right - left) as f32;
    let gradient_y = 0.5 + 0.5 * (distances[below][x] - distances[above][x]) / (below - above) as f32;
    let distance = 0.5 + distances[y][x] / CELL_SIZE as f32;
    [coverage, gradient_x, gradient_y, distance].map(|value| round_to_u8(value * 255.0))
}

/// Receives a glyph's outline from the font library, and collects it as straight edges.
#[derive(Default)]
struct OutlineFlattener {
    edges: Vec<Edge>,
    /// The first point of the current contour.
    contour_start: Point,
    /// The point at which the next edge starts.
    current: Point,
}

impl OutlineFlattener {
    /// Approximates the Bézier curve with these `control_points` by straight edges, and adds them to the outline. The
    /// points on the curve are found with de Casteljau's algorithm.
    fn add_curve<const N: usize>(&mut self, control_points: [Point; N]) {
        for step in 1..=EDGES_PER_CURVE {
            let t = f32::from(step) / f32::from(EDGES_PER_CURVE);
            let mut points = control_points;
            for count in (1..N).rev() {
                for index in 0..count {
                    points[index] = [0, 1].map(|axis| points[index][axis] * (1.0 - t) + points[index + 1][axis] * t);
                }
            }
            let [x, y] = points[0];
            self.line_to(x, y);
        }
    }
}

impl OutlinePen for OutlineFlattener {
    fn move_to(&mut self, x: f32, y: f32) {
        self.contour_start = [x, y];
        self.current = [x, y];
    }

    /// Adds an edge from the current point to (`x`, `y`), unless it would have no length.
    fn line_to(&mut self, x: f32, y: f32) {
        if self.current != [x, y] {
            self.edges.push([self.current, [x, y]]);
            self.current = [x, y];
        }
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        self.add_curve([self.current, [cx, cy], [x, y]]);
    }

    fn curve_to(&mut self, cx0: f32, cy0: f32, cx1: f32, cy1: f32, x: f32, y: f32) {
        self.add_curve([self.current, [cx0, cy0], [cx1, cy1], [x, y]]);
    }

    fn close(&mut self) {
        self.line_to(self.contour_start[0], self.contour_start[1]);
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::texel_bytes;
    use super::*;

    /// Returns texel (`x`, `y`) of the cell for character `code`.
    fn texel(atlas: &Texture, code: u8, x: usize, y: usize) -> [u8; 4] {
        let column = usize::from(code % 16);
        let row = usize::from(code / 16);
        texel_bytes(atlas).as_chunks().0[(row * CELL_SIZE + y) * ATLAS_SIZE + column * CELL_SIZE + x]
    }

    /// Returns the left, top, right and bottom of the covered texels in the cell for `code`, or `None` if it is blank.
    fn ink_bounds(atlas: &Texture, code: u8) -> Option<[usize; 4]> {
        (0..CELL_SIZE * CELL_SIZE)
            .map(|index| {
                [
                    index % CELL_SIZE,
                    index / CELL_SIZE,
                    index % CELL_SIZE,
                    index / CELL_SIZE,
                ]
            })
            .filter(|&[x, y, ..]| texel(atlas, code, x, y)[0] > 127)
            .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
    }

    #[test]
    fn glyphs_sit_where_shaders_look_for_them() {
        let atlas = atlas();
        let blank: Vec<u8> = (0..=255).filter(|&code| ink_bounds(&atlas, code).is_none()).collect();
        assert_eq!(blank, [b' ', 127, 160]);
        for code in (b'0'..=b'9').chain(b'A'..=b'Z').chain(b'a'..=b'z') {
            // Most shaders show only the middle half of a cell.
            let [left, _, right, _] = ink_bounds(&atlas, code).unwrap();
            assert!(left >= 16 && right < 48, "{} spans {left}..{right}", char::from(code));
        }
        let [_, top, _, bottom] = ink_bounds(&atlas, b'H').unwrap();
        assert!((12..=13).contains(&top) && bottom == 49, "H spans {top}..{bottom}");
        assert!(ink_bounds(&atlas, b'_').unwrap()[1] > 49);
    }

    #[test]
    fn alpha_is_a_distance_and_green_and_blue_point_away_from_the_ink() {
        let atlas = atlas();
        let [red, _, _, alpha] = texel(&atlas, b'|', 32, 32);
        assert!(red == 255 && alpha < 125);
        let near = texel(&atlas, b'|', 40, 32);
        let far = texel(&atlas, b'|', 56, 32);
        assert!(
            (far[3] - near[3]).abs_diff(64) <= 1,
            "a quarter of a cell is a quarter of the range"
        );
        assert_eq!(far[..3], [0, 255, 128]);
        assert_eq!(texel(&atlas, b'|', 8, 32)[..3], [0, 0, 128]);
        assert_eq!(texel(&atlas, b'-', 32, 56)[..3], [0, 128, 255]);
        assert_eq!(texel(&atlas, b' ', 32, 32), [0, 128, 128, 255]);
        assert!(
            texel_bytes(&atlas)
                .chunks(4)
                .all(|texel| (texel[0] > 127) == (texel[3] < 128) || texel[0].abs_diff(128) < 2)
        );
    }
}
