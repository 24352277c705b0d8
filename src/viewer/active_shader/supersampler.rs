//! Refines a picture at rest to the one that `render --samples` draws, on a thread of its own.
//!
//! The work is done by export's `OfflineRenderer`, from the same snapshot that a screenshot stores. It has its own
//! buffers, so the shader's state is left alone and cancelling costs nothing.

use std::cell::Cell;
use std::sync::Arc;

use super::event::ShaderEvent;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::FrameSnapshot;
use crate::export::exposure::Exposure;
use crate::export::offline_renderer::OfflineRenderer;
use crate::render::{DisplaySettings, ReadbackPool, catch_gpu_panic};
use crate::viewer::builder::LoadedText;
use crate::viewer::event_sender::EventSender;
use crate::viewer::jobs::JobId;
use crate::viewer::render_thread::{CancelToken, Image, ImageId, ImagePool, SLICE};
use crate::{Gpu, Scene, SceneOptions, threads};

/// Progress is reported in steps of this many per cent, because each report redraws the window.
const PROGRESS_STEP: u32 = 5;

/// A frame that is to be drawn again with several samples in each pixel.
pub struct SupersampleRequest {
    pub scene: Scene,
    /// The text that the scene was built from, and the options that it was built with.
    pub text: Arc<LoadedText>,
    pub options: SceneOptions,
    /// The frame, with the number of samples to take.
    pub snapshot: FrameSnapshot,
    pub display: DisplaySettings,
    pub window_gpu: Gpu,
}

pub enum SupersampleEvent {
    /// This many per cent of the work are done.
    Progress(u32),
    Finished(Result<Supersampled>),
}

pub struct Supersampled {
    image: Image,
    /// The side effects that `render` would warn of.
    warnings: Vec<Diagnostic>,
}

/// How far the picture on the screen has been supersampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Supersampling {
    Running { percent: u32 },
    Done,
}

enum State {
    Idle,
    Running {
        job: JobId,
        cancel: CancelToken,
        percent: u32,
    },
    Done(Image),
    Failed,
}

pub struct Supersampler {
    state: State,
    /// The single-sampled image that the state refers to.
    source: Option<ImageId>,
    /// The last warning or error that the user was told of. It would otherwise be repeated after each interaction.
    last_message: Option<String>,
    events: EventSender<ShaderEvent>,
}

impl Supersampler {
    pub fn new(events: EventSender<ShaderEvent>) -> Self {
        Self {
            state: State::Idle,
            source: None,
            last_message: None,
            events,
        }
    }

    /// Returns whether `source` has been supersampled, is being supersampled, or has failed to be.
    pub fn has_started(&self, source: ImageId) -> bool {
        self.source == Some(source)
    }

    pub fn status_of(&self, source: ImageId) -> Option<Supersampling> {
        match self.state {
            _ if !self.has_started(source) => None,
            State::Running { percent, .. } => Some(Supersampling::Running { percent }),
            State::Done(_) => Some(Supersampling::Done),
            State::Idle | State::Failed => None,
        }
    }

    /// Returns the supersampled version of `source`, once it is complete.
    pub fn image_of(&self, source: ImageId) -> Option<&Image> {
        match &self.state {
            State::Done(image) if self.has_started(source) => Some(image),
            _ => None,
        }
    }

    pub fn start(&mut self, source: ImageId, request: SupersampleRequest) {
        self.reset();
        let job = JobId::unique();
        let cancel = CancelToken::default();
        self.source = Some(source);
        self.state = State::Running {
            job,
            cancel: cancel.clone(),
            percent: 0,
        };
        let events = self.events.wrapping(move |event| ShaderEvent::Supersample(job, event));
        threads::spawn("supersample", move || {
            let outcome = catch_gpu_panic(|| request.render(cancel, &events));
            events.send(SupersampleEvent::Finished(outcome));
        });
    }

    /// Cancels the running job, if there is one. A finished image is kept.
    pub fn cancel(&mut self) {
        if matches!(self.state, State::Running { .. }) {
            self.reset();
        }
    }

    /// Cancels the running job, and lets go of a finished image.
    pub fn reset(&mut self) {
        if let State::Running { cancel, .. } = &self.state {
            cancel.cancel();
        }
        self.state = State::Idle;
        self.source = None;
    }

    /// Takes a job's report. Returns a message if the user has to be told something new.
    pub fn on_event(&mut self, sender: JobId, event: SupersampleEvent) -> Option<String> {
        let State::Running { job, percent, .. } = &mut self.state else {
            return None;
        };
        if *job != sender {
            return None;
        }
        let message = match event {
            SupersampleEvent::Progress(reported) => {
                *percent = reported;
                return None;
            }
            SupersampleEvent::Finished(Ok(supersampled)) => {
                self.state = State::Done(supersampled.image);
                supersampled.warnings.first()?.message.clone()
            }
            SupersampleEvent::Finished(Err(error)) => {
                self.state = State::Failed;
                format!(
                    "the picture keeps one sample per pixel: {}",
                    error.diagnostics().first()?.message
                )
            }
        };
        let previous = self.last_message.replace(message.clone());
        (previous.as_ref() != Some(&message)).then_some(message)
    }
}

impl Drop for Supersampler {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl SupersampleRequest {
    fn render(self, cancel: CancelToken, events: &EventSender<SupersampleEvent>) -> Result<Supersampled> {
        let snapshot = &self.snapshot;
        let mut scene = self.scene;
        // The studio's passes count as buffers, which would be sampled in another way than `render` samples the shader.
        if scene.project.inspected.is_some() {
            scene = Scene::rebuild(scene.gpu(), self.text.project().clone(), &self.options, Some(&scene))?;
        }
        if scene.keeps_state() {
            snapshot.check_replay()?;
        }
        let exposure = Exposure {
            samples: snapshot.samples,
            ..Exposure::default()
        };
        let warnings = exposure.warnings(&scene, snapshot.size);
        let mut renderer = OfflineRenderer::new(scene, snapshot.size, exposure)?;
        renderer.display = self.display;
        renderer.run_in_background(SLICE, move || !cancel.is_cancelled());

        let reported = Cell::new(0);
        let report = |share: f64| {
            let percent = (share * 100.0) as u32 / PROGRESS_STEP * PROGRESS_STEP;
            if reported.replace(percent) != percent {
                events.send(SupersampleEvent::Progress(percent));
            }
        };
        let play = |number| snapshot.preroll(number);
        let pool = ReadbackPool::new(1);
        let readback = renderer.render_region(&play, snapshot.frame.number, renderer.whole(), &pool, &report)?;
        let image = ImagePool::new(self.window_gpu).upload(readback, snapshot.size)?;
        Ok(Supersampled { image, warnings })
    }
}
