//! The font atlas: Latin-1 in 16 by 16 cells from the top left, with symbols in place of the control codes.
//!
//! Red is coverage. Alpha is 0.5 plus the distance to the outline in cell widths, negative inside. Green and blue are
//! that distance's gradient, rightwards and down the file, mapped from -1..1.

use rayon::prelude::*;
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::OutlinePen;
use skrifa::{FontRef, MetadataProvider};

use super::paint::{byte, square};
use crate::media::{Texels, Texture};

const FONT: &[u8] = include_bytes!("../../../../assets/font/atlas.ttf");
const CELL: usize = 64;
const SIDE: usize = 16 * CELL;
/// The size and pen position that the site's atlas was drawn with, in texels. Shaders space their text to suit.
const EM: f32 = 50.0;
const PEN: Point = [17.0, 49.0];
/// The site's letters are a regular weight, thickened by a browser to pass for bold.
const THICKENING: f32 = EM / 64.0;
/// The longer side of a symbol in the first two rows.
const SYMBOL_SIZE: f32 = 36.0;
const CURVE_STEPS: u8 = 3;

const SYMBOLS_FROM_0: &str = "⏮⏪⏴⏺⏹⏵⏸⏩⏭♩♪♫♬♭♮♯←↑→↓↔↕↖↗↘↙↺↻★☻🕨🕪";
const SYMBOLS_FROM_128: &str = "αβγδεθλμξπρστφψωΓΔΘΛΠΣΦΨΩ∞ƒ∘∫∂∇√";

type Point = [f32; 2];
type Distances = [[f32; CELL]; CELL];

pub fn atlas() -> Texture {
    let font = FontRef::new(FONT).expect("the built-in font is valid");
    let mut bytes = vec![0; SIDE * SIDE * 4];
    bytes
        .par_chunks_mut(SIDE * CELL * 4)
        .enumerate()
        .for_each(|(row, bytes)| {
            let texels = bytes.as_chunks_mut().0;
            for column in 0..16 {
                let distances = distances(&edges(&font, (row * 16 + column) as u8));
                for (x, y) in (0..CELL * CELL).map(|index| (index % CELL, index / CELL)) {
                    texels[y * SIDE + column * CELL + x] = encode(&distances, x, y);
                }
            }
        });
    square(SIDE, Texels::Rgba8(bytes))
}

fn character(code: u8) -> Option<char> {
    match code {
        0..32 => SYMBOLS_FROM_0.chars().nth(code.into()),
        128..160 => SYMBOLS_FROM_128.chars().nth(usize::from(code) - 128),
        _ => Some(code.into()),
    }
}

/// A cell's outline as straight edges, in texels from its top left.
fn edges(font: &FontRef, code: u8) -> Vec<[Point; 2]> {
    let mut outline = Outline::default();
    let id = character(code).and_then(|character| font.charmap().map(character));
    if let Some(glyph) = id.and_then(|id| font.outline_glyphs().get(id)) {
        glyph
            .draw((Size::new(EM), LocationRef::default()), &mut outline)
            .expect("the built-in font is valid");
    }
    let points = outline.edges.as_flattened_mut();
    let [(left, right), (bottom, top)] = [0, 1].map(|axis| {
        points.iter().fold((f32::MAX, f32::MIN), |(low, high), point| {
            (low.min(point[axis]), high.max(point[axis]))
        })
    });
    // The symbols come from several fonts, so their own metrics do not agree.
    let (scale, origin) = if code < 32 {
        let scale = SYMBOL_SIZE / (right - left).max(top - bottom);
        (
            scale,
            [
                (CELL as f32 - (left + right) * scale) / 2.0,
                (CELL as f32 + (top + bottom) * scale) / 2.0,
            ],
        )
    } else {
        (1.0, PEN)
    };
    points
        .iter_mut()
        .for_each(|[x, y]| (*x, *y) = (origin[0] + *x * scale, origin[1] - *y * scale));
    outline.edges
}

fn distances(edges: &[[Point; 2]]) -> Distances {
    let centres: [f32; CELL] = std::array::from_fn(|index| index as f32 + 0.5);
    centres.map(|y| {
        let mut squares = [(CELL * CELL) as f32; CELL];
        let mut windings = [0; CELL];
        for &[from, to] in edges {
            let (dx, dy, py) = (to[0] - from[0], to[1] - from[1], y - from[1]);
            let inverse = (dx * dx + dy * dy).recip();
            for (nearest, x) in squares.iter_mut().zip(centres) {
                let px = x - from[0];
                let along = ((px * dx + py * dy) * inverse).clamp(0.0, 1.0);
                *nearest = nearest.min((px - along * dx).powi(2) + (py - along * dy).powi(2));
            }
            if (from[1] <= y) != (to[1] <= y) {
                let first_beyond = usize::from(byte(from[0] + dx * py / dy));
                windings
                    .iter_mut()
                    .skip(first_beyond)
                    .for_each(|winding| *winding += dy.signum() as i32);
            }
        }
        std::array::from_fn(|x| squares[x].sqrt() * if windings[x] == 0 { 1.0 } else { -1.0 } - THICKENING)
    })
}

