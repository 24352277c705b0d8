//! The scheduler's inputs, and its records of the frames that are requested, in flight and complete.

use std::time::Instant;

use crate::diagnostic::Error;
use crate::viewer::jobs::JobId;
use crate::viewer::render_thread::{CancelToken, FrameStats};
use crate::viewer::tempo::Tempo;
use crate::{Frame, Scene};

/// What the rest of the window tells the scheduler.
#[derive(Clone, Copy)]
pub struct FrameConditions {
    pub canvas: [u32; 2],
    pub screen_rate: Option<f64>,
    pub is_visible: bool,
    /// Whether the last image is still waiting for the screen or for the video encoder. That is how vsync sets the
    /// pace.
    pub is_output_busy: bool,
    /// Whether a screenshot is waiting for an exact frame, at a time that `halfshade render` can reproduce.
    pub wants_screenshot: bool,
    /// Whether a tool of the studio shows numbers that are measured on the frames.
    pub is_measured: bool,
    /// With None, the beat follows the shader's time.
    pub tempo: Option<Tempo>,
}

/// How a frame job ended.
pub enum FrameOutcome {
    Done(FrameStats),
    Cancelled,
    TimedOut,
    Failed(Error),
}

/// Why a frame is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameReason {
    /// The time or the input has moved on.
    Advance,
    /// The last frame has to be drawn again, at another size or with other code or values.
    Redo,
    /// The last frame is up to date, but has to be drawn again to be exact. Any other reason cancels that.
    Refine,
    /// The shader is on its way to another time.
    Seek,
}

impl FrameReason {
    /// Returns whether the last frame is drawn again.
    pub fn repeats_frame(self) -> bool {
        matches!(self, Self::Redo | Self::Refine)
    }
}

/// Explicit requests for a frame. Playback and input need none.
#[derive(Clone, Copy, Default)]
pub struct PendingWork {
    pub advance: bool,
    pub redo: bool,
    /// The last frame has to be drawn with a new scene that looks the same, so a preview would only blur it.
    pub refine: bool,
    /// The next frame starts with empty buffers.
    pub restart: bool,
    pub seek: Option<SeekTarget>,
    /// The code is no longer that of the last frame.
    pub has_new_code: bool,
}

/// The frame that a seek is heading for.
#[derive(Clone, Copy, Debug)]
pub struct SeekTarget {
    pub time: f64,
    /// The frame's number, if it is known. Several remembered frames can have the same time.
    pub number: Option<u32>,
}

/// A job that has been handed out and has not ended.
pub struct InFlight {
    pub job: JobId,
    /// The job's frames, of which the last is shown.
    pub frames: Vec<Frame>,
    pub canvas: [u32; 2],
    pub reason: FrameReason,
    /// The work that the job does. It is pending again if the job does not end well.
    pub work: PendingWork,
    pub is_recorded: bool,
    pub is_first_of_scene: bool,
    pub is_adaptive: bool,
    /// Whether the ladder chose the job's quality.
    pub is_from_ladder: bool,
    /// Whether a restart has come since the job started, so that its frames do not belong in the input log.
    pub is_superseded: bool,
    /// When the next job may start although this one has not ended.
    pub overlap_at: Option<Instant>,
    /// This is None if a screenshot waits for the job. A token has an effect only on a frame that is drawn in parts.
    pub cancel: Option<CancelToken>,
}

/// The last frame that was drawn to its end, whose results the buffers hold.
pub struct LastFrame {
    pub frame: Frame,
    pub stats: FrameStats,
    pub finished_at: Instant,
}

/// Whether the shader can be drawn, judging by its last frame.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Health {
    #[default]
    Working,
    /// A frame failed on a canvas of this size. It would fail again, so nothing is drawn until something changes.
    Failed { canvas: [u32; 2] },
}

/// Returns whether `frame` starts with no state left from the frames before it.
pub fn clears_state(scene: &Scene, frame: &Frame) -> bool {
    frame.number == 0 || (frame.number == frame.restarted && scene.plan().restart_clears_all_state())
}
