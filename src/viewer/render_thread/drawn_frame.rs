//! A completed frame, with its image and its cost.

use std::time::Duration;

use super::image::Image;
use super::quality::Quality;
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
    pub quality: Quality,
    /// The time from the frame's first submission to its completion.
    pub cost: Option<Duration>,
    /// The part of the cost that may have been the driver's compile. It is zero except in the first frame of a plan.
    pub compile_time: Duration,
    /// This is None unless the passes are timed.
    pub pass_times: Option<PassTimes>,
}

impl FrameStats {
    /// Returns the cost without the driver's compile.
    pub fn drawing_cost(&self) -> Option<Duration> {
        Some(self.cost?.saturating_sub(self.compile_time))
    }
}
