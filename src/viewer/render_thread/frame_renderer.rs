//! Draws one frame job, at the quality that it asks for, and copies the frame into an image.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::image::{Image, ImagePool};
use super::scene_variants::SceneVariants;
use super::tile_timer::TileTimer;
use super::{DrawnFrame, FrameJob, FrameStats, Query, Readings, Start};
use crate::diagnostic::{Error, Result};
use crate::render::{DrawOptions, GuardedBlit, Progress, Readback, ReadbackPool, Rollback, Tolerance};
use crate::viewer::jobs::JobId;
use crate::{Filtering, Frame, Gpu, Renderer};

/// The longest that the window's own drawing waits in the queue behind a slow shader.
pub const SLICE: Duration = Duration::from_millis(40);

/// What the render thread and its handle share.
#[derive(Default)]
pub(super) struct Shared {
    /// A count that grows with each part of a frame that is drawn.
    pub heartbeat: AtomicU64,
    /// Whether the handle has been dropped.
    pub is_dropped: AtomicBool,
}

pub struct FrameRenderer {
    window_gpu: Gpu,
    shared: Arc<Shared>,
    times_passes: bool,
    renderer: Option<Renderer>,
    scenes: SceneVariants,
    images: ImagePool,
    blit: Option<GuardedBlit>,
    readbacks: ReadbackPool,
    /// The newest image. A frame that fails shows this one again.
    last_image: Option<Image>,
    /// The last frame that was drawn to its end and has an image.
    last_drawn: Option<DrawnFrame>,
}

/// How far a job has got when [`FrameRenderer::submit`] returns.
pub enum Submission {
    Queued(Box<SubmittedFrame>),
    Cancelled,
    TimedOut,
}

/// How the drawing of a job's frames ended.
enum DrawOutcome {
    Done { compile_time: Duration },
    Cancelled,
    TimedOut,
}

/// A frame that is in the GPU's queue.
pub struct SubmittedFrame {
    pub job: JobId,
    /// The frame's description, whose image and times are still to come.
    drawn: DrawnFrame,
    copy: Option<ImageCopy>,
}

/// How a frame gets into its image.
enum ImageCopy {
    /// The shader draws on the window's device, and the copy is in the queue behind the frame.
    Queued(Image),
    /// The shader draws on a device of its own, so the pixels go through main memory once the frame is complete.
    ThroughMemory(Readback, [u32; 2]),
}

impl SubmittedFrame {
    /// Returns the image if it can be presented before the frame is complete.
    pub fn early_image(&self) -> Option<Image> {
        match &self.copy {
            Some(ImageCopy::Queued(image)) => Some(image.clone()),
            _ => None,
        }
    }
}

impl FrameRenderer {
    pub(super) fn new(window_gpu: Gpu, times_passes: bool, shared: Arc<Shared>) -> Self {
        Self {
            images: ImagePool::new(window_gpu.clone()),
            window_gpu,
            shared,
            times_passes,
            renderer: None,
            scenes: SceneVariants::default(),
            blit: None,
            // One buffer for each frame that can be in flight.
            readbacks: ReadbackPool::new(2),
            last_image: None,
            last_drawn: None,
        }
    }

    /// Returns whether `job` can be submitted while the last frame is still on the GPU.
    pub fn can_overlap(&self, job: &FrameJob) -> bool {
        let Some(renderer) = &self.renderer else { return false };
        job.start == Start::Overlap
            && job.scene.is_none()
            && self.overlap_after().is_some()
            && self.scenes.is_loaded(job.quality.shading())
            && job.quality.picture_size(job.canvas) == renderer.size()
            && renderer.keeps_plan_for(&job.frame)
    }

    /// Returns how long the last frame is expected to take, if another may overlap it.
    pub fn overlap_after(&self) -> Option<Duration> {
        let renderer = self.renderer.as_ref()?;
        let scene = renderer.scene();
        // A frame behind one that fails would draw over the last good state.
        let could_lose_state = scene.keeps_state() && scene.plan().is_guarded();
        if could_lose_state || !renderer.can_pipeline() {
            return None;
        }
        renderer.frame_cost()
    }

