//! Chooses the samples that are averaged into one exported image: their positions in the pixel, for anti-aliasing, and
//! their times in the frame, for motion blur.

mod antialiasing;

use self::antialiasing::Antialiasing;
use crate::Scene;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::StepKind;
use crate::render::{Averaging, golden_stride};

/// The number of samples for motion blur when `--samples` is not given.
const DEFAULT_SHUTTER_SAMPLES: u32 = 16;
/// Sub-pixel offsets are rounded to multiples of 1/256. They then stay exact when a tile's corner is added to them.
const OFFSET_STEPS: f64 = 256.0;
/// The largest supersampling factor. One shader loop averages a pixel's samples, and Mesa's software driver stops a
/// loop after 65535 iterations.
const MAX_SCALE: u32 = 128;

/// The anti-aliasing, motion blur and accumulation settings of an export.
#[derive(Clone, Copy, Debug)]
pub struct Exposure {
    /// The number of samples per pixel.
    pub samples: u32,
    /// The share of a frame's duration for which the shutter is open. Zero turns motion blur off.
    pub shutter: f64,
    /// The number of simulation frames per output frame.
    pub steps_per_frame: f64,
    /// The number of frames to run for each image, counting from frame 0 with `iTime` frozen. Path tracers use this.
    pub accumulate: Option<u32>,
    /// Whether each sample is clamped to the range 0 to 1 before it is averaged, as a display would clamp it.
    pub clamps: bool,
    /// Whether each sample's colour is weighted by its alpha, so that a transparent sample does not tint the result.
    pub weighs_alpha: bool,
    /// Whether the output has an alpha channel, so that adaptive shading must keep it accurate.
    pub keeps_alpha: bool,
}

/// The position and time at which the scene is rendered for one sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sample {
    /// The offset from the pixel's centre, in pixels.
    pub offset: [f32; 2],
    /// The time since the frame's start, as a share of the frame's duration.
    pub delay: f64,
}

impl Sample {
    /// The centre of the pixel, at the start of the frame.
    pub const CENTRE: Self = Self {
        offset: [0.0; 2],
        delay: 0.0,
    };
}

impl Default for Exposure {
    /// Returns one sample per pixel with no motion blur, which is what the window shows.
    fn default() -> Self {
        Self {
            samples: 1,
            shutter: 0.0,
            steps_per_frame: 1.0,
            accumulate: None,
            clamps: true,
            weighs_alpha: false,
            keeps_alpha: false,
        }
    }
}

impl Exposure {
    /// Fails if motion blur is requested for a scene whose frames cannot be rendered more than once.
    pub(super) fn check(&self, scene: &Scene) -> Result<()> {
        if !self.has_motion_blur() {
            return Ok(());
        }
        let plan = scene.plan();
        // An image pass that discards keeps old pixels on the canvas, and the canvas cannot be rolled back.
        let discarding_pass = plan
            .steps
            .iter()
            .find(|step| step.kind == StepKind::Image && step.traits.discards);
        let accumulating_pass = match self.accumulate {
            Some(_) => plan.first_stateful_step(),
            None => None,
        };
        let Some(pass) = discarding_pass.or(accumulating_pass) else {
            return Ok(());
        };
        let message = format!(
            "cannot blur the motion of this shader: \"{}\" keeps its last frame, so each frame can be drawn only once",
            pass.name
        );
        let error = Diagnostic::error(message).hint("render at a higher --fps, and blend the frames");
        Err(error.into())
    }

    /// Returns the supersampling factor: how many times wider and higher than `size` every pass is rendered.
    ///
    /// The factor is 1 for a scene that is not supersampled, and it is reduced until the passes fit the GPU.
    pub(super) fn scale(&self, scene: &Scene, size: [u32; 2]) -> u32 {
        let largest = self.ideal_scale(scene, size).min(MAX_SCALE);
        (2..=largest)
            .rev()
            .find(|scale| fits_on_gpu(scene, size.map(|side| side * scale)))
            .unwrap_or(1)
    }

    /// Returns the supersampling factor that gives a pixel all its samples, ignoring the GPU's limits.
    fn ideal_scale(&self, scene: &Scene, size: [u32; 2]) -> u32 {
        match Antialiasing::of(scene.plan(), size) {
            Antialiasing::Supersampling => f64::from(self.samples).sqrt().ceil() as u32,
            Antialiasing::Offsets | Antialiasing::Unavailable { .. } => 1,
        }
    }

    /// Returns whether the pixels of `scene` get only as many samples as they need. Motion blur needs all samples in
    /// all pixels, because the first few can miss a small object that moves fast.
    pub(super) fn selects_samples(&self, scene: &Scene) -> bool {
        let is_plain_antialiasing = self.samples > 1 && !self.has_motion_blur() && self.accumulate.is_none();
        is_plain_antialiasing && scene.is_adaptive() && !scene.plan().has_buffers()
    }

    pub(super) fn averaging(&self) -> Averaging {
        Averaging {
            clamps: self.clamps,
            weighs_alpha: self.weighs_alpha,
        }
    }

    fn has_motion_blur(&self) -> bool {
        self.shutter > 0.0
    }

