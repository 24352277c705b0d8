//! The samples that make up one exported picture: where in the pixel each lies, and when.

use crate::Scene;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::StepKind;

/// How many moments an open shutter takes when nobody says.
const SHUTTER_SAMPLES: u32 = 16;
/// Offsets are whole multiples of one over this. Adding a tile's corner to them then rounds nothing away.
const OFFSET_STEPS: f64 = 256.0;
/// One loop filters a pixel down, and Mesa's software driver cuts a loop off after 65535 rounds.
const MOST_SCALE: u32 = 128;

#[derive(Clone, Copy, Debug)]
pub struct Exposure {
    /// Samples a pixel.
    pub samples: u32,
    /// The share of a frame's duration that the samples are spread over.
    pub shutter: f64,
    /// How many frames are played for each one that is exported.
    pub steps_per_frame: f64,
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
        Self {
            samples: 1,
            shutter: 0.0,
            steps_per_frame: 1.0,
            accumulate: None,
            clamps: true,
            weighs_alpha: false,
        }
    }
}

/// Whether the GPU can hold every target for a canvas of `size`.
fn fits(scene: &Scene, size: [u32; 2]) -> bool {
    let most = scene.gpu().device.limits().max_texture_dimension_2d;
    scene.largest_canvas(size) == size
        && scene
            .plan()
            .targets
            .iter()
            .flat_map(|target| target.extent(size))
            .all(|side| side <= most)
}

impl Exposure {
    /// Refuses what the scene's state rules out.
    pub(super) fn check(&self, scene: &Scene) -> Result<()> {
        // What is drawn on the picture itself cannot be taken back.
        let on_picture = scene
            .plan()
            .steps
            .iter()
            .find(|step| step.kind == StepKind::Image && step.traits.discards);
        let gathering = scene.plan().state_holder().filter(|_| self.accumulate.is_some());
        let Some(pass) = on_picture.or(gathering).filter(|_| self.shutter > 0.0) else {
            return Ok(());
        };
        let message = format!(
            "cannot blur the motion of this shader: \"{}\" keeps its last frame, so each frame can be drawn only once",
            pass.name
        );
        Err(Diagnostic::error(message)
            .hint("render at a higher --fps, and blend the frames")
            .into())
    }

    /// How many times wider and higher than `size` every pass is drawn. That is how a scene with buffers is sampled.
    pub(super) fn scale(&self, scene: &Scene, size: [u32; 2]) -> u32 {
        let most = self.wanted_scale(scene).min(MOST_SCALE);
        (2..=most)
            .rev()
            .find(|scale| fits(scene, size.map(|side| side * scale)))
            .unwrap_or(1)
    }

    fn wanted_scale(&self, scene: &Scene) -> u32 {
        if scene.plan().has_buffers() {
            f64::from(self.samples).sqrt().ceil() as u32
        } else {
            1
        }
    }

    /// What the user should know about how the scene is sampled at `size`.
    pub fn warnings(&self, scene: &Scene, size: [u32; 2]) -> Vec<Diagnostic> {
        let scale = self.scale(scene, size);
        let [width, height] = size.map(|side| side * scale);
        let mut warnings = Vec::new();
        if scale < self.wanted_scale(scene) {
            warnings.push(Diagnostic::warning(format!(
                "a pixel gets {} of its {} samples: this shader's buffers cannot be drawn larger than {width}x{height}",
                scale * scale,
                self.samples
            )));
        }
        if let Some(pass) = scene.plan().state_holder().filter(|_| scale > 1) {
            let message = format!(
                "\"{}\" keeps state, and with --samples it runs on a finer grid, of {width}x{height}",
                pass.name
            );
            warnings.push(Diagnostic::warning(message).hint("a simulation can take another course there"));
        }
        warnings
    }

    /// The drawings that make up a picture of `scene`. With buffers they differ in time alone.
    pub(super) fn pattern_for(&self, scene: &Scene) -> Vec<Sample> {
        if !scene.plan().has_buffers() {
            return self.pattern();
        }
        let moments = if self.shutter > 0.0 {
            *self
        } else {
            Self { samples: 1, ..*self }
        };
        let mut pattern: Vec<_> = moments
            .pattern()
            .into_iter()
            .map(|sample| Sample {
                offset: [0.0; 2],
                ..sample
            })
            .collect();
        pattern.sort_by(|one, other| one.delay.total_cmp(&other.delay));
        pattern
    }

    /// A Hammersley set, moved so that each axis has one sample in the middle of each of its equal parts.
    fn pattern(&self) -> Vec<Sample> {
        let count = if self.samples <= 1 && self.shutter > 0.0 {
            SHUTTER_SAMPLES
        } else {
            self.samples.max(1)
        };
        let share = |part: u32| (f64::from(part) + 0.5) / f64::from(count);
        let offset = |part| (((share(part) - 0.5) * OFFSET_STEPS).round() / OFFSET_STEPS) as f32;
        let parts = (0..count).zip(scattered(count, 2)).zip(scattered(count, 3));
        parts
            .map(|((x, y), moment)| Sample {
                offset: if self.samples > 1 {
                    [offset(x), offset(y)]
                } else {
                    [0.0; 2]
                },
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
            let pattern = Exposure {
                samples,
                shutter: 0.5,
                ..Exposure::default()
            }
            .pattern();
            let mean = |value: fn(&Sample) -> f64| pattern.iter().map(value).sum::<f64>() / pattern.len() as f64;
            assert_eq!(
                [mean(|one| one.offset[0].into()), mean(|one| one.offset[1].into())],
                [0.0; 2]
            );
            assert!((mean(|one| one.delay) - 0.25).abs() < 1e-9);
        }
    }
}
