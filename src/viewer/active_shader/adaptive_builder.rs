//! Compiles a slow scene with adaptive shading, off the event thread and the render thread.

use super::event::ShaderEvent;
use crate::diagnostic::Result;
use crate::render::catch_gpu_panic;
use crate::viewer::event_sender::EventSender;
use crate::viewer::jobs::{Job, JobId, NewestJob};
use crate::{Renderer, Scene, Shading};

pub struct AdaptiveBuilder {
    jobs: NewestJob,
    events: EventSender<ShaderEvent>,
}

impl AdaptiveBuilder {
    pub fn new(events: EventSender<ShaderEvent>) -> Self {
        Self {
            jobs: NewestJob::new("adaptive build"),
            events,
        }
    }

    /// Starts a build, which ends with [`ShaderEvent::AdaptiveBuilt`].
    pub fn start(&self, scene: Scene) {
        let events = self.events.clone();
        self.jobs.start(move |job| {
            // The shader works without adaptive shading, so a failure is nothing that the user has to fix.
            let adaptive = catch_gpu_panic(|| build(&scene, job)).unwrap_or_else(|error| {
                log::info!("shading every pixel, because adaptive shading failed: {error}");
                None
            });
            events.send(ShaderEvent::AdaptiveBuilt(job.id, adaptive.map(Box::new)));
        });
    }

    pub fn is_newest(&self, build: JobId) -> bool {
        self.jobs.is_newest(build)
    }

    pub fn cancel(&self) {
        self.jobs.cancel();
    }
}

/// Returns None if the scene cannot gain from adaptive shading.
fn build(scene: &Scene, job: &Job) -> Result<Option<Scene>> {
    let adaptive = scene.with_shading(Shading::Adaptive)?;
    if !adaptive.is_adaptive() || job.is_obsolete() {
        return Ok(None);
    }
    // The software driver compiles in the first draw, which must not count against adaptive shading in its trial.
    if adaptive.gpu().is_software() {
        Renderer::warm_up(&adaptive)?;
    }
    Ok(Some(adaptive))
}
