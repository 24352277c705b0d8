//! Draws the frames of a plan offscreen. The window and every export use this one executor, through `Renderer`.
//!
//! The `sequencer` lowers each frame to `commands`, `skipping` removes the draws whose inputs have not changed, the
//! `pass_runner` records the rest into a `batch`, and `pacing` decides how much work goes into one submission. A frame
//! is a transaction: if it is cancelled or fails, `undo` makes the buffers and the storage what they were before it.

mod commands;
pub mod pacing;
mod pass_runner;
pub mod readings;
mod samples;
pub mod sequencer;
mod skipping;
pub mod synthesizer;
mod undo;
pub mod uniforms;

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Duration;

use self::commands::{DrawCall, RenderCommand};
use self::pacing::FramePace;
use self::pass_runner::{Draw, KillRecovery, PassRunner, TiledDraw};
use self::sequencer::{Rollback, Sequencer};
use self::skipping::{ChannelState, DrawInputs, PassSkipper};
use self::uniforms::{FrameInputs, Viewport};
use crate::diagnostic::{Error, ErrorKind, Result};
use crate::limits;
use crate::plan::TargetKey;
use crate::render::adaptive::{SampleRefiner, Tolerance};
use crate::render::batch::MAX_DRAWS;
use crate::render::blit::flip;
use crate::render::builtin::thumbnail::Thumbnailer;
use crate::render::resources::storage::Backup;
use crate::render::{DisplaySettings, Frame, GuardedBlit, LoadedPlan, Readback, ReadbackPool};

/// How long one submission should take when nobody is watching. A driver's watchdog resets the GPU after two seconds.
const DEFAULT_SLICE: Duration = Duration::from_millis(200);
/// The GPU time that a rollback may spend on replaying frames. Storage is copied about once in this much GPU time.
const MAX_REPLAY_TIME: Duration = Duration::from_secs(1);
const MAX_REPLAY_FRAMES: usize = 3600;
/// Replaying a video channel decodes it again, which the GPU time of a frame does not include.
const MAX_REPLAY_FRAMES_WITH_STREAMS: usize = 120;

/// Whether a frame was drawn to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Done,
    Cancelled,
}

/// How one frame is drawn.
#[derive(Clone, Copy)]
pub struct DrawOptions<'a> {
    pub rollback: Rollback,
    /// Is asked between the submissions of a slow frame. The frame is cancelled if it returns false.
    pub keep_going: &'a dyn Fn() -> bool,
}

impl DrawOptions<'static> {
    /// Returns the options for a frame that cannot be cancelled.
    pub fn uncancellable(rollback: Rollback) -> Self {
        Self {
            rollback,
            keep_going: &|| true,
        }
    }
}

/// A plan with its canvas and the state in its buffers.
pub struct Executor {
    pub display: DisplaySettings,
    runner: PassRunner,
    sequencer: Sequencer,
    skipper: PassSkipper,
    thumbnailer: Option<Thumbnailer>,
    /// The sums of an adaptive step's samples. They are allocated when the first sample is drawn.
    sample_refiner: Option<SampleRefiner>,
    /// The value of [`FrameInputs::keeps_work_list`] for the frame that is being drawn.
    keeps_work_list: bool,
    size: [u32; 2],
    viewport: Option<Viewport>,
    pace: FramePace,
    /// How many frames are recorded in the batch and not yet submitted.
    recorded_frames: u32,
    /// How many frames are submitted and have not been waited for.
    frames_in_flight: u32,
    /// The time that the recorded frames have taken so far, if they did not fit into one submission.
    time_spent: Duration,
    /// Whether the system has killed a pass of this plan. From then on, each pass that writes storage copies it first.
    has_been_killed: bool,
    /// Whether passes are timed even if the plan does not ask for that.
    is_always_timed: bool,
}

