//! Draws the frames of a plan, offscreen. The window and every export use this one executor.

pub mod batch;
pub mod completion_counter;
pub mod gpu_timer;
pub mod pacing;
pub mod pass_runner;
pub mod readings;
pub mod synthesizer;

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Duration;

use self::batch::{Batch, MAX_DRAWS};
use self::gpu_timer::GpuTimer;
use self::pacing::{FramePace, TilePace};
use self::pass_runner::{Draw, PassRunner};
use crate::diagnostic::{Error, ErrorKind, Result};
use crate::limits;
use crate::media::Shape;
use crate::plan::uniforms::Uniforms;
use crate::plan::{Plan, Step, StepKind, StorageId, TargetKey};
use crate::render::builtin::flip;
use crate::render::builtin::thumbnail::Thumbnailer;
use crate::render::resources::storage::Backup;
use crate::render::{DisplaySettings, Frame, GuardedBlit, LoadedPlan, Readback, ReadbackPool};

/// How long one submission should take when nobody is watching. Watchdogs bite after two seconds.
const SLICE: Duration = Duration::from_millis(200);

/// Whether a frame was drawn to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Done,
    Cancelled,
}

/// Where the image's target lies in a picture that may be larger than it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// The whole picture's size, which is what `iResolution` tells.
    pub whole: [u32; 2],
    /// Added to each pixel's position.
    pub offset: [f32; 2],
}

/// A plan with its canvas and the state in its buffers.
pub struct Executor {
    pub viewing: DisplaySettings,
    /// Whether storage is copied before each frame, without which a frame that writes it cannot be taken back.
    pub saves_storage: bool,
    pub(in crate::render) runner: PassRunner,
    pub(in crate::render) thumbnailer: Option<Thumbnailer>,
    size: [u32; 2],
    view: Option<Viewport>,
    frame_pace: FramePace,
    /// Frames that are recorded and have not run yet.
    queued: u32,
    /// Frames that were sent off, and have not been waited for.
    flying: u32,
    /// The frame that the buffers' contents lead up to.
    next_number: u32,
    /// What the queued frames have taken so far, where they did not fit into one submission.
    spent: Duration,
    /// The frame that `iFrame` counts from. None makes it the next one.
    origin: Option<u32>,
}

impl Executor {
    pub fn new(loaded: &Arc<LoadedPlan>, size: [u32; 2]) -> Result<Self> {
        let mut executor = Self {
            viewing: DisplaySettings::default(),
            runner: PassRunner::new(Arc::clone(loaded), SLICE)?,
            thumbnailer: None,
            size,
            view: None,
            frame_pace: FramePace::default(),
            queued: 0,
            flying: 0,
            next_number: 0,
            saves_storage: false,
            spent: Duration::ZERO,
            origin: Some(0),
        };
        executor.change(loaded, size)?;
        Ok(executor)
    }

    pub fn loaded(&self) -> &Arc<LoadedPlan> {
        &self.runner.loaded
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Takes another plan or size. RenderTargets that keep their keys keep their contents. On failure nothing changes.
    pub fn change(&mut self, loaded: &Arc<LoadedPlan>, size: [u32; 2]) -> Result<()> {
        self.finish()?;
        let (plan, runner) = (&loaded.plan, &mut self.runner);
        crate::render::resources::targets::check_memory(&loaded.gpu, plan, size)?;
        let stores = runner.stores.fitted(loaded, size)?;
        runner
            .targets
            .fit(loaded, size, |target| plan[target].key != TargetKey::Sound)?;
        runner.stores = stores;
        self.origin = if plan.starts_again_when_resized() {
            self.origin.filter(|_| size == self.size)
        } else {
            Some(0)
        };
        runner.bindings.fit(loaded);
        runner.submission.fit(plan);
        runner.paces = vec![TilePace::default(); plan.steps.len()];
        runner.submission.timer = plan
            .is_timed
            .then(|| GpuTimer::new(&loaded.gpu, plan.steps.len()))
            .flatten();
        runner.loaded = Arc::clone(loaded);
        self.frame_pace = FramePace::default();
        self.size = size;
        Ok(())
    }

    /// Puts a texture of the calling program's on every channel of that number that can take one.
    pub fn host(&mut self, channel: usize, texture: Option<&wgpu::Texture>) -> Result<()> {
        if channel >= limits::CHANNELS {
            return Err(Error::of(
                ErrorKind::Shader,
                format!("there is no iChannel{channel}; channels are iChannel0 to iChannel9"),
            ));
        } else if let Some(texture) = texture {
            flip::check(texture, wgpu::TextureUsages::TEXTURE_BINDING)?;
        }
        self.runner.bindings.host(&self.runner.loaded.gpu, channel, texture)
    }

    /// Copies the canvas into a texture of the calling program's, and waits until all is drawn.
    pub fn copy_to(&mut self, texture: &wgpu::Texture) -> Result<()> {
        flip::check(texture, wgpu::TextureUsages::RENDER_ATTACHMENT)?;
        // A frame that fails must not reach it.
        self.finish()?;
        let gpu = &self.runner.loaded.gpu;
        gpu.catching(|| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            flip::record(gpu, &mut encoder, self.canvas(), texture);
            gpu.submit([encoder.finish()]);
        })
    }

