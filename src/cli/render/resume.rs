//! Marks the frames of a numbered output with their job, by which `--resume` knows them.

use super::Render;
use super::fingerprint::Fingerprint;
use super::frame_range::FrameRange;
use crate::diagnostic::Result;
use crate::export::image::JobMark;
use crate::export::image::{Encoding, ImageFormat};
use crate::export::offline_renderer::OfflineRenderer;
use crate::media::Pattern;

impl Render {
    /// The range of frames is no part of the job, so it can be split up or lengthened.
    pub(super) fn job_mark(
        &self,
        renderer: &OfflineRenderer,
        span: &FrameRange,
        encoding: &Encoding,
    ) -> Result<JobMark> {
        let scene = renderer.scene();
        let reads_date = scene.plan().any(|traits| traits.follows_date);
        let mut fingerprint = Fingerprint::of(scene.project())?;
        fingerprint.add((
            span.size,
            span.timeline.fps,
            span.timeline.mouse,
            &span.like,
            span.step(0),
            span.uneven.is_some(),
        ));
        fingerprint.add(self.drawing.date.filter(|_| reads_date));
        fingerprint.add((
            renderer.exposure(),
            renderer.scale(),
            renderer.viewing,
            scene.plan().path(),
        ));
        fingerprint.add((encoding, self.compiling.options().allowed));
        let reads_clock = reads_date && self.drawing.date.is_none() && span.like.is_none();
        Ok(JobMark {
            fingerprint: fingerprint.finish(),
            date: reads_clock.then_some(span.timeline.date),
        })
    }
}

/// Takes over the date of the run that began the job, so that `iDate` does not jump where that run ended.
pub fn adopt_date(mark: &mut JobMark, span: &mut FrameRange, pattern: &Pattern, format: ImageFormat) {
    if mark.date.is_none() {
        return;
    }
    let marks = pattern
        .taken(0..u32::MAX)
        .into_iter()
        .filter_map(|number| format.read_job_mark(&pattern.path(number)));
    if let Some(date) = marks
        .filter(|old| old.fingerprint == mark.fingerprint)
        .find_map(|old| old.date)
    {
        mark.date = Some(date);
        span.timeline.date = date;
    }
}
