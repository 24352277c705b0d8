//! The options that select which frames a job renders.

use std::ops::Range;
use std::path::PathBuf;

use jiff::civil::DateTime;

/// The options that select the frames to render, and the clock and mouse that those frames see.
pub struct TimingOptions {
    /// The time of the first frame, in seconds.
    pub time: Option<f64>,
    /// The output's frame rate. With `None`, it is the input's or the default.
    pub fps: Option<f64>,
    /// The length of the output in seconds. For a transition, it is the length of the transition instead.
    pub duration: Option<f64>,
    /// The numbers of the frames to render.
    pub frames: Option<Range<u32>>,
    /// The period of a seamless loop, in seconds.
    pub loop_period: Option<f64>,
    /// The rate at which a shader with state is simulated, if that differs from the output's rate.
    pub simulation_fps: Option<f64>,
    /// Where the mouse button is held, in pixels from the bottom left.
    pub mouse: Option<[f32; 2]>,
    /// `iDate` at frame 0. With `None`, it is the current time.
    pub date: Option<DateTime>,
    /// A PNG that halfshade wrote, whose frame is to be rendered again. It takes the place of all the other options.
    pub like: Option<PathBuf>,
}
