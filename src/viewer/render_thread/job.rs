//! The request to draw a frame, which the event thread sends to the render thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::image::Image;
use super::quality::Quality;
use crate::render::{DisplaySettings, Rollback};
use crate::viewer::jobs::JobId;
use crate::{Frame, Scene};

/// A request to draw one frame. It is answered by `FrameEvent::Submitted` if it gets that far, and then by exactly
/// one of the other events.
pub struct FrameJob {
    pub id: JobId,
    /// The scene to draw from this job on, if it has changed.
    pub scene: Option<Scene>,
    /// The scene's variant with adaptive shading. Every job whose quality is adaptive has it.
    pub adaptive_scene: Option<Scene>,
    pub start: Start,
    /// Frames to draw first, which only advance the state.
    pub preroll: Vec<Frame>,
    pub frame: Frame,
    pub display: DisplaySettings,
    pub canvas: [u32; 2],
    pub quality: Quality,
    /// How long the frame may take before it is given up, not counting the driver's compile.
    pub time_limit: Option<Duration>,
    /// How long to wait for a video's decoder before an older frame of the video is shown. With None, there is no
    /// limit.
    pub video_wait: Option<Duration>,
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

/// Cancels a job that is slow enough to be drawn in parts.
#[derive(Clone, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
