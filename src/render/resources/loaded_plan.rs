//! A plan with all that it needs on the GPU.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Error, ErrorKind, options};
use crate::media::Stream;
use crate::plan::Plan;
use crate::plan::uniforms::Report;
use crate::render::{Gpu, GpuTexture, Pipeline};

/// It holds no state, so several executors can run it.
pub struct LoadedPlan {
    pub gpu: Gpu,
    pub plan: Plan,
    /// One for each step.
    pub pipelines: Vec<Arc<Pipeline>>,
    /// By their ids.
    pub stills: Vec<Arc<GpuTexture>>,
    pub streams: Vec<Stream>,
}

impl LoadedPlan {
    /// Whether frames are converted by compute shaders on their way in and out. A CPU does that sooner with plain code,
    /// so the software driver does it only where compute shaders were asked for.
    pub fn converts_on_gpu(&self) -> bool {
        !self.gpu.is_software() || self.plan.path() != "fragment"
    }
    pub(in crate::render) fn explain(&self, report: Report) -> Error {
        let place = self
            .plan
            .steps
            .get(report.pass)
            .and_then(|step| step.guarded_loops.get(report.guarded_loop)?.clone());
        let error = if report.cut_by_driver {
            Diagnostic::error("this loop did not end: the software driver cut it off after 65535 rounds in one pixel")
                .hint("check that its condition can become false; if it is only long, it needs a real GPU")
        } else {
            let budget = self.plan.loop_budget;
            Diagnostic::error(format!(
                "this loop did not end within the budget of {budget} rounds a pixel"
            ))
            .hint(format!(
                "check that its condition can become false; if it is only long, raise {}",
                options::LOOP_BUDGET
            ))
        };
        Error::from(error.at(place)).or_kind(ErrorKind::EndlessLoop)
    }
}
