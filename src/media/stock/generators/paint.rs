//! Colours, soft-edged shapes and the loop that turns a function of position into texels.

use std::ops::{Add, Mul};

use rayon::prelude::*;

use crate::media::{Shape, Texels, Texture};

/// A colour as it is stored, from 0 to 255.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rgb(pub [f32; 3]);

pub const fn rgb(red: u8, green: u8, blue: u8) -> Rgb {
    Rgb([red as f32, green as f32, blue as f32])
}

impl Rgb {
    /// Covers this colour with another. The amount is clamped to 0..1.
    pub fn mix(self, other: Rgb, amount: f32) -> Rgb {
        let amount = amount.clamp(0.0, 1.0);
        self * (1.0 - amount) + other * amount
    }

    pub fn opaque(self) -> [u8; 4] {
        let [red, green, blue] = self.0;
        [byte(red), byte(green), byte(blue), 255]
    }
}

impl Add for Rgb {
    type Output = Rgb;

    fn add(self, other: Rgb) -> Rgb {
        Rgb([self.0[0] + other.0[0], self.0[1] + other.0[1], self.0[2] + other.0[2]])
    }
}

impl Mul<f32> for Rgb {
    type Output = Rgb;

    fn mul(self, factor: f32) -> Rgb {
        Rgb([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}

/// Rounds and saturates.
pub fn byte(value: f32) -> u8 {
    (value + 0.5) as u8
}

/// Splits a number into its floor and the rest. On baseline x86-64, `f32::floor` is a slow library call.
pub fn split(value: f32) -> (i32, f32) {
    let truncated = value as i32;
    let whole = truncated - i32::from(value < truncated as f32);
    (whole, value - whole as f32)
}

/// Numbers the repeats of a pattern, and gives the offset from the middle of the nearest.
pub fn repeat(value: f32, period: f32) -> (i32, f32) {
    let (index, rest) = split(value / period + 0.5);
    (index, (rest - 0.5) * period)
}

pub fn length(x: f32, y: f32) -> f32 {
    (x * x + y * y).sqrt()
}

/// Eases from 0 at `from` to 1 at `to`, which may be in either order.
pub fn smooth(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// How much of a pixel `blur` wide is covered by a stripe that reaches `half` to each side of zero.
pub fn stripe(offset: f32, half: f32, blur: f32) -> f32 {
    ((half - offset.abs()) / blur + 0.5)
        .min(2.0 * half / blur)
        .clamp(0.0, 1.0)
}

/// A gradient through evenly spaced colours, from 0 to 1.
pub fn ramp(colours: &[Rgb], position: f32) -> Rgb {
    let scaled = position.clamp(0.0, 1.0) * (colours.len() - 1) as f32;
    let index = (scaled as usize).min(colours.len() - 2);
    colours[index].mix(colours[index + 1], scaled - index as f32)
}

/// Paints square layers from a function of the layer and the texel's centre, with (0, 0) at the top left.
pub fn layers(side: usize, count: usize, colour: impl Fn(usize, f32, f32) -> Rgb + Sync) -> Vec<u8> {
    let step = 1.0 / side as f32;
    let mut bytes = vec![0; side * side * count * 4];
    bytes.par_chunks_mut(side * 4).enumerate().for_each(|(row, bytes)| {
        let (layer, v) = (row / side, ((row % side) as f32 + 0.5) * step);
        for (x, texel) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
            *texel = colour(layer, (x as f32 + 0.5) * step, v).opaque();
        }
    });
    bytes
}

pub fn picture(side: usize, colour: impl Fn(f32, f32) -> Rgb + Sync) -> Texture {
    square(side, Texels::Rgba8(layers(side, 1, |_, u, v| colour(u, v))))
}

pub fn gray_picture(side: usize, level: impl Fn(f32, f32) -> f32 + Sync) -> Texture {
    let bytes = layers(side, 1, |_, u, v| Rgb([level(u, v); 3]));
    square(side, Texels::Gray8(bytes.into_iter().step_by(4).collect()))
}

pub fn square(side: usize, texels: Texels) -> Texture {
    Texture {
        shape: Shape::Flat,
        size: [side as u32, side as u32, 1],
        texels,
    }
}
