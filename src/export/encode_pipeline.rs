//! Renders frames on the calling thread while worker threads read them back and encode them.
//!
//! Frames travel in a fixed pool of readback buffers. Rendering waits for a free buffer, so it cannot run far ahead of
//! the encoders, and memory use is bounded.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;

use super::offline_renderer::{FrameSource, OfflineRenderer, Report};
use crate::diagnostic::{Error, Result};
use crate::render::{Readback, ReadbackPool};

/// The number of readback buffers for frames that are submitted to the GPU and that no worker has taken yet.
const FRAMES_IN_FLIGHT: usize = 3;
/// The most readback buffers that are set aside for workers that copy each frame out before they encode it.
const MAX_BUFFERS_FOR_COPYING: usize = 3;

/// Identifies one frame to export. The two numbers differ when the shader is simulated at another rate than the
/// output's, or is warmed up before the first output frame.
#[derive(Clone, Copy)]
pub struct FrameNumbers {
    /// The frame's number in the output, which names its file in an image sequence.
    pub output: u32,
    /// The frame's number as the shader sees it in `iFrame`.
    pub simulation: u32,
}

/// A frame on its way from the GPU to a worker.
pub struct RenderedFrame {
    pub output_number: u32,
    pub readback: Readback,
}

/// Renders `frames` and passes each to one of `workers`. The first error, in rendering or in a worker, ends the run.
///
/// Each worker runs on a thread of its own. If there is only one worker, it receives the frames in order.
pub fn run(
    renderer: &mut OfflineRenderer,
    play: FrameSource,
    frames: impl ExactSizeIterator<Item = FrameNumbers>,
    workers: Vec<impl FnMut(RenderedFrame) -> Result<()> + Send>,
    report: Report,
) -> Result<()> {
    // A worker encodes a GPU-packed frame straight from its buffer, and so holds the buffer for the whole time.
    let buffers_for_workers = if renderer.converts_on_gpu() {
        workers.len()
    } else {
        workers.len().min(MAX_BUFFERS_FOR_COPYING)
    };
    let pool = ReadbackPool::new(buffers_for_workers + FRAMES_IN_FLIGHT);
    let (sender, receiver) = mpsc::channel();
    let queue = WorkQueue {
        receiver: Mutex::new(receiver),
        first_error: OnceLock::new(),
    };

    thread::scope(|scope| {
        for worker in workers {
            scope.spawn(|| queue.serve(worker));
        }
        let rendered = render_all(renderer, play, frames, &pool, sender, &queue.first_error, report);
        // A worker may be waiting for the last submitted frame, so that frame must complete even after an error.
        let flushed = renderer.finish();
        rendered.and(flushed)
    })?;

    match queue.first_error.into_inner() {
        Some(error) => Err(error),
        None => Ok(()),
    }
}

/// Renders each frame and sends it to the workers, until one of them has set `worker_error`.
fn render_all(
    renderer: &mut OfflineRenderer,
    play: FrameSource,
    frames: impl ExactSizeIterator<Item = FrameNumbers>,
    pool: &ReadbackPool,
    sender: Sender<RenderedFrame>,
    worker_error: &OnceLock<Error>,
    report: Report,
) -> Result<()> {
    let frame_count = frames.len() as f64;
    for (frames_done, numbers) in frames.enumerate() {
        if worker_error.get().is_some() {
            break;
        }
        let report_frame = |share| report((frames_done as f64 + share) / frame_count);
        let readback = renderer.submit_frame(play, numbers.simulation, pool, &report_frame)?;
        // Sending cannot fail, because the receiver outlives this function.
        let _ = sender.send(RenderedFrame {
            output_number: numbers.output,
            readback,
        });
    }
    Ok(())
}

/// The state that the worker threads share.
struct WorkQueue {
    receiver: Mutex<Receiver<RenderedFrame>>,
    first_error: OnceLock<Error>,
}

impl WorkQueue {
    /// Passes frames to `worker` until the queue is closed and empty.
    fn serve(&self, mut worker: impl FnMut(RenderedFrame) -> Result<()>) {
        while let Some(frame) = self.next_frame() {
            // After an error, frames are still taken and dropped. That frees the buffers that rendering may wait for.
            if self.first_error.get().is_some() {
                continue;
            }
            if let Err(error) = worker(frame) {
                let _ = self.first_error.set(error);
            }
        }
    }

    fn next_frame(&self) -> Option<RenderedFrame> {
        let receiver = self.receiver.lock().unwrap_or_else(PoisonError::into_inner);
        receiver.recv().ok()
    }
}