fn encode(distances: &Distances, x: usize, y: usize) -> [u8; 4] {
    let around = |index: usize| (index.saturating_sub(1), (index + 1).min(CELL - 1));
    let ((left, right), (above, below)) = (around(x), around(y));
    [
        0.5 - distances[y][x],
        0.5 + 0.5 * (distances[y][right] - distances[y][left]) / (right - left) as f32,
        0.5 + 0.5 * (distances[below][x] - distances[above][x]) / (below - above) as f32,
        0.5 + distances[y][x] / CELL as f32,
    ]
    .map(|value| byte(value * 255.0))
}

#[derive(Default)]
struct Outline {
    edges: Vec<[Point; 2]>,
    start: Point,
    pen: Point,
}

impl Outline {
    /// Flattens a Bézier curve by de Casteljau's construction.
    fn curve<const N: usize>(&mut self, controls: [Point; N]) {
        for step in 1..=CURVE_STEPS {
            let t = f32::from(step) / f32::from(CURVE_STEPS);
            let mut points = controls;
            for index in (1..N).rev().flat_map(|count| 0..count) {
                points[index] = [0, 1].map(|axis| points[index][axis] * (1.0 - t) + points[index + 1][axis] * t);
            }
            self.line_to(points[0][0], points[0][1]);
        }
    }
}

impl OutlinePen for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        (self.start, self.pen) = ([x, y], [x, y]);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        if self.pen != [x, y] {
            self.edges.push([self.pen, [x, y]]);
            self.pen = [x, y];
        }
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        self.curve([self.pen, [cx, cy], [x, y]]);
    }

    fn curve_to(&mut self, cx0: f32, cy0: f32, cx1: f32, cy1: f32, x: f32, y: f32) {
        self.curve([self.pen, [cx0, cy0], [cx1, cy1], [x, y]]);
    }

    fn close(&mut self) {
        self.line_to(self.start[0], self.start[1]);
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::bytes;
    use super::*;

    fn texel(atlas: &Texture, code: u8, x: usize, y: usize) -> [u8; 4] {
        let (column, row) = (usize::from(code % 16), usize::from(code / 16));
        bytes(atlas).as_chunks().0[(row * CELL + y) * SIDE + column * CELL + x]
    }

    /// The left, top, right and bottom of a cell's ink.
    fn ink(atlas: &Texture, code: u8) -> Option<[usize; 4]> {
        (0..CELL * CELL)
            .map(|index| [index % CELL, index / CELL, index % CELL, index / CELL])
            .filter(|&[x, y, ..]| texel(atlas, code, x, y)[0] > 127)
            .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
    }

    #[test]
    fn glyphs_sit_where_shaders_look_for_them() {
        let atlas = atlas();
        let blank: Vec<u8> = (0..=255).filter(|&code| ink(&atlas, code).is_none()).collect();
        assert_eq!(blank, [b' ', 127, 160]);
        for code in (b'0'..=b'9').chain(b'A'..=b'Z').chain(b'a'..=b'z') {
            // Most shaders show only the middle half of a cell.
            let [left, _, right, _] = ink(&atlas, code).unwrap();
            assert!(left >= 16 && right < 48, "{} spans {left}..{right}", char::from(code));
        }
        let [_, top, _, bottom] = ink(&atlas, b'H').unwrap();
        assert!((12..=13).contains(&top) && bottom == 49, "H spans {top}..{bottom}");
        assert!(ink(&atlas, b'_').unwrap()[1] > 49);
    }

    #[test]
    fn alpha_is_a_distance_and_green_and_blue_point_away_from_the_ink() {
        let atlas = atlas();
        let [red, _, _, alpha] = texel(&atlas, b'|', 32, 32);
        assert!(red == 255 && alpha < 125);
        let (near, far) = (texel(&atlas, b'|', 40, 32), texel(&atlas, b'|', 56, 32));
        assert!(
            (far[3] - near[3]).abs_diff(64) <= 1,
            "a quarter of a cell is a quarter of the range"
        );
        assert_eq!(far[..3], [0, 255, 128]);
        assert_eq!(texel(&atlas, b'|', 8, 32)[..3], [0, 0, 128]);
        assert_eq!(texel(&atlas, b'-', 32, 56)[..3], [0, 128, 255]);
        assert_eq!(texel(&atlas, b' ', 32, 32), [0, 128, 128, 255]);
        assert!(
            bytes(&atlas)
                .chunks(4)
                .all(|texel| (texel[0] > 127) == (texel[3] < 128) || texel[0].abs_diff(128) < 2)
        );
    }
}