    /// Returns warnings about the side effects of anti-aliasing `scene` for an image of `size`.
    pub fn warnings(&self, scene: &Scene, size: [u32; 2]) -> Vec<Diagnostic> {
        let scale = self.scale(scene, size);
        let [width, height] = size.map(|side| side * scale);
        let mut warnings = Vec::new();
        if self.samples > 1
            && let Antialiasing::Unavailable { scattering_pass } = Antialiasing::of(scene.plan(), size)
        {
            warnings.push(Diagnostic::warning(format!(
                "edges are not smoothed: \"{}\" writes pixels from a grid of a fixed size, so a larger canvas would \
                 change the picture",
                scattering_pass.name
            )));
        }
        if scale < self.ideal_scale(scene, size) {
            warnings.push(Diagnostic::warning(format!(
                "a pixel gets {} of its {} samples: this shader's buffers cannot be drawn larger than {width}x{height}",
                scale * scale,
                self.samples
            )));
        }
        if scale > 1
            && let Some(pass) = scene.plan().first_stateful_step()
        {
            let message = format!(
                "\"{}\" keeps state, and with --samples it runs on a finer grid, of {width}x{height}",
                pass.name
            );
            warnings.push(Diagnostic::warning(message).hint("a simulation can take another course there"));
        }
        warnings
    }

    /// Returns the samples to render for each image of `scene`.
    ///
    /// The samples of a scene with buffers are sorted by time, because its state can only advance.
    pub(super) fn pattern_for(&self, scene: &Scene, size: [u32; 2]) -> Vec<Sample> {
        let mut pattern = self.hammersley_pattern();
        if !matches!(Antialiasing::of(scene.plan(), size), Antialiasing::Offsets) {
            if !self.has_motion_blur() {
                return vec![Sample::CENTRE];
            }
            for sample in &mut pattern {
                sample.offset = [0.0; 2];
            }
        }
        if scene.plan().has_buffers() {
            pattern.sort_by(|a, b| a.delay.total_cmp(&b.delay));
        }
        if self.selects_samples(scene) {
            // A pixel may get only the first few samples, so those have to be spread over the whole pixel.
            let stride = golden_stride(self.samples) as usize;
            return (0..pattern.len())
                .map(|index| pattern[index * stride % pattern.len()])
                .collect();
        }
        pattern
    }

    /// Returns a Hammersley set over x, y and time. Each axis is split into as many equal strata as there are samples,
    /// and one sample lies at the centre of each stratum.
    fn hammersley_pattern(&self) -> Vec<Sample> {
        let is_antialiased = self.samples > 1;
        let count = if is_antialiased {
            self.samples
        } else if self.has_motion_blur() {
            DEFAULT_SHUTTER_SAMPLES
        } else {
            1
        };
        let centre_of = |stratum: u32| (f64::from(stratum) + 0.5) / f64::from(count);
        let offset_of = |stratum: u32| {
            let offset = centre_of(stratum) - 0.5;
            ((offset * OFFSET_STEPS).round() / OFFSET_STEPS) as f32
        };
        let y_strata = radical_inverse_order(count, 2);
        let time_strata = radical_inverse_order(count, 3);

        let mut pattern = Vec::new();
        for index in 0..count {
            let offset = if is_antialiased {
                [offset_of(index), offset_of(y_strata[index as usize])]
            } else {
                [0.0; 2]
            };
            let delay = centre_of(time_strata[index as usize]) * self.shutter;
            pattern.push(Sample { offset, delay });
        }
        pattern
    }
}

/// Returns whether the GPU can hold every render target of `scene` for a canvas of `size`.
fn fits_on_gpu(scene: &Scene, size: [u32; 2]) -> bool {
    let max_side = scene.gpu().device.limits().max_texture_dimension_2d;
    let mut target_sides = scene.plan().targets.iter().flat_map(|target| target.extent(size));
    scene.largest_canvas(size) == size && target_sides.all(|side| side <= max_side)
}

/// Returns the numbers below `count`, sorted by their digits in `base` read backwards. For 4 and base 2, the order is
/// 0, 2, 1, 3.
fn radical_inverse_order(count: u32, base: u32) -> Vec<u32> {
    let mut numbers: Vec<u32> = (0..count).collect();
    numbers.sort_by_cached_key(|&number| digits_lowest_first(number, base));
    numbers
}

fn digits_lowest_first(mut number: u32, base: u32) -> Vec<u32> {
    let mut digits = vec![number % base];
    while number >= base {
        number /= base;
        digits.push(number % base);
    }
    digits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_are_centred_on_the_pixel_and_the_open_shutter() {
        for samples in [1, 2, 3, 4, 7, 16, 100] {
            let exposure = Exposure {
                samples,
                shutter: 0.5,
                ..Exposure::default()
            };
            let pattern = exposure.hammersley_pattern();
            let mean = |value: fn(&Sample) -> f64| pattern.iter().map(value).sum::<f64>() / pattern.len() as f64;
            assert_eq!(mean(|sample| sample.offset[0].into()), 0.0);
            assert_eq!(mean(|sample| sample.offset[1].into()), 0.0);
            assert!((mean(|sample| sample.delay) - 0.25).abs() < 1e-9);
        }
    }
}
