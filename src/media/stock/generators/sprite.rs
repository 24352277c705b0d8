//! A running ginger cat in six frames, laid out like the site's sprite sheet.

use std::f32::consts::TAU;

use super::paint::length;
use crate::media::{Shape, Texels, Texture};

const WIDTH: i32 = 256;
const HEIGHT: i32 = 32;
const FRAMES: i32 = 6;
/// Shaders step through the sheet by 40/256, which leaves its last 16 columns empty.
const FRAME_WIDTH: i32 = 40;

type Texel = [u8; 4];

const OUTLINE: Texel = [24, 16, 20, 255];
const FUR: Texel = [244, 156, 58, 255];
const DARK_FUR: Texel = [196, 102, 36, 255];
const CREAM: Texel = [255, 238, 208, 255];
const PINK: Texel = [250, 128, 150, 255];
const SCARF: Texel = [40, 176, 196, 255];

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

pub fn running_cat() -> Texture {
    let texel = |index: i32| {
        let (frame, x, y) = (index % WIDTH / FRAME_WIDTH, index % WIDTH % FRAME_WIDTH, index / WIDTH);
        if frame >= FRAMES {
            return [0; 4];
        }
        let at = |dx, dy| cat(x + dx, y + dy, frame as f32 * TAU / FRAMES as f32);
        let outline = || at(-1, 0).or(at(1, 0)).or(at(0, -1)).or(at(0, 1)).map(|_| OUTLINE);
        at(0, 0).or_else(outline).unwrap_or_default()
    };
    let texels = Texels::Rgba8((0..WIDTH * HEIGHT).flat_map(texel).collect());
    Texture {
        shape: Shape::Flat,
        size: [WIDTH as u32, HEIGHT as u32, 1],
        texels,
    }
}

fn cat(x: i32, y: i32, phase: f32) -> Option<Texel> {
    let y = y + (phase.sin() * 1.2).round() as i32;
    if let Some(colour) = head(x - 24, y - 6) {
        return Some(colour);
    }
    let point = [x as f32, y as f32];
    if from_segment(point, [13.0, 16.5], [25.0, 16.5]) < 4.0 {
        return Some(match y {
            19.. => CREAM,
            ..16 if x % 4 == 0 => DARK_FUR,
            _ => FUR,
        });
    }
    for (hip, lag, colour) in [
        (12.0, 0.0, FUR),
        (25.0, 3.0, FUR),
        (14.0, 1.1, DARK_FUR),
        (23.0, 4.1, DARK_FUR),
    ] {
        let (sin, cos) = (0.8 * (phase + lag).cos()).sin_cos();
        let paw = [hip + 7.0 * sin, 18.5 + 7.0 * cos];
        if from_segment(point, [hip, 18.5], paw) < 1.2 {
            return Some(if from_segment(point, paw, [paw[0] + 0.5, paw[1]]) < 1.4 {
                CREAM
            } else {
                colour
            });
        }
    }
    let (bend, tip) = ([6.5, 13.0 + phase.cos()], [4.5, 9.5 + 2.5 * phase.sin()]);
    let in_tail = from_segment(point, [11.0, 15.0], bend).min(from_segment(point, bend, tip)) < 1.2;
    in_tail.then_some(if (x + y) % 4 == 0 { DARK_FUR } else { FUR })
}

fn head(x: i32, y: i32) -> Option<Texel> {
    match HEAD.get(usize::try_from(y).ok()?)?.get(usize::try_from(x).ok()?)? {
        b'f' => Some(FUR),
        b'd' => Some(DARK_FUR),
        b'c' => Some(CREAM),
        b'p' => Some(PINK),
        b's' => Some(SCARF),
        b'#' => Some(OUTLINE),
        _ => None,
    }
}

fn from_segment(point: [f32; 2], from: [f32; 2], to: [f32; 2]) -> f32 {
    let (x, y, dx, dy) = (point[0] - from[0], point[1] - from[1], to[0] - from[0], to[1] - from[1]);
    let along = ((x * dx + y * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
    length(x - along * dx, y - along * dy)
}

#[cfg(test)]
mod tests {
    use super::super::tests::channel;
    use super::*;

    #[test]
    fn six_different_frames_stand_clear_of_each_other() {
        let alpha = channel(&running_cat(), 3);
        let columns = |from: usize, count: usize| -> Vec<f32> {
            alpha
                .chunks(256)
                .flat_map(|row| &row[from..from + count])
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
