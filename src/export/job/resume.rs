//! Identifies the job that renders an image sequence, so that `--resume` can recognise its frames.

use jiff::civil::DateTime;

use super::Request;
use super::fingerprint::Fingerprint;
use super::frame_range::FrameRange;
use crate::diagnostic::Result;
use crate::export::image::{Encoding, ImageFormat, JobMark};
use crate::export::offline_renderer::OfflineRenderer;
use crate::media::FramePattern;

/// Returns the mark for the frames of a job.
///
/// The mark covers everything that affects a frame's pixels. It does not cover which frames are rendered, so a job can
/// be split between machines or extended later.
pub fn job_mark(
    request: &Request,
    renderer: &OfflineRenderer,
    range: &FrameRange,
    encoding: &Encoding,
) -> Result<JobMark> {
    let scene = renderer.scene();
    let reads_date = scene.plan().any_step_has(|traits| traits.reads_date);
    let fixed_date = if reads_date { request.timing.date } else { None };

    let mut fingerprint = Fingerprint::of_project(scene.project())?;
    fingerprint.add((
        range.size,
        range.timeline.fps,
        range.timeline.mouse,
        &range.like,
        range.simulation_number(0),
        range.variable_rate_input.is_some(),
    ));
    fingerprint.add(fixed_date);
    fingerprint.add((
        renderer.exposure(),
        renderer.scale(),
        renderer.display,
        scene.plan().draw_path_name(),
    ));
    // Adaptive shading shades the border of each tile, so the size of the tiles affects its pixels.
    fingerprint.add(scene.is_adaptive().then_some(request.sampling.max_tile_side));
    fingerprint.add((encoding, &request.scene_options.allowed));

    // A date from the system clock differs in every run, so it is stored beside the fingerprint and not in it.
    let reads_system_clock = reads_date && fixed_date.is_none() && range.like.is_none();
    Ok(JobMark {
        fingerprint: fingerprint.finish(),
        date: reads_system_clock.then_some(range.timeline.date),
    })
}

/// Returns the date with which an earlier run began the job of `mark`, if that job reads the system clock. Continuing
/// with that date keeps `iDate` from jumping where the earlier run stopped.
pub fn date_of_earlier_run(mark: JobMark, pattern: &FramePattern, format: ImageFormat) -> Option<DateTime> {
    mark.date?;
    pattern
        .existing_frames(0..u32::MAX)
        .into_iter()
        .filter_map(|number| format.read_job_mark(&pattern.path(number)))
        .filter(|earlier| earlier.fingerprint == mark.fingerprint)
        .find_map(|earlier| earlier.date)
}
