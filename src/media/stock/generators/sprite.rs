//! A running ginger cat in six frames, laid out like Shadertoy's "Nyancat" sprite sheet.

use std::f32::consts::TAU;

use super::paint::length;
use crate::media::{Texels, Texture};

const WIDTH: i32 = 256;
const HEIGHT: i32 = 32;
const FRAME_COUNT: i32 = 6;
/// The width of one frame. Shaders step through the sheet by 40/256, which leaves its last 16 columns empty.
const FRAME_WIDTH: i32 = 40;

type Texel = [u8; 4];
/// A position in texels from the top left of a frame.
type Point = [f32; 2];

const TRANSPARENT: Texel = [0; 4];
const OUTLINE: Texel = [24, 16, 20, 255];
const FUR: Texel = [244, 156, 58, 255];
const DARK_FUR: Texel = [196, 102, 36, 255];
const CREAM: Texel = [255, 238, 208, 255];
const PINK: Texel = [250, 128, 150, 255];
const SCARF: Texel = [40, 176, 196, 255];

/// The cat's head as pixel art. [`head_texel`] gives the colour of each character.
#[rustfmt::skip]
const HEAD: [&[u8; 11]; 11] = [
    b" f       f ",
    b" ff     ff ",
    b" fpf   fpf ",
    b" fffdfdfff ",
    b"fffffffffff",
    b"fff#fff#fff",
    b"dff#fff#ffd",
    b"fffccpccfff",
    b" ffc#c#cff ",
    b"sssccccc   ",
    b" ssssssss  ",
];

struct Leg {
    hip_x: f32,
    /// The angle by which this leg's swing is ahead in the run cycle.
    phase_offset: f32,
    color: Texel,
}

/// The cat's legs, with the two on the near side first.
#[rustfmt::skip]
const LEGS: [Leg; 4] = [
    Leg { hip_x: 12.0, phase_offset: 0.0, color: FUR },
    Leg { hip_x: 25.0, phase_offset: 3.0, color: FUR },
    Leg { hip_x: 14.0, phase_offset: 1.1, color: DARK_FUR },
    Leg { hip_x: 23.0, phase_offset: 4.1, color: DARK_FUR },
];

/// Generates a sprite sheet with six frames of a running cat side by side, on a transparent background.
pub fn running_cat() -> Texture {
    let mut bytes = Vec::new();
    for y in 0..HEIGHT {
        for x in 0..WIDTH {
            bytes.extend(outlined_texel(x / FRAME_WIDTH, x % FRAME_WIDTH, y));
        }
    }
    Texture::flat([WIDTH as u32, HEIGHT as u32], Texels::Rgba8(bytes))
}

/// Returns texel (`x`, `y`) of one `frame` of the cat's sprite sheet. Empty texels next to the cat form its outline.
fn outlined_texel(frame: i32, x: i32, y: i32) -> Texel {
    if frame >= FRAME_COUNT {
        return TRANSPARENT;
    }
    let phase = frame as f32 * TAU / FRAME_COUNT as f32;
    if let Some(color) = cat_texel(x, y, phase) {
        return color;
    }
    let neighbors = [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]];
    let touches_cat = neighbors.into_iter().any(|[x, y]| cat_texel(x, y, phase).is_some());
    if touches_cat { OUTLINE } else { TRANSPARENT }
}

/// Returns the colour of the cat's head, body, legs or tail at texel (`x`, `y`), or `None` if the cat does not cover
/// it. `phase` is the angle within the run cycle.
fn cat_texel(x: i32, y: i32, phase: f32) -> Option<Texel> {
    // The whole cat bobs up and down.
    let y = y + (phase.sin() * 1.2).round() as i32;
    if let Some(color) = head_texel(x - 24, y - 6) {
        return Some(color);
    }

    let point = [x as f32, y as f32];
    let is_body = distance_to_segment(point, [13.0, 16.5], [25.0, 16.5]) < 4.0;
    if is_body {
        // The belly is pale, and the back is striped.
        return Some(match y {
            19.. => CREAM,
            ..16 if x % 4 == 0 => DARK_FUR,
            _ => FUR,
        });
    }

    for leg in LEGS {
        let swing = 0.8 * (phase + leg.phase_offset).cos();
        let (sin, cos) = swing.sin_cos();
        let paw = [leg.hip_x + 7.0 * sin, 18.5 + 7.0 * cos];
        if distance_to_segment(point, [leg.hip_x, 18.5], paw) < 1.2 {
            let is_paw = distance_to_segment(point, paw, [paw[0] + 0.5, paw[1]]) < 1.4;
            return Some(if is_paw { CREAM } else { leg.color });
        }
    }

    let bend = [6.5, 13.0 + phase.cos()];
    let tip = [4.5, 9.5 + 2.5 * phase.sin()];
    let from_tail = distance_to_segment(point, [11.0, 15.0], bend).min(distance_to_segment(point, bend, tip));
    let tail_color = if (x + y) % 4 == 0 { DARK_FUR } else { FUR };
    (from_tail < 1.2).then_some(tail_color)
}

/// Returns the colour at (`x`, `y`) in the pixel art of the cat's head, or `None` if that is blank or out of bounds.
fn head_texel(x: i32, y: i32) -> Option<Texel> {
    let row = HEAD.get(usize::try_from(y).ok()?)?;
    match row.get(usize::try_from(x).ok()?)? {
        b'f' => Some(FUR),
        b'd' => Some(DARK_FUR),
        b'c' => Some(CREAM),
        b'p' => Some(PINK),
        b's' => Some(SCARF),
        b'#' => Some(OUTLINE),
        _ => None,
    }
}

/// Returns the distance from `point` to the line segment between `from` and `to`.
fn distance_to_segment(point: Point, from: Point, to: Point) -> f32 {
    let x = point[0] - from[0];
    let y = point[1] - from[1];
    let dx = to[0] - from[0];
    let dy = to[1] - from[1];
    let t = ((x * dx + y * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
    length(x - t * dx, y - t * dy)
}

#[cfg(test)]
mod tests {
    use super::super::tests::channel_values;
    use super::*;

    #[test]
    fn the_six_frames_differ_and_do_not_touch() {
        let alpha = channel_values(&running_cat(), 3);
        let columns = |first: usize, count: usize| -> Vec<f32> {
            alpha
                .chunks(256)
                .flat_map(|row| &row[first..first + count])
                .copied()
                .collect()
        };
        for frame in 0..6 {
            let opaque = columns(frame * 40, 40).iter().filter(|&&alpha| alpha == 255.0).count();
            assert!((300..700).contains(&opaque));
            assert!((0..frame).all(|other| columns(other * 40, 40) != columns(frame * 40, 40)));
            assert!(!columns(frame * 40, 1).contains(&255.0) && !columns(frame * 40 + 39, 1).contains(&255.0));
        }
        assert!(!columns(240, 16).contains(&255.0));
    }
}