    /// The frame to draw next, on the way to frame `number`.
    pub fn first_frame_to_draw(&self, number: u32) -> u32 {
        let resume = if self.next_number <= number {
            self.next_number
        } else {
            0
        };
        if self.runner.loaded.plan.state_holder().is_some() {
            resume
        } else {
            number
        }
    }

    /// What was drawn through another view leads up to no frame of this one.
    pub fn set_view(&mut self, view: Viewport) {
        if self.view != Some(view) {
            self.view = Some(view);
            self.next_number = 0;
        }
    }

    /// Takes commands that run after the frames drawn so far.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.runner.submission.encoder()
    }

    /// Waits until all frames are drawn.
    pub fn finish(&mut self) -> Result<()> {
        let frames = std::mem::take(&mut self.queued) + std::mem::take(&mut self.flying);
        let took = std::mem::take(&mut self.spent) + self.runner.run().inspect_err(|_| self.undo_failed_frame())?;
        if frames > 0 {
            self.frame_pace.learn(frames, took, self.runner.slice);
        }
        Ok(())
    }

    /// Reads `texture` once all frames are drawn, and leaves the copying out to another thread.
    pub fn read(&mut self, texture: &wgpu::Texture, pool: &ReadbackPool) -> Result<Readback> {
        let readback = pool.copy(&self.runner.loaded.gpu, self.runner.submission.encoder(), texture)?;
        self.finish().map(|()| readback)
    }

    /// Sends the frames off with the copy that `readback` waits for, and waits only for those before them. The readback
    /// is ready after the next call of this or of `finish`, and never if a frame fails.
    pub fn submit(&mut self, mut readback: Readback) -> Result<Readback> {
        if self.can_pipeline() {
            self.submit_pending(Some(readback.hold()))?
        } else {
            self.finish()?
        }
        Ok(readback)
    }

    /// Sends the frames off with a copy into `picture`, which a failed frame leaves as it is, and waits only for those
    /// before them.
    pub fn hand_over(&mut self, handover: &GuardedBlit, picture: &wgpu::Texture) -> Result<()> {
        let canvas = self.canvas().clone();
        handover.record(&mut self.runner.submission, &canvas, picture);
        if self.can_pipeline() {
            self.submit_pending(None)
        } else {
            self.finish()
        }
    }

    /// Of a slow frame, one at a time is enough. One that may be killed must be seen to its end, to be drawn again.
    pub fn can_pipeline(&self) -> bool {
        let Batch { timer, receipts, .. } = &self.runner.submission;
        self.frame_pace.frames >= 2 && timer.is_none() && receipts.is_none()
    }

    /// Of the frames that were sent off, for another thread to wait for.
    pub fn in_flight(&self) -> Option<wgpu::SubmissionIndex> {
        self.runner.submission.in_flight()
    }

    fn submit_pending(&mut self, on_success: Option<Sender<()>>) -> Result<()> {
        let landed = std::mem::replace(&mut self.flying, std::mem::take(&mut self.queued));
        let outcome = self.runner.submission.submit(on_success);
        let took = outcome
            .and_then(|outcome| self.runner.judge(outcome))
            .inspect_err(|_| self.undo_failed_frame())?;
        if landed > 0 {
            self.frame_pace
                .learn(landed, std::mem::take(&mut self.spent) + took, self.runner.slice);
        }
        Ok(())
    }

    /// The picture, with its bottom row first.
    pub fn canvas(&self) -> &wgpu::Texture {
        let canvas = self
            .runner
            .targets
            .find(&TargetKey::Canvas)
            .expect("every plan draws the canvas");
        &canvas.drawn_last().texture.texture
    }

    /// Makes the buffers what they were before the last frame, if that was run by itself, so that it can be drawn again.
    pub fn roll_back(&mut self) {
        self.next_number = self.next_number.saturating_sub(1);
        self.rewind();
    }

    /// Shorter submissions let another user of the GPU, such as the window, in between them.
    pub fn limit_slice(&mut self, slice: Duration) {
        self.runner.slice = self.runner.slice.min(slice);
    }

    /// The GPU's time for a recent frame.
    pub fn frame_cost(&self) -> Option<Duration> {
        self.frame_pace.cost
    }

    /// Draws one frame, which may still be waiting to run on return. It asks `keep_going` between the parts of a slow one.
    /// An abandoned frame leaves the buffers as they were.
    pub fn draw(&mut self, frame: &Frame, keep_going: &dyn Fn() -> bool) -> Result<Progress> {
        let loaded = Arc::clone(&self.runner.loaded);
        self.start(&loaded, frame)?;
        // Nothing is known of what a pass costs that runs only once.
        let sets_up =
            |step: &Step| step.dispatch.as_ref().is_some_and(|one| one.is_once) && self.parts(step, frame) > 0;
        let is_cut_up =
            self.frame_pace.frames == 0 || loaded.gpu.may_kill_work() || loaded.plan.steps.iter().any(sets_up);
        let mut time_in_tiles = is_cut_up.then_some(Duration::ZERO);
        for (index, _) in loaded.plan.picture_steps() {
            let drawn = self.draw_step(&loaded, index, frame, time_in_tiles.as_mut(), keep_going);
            if drawn.inspect_err(|_| self.undo_failed_frame())? == Progress::Cancelled {
                self.rewind();
                return Ok(Progress::Cancelled);
            }
        }
        self.next_number = frame.number.saturating_add(1);
        match time_in_tiles {
            Some(took) => self.frame_pace.learn(1, took, self.runner.slice),
            None => self.queued += 1,
        }
        if self.runner.bindings.has_hosted() {
            self.finish()?;
        }
        Ok(Progress::Done)
    }

    /// With `time_in_tiles`, it runs the step a slice at a time, and adds what that takes.
    fn draw_step(
        &mut self,
        LoadedPlan { gpu, plan, .. }: &LoadedPlan,
        index: usize,
        frame: &Frame,
        mut time_in_tiles: Option<&mut Duration>,
        keep_going: &dyn Fn() -> bool,
    ) -> Result<Progress> {
        let step = &plan.steps[index];
        // Asking for the encoder ends a run of dispatches, so it is asked for only where it is needed.
        if step.gauge.is_some() {
            let ((trace, encoder), own) = (self.runner.submission.trace_and_encoder(), plan.trace_of(index));
            gpu.clear(encoder, &trace.buffer, own.start as u64..own.end as u64);
        }
        if step.traits.is_measurement {
            self.runner.stores.save(
                gpu,
                Backup::Measuring,
                step.storages_written(),
                self.runner.submission.encoder(),
            )?;
        }
        for part in 0..self.parts(step, frame) {
            let (face, uniforms) = (
                if step.dispatch.is_some() { 0 } else { part },
                self.uniforms(step, part, frame),
            );
            let draw = Draw {
                step: index,
                face,
                uniforms,
                parameters: &frame.parameters,
            };
            if self.runner.submission.draws() == MAX_DRAWS {
                self.spent += self.runner.run()?;
            }
            match &mut time_in_tiles {
                None => self.runner.record(&draw, None),
                Some(total) => match self.runner.draw_in_tiles(&draw, keep_going)? {
                    Some(took) => **total += took,
                    None => return Ok(Progress::Cancelled),
                },
            }
            self.runner.stores.follow(plan, step, &mut self.runner.submission);
        }
        let PassRunner {
            targets,
            stores,
            submission,
            ..
        } = &mut self.runner;
        if step.traits.is_measurement {
            stores.restore(Backup::Measuring, step.storages_written(), submission.encoder());
            stores.follow(plan, step, submission);
        }
        targets.swap(step.target);
        if plan[step.target].mipmapped {
            targets[step.target]
                .drawn_last()
                .texture
                .mipmaps
                .record(submission.encoder());
        }
        Ok(Progress::Done)
    }

    /// How often a step runs in `frame`: once for each face, or for each repeat.
    fn parts(&self, step: &Step, frame: &Frame) -> u32 {
        let Some(dispatch) = &step.dispatch else {
            return self.runner.targets[step.target].layout.size[2];
        };
        let has_new_storage = || {
            step.storages_written()
                .any(|id| self.runner.stores.is_new_in(frame.number, id))
        };
        if !dispatch.is_once || self.number(step, frame) == 0 || has_new_storage() {
            dispatch.repeats
        } else {
            0
        }
    }

    /// `iFrame`
    fn number(&self, step: &Step, frame: &Frame) -> u32 {
        let since_restart = frame.number.checked_sub(frame.restarted).filter(|_| step.restarts);
        since_restart.unwrap_or(frame.number.saturating_sub(self.origin.unwrap_or(0)))
    }

    fn start(&mut self, loaded: &LoadedPlan, frame: &Frame) -> Result<()> {
        let draws: u32 = loaded
            .plan
            .picture_steps()
            .map(|(_, step)| self.parts(step, frame))
            .sum();
        let is_full = self.runner.submission.draws() + draws as usize > MAX_DRAWS;
        // An upload would overtake the frames that are queued.
        let uploads = self.runner.bindings.is_stale(loaded, frame);
        if self.queued > 0 && (is_full || uploads || self.queued >= self.frame_pace.frames) {
            self.finish()?;
        }
        let PassRunner {
            targets,
            stores,
            bindings,
            submission,
            ..
        } = &mut self.runner;
        if uploads {
            bindings.update(loaded, frame, submission.encoder())?;
        }
        if self.queued == 0 {
            targets.mark();
            let saved = kept_storage(&loaded.plan).filter(|_| self.saves_storage);
            stores.save(&loaded.gpu, Backup::TakingBack, saved, submission.encoder())?;
        }
        self.origin = Some(self.origin.unwrap_or(frame.number).min(frame.number));
        stores.start_frame(&loaded.gpu, frame.number, self.origin == Some(frame.number), submission);
        if frame.number == 0 {
            targets.clear(submission.encoder(), |_| true);
        } else if frame.number == frame.restarted {
            targets.clear(submission.encoder(), |id| {
                loaded.plan.steps.iter().any(|step| step.restarts && step.target == id)
            });
        }
        Ok(())
    }

    fn uniforms(&self, step: &Step, part: u32, frame: &Frame) -> Uniforms {
        let layout = self.runner.targets[step.target].layout;
        let size = if step.dispatch.is_some() {
            self.size
        } else {
            [layout.size[0], layout.size[1]]
        };
        let Viewport { whole, offset } = self.view.filter(|_| step.kind == StepKind::Image).unwrap_or(Viewport {
            whole: size,
            offset: [0.0; 2],
        });
        let mut uniforms = Uniforms {
            resolution: [whole[0] as f32, whole[1] as f32, 1.0],
            time: frame.time as f32,
            mouse: frame.mouse,
            date: frame.date,
            time_delta: frame.delta,
            rate: frame.rate,
            number: self.number(step, frame).cast_signed(),
            view: frame.viewpoint.matrix(),
            view_change: [frame.viewpoint.has_moved.into(), 0, 0],
            beat_lead: frame.beat_lead,
            part,
            offset,
            pointer: frame.pointer,
            ..self.viewing.uniforms()
        };
        // The pinned pixel is the canvas's, in which a target of another size is shown as large as fits.
        if layout.shape == Shape::Cube {
            uniforms.probe[0] = -1;
        } else if size != self.size && uniforms.probe[0] >= 0 {
            let [canvas, target] = [self.size, size].map(|size| size.map(f64::from));
            let scale = (canvas[0] / target[0]).min(canvas[1] / target[1]);
            for (axis, at) in uniforms.probe[..2].iter_mut().enumerate() {
                *at = ((f64::from(*at) + 0.5 - canvas[axis] / 2.0) / scale + target[axis] / 2.0).floor() as i32;
            }
        }
        uniforms
    }

    /// A frame has only written the sides that were not current, so undoing its swaps undoes its drawing.
    fn rewind(&mut self) {
        let PassRunner {
            loaded,
            targets,
            stores,
            submission,
            ..
        } = &mut self.runner;
        targets.rewind();
        if !loaded.plan.storages.is_empty() {
            stores.restore(Backup::TakingBack, kept_storage(&loaded.plan), submission.encoder());
        }
    }

    fn undo_failed_frame(&mut self) {
        self.rewind();
        (self.next_number, self.flying) = (0, 0);
    }
}

fn kept_storage(plan: &Plan) -> impl Iterator<Item = StorageId> {
    (0..plan.storages.len())
        .map(StorageId)
        .filter(|&id| !plan[id].is_cleared)
}
