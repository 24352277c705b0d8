//! Draws one frame job, at the size that holds the frame rate, and copies the frame into an image.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::image::{Image, ImagePool};
use super::resolution::ResolutionScaler;
use super::{DrawnFrame, FrameJob, FrameStats, Quality, Query, Readings, Start};
use crate::diagnostic::{Error, Result};
use crate::render::{DrawOptions, GuardedBlit, Progress, Readback, ReadbackPool, Rollback};
use crate::viewer::jobs::JobId;
use crate::{Filtering, Frame, Gpu, Renderer, Scene};

/// The longest that the window's own drawing waits in the queue behind a slow shader.
const SLICE: Duration = Duration::from_millis(40);
/// A frame that could be drawn smaller is given up after this long.
const MAX_SCALABLE_FRAME_TIME: Duration = Duration::from_millis(700);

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
    /// A scene that the renderer has not accepted yet.
    new_scene: Option<Scene>,
    scaler: ResolutionScaler,
    images: ImagePool,
    blit: Option<GuardedBlit>,
    readbacks: ReadbackPool,
    /// The newest image. A frame that fails shows this one again.
    last_image: Option<Image>,
    /// The last frame that was drawn to its end and has an image.
    last_drawn: Option<DrawnFrame>,
}

/// A frame that is in the GPU's queue.
pub struct SubmittedFrame {
    pub job: JobId,
    /// The frame's description, whose image and times are still to come.
    drawn: DrawnFrame,
    /// The frame rate to hold by scaling, if the frame's cost should count towards that.
    rate_to_hold: Option<f64>,
    copy: Option<ImageCopy>,
}

/// How a frame gets into its image.
enum ImageCopy {
    /// The shader draws on the window's device, and the copy is in the queue behind the frame.
    Queued(Image),
    /// The shader draws on a device of its own, so the pixels go through main memory once the frame is complete.
    ThroughMemory(Readback, wgpu::Extent3d),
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
            new_scene: None,
            scaler: ResolutionScaler::default(),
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
            && self.picture_size(job, renderer.scene()) == renderer.size()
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

