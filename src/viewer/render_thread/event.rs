//! What the render thread reports to the event thread.

use std::time::Duration;

use super::drawn_frame::DrawnFrame;
use super::image::Image;
use super::readings::Readings;
use crate::diagnostic::Error;
use crate::viewer::jobs::JobId;

pub enum RenderEvent {
    Frame(JobId, FrameEvent),
    /// The answer to the studio's query, or None if there is no image to read.
    Read(Option<Box<Readings>>),
}

/// The progress or the outcome of a frame job.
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
    /// The frame was given up at its job's time limit.
    TimedOut,
    Failed(Error),
}
