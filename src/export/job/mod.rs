//! Plans and runs export jobs. A job renders one shader to one output: an image, an image sequence, a video, a WAV file
//! or raw frames.
//!
//! Start at [`export_file`], which shows the stages in order:
//!
//! 1. The caller describes the job in a [`Request`], and the output's name selects an [`OutputFormat`].
//! 2. [`JobPlan`] loads the shader and its inputs, and decides the size, the frames and the encoding. It needs no GPU.
//! 3. [`SceneCache`] compiles the shader.
//! 4. [`JobWriter`] renders the frames and passes them to the format's encoder.
//!
//! [`export_folder`] runs one job for each file of a folder. Nothing here prints: an [`Observer`] is told what happens.

mod encoding;
mod fingerprint;
mod folder;
mod format;
mod frame_range;
mod listing;
mod mark;
mod plan;
mod request;
mod resume;
mod scene_cache;
mod writer;

use std::path::Path;

pub use self::encoding::EncodingOptions;
pub use self::folder::{OUTPUT_EXTENSIONS, export_folder};
use self::format::OutputFormat;
pub use self::plan::JobPlan;
pub use self::request::{ProjectLoader, Request, SamplingOptions, TimingOptions};
use self::scene_cache::SceneCache;
use self::writer::JobWriter;
use super::offline_renderer::{OfflineRenderer, Report};
use crate::diagnostic::{Diagnostic, Error};
use crate::{Gpu, Renderer};

/// Why a job did not succeed.
pub enum JobError {
    /// The request's options contradict each other or do not suit the output. The text says how.
    Usage(String),
    /// The shader, a file or the machine made the job fail.
    Failed(Error),
}

impl From<Error> for JobError {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub type JobResult<T> = Result<T, JobError>;

/// Returns a usage error with `message`.
fn usage_error<T>(message: impl Into<String>) -> JobResult<T> {
    Err(JobError::Usage(message.into()))
}

/// Receives everything that the user should be told while a job runs.
pub trait Observer {
    /// Called once, when the GPU has been opened.
    fn gpu_opened(&self, gpu: &Gpu);
    /// Called for each warning about the shader or the options, before the first frame is rendered.
    fn warning(&self, warning: &Diagnostic);
    /// Called with the share of all the work that is done, from 0 to 1.
    fn progress(&self, share: f64);
}

/// Renders `request` to `output`, whose name selects the format. Returns notes for the user on how it was rendered.
pub fn export_file(request: &Request, output: &Path, observer: &dyn Observer) -> JobResult<Vec<String>> {
    let format = OutputFormat::from_path(output)?;
    let plan = JobPlan::for_export(request, &request.inputs, &format)?;
    request.encoding.check(&format, plan.range.size)?;
    let mut runner = JobRunner::new(request, observer);
    runner.run(plan, output, &format, &|share| observer.progress(share))
}

/// Renders the first frame of a plan from [`JobPlan::for_measurement`], with one sample per pixel and unclamped floats.
/// Returns the renderer, from which the caller reads values or measurements. For a shader with state,
/// `on_earlier_frame` is called after each frame that leads up to that one, with its number.
pub fn render_for_measurement(
    request: &Request,
    plan: JobPlan,
    observer: &dyn Observer,
    mut on_earlier_frame: impl FnMut(&mut Renderer, u32) -> Result<(), Error>,
) -> JobResult<Renderer> {
    let mut range = plan.range;
    let scene = SceneCache::new(request, observer).build(plan.project, true, range.like.as_ref())?;
    if scene.keeps_state() {
        range.adapt_to_stateful_scene(&request.timing)?;
    }
    let mut renderer = Renderer::new(scene, range.size)?;
    renderer.set_display_settings(request.display);

    let last = range.simulation_number(range.frames.start);
    let first = renderer.first_frame_to_draw(&range.simulation_frame(last));
    for number in first..=last {
        renderer.draw(&range.simulation_frame(number))?;
        if number < last {
            on_earlier_frame(&mut renderer, number)?;
        }
    }
    Ok(renderer)
}

/// Runs the jobs of one request. They share a GPU and, as far as possible, compiled pipelines.
struct JobRunner<'a> {
    request: &'a Request<'a>,
    observer: &'a dyn Observer,
    scenes: SceneCache<'a>,
}

impl<'a> JobRunner<'a> {
    fn new(request: &'a Request, observer: &'a dyn Observer) -> Self {
        Self {
            request,
            observer,
            scenes: SceneCache::new(request, observer),
        }
    }

    /// Checks `plan`, compiles its shader and writes `output`. Returns notes for the user on how it was rendered.
    fn run(&mut self, plan: JobPlan, output: &Path, format: &OutputFormat, report: Report) -> JobResult<Vec<String>> {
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
