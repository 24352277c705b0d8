//! The options that set a frame's size, time and mouse position.

use clap::Args;
use jiff::civil::DateTime;

use super::values::{parse_frame_rate, parse_point, parse_seconds, parse_size};
use crate::Timeline;
use crate::cli::help::heading;

pub const DEFAULT_FPS: f64 = 60.0;
/// The `iTime` at which `bench` and `profile` measure by default. It is after the fade-in that many shaders start with.
pub const DEFAULT_MEASUREMENT_TIME: f64 = 2.5;
const DEFAULT_OFFSCREEN_SIZE: [u32; 2] = [1920, 1080];

// A command whose defaults differ from those in this help text replaces the text with `mut_arg`.
#[derive(Args)]
#[command(next_help_heading = heading::SIZE_AND_TIME)]
pub struct FrameArguments {
    /// The resolution, as a width and height in pixels [default: 1920x1080]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<[u32; 2]>,
    /// The time (iTime) of the image, or of a video's first frame, in seconds [default: 0]
    #[arg(long, value_name = "T", value_parser = parse_seconds, allow_negative_numbers = true)]
    pub time: Option<f64>,
    /// The frame rate in frames per second, such as 30 or 30000/1001 [default: 60]
    #[arg(long, value_name = "N", value_parser = parse_frame_rate)]
    pub fps: Option<f64>,
    /// Act as if the mouse button were held down at this position, in pixels from the bottom left
    #[arg(long, value_name = "X,Y", value_parser = parse_point)]
    pub mouse: Option<[f32; 2]>,
    /// The date and time (iDate) at frame 0, such as 2025-06-15T12:30:00 [default: now]
    #[arg(long)]
    pub date: Option<DateTime>,
}

impl FrameArguments {
    /// Returns `--size`, or the default size for rendering without a window.
    pub fn offscreen_size(&self) -> [u32; 2] {
        self.size.unwrap_or(DEFAULT_OFFSCREEN_SIZE)
    }

    /// Returns the timeline that `--fps`, `--date` and `--mouse` describe. A timeline gives each frame its uniforms.
    pub fn timeline(&self) -> Timeline {
        Timeline {
            fps: self.fps.unwrap_or(DEFAULT_FPS),
            date: self.date.unwrap_or_else(|| Timeline::default().date),
            mouse: self.mouse,
        }
    }
}
