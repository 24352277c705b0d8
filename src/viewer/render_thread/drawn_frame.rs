//! A completed frame, with its image and its cost.

use std::time::Duration;

use super::image::Image;
use crate::render::{DisplaySettings, PassTimes};
use crate::{Frame, Scene};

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