    /// Draws a job's frames and submits the last one. Returns None if the job was cancelled.
    pub fn submit(&mut self, mut job: FrameJob) -> Result<Option<SubmittedFrame>> {
        self.shared.heartbeat.fetch_add(1, Ordering::Relaxed);
        if let Some(scene) = job.scene.take() {
            self.new_scene = Some(scene);
        }
        let Some(scene) = self.new_scene.as_ref().or(self.renderer.as_ref().map(Renderer::scene)) else {
            return Ok(None);
        };
        let scene = scene.clone();
        let size = self.picture_size(&job, &scene);
        let rate_to_hold = rate_to_hold(&job, &scene);
        let scale = f64::from(size[0]) / f64::from(job.canvas[0]);
        if size != job.canvas {
            scale_input(&mut job, scale);
        }

        self.prepare_renderer(job.start, scene, size)?;
        let may_time_out = rate_to_hold.is_some() && self.scaler.can_drop();
        if self.draw(&job, may_time_out)? == Progress::Cancelled {
            self.wait()?;
            return Ok(None);
        }
        let copy = job.wants_image.then(|| self.record_copy()).transpose()?;
        let renderer = self.renderer.as_mut().ok_or_else(no_picture)?;
        renderer.submit()?;
        if let Some(ImageCopy::Queued(image)) = &copy {
            self.last_image = Some(image.clone());
        }
        let stats = FrameStats {
            scale,
            cost: None,
            pass_times: None,
        };
        let drawn = DrawnFrame {
            image: None,
            scene: renderer.scene().clone(),
            frame: job.frame,
            display: job.display,
            stats,
        };
        Ok(Some(SubmittedFrame {
            job: job.id,
            drawn,
            rate_to_hold,
            copy,
        }))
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

    /// Finishes the image of a frame that has completed without an error, and learns from its cost.
    pub fn complete(&mut self, submitted: SubmittedFrame) -> Result<DrawnFrame> {
        let renderer = self.renderer.as_mut().ok_or_else(no_picture)?;
        let mut drawn = submitted.drawn;
        drawn.stats.cost = renderer.frame_cost();
        drawn.stats.pass_times = renderer.take_pass_times();
        if let (Some(frame_rate), Some(cost)) = (submitted.rate_to_hold, drawn.stats.cost) {
            self.scaler.record(cost, frame_rate);
        }
        drawn.image = match submitted.copy {
            Some(ImageCopy::Queued(image)) => Some(image),
            Some(ImageCopy::ThroughMemory(readback, size)) => Some(self.upload(readback, size)?),
            None => return Ok(drawn),
        };
        self.last_drawn = Some(drawn.clone());
        Ok(drawn)
    }

    /// Reads what the studio wants to know about the last frame.
    pub fn read(&mut self, query: &Query) -> Result<Readings> {
        let (Some(renderer), Some(drawn)) = (&mut self.renderer, &self.last_drawn) else {
            return Err(no_picture());
        };
        if !Arc::ptr_eq(&renderer.scene().project, &drawn.scene.project) {
            return Err(no_picture());
        }
        Readings::take(renderer, query, drawn)
    }

    fn picture_size(&self, job: &FrameJob, scene: &Scene) -> [u32; 2] {
        match rate_to_hold(job, scene) {
            Some(_) => self.scaler.scale(job.canvas),
            None => job.canvas,
        }
    }

    /// Brings the renderer to the state that a job starts from, with its scene and its size.
    fn prepare_renderer(&mut self, start: Start, scene: Scene, size: [u32; 2]) -> Result<()> {
        match &mut self.renderer {
            Some(renderer) => {
                // The rollback comes first, because it may replay frames of the old scene.
                if start == Start::Redo {
                    renderer.roll_back()?;
                }
                if self.new_scene.is_some() || renderer.size() != size {
                    renderer.change(scene, size)?;
                }
            }
            None => {
                let renderer = self.renderer.insert(Renderer::new(scene, size)?);
                renderer.limit_slice(SLICE);
                if self.times_passes {
                    renderer.time_all_passes();
                }
            }
        }
        self.new_scene = None;
        Ok(())
    }

    /// Draws the preroll and the frame. With `may_time_out`, a very slow frame is cancelled and the resolution dropped.
    fn draw(&mut self, job: &FrameJob, may_time_out: bool) -> Result<Progress> {
        let renderer = self.renderer.as_mut().ok_or_else(no_picture)?;
        renderer.set_display_settings(job.display);
        renderer.limit_video_wait(video_wait(job, renderer.scene()));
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

        let deadline = Instant::now() + MAX_SCALABLE_FRAME_TIME;
        let has_timed_out = || may_time_out && Instant::now() > deadline;
        let keep_going = || {
            self.shared.heartbeat.fetch_add(1, Ordering::Relaxed);
            // What the preroll has done to the buffers cannot be rolled back.
            let is_cancelled = job.cancel.is_cancelled() && !has_preroll;
            !is_cancelled && !has_timed_out() && !self.shared.is_dropped.load(Ordering::Relaxed)
        };
        let options = DrawOptions {
            rollback: job.rollback,
            keep_going: &keep_going,
        };
        let progress = renderer.draw_with(&job.frame, options)?;
        if progress == Progress::Cancelled && has_timed_out() {
            self.scaler.drop_far();
        }
        Ok(progress)
    }

    /// Records the copy of the canvas that makes the frame's image.
    fn record_copy(&mut self) -> Result<ImageCopy> {
        let renderer = self.renderer.as_mut().ok_or_else(no_picture)?;
        let canvas = renderer.canvas();
        let shader_gpu = renderer.scene().gpu().clone();
        if !shader_gpu.is_same_device(&self.window_gpu) {
            let readback = self.readbacks.copy(&shader_gpu, renderer.encoder(), &canvas)?;
            return Ok(ImageCopy::ThroughMemory(readback, canvas.size()));
        }
        let image = self.images.take(canvas.size())?;
        let blit = self.blit.get_or_insert_with(|| GuardedBlit::new(&shader_gpu));
        // The first frame is drawn in tiles and is known to be good, so it needs no real fallback.
        let fallback = self.last_image.as_ref().map_or(&canvas, Image::texture);
        renderer.copy_unless_failed(blit, image.texture(), fallback);
        Ok(ImageCopy::Queued(image))
    }

    /// Makes an image on the window's device out of a frame that was read back from another device.
    fn upload(&mut self, readback: Readback, size: wgpu::Extent3d) -> Result<Image> {
        let image = self.images.take(size)?;
        let queue = &self.window_gpu.queue;
        readback.with_bytes(|bytes| {
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some((bytes.len() / size.height as usize) as u32),
                rows_per_image: None,
            };
            queue.write_texture(image.texture().as_image_copy(), bytes, layout, size);
        })?;
        // Without a submission, the uploads for a window that is not being presented would pile up.
        self.window_gpu.submit([]);
        Ok(image)
    }
}

fn no_picture() -> Error {
    Error::new("there is no picture yet")
}

/// Returns the frame rate that scaling should hold, or None if the job must be drawn at full size. A simulation would
/// lose its state to a change of size.
fn rate_to_hold(job: &FrameJob, scene: &Scene) -> Option<f64> {
    match job.quality {
        Quality::Scalable { frame_rate } if !scene.keeps_state() => Some(frame_rate),
        _ => None,
    }
}

/// Returns how long a job may wait for a video's decoder, or None if it needs the exact frame. Only a frame that
/// another will soon replace may show an older one.
fn video_wait(job: &FrameJob, scene: &Scene) -> Option<Duration> {
    let frame_rate = rate_to_hold(job, scene)?;
    (job.rollback != Rollback::Expected).then(|| Duration::from_secs_f64(0.5 / frame_rate))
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
