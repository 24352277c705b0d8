//! What can be read off a renderer after a frame, without drawing it again.

use std::time::Duration;

use super::Renderer;
use crate::compile::interface::Trace;
use crate::diagnostic::{Error, Result};
use crate::project::Input;
use crate::render::thumbnail::Thumbnailer;
use crate::render::{Picture, ReadbackPool, Region};

impl Renderer {
    /// The numbers behind a part of an inspected project's picture. The part must lie within the canvas.
    pub(crate) fn numbers(&mut self, region: Region) -> Result<Picture> {
        let inspected =
            self.scene.project.inspected.as_ref().ok_or_else(|| Error::new("nothing is being inspected"))?;
        let texture = &self.targets[&inspected.numbers].drawn_last().texture.texture;
        let readback = ReadbackPool::new(1).copy_part(&self.scene.gpu, self.submission.encoder(), texture, region)?;
        self.finish()?;
        readback.into_picture()
    }

    /// What the probed line assigned at the pinned pixel, in the last frame.
    pub(crate) fn trace(&mut self) -> Result<Trace> {
        let (trace, encoder) = self.submission.trace_and_encoder();
        trace.request(encoder);
        self.finish()?;
        self.submission.trace.read(Trace::decode)
    }

    /// None for a channel that has no texture yet.
    pub(crate) fn thumbnails<'a>(
        &mut self,
        inputs: impl Iterator<Item = &'a Input> + Clone,
    ) -> Result<Vec<Option<Picture>>> {
        let (gpu, pool) = (&self.scene.gpu, ReadbackPool::new(inputs.clone().count()));
        let thumbnailer = match &mut self.thumbnailer {
            Some(thumbnailer) => thumbnailer,
            none => none.insert(Thumbnailer::new(gpu)?),
        };
        let readbacks = inputs.map(|input| {
            let source = self.bindings.any_texture(&self.scene, &self.targets, input)?;
            let encoder = self.submission.encoder();
            let small = thumbnailer.record(gpu, encoder, &source.view, input.shape());
            Some(pool.copy(gpu, encoder, small))
        });
        let readbacks = readbacks.map(Option::transpose).collect::<Result<Vec<_>>>()?;
        self.finish()?;
        readbacks.into_iter().map(|readback| readback.map(|readback| readback.into_picture()).transpose()).collect()
    }

    /// The GPU's time for each pass since the last call. None unless the project is inspected and the GPU tells.
    pub(crate) fn take_pass_times(&mut self) -> Option<Vec<Duration>> {
        Some(self.submission.stopwatch.as_mut()?.take_times())
    }
}
