//! The control over frames that the window and exports need: cancelling, rolling back and overlapping them.
//!
//! Most methods only pass through to the `Executor`, whose methods of the same names describe them.

use std::sync::Arc;
use std::time::Duration;

use super::Renderer;
use crate::diagnostic::Result;
use crate::prepare::{Scene, SceneOptions};
use crate::render::{
    Averaging, DisplaySettings, DrawOptions, Frame, GpuPicture, GuardedBlit, Progress, Readback, Rollback, Timeline,
    Tolerance, Viewport,
};

/// The canvas of a warm-up draw. Like most canvases it has no side that is a power of two, for which the software
/// driver would compile other code.
const WARM_UP_SIZE: [u32; 2] = [120, 68];
/// The longest that a warm-up draw delays the shader that is on the screen.
const WARM_UP_SLICE: Duration = Duration::from_millis(5);

impl Renderer {
    /// Draws one frame as a transaction. The first frame that sets a parameter may have to compile the scene again.
    pub(crate) fn draw_with(&mut self, frame: &Frame, options: DrawOptions) -> Result<Progress> {
        self.switch_to_plan_for(frame)?;
        self.executor.draw(frame, options)
    }

    pub(crate) fn draw_sample(&mut self, frame: &Frame, index: u64, count: u64, averaging: Averaging) -> Result<()> {
        self.switch_to_plan_for(frame)?;
        self.executor.draw_sample(frame, index, count, averaging)
    }

    /// Makes the executor run the plan that can draw `frame`'s parameter values.
    fn switch_to_plan_for(&mut self, frame: &Frame) -> Result<()> {
        let scene = &self.scene;
        if !scene.options.live_parameters && !scene.changed_parameters(&frame.parameters)?.is_empty() {
            let options = SceneOptions {
                live_parameters: true,
                ..SceneOptions::clone(&scene.options)
            };
            self.scene = Scene::rebuild(scene.gpu(), scene.project().clone(), &options, Some(scene))?;
        }
        let loaded = self.scene.plan_for(&frame.parameters)?;
        if !Arc::ptr_eq(loaded, self.executor.loaded()) {
            self.executor.change(loaded, self.executor.size())?;
        }
        Ok(())
    }

    /// Returns whether `frame` is drawn with the same plan as the last one, so that it need not wait for that.
    pub(crate) fn keeps_plan_for(&self, frame: &Frame) -> bool {
        let plan = self.scene.plan_for(&frame.parameters);
        plan.is_ok_and(|plan| Arc::ptr_eq(plan, self.executor.loaded()))
    }

    /// Draws `scene` once, small and unseen. That finds errors in its first frame, and makes the software driver
    /// compile it, before an audience sees it.
    pub(crate) fn warm_up(scene: &Scene) -> Result<()> {
        let frame = Timeline::default().frame(0);
        let mut renderer = Self::new(scene.clone(), WARM_UP_SIZE)?;
        renderer.limit_slice(WARM_UP_SLICE);
        renderer.draw(&frame)?;
        // Once a parameter has moved, the live plan draws instead.
        if let Some(live) = renderer.scene.live.clone() {
            let executor = &mut renderer.executor;
            executor.change(&live, WARM_UP_SIZE)?;
            executor.draw(&frame, DrawOptions::uncancellable(Rollback::Never))?;
        }
        renderer.finish()
    }

    pub(crate) fn first_frame_to_draw(&self, goal: &Frame) -> u32 {
        self.executor.first_frame_to_draw(goal)
    }

    pub(crate) fn roll_back(&mut self) -> Result<()> {
        self.executor.roll_back()
    }

    pub(crate) fn set_display_settings(&mut self, settings: DisplaySettings) {
        self.executor.display = settings;
    }

    pub(crate) fn set_shading_tolerance(&mut self, tolerance: Tolerance) {
        self.executor.set_shading_tolerance(tolerance);
    }

    pub(crate) fn set_viewport(&mut self, viewport: Viewport) {
        self.executor.set_viewport(viewport);
    }

    pub(crate) fn limit_slice(&mut self, slice: Duration) {
        self.executor.limit_slice(slice);
    }

    pub(crate) fn limit_video_wait(&mut self, max_wait: Option<Duration>) {
        self.executor.limit_video_wait(max_wait);
    }

    pub(crate) fn canvas(&self) -> GpuPicture {
        self.executor.canvas().clone()
    }

    pub(crate) fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.executor.encoder()
    }

    pub(crate) fn copy_unless_failed(&mut self, blit: &GuardedBlit, destination: &GpuPicture, fallback: &GpuPicture) {
        self.executor.copy_unless_failed(blit, destination, fallback);
    }

    pub(crate) fn can_pipeline(&self) -> bool {
        self.executor.can_pipeline()
    }

    pub(crate) fn submit(&mut self) -> Result<()> {
        self.executor.submit()
    }

    pub(crate) fn submit_readback(&mut self, readback: Readback) -> Result<Readback> {
        self.executor.submit_readback(readback)
    }

    pub(crate) fn poll(&self) -> Option<Duration> {
        self.executor.poll()
    }
}
