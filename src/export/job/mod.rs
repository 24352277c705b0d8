//! Plans and runs export jobs. A job renders one shader to one output: an image, an image sequence, a video, a WAV file
//! or raw frames.
//!
//! Start at [`export_file`], which shows the stages in order:
//!
//! 1. The caller describes the job in a [`Request`], and the output's name selects an [`OutputFormat`].
//! 2. [`JobPlan`] loads the shader and its inputs, and decides the size, the frames and the encoding. It needs no GPU.
//! 3. [`SceneCache`] compiles the shader.
//! 4. [`JobWriter`](writer::JobWriter) renders the frames and passes them to the format's encoder.
//!
//! [`export_folder`] runs one job for each file of a folder. Nothing here prints: an [`Observer`] is told what happens.

mod encoding;
mod error;
mod fingerprint;
mod folder;
mod format;
mod frame_range;
mod listing;
mod mark;
mod observer;
mod plan;
mod request;
mod resume;
mod runner;
mod scene_cache;
mod timing;
mod writer;

use std::path::Path;

pub use self::encoding::EncodingOptions;
pub use self::error::{JobError, JobResult};
pub use self::folder::{OUTPUT_EXTENSIONS, export_folder};
use self::format::OutputFormat;
pub use self::observer::Observer;
pub use self::plan::JobPlan;
pub use self::request::{ProjectLoader, Request, SamplingOptions};
use self::runner::JobRunner;
use self::scene_cache::SceneCache;
pub use self::timing::TimingOptions;
use crate::Renderer;
use crate::diagnostic::Error;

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
