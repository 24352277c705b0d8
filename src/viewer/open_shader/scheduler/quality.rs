//! Decides which frames must be exact, asks the ladder for the quality of the others, and keeps the adaptive scene.

use std::time::{Duration, Instant};

use super::state::{FrameConditions, FrameReason, InFlight};
use crate::Scene;
use crate::plan::StepKind;
use crate::viewer::open_shader::OpenShader;
use crate::viewer::open_shader::ladder::{Availability, Constraints};
use crate::viewer::render_thread::{FrameStats, Quality};

/// The current scene's variant with adaptive shading.
#[derive(Default)]
pub enum AdaptiveScene {
    /// The scene has not proved slow yet.
    #[default]
    NotRequested,
    Building,
    Ready(Box<Scene>),
    /// The scene cannot gain, or its adaptive variant has failed to compile or to draw.
    Unavailable,
}

/// How one frame is to be drawn.
pub(super) struct QualityChoice {
    pub quality: Quality,
    /// Whether the ladder chose the quality, and so learns from the frame's cost.
    pub is_from_ladder: bool,
    pub adaptive_scene: Option<Scene>,
    pub time_limit: Option<Duration>,
}

impl OpenShader {
    /// Returns the quality of the last picture.
    pub fn quality(&self) -> Quality {
        match &self.scheduler.last {
            Some(last) => last.stats.quality,
            None => Quality::EXACT,
        }
    }

    /// Returns the scene to compile with adaptive shading, once, when it has proved slow.
    pub fn next_adaptive_build(&mut self) -> Option<Scene> {
        let scene = self.scene.as_ref()?;
        let is_due = self.scheduler.ladder.needs_adaptive() && self.building_since().is_none();
        if !is_due || !matches!(self.scheduler.adaptive, AdaptiveScene::NotRequested) || !allows_adaptive(scene) {
            return None;
        }
        self.scheduler.adaptive = AdaptiveScene::Building;
        Some(scene.clone())
    }

    pub fn is_building_adaptive(&self) -> bool {
        matches!(self.scheduler.adaptive, AdaptiveScene::Building)
    }

    /// Takes the outcome of the newest adaptive build, which is None if the scene cannot gain. It is dropped if the
    /// scene has changed since that build started.
    pub fn finish_adaptive_build(&mut self, adaptive: Option<Box<Scene>>, now: Instant) {
        if !self.is_building_adaptive() {
            return;
        }
        self.scheduler.adaptive = match adaptive {
            Some(scene) => AdaptiveScene::Ready(scene),
            None => AdaptiveScene::Unavailable,
        };
        if let Some(last) = &self.scheduler.last {
            self.choose_preview_rung(&last.stats.clone(), now);
        }
    }

    pub(super) fn choose_quality(&mut self, reason: FrameReason, conditions: FrameConditions) -> QualityChoice {
        self.scheduler.frame_rate = Some(self.frame_rate(conditions));
        // The studio does not read a preview, but while the shader plays no exact frame would ever follow one.
        let is_measured = conditions.is_measured && self.is_animating();
        let is_captured = conditions.wants_screenshot || self.transport.is_recording();
        let must_be_exact = reason == FrameReason::Refine || is_captured || is_measured || self.is_leader();
        let constraints = match self.ladder_constraints() {
            Some(constraints) if !must_be_exact => constraints,
            _ => {
                return QualityChoice {
                    quality: Quality::EXACT,
                    is_from_ladder: false,
                    adaptive_scene: None,
                    time_limit: None,
                };
            }
        };
        let quality = self.scheduler.ladder.choose(constraints);
        let adaptive_scene = match &self.scheduler.adaptive {
            AdaptiveScene::Ready(scene) if quality.is_adaptive() => Some(Scene::clone(scene)),
            _ => None,
        };
        let mut time_limit = None;
        if !self.is_driver_compiling() {
            time_limit = self.scheduler.ladder.time_limit(constraints);
        }
        QualityChoice {
            quality,
            is_from_ladder: true,
            adaptive_scene,
            time_limit,
        }
    }

    /// Tells the ladder what a complete frame has cost.
    pub(super) fn record_cost(&mut self, job: &InFlight, stats: &FrameStats, now: Instant) {
        if self.scheduler.has_new_scene || self.is_driver_compiling() {
            return;
        }
        if job.is_from_ladder
            && let Some(constraints) = self.ladder_constraints()
            && let Some(cost) = stats.drawing_cost()
        {
            self.scheduler.ladder.record(stats.quality, cost, constraints, now);
        }
        self.choose_preview_rung(stats, now);
    }

    pub(super) fn record_timeout(&mut self, now: Instant) {
        if let Some(constraints) = self.ladder_constraints() {
            self.scheduler.ladder.record_timeout(constraints, now);
        }
    }

    /// Lets the ladder choose the rung of the next preview, if `stats` are those of an exact picture at rest.
    fn choose_preview_rung(&mut self, stats: &FrameStats, now: Instant) {
        if stats.quality.is_exact()
            && !self.is_animating()
            && let Some(constraints) = self.ladder_constraints()
            && let Some(cost) = stats.drawing_cost()
        {
            self.scheduler.ladder.record_at_rest(cost, constraints, now);
        }
    }

    /// Returns None if the ladder is not in use.
    fn ladder_constraints(&self) -> Option<Constraints> {
        if self.options.sharp {
            return None;
        }
        let scene = self.scene.as_ref()?;
        let adaptive = match self.scheduler.adaptive {
            AdaptiveScene::Ready(_) => Availability::Ready,
            AdaptiveScene::NotRequested | AdaptiveScene::Building if allows_adaptive(scene) => Availability::Pending,
            _ => Availability::Unavailable,
        };
        Some(Constraints {
            frame_rate: self.scheduler.frame_rate?,
            can_scale: !scene.keeps_state(),
            adaptive,
        })
    }

    /// Returns whether the software driver is compiling the adaptive scene. Frames wait in the same queue, so their
    /// times then say nothing about the shader.
    fn is_driver_compiling(&self) -> bool {
        self.is_building_adaptive() && self.scene.as_ref().is_some_and(|scene| scene.gpu().is_software())
    }
}

/// Returns whether the window may interpolate pixels of `scene`. It may not if the studio reads them, or if they
/// outlive their frame because the image pass discards: later frames could then never be exact.
fn allows_adaptive(scene: &Scene) -> bool {
    let image = scene.plan().steps.iter().rfind(|step| step.kind == StepKind::Image);
    scene.project.inspected.is_none() && image.is_some_and(|image| !image.traits.discards)
}
