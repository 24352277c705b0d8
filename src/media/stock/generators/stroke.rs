//! Paints video frames from shaded 2D capsules over a background.

use rayon::prelude::*;

use super::paint::{Rgb, length};
use crate::media::{Texels, Texture};

/// A position in frame heights from the centre of the frame, with y up.
pub type Point = [f32; 2];

/// A thick line with round ends (a capsule), which is shaded like a tube that is lit from the top left.
pub struct Stroke {
    from: Point,
    to: Point,
    radius: f32,
    color: Rgb,
}

impl Stroke {
    pub fn line(from: Point, to: Point, radius: f32, color: Rgb) -> Self {
        Self {
            from,
            to,
            radius,
            color,
        }
    }

    /// Creates a stroke of zero length, which is painted as a shaded ball.
    pub fn disc(center: Point, radius: f32, color: Rgb) -> Self {
        Self::line(center, center, radius, color)
    }

    /// Returns whether `coordinate` is within the stroke's bounding box along `axis`, which is 0 for x and 1 for y.
    fn spans(&self, axis: usize, coordinate: f32) -> bool {
        let min = self.from[axis].min(self.to[axis]) - self.radius;
        let max = self.from[axis].max(self.to[axis]) + self.radius;
        (min..=max).contains(&coordinate)
    }

    /// Returns the colour at `point` after this stroke is painted over `background`. The stroke's edge is antialiased
    /// over `pixel_size`.
    fn paint_over(&self, background: Rgb, point: Point, pixel_size: f32) -> Rgb {
        let x = point[0] - self.from[0];
        let y = point[1] - self.from[1];
        let dx = self.to[0] - self.from[0];
        let dy = self.to[1] - self.from[1];
        // Find the offset from the nearest point on the stroke's centre line.
        let t = ((x * dx + y * dy) / (dx * dx + dy * dy).max(1e-9)).clamp(0.0, 1.0);
        let offset_x = x - t * dx;
        let offset_y = y - t * dy;

        let light = 0.85 + 0.18 * (offset_y - offset_x) / self.radius;
        let coverage = (self.radius - length(offset_x, offset_y)) / pixel_size;
        background.mix(self.color * light, coverage)
    }
}

/// Paints an opaque video frame of the given size. `background` gives the colour at each point, and `strokes` are
/// painted over it in order.
pub fn paint_frame(size: [u32; 2], strokes: &[Stroke], background: impl Fn(Point) -> Rgb + Sync) -> Texture {
    let [width, height] = size;
    let pixel_size = 1.0 / height as f32;
    let mut bytes = vec![0; (width * height * 4) as usize];
    let rows = bytes.par_chunks_mut(width as usize * 4).enumerate();
    rows.for_each(|(row, row_bytes)| {
        let y = 0.5 - (row as f32 + 0.5) * pixel_size;
        let strokes_in_row: Vec<_> = strokes.iter().filter(|stroke| stroke.spans(1, y)).collect();
        let (texels, _) = row_bytes.as_chunks_mut();
        for (column, texel) in texels.iter_mut().enumerate() {
            let x = (column as f32 + 0.5 - width as f32 / 2.0) * pixel_size;
            let mut color = background([x, y]);
            for stroke in &strokes_in_row {
                if stroke.spans(0, x) {
                    color = stroke.paint_over(color, [x, y], pixel_size);
                }
            }
            *texel = color.to_rgba8();
        }
    });
    Texture::flat(size, Texels::Rgba8(bytes))
}