impl Executor {
    pub fn new(loaded: &Arc<LoadedPlan>, size: [u32; 2]) -> Result<Self> {
        let mut executor = Self {
            display: DisplaySettings::default(),
            sample_refiner: None,
            keeps_work_list: false,
            runner: PassRunner::new(Arc::clone(loaded), DEFAULT_SLICE)?,
            sequencer: Sequencer::default(),
            skipper: PassSkipper::new(&loaded.plan),
            thumbnailer: None,
            size,
            viewport: None,
            pace: FramePace::default(),
            recorded_frames: 0,
            frames_in_flight: 0,
            time_spent: Duration::ZERO,
            has_been_killed: false,
            is_always_timed: false,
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

    /// Returns the texture that holds the picture, with its bottom row first.
    pub fn canvas(&self) -> &wgpu::Texture {
        let canvas = self.runner.targets.find(&TargetKey::Canvas);
        &canvas.expect("every plan draws the canvas").front().texture.texture
    }

    /// Takes another plan or size. Targets that keep their keys keep their contents. On failure nothing changes.
    pub fn change(&mut self, loaded: &Arc<LoadedPlan>, size: [u32; 2]) -> Result<()> {
        self.finish()?;
        let is_same_plan = Arc::ptr_eq(loaded, self.loaded());
        let kept_storages = self.runner.change(loaded, size)?;
        let plan = &loaded.plan;
        if is_same_plan {
            self.skipper.resize(plan, self.size, size);
        } else {
            self.skipper = PassSkipper::new(plan);
        }
        self.runner.batch.fit(plan, plan.is_timed || self.is_always_timed);
        self.sequencer.change_plan(plan, &kept_storages, size != self.size);
        self.sample_refiner = None;
        self.pace = FramePace::default();
        self.has_been_killed = false;
        self.size = size;
        Ok(())
    }

    /// Puts a texture of the calling program on every channel of that number that can take one.
    pub fn set_external_channel(&mut self, channel: usize, texture: Option<&wgpu::Texture>) -> Result<()> {
        if channel >= limits::CHANNELS {
            let message = format!("there is no iChannel{channel}; channels are iChannel0 to iChannel9");
            return Err(Error::with_kind(ErrorKind::Shader, message));
        }
        if let Some(texture) = texture {
            flip::check(texture, wgpu::TextureUsages::TEXTURE_BINDING)?;
        }
        let gpu = &self.runner.loaded.gpu;
        self.runner.bindings.set_external_channel(gpu, channel, texture)
    }

    /// Sets which part of a larger picture the canvas shows. State that was drawn for another part is useless,
    /// so [`Self::first_frame_to_draw`] then starts from frame 0.
    pub fn set_viewport(&mut self, viewport: Viewport) {
        let previous = self.viewport.replace(viewport);
        if !previous.is_some_and(|previous| previous.has_same_region(viewport)) {
            self.sequencer.forget_state();
        }
    }

    /// Sets how large an error adaptive shading accepts in the next frames.
    pub fn set_shading_tolerance(&mut self, tolerance: Tolerance) {
        self.runner.tolerance = tolerance;
    }

    /// Limits how long one submission should take. Short ones let other users of the GPU, such as the window, in
    /// between.
    pub fn limit_slice(&mut self, slice: Duration) {
        self.runner.slice = self.runner.slice.min(slice);
    }

    /// Limits how long a frame waits for a video's decoder before it shows an older frame of the video.
    pub fn limit_video_wait(&mut self, max_wait: Option<Duration>) {
        self.runner.bindings.limit_video_wait(max_wait);
    }

    /// Times the passes of every plan from now on. Call it before the first frame.
    pub fn time_all_passes(&mut self) {
        self.is_always_timed = true;
        self.runner.batch.fit(&self.runner.loaded.plan, true);
    }

    /// Returns the time that a recent frame took, from its submission to its completion.
    pub fn frame_cost(&self) -> Option<Duration> {
        self.pace.cost
    }

    /// Returns the number of the frame to draw next on the way to `goal`.
    pub fn first_frame_to_draw(&self, goal: &Frame) -> u32 {
        self.sequencer.first_frame_to_draw(goal)
    }

    /// Draws one frame. A fast frame is only recorded, so an error in it is reported by a later call.
    pub fn draw(&mut self, frame: &Frame, options: DrawOptions) -> Result<Progress> {
        if let Some(owed) = self.sequencer.owed_before(frame.number) {
            if self.run_frame(&owed, options)? == Progress::Cancelled {
                return Ok(Progress::Cancelled);
            }
            self.finish()?;
        }
        let inputs = FrameInputs {
            frame: frame.clone(),
            display: self.display,
            viewport: self.viewport,
            keeps_work_list: self.keeps_work_list,
        };
        self.run_frame(&Arc::new(inputs), options)
    }

    /// Makes the buffers and the storage what they were before the last frame, so that it can be drawn again. If it is
    /// not drawn again, the frame after it draws it first. This does nothing if the last frame is already rolled back.
    pub fn roll_back(&mut self) -> Result<()> {
        self.finish()?;
        match self.sequencer.roll_back() {
            Some((undo, rolled_back)) => self.run_undo(undo, Some(rolled_back)),
            None => Ok(()),
        }
    }

    /// Returns an encoder whose commands run after the frames drawn so far.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.runner.batch.encoder()
    }

    /// Submits what is recorded, and waits until all frames are complete.
    pub fn finish(&mut self) -> Result<()> {
        self.wait_for_batch(0)
    }

    /// Submits what is recorded, and waits only for what was submitted before it.
    pub fn submit(&mut self) -> Result<()> {
        self.submit_and_notify(None)
    }

    /// Like [`Self::submit`], for a batch that ends with the copy that `readback` waits for. The readback is ready
    /// after the next call of this or of [`Self::finish`], and never if a frame fails.
    pub fn submit_readback(&mut self, mut readback: Readback) -> Result<Readback> {
        if self.can_pipeline() {
            self.submit_and_notify(Some(readback.wait_for_guard()))?;
        } else {
            self.finish()?;
        }
        Ok(readback)
    }

    /// Returns how long to sleep before asking again while submitted work is still running, and None once it is
    /// complete.
    pub fn poll(&self) -> Option<Duration> {
        self.runner.batch.poll()
    }

    /// Returns whether the next frame may be submitted before the last one is complete. That gains nothing for slow
    /// frames, and a pass that the system may kill has to be checked before the next one runs.
    pub fn can_pipeline(&self) -> bool {
        self.pace.frames_per_slice >= 2 && !self.loaded().gpu.caps.may_kill_work
    }

    /// Reads `texture` once all frames are complete. Copying the pixels out is left to the readback's owner.
    pub fn read(&mut self, texture: &wgpu::Texture, pool: &ReadbackPool) -> Result<Readback> {
        let readback = pool.copy(&self.runner.loaded.gpu, self.runner.batch.encoder(), texture)?;
        self.finish()?;
        Ok(readback)
    }

    /// Records a copy of the canvas into `destination`. If the loop guard has stopped a frame by the time that the copy
    /// runs, `fallback` is copied instead.
    pub fn copy_unless_failed(&mut self, blit: &GuardedBlit, destination: &wgpu::Texture, fallback: &wgpu::Texture) {
        let canvas = self.canvas().clone();
        let timer_slot = self.loaded().plan.steps.len();
        blit.record(&mut self.runner.batch, timer_slot, &canvas, fallback, destination);
    }

    /// Waits for all frames, and then copies the canvas into a texture of the calling program.
    pub fn copy_to(&mut self, texture: &wgpu::Texture) -> Result<()> {
        flip::check(texture, wgpu::TextureUsages::RENDER_ATTACHMENT)?;
        self.finish()?;
        let gpu = &self.runner.loaded.gpu;
        gpu.catching(|| {
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            gpu.flipper.record(&gpu.device, &mut encoder, self.canvas(), texture);
            gpu.submit([encoder.finish()]);
        })
    }

    /// Runs what is recorded. `frames_in_progress` is 1 if a further frame has been lowered but not yet recorded.
    fn wait_for_batch(&mut self, frames_in_progress: u32) -> Result<()> {
        let completed = self.runner.run_batch();
        let took = self.abort_on_error(completed, frames_in_progress)?;
        let frames = std::mem::take(&mut self.recorded_frames) + std::mem::take(&mut self.frames_in_flight);
        self.record_cost(frames, took);
        Ok(())
    }

    fn submit_and_notify(&mut self, on_success: Option<Sender<()>>) -> Result<()> {
        let previous = self.runner.submit_batch(on_success);
        let took = self.abort_on_error(previous, 0)?;
        let completed_frames = self.frames_in_flight;
        self.frames_in_flight = std::mem::take(&mut self.recorded_frames);
        self.record_cost(completed_frames, took);
        Ok(())
    }

    fn record_cost(&mut self, frames: u32, took: Duration) {
        if frames > 0 {
            let took = took + std::mem::take(&mut self.time_spent);
            self.pace.record(frames, took, self.runner.slice);
        }
    }

    /// Lowers one frame and runs its commands, as a transaction.
    fn run_frame(&mut self, inputs: &Arc<FrameInputs>, options: DrawOptions) -> Result<Progress> {
        let loaded = Arc::clone(self.loaded());
        // Nothing is known about the cost of a new plan, or of a dispatch that runs only once.
        let is_slow = self.pace.frames_per_slice == 0 || self.sequencer.runs_setup(&loaded.plan, &inputs.frame);
        let may_be_killed = loaded.gpu.caps.may_kill_work;
        let is_tiled = is_slow || may_be_killed;
        // The calling program may have changed its textures since, so frames that read them cannot be replayed.
        let has_external_channels = self.runner.bindings.has_external_channels();
        let kill_recovery = if is_slow || self.has_been_killed || has_external_channels {
            KillRecovery::CopyStorage
        } else {
            KillRecovery::RollBackFrame
        };
        let rollback = match options.rollback {
            Rollback::Possible if is_slow => Rollback::Expected,
            Rollback::Never if may_be_killed && kill_recovery == KillRecovery::RollBackFrame => Rollback::Possible,
            requested => requested,
        };

        self.upload_inputs(&loaded, &inputs.frame, is_tiled)?;
        let commands = self
            .sequencer
            .lower_frame(&loaded.plan, inputs, rollback, self.max_replay());
        let commands = self.skip_unchanged_steps(commands, inputs);
        // The frames that `is_slow` is based on may have skipped a step that this frame draws.
        let frames_per_slice = self.skipper.costs.frames_per_slice(&commands, self.runner.slice);
        self.make_room(frames_per_slice)?;
        let is_slow = is_slow || frames_per_slice == 0;
        let is_tiled = is_tiled || is_slow;

        let keep_going = || !is_slow || (options.keep_going)();
        let ran = if is_tiled {
            self.run_in_tiles(&commands, inputs, kill_recovery, &keep_going)
        } else {
            self.record_whole(&commands, inputs)
                .map(|()| TiledDraw::Done(Duration::ZERO))
        };
        match self.abort_on_error(ran, 1)? {
            TiledDraw::Done(took) if is_tiled => self.pace.record(1, took, self.runner.slice),
            TiledDraw::Done(_) => self.recorded_frames += 1,
            TiledDraw::Cancelled => {
                self.abort_last_frame()?;
                return Ok(Progress::Cancelled);
            }
            TiledDraw::Killed => {
                self.has_been_killed = true;
                self.abort_last_frame()?;
                return self.run_frame(inputs, options);
            }
        }
        if has_external_channels {
            self.finish()?;
        }
        Ok(Progress::Done)
    }

    /// Uploads the keyboard and the streams for `frame`, after running the recorded frames if it cannot join them.
    fn upload_inputs(&mut self, loaded: &LoadedPlan, frame: &Frame, is_tiled: bool) -> Result<()> {
        // An upload goes to the queue at once, and so would overtake the frames that are only recorded.
        let needs_upload = self.runner.bindings.needs_upload(loaded, frame);
        let is_batch_full = self.recorded_frames >= self.pace.frames_per_slice
            || self.runner.batch.draw_count() + loaded.plan.steps.len() > MAX_DRAWS;
        if is_tiled || (self.recorded_frames > 0 && (needs_upload || is_batch_full)) {
            self.finish()?;
        }
        if needs_upload {
            let encoder = self.runner.batch.encoder();
            self.runner.bindings.upload(loaded, frame, encoder)?;
        }
        Ok(())
    }

    /// Returns the commands of a frame without the draws whose results are already in their targets.
    fn skip_unchanged_steps(&mut self, commands: Vec<RenderCommand>, inputs: &FrameInputs) -> Vec<RenderCommand> {
        let runner = &self.runner;
        let plan = &runner.loaded.plan;
        self.skipper.filter(plan, commands, |call: DrawCall| {
            let step = &plan.steps[call.step];
            // The calling program can change its textures at any time.
            if runner.bindings.reads_external_texture(step) {
                return None;
            }
            let channels = ChannelState {
                uniforms: runner.bindings.channel_uniforms(&runner.loaded, &runner.targets, step),
                stream_versions: runner.bindings.stream_versions(step),
            };
            Some(DrawInputs::new(plan, call, inputs, self.size, channels))
        })
    }

    /// Completes the earlier frames if the one that was just lowered cannot join them, given that a submission has room
    /// for `frames_per_slice` frames like it.
    fn make_room(&mut self, frames_per_slice: u32) -> Result<()> {
        let earlier_frames = self.recorded_frames + self.frames_in_flight;
        if earlier_frames == 0 || self.recorded_frames < frames_per_slice {
            return Ok(());
        }
        self.wait_for_batch(1)
    }

    /// Records a frame's commands without waiting for them.
    fn record_whole(&mut self, commands: &[RenderCommand], inputs: &FrameInputs) -> Result<()> {
        for &command in commands {
            let RenderCommand::Draw(call) = command else {
                self.runner.record_transfer(command)?;
                continue;
            };
            if self.runner.batch.draw_count() == MAX_DRAWS {
                self.time_spent += self.runner.run_batch()?;
            }
            let draw = Draw::new(&self.loaded().plan, call, inputs, self.size);
            self.runner.record_draw(&draw, None);
        }
        Ok(())
    }

    /// Runs a frame's commands, with each draw cut into submissions of one time slice.
    fn run_in_tiles(
        &mut self,
        commands: &[RenderCommand],
        inputs: &FrameInputs,
        kill_recovery: KillRecovery,
        keep_going: &dyn Fn() -> bool,
    ) -> Result<TiledDraw> {
        let mut total = Duration::ZERO;
        for &command in commands {
            let call = match command {
                RenderCommand::Draw(call) => call,
                RenderCommand::SaveStorage(_, Backup::Checkpoint) => {
                    self.runner.run_backup(command)?;
                    continue;
                }
                _ => {
                    self.runner.record_transfer(command)?;
                    continue;
                }
            };
            let draw = Draw::new(&self.loaded().plan, call, inputs, self.size);
            match self.runner.draw_in_tiles(&draw, kill_recovery, keep_going)? {
                TiledDraw::Done(took) => {
                    self.skipper.costs.record(call.step, took);
                    total += took;
                }
                interrupted => return Ok(interrupted),
            }
        }
        Ok(TiledDraw::Done(total))
    }

    /// Returns how many frames a rollback may have to replay.
    fn max_replay(&self) -> usize {
        let max_frames = if self.loaded().streams.is_empty() {
            MAX_REPLAY_FRAMES
        } else {
            MAX_REPLAY_FRAMES_WITH_STREAMS
        };
        let cost = self.pace.cost.unwrap_or(MAX_REPLAY_TIME);
        max_frames.min(MAX_REPLAY_TIME.div_duration_f64(cost) as usize)
    }
}
