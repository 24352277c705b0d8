//! Colours, antialiased shapes, and the loop that turns a function of position into texels.

use std::ops::{Add, Mul};

use rayon::prelude::*;

use crate::media::{Texels, Texture};

/// An sRGB colour with components from 0 to 255. Larger values are clipped when the colour is stored.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rgb(pub [f32; 3]);

pub const fn rgb(red: u8, green: u8, blue: u8) -> Rgb {
    Rgb([red as f32, green as f32, blue as f32])
}

impl Rgb {
    /// Blends linearly from this colour to `other`. `amount` is clamped to the range from 0 to 1.
    pub fn mix(self, other: Rgb, amount: f32) -> Rgb {
        let amount = amount.clamp(0.0, 1.0);
        self * (1.0 - amount) + other * amount
    }

    /// Returns this colour as an opaque 8-bit RGBA texel.
    pub fn to_rgba8(self) -> [u8; 4] {
        let [red, green, blue] = self.0;
        [round_to_u8(red), round_to_u8(green), round_to_u8(blue), 255]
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

/// Rounds `value` to the nearest integer, and clamps it to the range from 0 to 255.
pub fn round_to_u8(value: f32) -> u8 {
    (value + 0.5) as u8
}

/// Returns the floor of `value` and its fractional part. It avoids `f32::floor`, which is a slow library call on
/// baseline x86-64.
pub fn floor_and_fract(value: f32) -> (i32, f32) {
    let truncated = value as i32;
    let floor = truncated - i32::from(value < truncated as f32);
    (floor, value - floor as f32)
}

/// Returns `value` minus its floor, like GLSL's `fract`. The result is never negative.
pub fn fract(value: f32) -> f32 {
    let (_, fraction) = floor_and_fract(value);
    fraction
}

/// Returns the index of the repetition that contains `position`, in a pattern that repeats every `period`. Repetition 0
/// is centred on zero.
pub fn repeat_index(position: f32, period: f32) -> i32 {
    let (index, _) = floor_and_fract(position / period + 0.5);
    index
}

/// Returns the signed offset of `position` from the centre of the nearest repetition, in a pattern that repeats every
/// `period`. One repetition is centred on zero.
pub fn repeat_offset(position: f32, period: f32) -> f32 {
    (fract(position / period + 0.5) - 0.5) * period
}

/// Returns the length of the 2D vector (`x`, `y`).
pub fn length(x: f32, y: f32) -> f32 {
    (x * x + y * y).sqrt()
}

/// Eases from 0 where `value` is `from` to 1 where it is `to`, like GLSL's `smoothstep`. `from` may be greater than
/// `to`.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Returns the antialiased coverage, from 0 to 1, of a stripe that extends `half_width` to each side of zero. The pixel
/// is centred on `offset`, and is `pixel_size` wide.
pub fn stripe(offset: f32, half_width: f32, pixel_size: f32) -> f32 {
    let edge_coverage = (half_width - offset.abs()) / pixel_size + 0.5;
    // A stripe that is thinner than a pixel cannot cover all of it.
    let max_coverage = 2.0 * half_width / pixel_size;
    edge_coverage.min(max_coverage).clamp(0.0, 1.0)
}

/// Returns the colour at `position`, from 0 to 1, in a gradient through two or more evenly spaced `colors`.
pub fn gradient(colors: &[Rgb], position: f32) -> Rgb {
    let scaled = position.clamp(0.0, 1.0) * (colors.len() - 1) as f32;
    let index = (scaled as usize).min(colors.len() - 2);
    colors[index].mix(colors[index + 1], scaled - index as f32)
}

/// Paints `layer_count` square images of `side` texels in parallel, and returns their RGBA bytes. `color_at` receives
/// the layer and the (u, v) coordinates of a texel's centre, with (0, 0) at the top left.
pub fn paint_layers(side: usize, layer_count: usize, color_at: impl Fn(usize, f32, f32) -> Rgb + Sync) -> Vec<u8> {
    let texel_size = 1.0 / side as f32;
    let mut bytes = vec![0; side * side * layer_count * 4];
    bytes.par_chunks_mut(side * 4).enumerate().for_each(|(row, row_bytes)| {
        let layer = row / side;
        let v = ((row % side) as f32 + 0.5) * texel_size;
        let (texels, _) = row_bytes.as_chunks_mut();
        for (x, texel) in texels.iter_mut().enumerate() {
            let u = (x as f32 + 0.5) * texel_size;
            *texel = color_at(layer, u, v).to_rgba8();
        }
    });
    bytes
}

/// Paints a square, opaque RGBA texture by calling `color_at` with the (u, v) coordinates of each texel.
pub fn paint_rgba(side: usize, color_at: impl Fn(f32, f32) -> Rgb + Sync) -> Texture {
    let bytes = paint_layers(side, 1, |_, u, v| color_at(u, v));
    square_texture(side, Texels::Rgba8(bytes))
}

/// Paints a square texture with one channel by calling `level_at` with the (u, v) coordinates of each texel. The levels
/// go from 0 to 255.
pub fn paint_gray(side: usize, level_at: impl Fn(f32, f32) -> f32 + Sync) -> Texture {
    let rgba = paint_layers(side, 1, |_, u, v| Rgb([level_at(u, v); 3]));
    let red = rgba.into_iter().step_by(4).collect();
    square_texture(side, Texels::Gray8(red))
}

pub fn square_texture(side: usize, texels: Texels) -> Texture {
    Texture::flat([side as u32; 2], texels)
}
