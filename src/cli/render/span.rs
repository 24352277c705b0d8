//! Which frames are rendered, and the time and input that each sees.

use std::ops::Range;
use std::path::PathBuf;

use clap::Args;

use crate::cli::Failure;
use crate::cli::options::{self, Drawing};
use crate::export::Moment;
use crate::{Frame, Timeline};

#[derive(Args)]
#[command(next_help_heading = "Frames")]
pub struct Timing {
    /// Renders this many seconds, from --time on
    #[arg(long, value_name = "S", value_parser = options::seconds)]
    duration: Option<f64>,
    /// Renders the frames from A up to, but not including, B
    #[arg(long, value_name = "A..B", value_parser = options::frames, conflicts_with_all = ["duration", "time"])]
    frames: Option<Range<u32>>,
    /// Renders one period of a loop, fitted to whole frames, and warns if its ends do not meet
    #[arg(long = "loop", value_name = "SECONDS", value_parser = options::seconds, conflicts_with = "duration")]
    period: Option<f64>,
    /// Draws the moment of a PNG that halfshade wrote again, at that size unless --size is given
    #[arg(long, value_name = "PNG", conflicts_with_all = ["duration", "frames", "period", "time", "fps", "mouse", "date"])]
    pub like: Option<PathBuf>,
}

pub struct Span {
    pub frames: Range<u32>,
    pub size: [u32; 2],
    /// The moment that `--like` named, at `size`.
    pub like: Option<Moment>,
    /// Whether the frame after the last should look like the first.
    pub is_loop: bool,
    /// The shader's clock. In a loop, its rate is a little off the film's.
    pub timeline: Timeline,
}

impl Timing {
    pub fn is_range(&self) -> bool {
        self.duration.is_some() || self.frames.is_some() || self.period.is_some()
    }

    pub fn span(&self, drawing: &Drawing) -> Result<Span, Failure> {
        let mut timeline = drawing.timeline();
        if let Some(path) = &self.like {
            let moment = Moment::read(path)?;
            let (size, number) = (drawing.size.unwrap_or(moment.size), moment.frame.number);
            return Ok(Span {
                frames: number..number + 1,
                size,
                like: Some(moment.resized(size)),
                is_loop: false,
                timeline,
            });
        }
        let count = self.duration.or(self.period).map_or(1, |seconds| timeline.number_at(seconds));
        if count == 0 {
            return Err(Failure::Usage("that duration is shorter than one frame".into()));
        }
        if let Some(period) = self.period {
            timeline.fps = f64::from(count) / period;
        }
        let first = timeline.number_at(drawing.time.unwrap_or(0.0));
        let frames = self.frames.clone().unwrap_or(first..first.saturating_add(count));
        if frames.end > i32::MAX.cast_unsigned() {
            return Err(Failure::Usage("that is past the last frame that iFrame can count".into()));
        }
        let is_loop = self.period.is_some() && frames.len() == count as usize;
        Ok(Span { frames, size: drawing.headless_size(), like: None, is_loop, timeline })
    }
}

impl Span {
    pub fn frame(&self, number: u32) -> Frame {
        self.like.as_ref().map_or_else(|| self.timeline.frame(number), |moment| moment.lead_up(number))
    }

    /// The shader's times that the sound covers when the frames are played at `fps`.
    pub fn seconds(&self, fps: f64) -> Range<f64> {
        let start = self.frame(self.frames.start).time;
        start..start + self.frames.len() as f64 / fps
    }
}
