//! Mixes the two images of a comparison into a wipe or a difference, with a playlist's blender and a filter's wipe.

use crate::diagnostic::{Error, Result};
use crate::project::Transition;
use crate::render::DisplaySettings;
use crate::viewer::event_sender::EventSender;
use crate::viewer::jobs::JobId;
use crate::viewer::playlist::{Blender, BlenderEvent, load_built_in_transition};
use crate::viewer::render_thread::{FrameEvent, Image, ImageId, RenderEvent};
use crate::{Frame, Gpu, SceneOptions};

/// A position of the wipe so far left of the picture that not even its line shows.
const NO_WIPE: f32 = -2.0;

/// How to mix two images.
#[derive(Clone, Copy, PartialEq)]
pub enum Mix {
    /// A wipe at this fraction of the width.
    Wipe(f32),
    /// The difference, amplified by this factor.
    Difference(u8),
}

/// What a mixed image is made of.
#[derive(Clone, Copy, PartialEq)]
struct Recipe {
    inputs: [ImageId; 2],
    mix: Mix,
}

pub struct Mixer {
    blender: Blender,
    frame_number: u32,
    /// The mix that the blender is drawing.
    job: Option<(JobId, Recipe)>,
    mixed: Option<(Image, Recipe)>,
    error: Option<Error>,
}

impl Mixer {
    /// Starts to build the shader that mixes.
    pub fn start(window_gpu: &Gpu, options: &SceneOptions, events: &EventSender<BlenderEvent>) -> Result<Self> {
        // The wipe shows a filter's first input on its left, which here is the other shader's image.
        let project = load_built_in_transition("difference.glsl", include_str!("difference.glsl"))?;
        Ok(Self {
            blender: Blender::start(window_gpu, project.with_comparison_wipe(), options, events),
            frame_number: 0,
            job: None,
            mixed: None,
            error: None,
        })
    }

    /// Returns whether the shader that mixes is built and has not failed.
    pub fn is_ready(&self) -> bool {
        !self.blender.is_building() && self.error.is_none()
    }

    #[cfg(test)]
    pub fn is_busy(&self) -> bool {
        self.blender.is_building() || self.job.is_some()
    }

    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// Returns the newest mixed image.
    pub fn image(&self) -> Option<&Image> {
        self.mixed.as_ref().map(|(image, _)| image)
    }

    /// Returns whether the newest mixed image is made of `inputs`.
    pub fn has_mixed(&self, inputs: [&Image; 2]) -> bool {
        let inputs = inputs.map(Image::id);
        self.mixed.as_ref().is_some_and(|(_, recipe)| recipe.inputs == inputs)
    }

    /// Forgets the mixed image, so that it cannot reappear when it is long out of date.
    pub fn forget_image(&mut self) {
        self.mixed = None;
    }

    /// Starts to mix the other shader's image and the current shader's, unless that is done or the blender is busy.
    pub fn mix(&mut self, inputs: [&Image; 2], mix: Mix) {
        let recipe = Recipe {
            inputs: inputs.map(Image::id),
            mix,
        };
        let is_done = self.mixed.as_ref().is_some_and(|(_, done)| *done == recipe);
        if is_done || self.job.is_some() || !self.is_ready() {
            return;
        }
        let mut frame = Frame {
            number: self.frame_number,
            ..Frame::default()
        };
        let mut display = DisplaySettings::default();
        // Every frame sets both parameters, so that a change of mode needs no other variant of the shader.
        let (progress, gain) = match mix {
            Mix::Wipe(position) => {
                display.wipe = position;
                (0.0, 0.0)
            }
            Mix::Difference(gain) => {
                display.wipe = NO_WIPE;
                (1.0, f32::from(gain))
            }
        };
        frame.set_parameter(Transition::PARAMETER, &[progress]);
        frame.set_parameter("gain", &[gain]);
        self.frame_number = self.frame_number.wrapping_add(1);
        let canvas = inputs[1].size();
        match self.blender.blend(inputs.map(Image::clone), frame, display, canvas) {
            Ok(job) => self.job = Some((job, recipe)),
            Err(error) => self.error = Some(error),
        }
    }

    pub fn on_event(&mut self, event: BlenderEvent) {
        let (job, event) = match event {
            BlenderEvent::Built(build, scene) => return self.blender.on_built(build, scene),
            BlenderEvent::Render(RenderEvent::Read(_) | RenderEvent::Frame(_, FrameEvent::Submitted { .. })) => return,
            BlenderEvent::Render(RenderEvent::Frame(job, event)) => (job, event),
        };
        let Some((_, recipe)) = self.job.take_if(|(running, _)| *running == job) else {
            return;
        };
        match event {
            FrameEvent::Done(drawn) => self.mixed = drawn.image.map(|image| (image, recipe)),
            FrameEvent::Failed(error) => self.error = Some(error),
            FrameEvent::Submitted { .. } | FrameEvent::Cancelled | FrameEvent::TimedOut => {}
        }
    }
}
