//! The thread that owns a shader's renderer. It runs frame jobs in order, and chooses their resolution.
//!
//! This file has the job and its answers. `worker` is the thread's loop, and `frame_renderer` draws one job.

mod frame_renderer;
mod image;
mod readings;
mod resolution;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use self::frame_renderer::FrameRenderer;
pub use self::image::{Image, ImageId};
pub use self::readings::{Query, Readings};
use self::worker::Worker;
use super::event::ShaderEventSender;
use super::jobs::JobId;
use crate::diagnostic::Error;
use crate::render::{DisplaySettings, PassTimes, Rollback};
use crate::{Frame, Gpu, Scene, threads};

/// A request to draw one frame. It is answered by [`FrameEvent::Submitted`] if it gets that far, and then by exactly one
/// of the other events.
pub struct FrameJob {
    pub id: JobId,
    /// The scene to draw from this job on, if it has changed.
    pub scene: Option<Scene>,
    pub start: Start,
    /// Frames to draw first, which only advance the state.
    pub preroll: Vec<Frame>,
    pub frame: Frame,
    pub display: DisplaySettings,
    pub canvas: [u32; 2],
    pub quality: Quality,
    /// How likely a later job is to redo this frame.
    pub rollback: Rollback,
    /// Whether to make an image of the frame. The parts of a replay before its last need none.
    pub wants_image: bool,
    /// The two images that a transition blends, the outgoing one first.
    pub transition_inputs: Option<[Image; 2]>,
    pub cancel: CancelToken,
}

/// The state that a frame job starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// The state after the last frame.
    Continue,
    /// The state after a frame that is still in flight. The job is cancelled if that frame fails.
    Overlap,
    /// The state before the last frame, which this job draws again.
    Redo,
    /// Empty buffers. The job's first frame is one that clears them.
    Restart,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quality {
    /// Every pixel of the canvas, however long that takes.
    Full,
    /// A smaller picture, if that is needed to hold this frame rate and the shader keeps no state.
    Scalable { frame_rate: f64 },
}

/// Cancels a job that is slow enough to be drawn in parts.
#[derive(Clone, Default)]
pub struct CancelToken(Arc<AtomicBool>);

pub enum FrameEvent {
    /// The frame is in the GPU's queue.
    Submitted {
        /// An image that can be presented at once. If the frame fails, it holds the last good picture instead.
        image: Option<Image>,
        /// How long the frame is expected to take, if the next job may overlap it.
        overlap_after: Option<Duration>,
    },
    Done(Box<DrawnFrame>),
    Cancelled,
    Failed(Error),
}

/// A frame that was drawn to its end.
#[derive(Clone)]
pub struct DrawnFrame {
    /// This is None if the job wanted no image.
    pub image: Option<Image>,
    pub scene: Scene,
    /// The frame as it was drawn, with the mouse scaled to a smaller picture.
    pub frame: Frame,
    pub display: DisplaySettings,
    pub stats: FrameStats,
}

#[derive(Clone, Debug)]
pub struct FrameStats {
    /// The picture's width as a fraction of the canvas's.
    pub scale: f64,
    /// The time from the frame's first submission to its completion.
    pub cost: Option<Duration>,
    /// This is None unless the passes are timed.
    pub pass_times: Option<PassTimes>,
}

enum Message {
    Draw(Box<FrameJob>),
    Read(Query),
}

/// What the thread and its handle share.
#[derive(Default)]
struct Shared {
    heartbeat: AtomicU64,
    is_dropped: AtomicBool,
}

/// A handle to the thread. Dropping it does not wait: the thread ends as soon as the driver lets it.
pub struct RenderThread {
    messages: Sender<Message>,
    shared: Arc<Shared>,
}

impl RenderThread {
    /// Starts a thread that draws on the device of its scenes, and makes images on `window_gpu`.
    pub fn start(window_gpu: &Gpu, times_passes: bool, events: ShaderEventSender) -> Self {
        let (messages, inbox) = mpsc::channel();
        let shared = Arc::<Shared>::default();
        let window_gpu = window_gpu.clone();
        let thread_shared = Arc::clone(&shared);
        threads::spawn("render", move || {
            let renderer = FrameRenderer::new(window_gpu, times_passes, thread_shared);
            Worker::new(renderer, events).run(&inbox);
        });
        Self { messages, shared }
    }

    pub fn draw(&self, job: FrameJob) {
        let _ = self.messages.send(Message::Draw(Box::new(job)));
    }

    /// Reads the last frame for the studio. The answer is a `ShaderEvent::Read`.
    pub fn read(&self, query: Query) {
        let _ = self.messages.send(Message::Read(query));
    }

    /// Returns a count that grows with each part of a frame that is drawn. It stands still while the thread is held up
    /// inside the driver.
    pub fn heartbeat(&self) -> u64 {
        self.shared.heartbeat.load(Ordering::Relaxed)
    }
}

impl Drop for RenderThread {
    fn drop(&mut self) {
        self.shared.is_dropped.store(true, Ordering::Relaxed);
    }
}

impl CancelToken {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
