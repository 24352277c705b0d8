//! Runs a planned job: compiles its shader, and renders its frames to the output.

use std::path::Path;

use super::format::OutputFormat;
use super::scene_cache::SceneCache;
use super::writer::JobWriter;
use super::{JobPlan, JobResult, Observer, Request, resume};
use crate::export::offline_renderer::{OfflineRenderer, Report};

/// Runs the jobs of one request. They share a GPU and, as far as possible, compiled pipelines.
pub struct JobRunner<'a> {
    pub request: &'a Request<'a>,
    observer: &'a dyn Observer,
    scenes: SceneCache<'a>,
}

impl<'a> JobRunner<'a> {
    pub fn new(request: &'a Request, observer: &'a dyn Observer) -> Self {
        Self {
            request,
            observer,
            scenes: SceneCache::new(request, observer),
        }
    }

    /// Checks `plan`, compiles its shader and writes `output`. Returns notes for the user on how it was rendered.
    pub fn run(
        &mut self,
        plan: JobPlan,
        output: &Path,
        format: &OutputFormat,
        report: Report,
    ) -> JobResult<Vec<String>> {
        let request = self.request;
        // A warning can explain a usage error, as when a TIFF with several pages is given for a video.
        self.scenes.report_warnings(&plan.project.warnings());
        plan.check_options(request, format)?;
        plan.check_destination(output, format)?;

        let is_first_job = self.scenes.is_unused();
        let mut range = plan.range;
        let needs_floats = plan.encoding.needs_floats(format);
        let scene = self.scenes.build(plan.project, needs_floats, range.like.as_ref())?;
        if scene.keeps_state() {
            range.adapt_to_stateful_scene(&request.timing)?;
        }

        let exposure = request.sampling.exposure(format, &range, plan.encoding.alpha);
        let mut renderer = OfflineRenderer::new(scene, range.size, exposure)?;
        renderer.display = request.display;
        if is_first_job {
            let mut warnings = exposure.warnings(renderer.scene(), range.size);
            warnings.extend(range.like_warnings(renderer.scene()));
            for warning in &warnings {
                self.observer.warning(warning);
            }
        }

        let mut job_mark = None;
        if let OutputFormat::Sequence { format, pattern } = format {
            let mut mark = resume::job_mark(request, &renderer, &range, &plan.encoding.for_image(*format))?;
            if request.resume
                && let Some(date) = resume::date_of_earlier_run(mark, pattern, *format)
            {
                mark.date = Some(date);
                range.timeline.date = date;
            }
            job_mark = Some(mark);
        }

        let writer = JobWriter {
            request,
            output,
            range: &range,
            encoding: &plan.encoding,
            renderer,
            job_mark,
            report,
            notes: Vec::new(),
        };
        Ok(writer.write(format)?)
    }
}