    /// Draws a job's frames and submits the last one.
    pub fn submit(&mut self, mut job: FrameJob) -> Result<Submission> {
        self.shared.heartbeat.fetch_add(1, Ordering::Relaxed);
        self.scenes.receive(job.scene.take(), job.adaptive_scene.take());
        let size = job.quality.picture_size(job.canvas);
        if size != job.canvas {
            let scale = f64::from(size[0]) / f64::from(job.canvas[0]);
            scale_input(&mut job, scale);
        }

        self.prepare_renderer(&job, size)?;
        let compile_time = match self.draw(&job)? {
            DrawOutcome::Done { compile_time } => compile_time,
            DrawOutcome::Cancelled => return self.abandon_frame(Submission::Cancelled),
            DrawOutcome::TimedOut => return self.abandon_frame(Submission::TimedOut),
        };
        let copy = job.wants_image.then(|| self.record_copy()).transpose()?;
        let renderer = self.renderer.as_mut().ok_or_else(no_picture)?;
        renderer.submit()?;
        if let Some(ImageCopy::Queued(image)) = &copy {
            self.last_image = Some(image.clone());
        }
        let stats = FrameStats {
            quality: job.quality,
            cost: None,
            compile_time,
            pass_times: None,
        };
        let drawn = DrawnFrame {
            image: None,
            scene: renderer.scene().clone(),
            frame: job.frame,
            display: job.display,
            stats,
        };
        Ok(Submission::Queued(Box::new(SubmittedFrame {
            job: job.id,
            drawn,
            copy,
        })))
    }

    /// Waits for the rollback of a frame that was given up, and passes `outcome` on. The canvas is then partly drawn.
    fn abandon_frame(&mut self, outcome: Submission) -> Result<Submission> {
        self.last_drawn = None;
        self.wait()?;
        Ok(outcome)
    }

    /// Returns how long to sleep before asking again while the submitted frame is running, and None once it is
    /// complete.
    pub fn poll(&self) -> Option<Duration> {
        self.renderer.as_ref()?.poll()
    }

    /// Waits until all frames are complete.
    pub fn wait(&mut self) -> Result<()> {
        self.renderer.as_mut().map_or(Ok(()), Renderer::finish)
    }

    /// Finishes the image of a frame that has completed without an error.
    pub fn complete(&mut self, submitted: SubmittedFrame) -> Result<DrawnFrame> {
        let renderer = self.renderer.as_mut().ok_or_else(no_picture)?;
        let mut drawn = submitted.drawn;
        drawn.stats.cost = renderer.frame_cost();
        drawn.stats.pass_times = renderer.take_pass_times();
        drawn.image = match submitted.copy {
            Some(ImageCopy::Queued(image)) => Some(image),
            Some(ImageCopy::ThroughMemory(readback, size)) => Some(self.images.upload(readback, size)?),
            None => return Ok(drawn),
        };
        self.last_drawn = Some(drawn.clone());
        Ok(drawn)
    }

    /// Reads what the studio wants to know about the last frame. Fails if that frame is not exact.
    pub fn read(&mut self, query: &Query) -> Result<Readings> {
        let (Some(renderer), Some(drawn)) = (&mut self.renderer, &self.last_drawn) else {
            return Err(no_picture());
        };
        if !drawn.stats.quality.is_exact() || !Arc::ptr_eq(&renderer.scene().project, &drawn.scene.project) {
            return Err(no_picture());
        }
        Readings::take(renderer, query, drawn)
    }

    /// Brings the renderer to the state that a job starts from, with its variant of the scene and its size.
    fn prepare_renderer(&mut self, job: &FrameJob, size: [u32; 2]) -> Result<()> {
        let shading = job.quality.shading();
        match &mut self.renderer {
            Some(renderer) => {
                // The rollback comes first, because it may replay frames of the old scene.
                if job.start == Start::Redo {
                    renderer.roll_back()?;
                }
                if !self.scenes.is_loaded(shading) || renderer.size() != size {
                    self.scenes.store_loaded(renderer.scene());
                    let scene = self.scenes.get(shading).ok_or_else(no_picture)?;
                    renderer.change(scene.clone(), size)?;
                }
            }
            None => {
                let scene = self.scenes.get(shading).ok_or_else(no_picture)?;
                let renderer = self.renderer.insert(Renderer::new(scene.clone(), size)?);
                renderer.limit_slice(SLICE);
                if self.times_passes {
                    renderer.time_all_passes();
                }
            }
        }
        self.scenes.set_loaded(shading);
        Ok(())
    }

