//! The samples that make up one exported picture: where in the pixel each lies, and when.

use super::Scene;
use crate::diagnostic::{Diagnostic, Result};
use crate::project::Role;

/// How many moments an open shutter takes when nobody says.
const SHUTTER_SAMPLES: u32 = 16;
/// Offsets are whole multiples of one over this. Adding a tile's corner to them then rounds nothing away.
const OFFSET_STEPS: f64 = 256.0;

#[derive(Clone, Copy, Debug)]
pub struct Exposure {
    /// Samples a pixel.
    pub samples: u32,
    /// The share of a frame's duration that the samples are spread over.
    pub shutter: f64,
    /// How many frames to run from frame 0 with the clock stopped.
    pub accumulate: Option<u32>,
    /// Whether the picture will be shown, so that a value outside 0 to 1 counts as the nearer of those.
    pub clamps: bool,
    /// Whether the picture keeps its alpha, so that a transparent sample must not tint it.
    pub weighs_alpha: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sample {
    /// From the pixel's centre.
    pub offset: [f32; 2],
    /// After the frame's start, as a share of its duration.
    pub delay: f64,
}

impl Default for Exposure {
    /// What the window shows.
    fn default() -> Self {
        Self { samples: 1, shutter: 0.0, accumulate: None, clamps: true, weighs_alpha: false }
    }
}

impl Exposure {
    /// Refuses what the scene's buffers rule out, and returns a warning about what they only limit.
    pub fn check(&self, scene: &Scene) -> Result<Option<Diagnostic>> {
        let effect = if self.shutter > 0.0 { "blur the motion of" } else { "supersample" };
        if let Some(pass) = scene.state_holder().filter(|_| self.samples > 1 || self.shutter > 0.0) {
            let message = format!(
                "cannot {effect} this shader: \"{}\" keeps its last frame, so each frame can be drawn only once",
                pass.name
            );
            let hint = "render at a larger size or a higher rate and scale down; for a path tracer, use --accumulate";
            return Err(Diagnostic::error(message).hint(hint).into());
        }
        let buffer = scene.project.passes.iter().find(|pass| pass.role == Role::Buffer).map(|pass| &pass.name);
        Ok(buffer.filter(|_| self.samples > 1).map(|buffer| {
            Diagnostic::warning(format!("only the image pass is supersampled; \"{buffer}\" has one sample a pixel"))
        }))
    }

    /// A Hammersley set, moved so that each axis has one sample in the middle of each of its equal parts.
    pub(super) fn pattern(&self) -> Vec<Sample> {
        let count = if self.samples <= 1 && self.shutter > 0.0 { SHUTTER_SAMPLES } else { self.samples.max(1) };
        let share = |part: u32| (f64::from(part) + 0.5) / f64::from(count);
        let offset = |part| (((share(part) - 0.5) * OFFSET_STEPS).round() / OFFSET_STEPS) as f32;
        let parts = (0..count).zip(scattered(count, 2)).zip(scattered(count, 3));
        parts
            .map(|((x, y), moment)| Sample {
                offset: if self.samples > 1 { [offset(x), offset(y)] } else { [0.0; 2] },
                delay: share(moment) * self.shutter,
            })
            .collect()
    }
}

/// The numbers below `count`, in the order of their digits in `base` read backwards.
fn scattered(count: u32, base: u32) -> Vec<u32> {
    let digits = |number| std::iter::successors(Some(number), move |rest| (*rest >= base).then(|| rest / base));
    let mut numbers: Vec<u32> = (0..count).collect();
    numbers.sort_by_cached_key(|&number| digits(number).map(|rest| rest % base).collect::<Vec<_>>());
    numbers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_are_centred_on_the_pixel_and_the_open_shutter() {
        for samples in [1, 2, 3, 4, 7, 16, 100] {
            let pattern = Exposure { samples, shutter: 0.5, ..Exposure::default() }.pattern();
            let mean = |value: fn(&Sample) -> f64| pattern.iter().map(value).sum::<f64>() / pattern.len() as f64;
            assert_eq!([mean(|one| one.offset[0].into()), mean(|one| one.offset[1].into())], [0.0; 2]);
            assert!((mean(|one| one.delay) - 0.25).abs() < 1e-9);
        }
    }
}
