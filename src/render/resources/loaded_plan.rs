//! A plan together with the pipelines and media that it needs to run.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Error, ErrorKind, options};
use crate::media::Stream;
use crate::plan::Plan;
use crate::plan::uniforms::GuardReport;
use crate::render::{Gpu, GpuTexture, Pipeline};

/// A plan with its pipelines, its images and its open streams. Drawing changes nothing in it, so several executors can
/// share one.
pub struct LoadedPlan {
    pub gpu: Gpu,
    pub plan: Plan,
    /// The pipeline of each of the plan's steps.
    pub pipelines: Vec<Arc<Pipeline>>,
    /// The images on the channels, indexed by `StaticImageId`.
    pub images: Vec<Arc<GpuTexture>>,
    /// The audio and video on the channels, indexed by `StreamId`.
    pub streams: Vec<Stream>,
}

impl LoadedPlan {
    /// Whether compute shaders convert the pixel formats of incoming video and of exported frames.
    ///
    /// On a software driver, ordinary CPU code is faster, so there they do it only if the plan uses compute anyway.
    pub fn converts_on_gpu(&self) -> bool {
        !self.gpu.is_software() || self.plan.draw_path_name() != "fragment"
    }

    /// Turns the loop guard's report into an error that points at the loop that did not end.
    pub(in crate::render) fn loop_error(&self, report: GuardReport) -> Error {
        let step = self.plan.steps.get(report.pass);
        let location = step.and_then(|step| step.guarded_loops.get(report.guarded_loop)?.clone());
        let diagnostic = if report.cut_by_driver {
            Diagnostic::error(
                "this loop did not end: the software driver cut it off after 65535 iterations in one pixel",
            )
            .hint("check that its condition can become false; if it is only long, it needs a real GPU")
        } else {
            let budget = self.plan.loop_budget;
            let option = options::LOOP_BUDGET;
            let message = format!("this loop did not end within the budget of {budget} iterations per pixel");
            let hint = format!("check that its condition can become false; if it is only long, raise {option}");
            Diagnostic::error(message).hint(hint)
        };
        Error::from(diagnostic.at(location)).with_default_kind(ErrorKind::EndlessLoop)
    }
}