    /// Draws the preroll and the frame.
    fn draw(&mut self, job: &FrameJob) -> Result<DrawOutcome> {
        let renderer = self.renderer.as_mut().ok_or_else(no_picture)?;
        renderer.set_display_settings(job.display);
        renderer.limit_video_wait(job.video_wait);
        if let Some(scale) = job.quality.tolerance {
            renderer.set_shading_tolerance(Tolerance {
                scale,
                ..Tolerance::default()
            });
        }
        for (index, image) in job.transition_inputs.iter().flatten().enumerate() {
            renderer.set_channel(Filtering::FIRST_CANVAS_CHANNEL + index, Some(image.texture()))?;
        }
        let has_preroll = !job.preroll.is_empty();
        if has_preroll {
            for frame in &job.preroll {
                self.shared.heartbeat.fetch_add(1, Ordering::Relaxed);
                renderer.draw_with(frame, DrawOptions::uncancellable(Rollback::Never))?;
            }
            renderer.finish()?;
            renderer.take_pass_times();
        }

        let mut compiles = 0;
        if self.scenes.note_draw(renderer.scene(), &job.frame) {
            compiles = renderer.scene().plan().frame_steps().count();
        }
        let timer = RefCell::new(TileTimer::new(compiles));
        let has_timed_out = Cell::new(false);
        let keep_going = || {
            self.shared.heartbeat.fetch_add(1, Ordering::Relaxed);
            let mut timer = timer.borrow_mut();
            timer.lap(Instant::now());
            has_timed_out.set(job.time_limit.is_some_and(|limit| timer.drawing_time() > limit));
            // What the preroll has done to the buffers cannot be rolled back.
            let is_cancelled = job.cancel.is_cancelled() && !has_preroll;
            !is_cancelled && !has_timed_out.get() && !self.shared.is_dropped.load(Ordering::Relaxed)
        };
        let options = DrawOptions {
            rollback: job.rollback,
            keep_going: &keep_going,
        };
        let progress = renderer.draw_with(&job.frame, options)?;
        let mut timer = timer.into_inner();
        timer.lap(Instant::now());
        Ok(match progress {
            Progress::Done => DrawOutcome::Done {
                compile_time: timer.compile_time(),
            },
            Progress::Cancelled if has_timed_out.get() => DrawOutcome::TimedOut,
            Progress::Cancelled => DrawOutcome::Cancelled,
        })
    }

    /// Records the copy of the canvas that makes the frame's image.
    fn record_copy(&mut self) -> Result<ImageCopy> {
        let renderer = self.renderer.as_mut().ok_or_else(no_picture)?;
        let canvas = renderer.canvas();
        let shader_gpu = renderer.scene().gpu().clone();
        if !shader_gpu.is_same_device(&self.window_gpu) {
            let readback = self.readbacks.copy(&shader_gpu, renderer.encoder(), &canvas)?;
            return Ok(ImageCopy::ThroughMemory(readback, renderer.size()));
        }
        let image = self.images.take(canvas.size())?;
        let blit = self.blit.get_or_insert_with(|| GuardedBlit::new(&shader_gpu));
        // The first frame is drawn in tiles and is known to be good, so it needs no real fallback.
        let fallback = self.last_image.as_ref().map_or(&canvas, Image::texture);
        renderer.copy_unless_failed(blit, image.texture(), fallback);
        Ok(ImageCopy::Queued(image))
    }
}

fn no_picture() -> Error {
    Error::new("there is no picture yet")
}

/// Moves the mouse and the pinned pixel to the corresponding positions in a smaller image.
fn scale_input(job: &mut FrameJob, scale: f64) {
    // `iMouse` carries the button's state in its signs, so a coordinate that is not zero must not become zero.
    let scale_signed = |position: f32| {
        let scaled = (position.abs() * scale as f32).max(position.abs().min(1.0));
        scaled.floor().copysign(position)
    };
    let Frame { mouse, pointer, .. } = &mut job.frame;
    *mouse = mouse.map(scale_signed);
    *pointer = pointer.map(scale_signed);
    if let Some(pixel) = &mut job.display.pinned {
        *pixel = pixel.map(|position| (f64::from(position) * scale) as u32);
    }
}
