//! The thread that owns a shader's renderer. It runs frame jobs in order, each at the quality that it asks for.
//!
//! `job` has the requests and `event` the answers. `worker` is the thread's loop, and `frame_renderer` draws one job.

mod drawn_frame;
mod event;
mod frame_renderer;
mod image;
mod job;
mod quality;
mod readings;
mod scene_variants;
#[cfg(test)]
mod tests;
mod tile_timer;
mod worker;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Sender};

pub use self::drawn_frame::{DrawnFrame, FrameStats};
pub use self::event::{FrameEvent, RenderEvent};
pub use self::frame_renderer::SLICE;
use self::frame_renderer::{FrameRenderer, Shared};
pub use self::image::{Image, ImageId, ImagePool};
pub use self::job::{CancelToken, FrameJob, Start};
pub use self::quality::Quality;
pub use self::readings::{Query, Readings};
use self::worker::{Message, Worker};
use super::event_sender::EventSender;
use crate::{Gpu, threads};

/// A handle to the render thread. Dropping it does not wait: the thread ends as soon as the driver lets it.
pub struct RenderThread {
    messages: Sender<Message>,
    shared: Arc<Shared>,
}

impl RenderThread {
    /// Starts a thread that renders each scene on the GPU device that the scene was built for, and copies each frame
    /// into a texture on `window_gpu` for display.
    pub fn start(window_gpu: &Gpu, times_passes: bool, events: EventSender<RenderEvent>) -> Self {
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

    /// Reads the last frame for the studio. The answer is a [`RenderEvent::Read`].
    pub fn read(&self, query: Query) {
        let _ = self.messages.send(Message::Read(query));
    }

    /// Returns a count that grows with each part of a frame that is drawn. It stops growing while the thread is blocked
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
