//! What can be read off an executor after a frame, without drawing it again.

use std::time::Duration;

use super::machine::Machine;
use super::thumbnail::Thumbnailer;
use super::{Executor, Picture, ReadbackPool, Region};
use crate::diagnostic::Result;
use crate::media::Shape;
use crate::plan::measurements::Measurements;
use crate::plan::{Resource, TargetId};

impl Executor {
    /// The part must lie within the target.
    pub fn part_of(&mut self, target: TargetId, region: Region) -> Result<Picture> {
        let Machine { loaded, targets, submission, .. } = &mut self.machine;
        let texture = &targets[target].drawn_last().texture.texture;
        let readback = ReadbackPool::new(1).copy_part(&loaded.gpu, submission.encoder(), texture, region)?;
        self.finish()?;
        readback.into_picture()
    }

    /// What the measuring steps found in the last frame.
    pub fn measurements(&mut self) -> Result<Measurements> {
        let (trace, encoder) = self.machine.submission.trace_and_encoder();
        trace.request(encoder);
        self.finish()?;
        let Machine { loaded, submission, .. } = &mut self.machine;
        submission.trace.read(|bytes| Measurements::decode(&loaded.plan, bytes))
    }

    /// None for a resource that has no texture yet.
    pub fn thumbnails(&mut self, resources: &[(Resource, Shape)]) -> Result<Vec<Option<Picture>>> {
        let Machine { loaded, targets, bindings, submission, .. } = &mut self.machine;
        let (gpu, pool) = (&loaded.gpu, ReadbackPool::new(resources.len()));
        let thumbnailer = match &mut self.thumbnailer {
            Some(thumbnailer) => thumbnailer,
            none => none.insert(Thumbnailer::new(gpu)?),
        };
        let readbacks = resources.iter().map(|&(resource, shape)| {
            let source = bindings.texture(loaded, targets, resource)?;
            let small = thumbnailer.record(gpu, submission.encoder(), &source.view, shape);
            Some(pool.copy(gpu, submission.encoder(), small))
        });
        let readbacks = readbacks.map(Option::transpose).collect::<Result<Vec<_>>>()?;
        self.finish()?;
        readbacks.into_iter().map(|readback| readback.map(|readback| readback.into_picture()).transpose()).collect()
    }

    /// The GPU's time for each step since the last call. None unless the plan is timed and the GPU tells.
    pub fn take_step_times(&mut self) -> Option<Vec<Duration>> {
        Some(self.machine.submission.stopwatch.as_mut()?.take_times())
    }
}
