//! Draws the anti-aliasing samples of an adaptive step, each only in the pixels that still need it.

use super::sequencer::Rollback;
use super::{DrawOptions, Executor};
use crate::diagnostic::{Error, Result};
use crate::plan::TargetKey;
use crate::render::adaptive::SampleRefiner;
use crate::render::{Averaging, Frame};

impl Executor {
    /// Draws `frame` as sample number `index` of `count`. Once the last one is drawn, the canvas holds the mean. The
    /// plan must have an adaptive step and no state, and the samples must be drawn in order.
    pub fn draw_sample(&mut self, frame: &Frame, index: u64, count: u64, averaging: Averaging) -> Result<()> {
        self.keeps_work_list = SampleRefiner::is_listed_sample(index);
        let drawn = self.draw(frame, DrawOptions::uncancellable(Rollback::Never));
        self.keeps_work_list = false;
        drawn?;

        let runner = &mut self.runner;
        let (Some(canvas), Some(target)) = (&runner.adaptive, runner.targets.find(&TargetKey::Canvas)) else {
            return Err(Error::new("internal error: the image is not shaded adaptively"));
        };
        let refiner = match &mut self.sample_refiner {
            Some(refiner) => refiner,
            empty => empty.insert(SampleRefiner::new(canvas, averaging, runner.tolerance)?),
        };
        let encoder = runner.batch.encoder();
        refiner.add_sample(canvas, encoder, index);
        if index + 1 < count {
            refiner.select_after(canvas, encoder, index);
        } else {
            refiner.resolve(canvas, encoder);
            canvas.store(&mut runner.batch, &target.front().texture);
        }
        Ok(())
    }
}
