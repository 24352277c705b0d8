//! Which frames are rendered, and the time and input that each sees.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::format::Format;
use crate::cli::Failure;
use crate::cli::options::{self, Drawing};
use crate::export::FrameSnapshot;
use crate::export::video::VideoFormat;
use crate::media::video::VideoFile;
use crate::project::Filtered;
use crate::render::date_uniform;
use crate::{Frame, Timeline};

#[derive(Args)]
#[command(next_help_heading = "Frames")]
pub struct Timing {
    /// Renders this many seconds, from --time on; of a transition, how long it takes [default: all of an input, or 2]
    #[arg(long, value_name = "S", value_parser = options::seconds)]
    pub duration: Option<f64>,
    /// Renders the frames from A up to, but not including, B
    #[arg(long, value_name = "A..B", value_parser = options::frames, conflicts_with = "time")]
    frames: Option<Range<u32>>,
    /// Renders one period of a loop, fitted to whole frames, and warns if its ends do not meet
    #[arg(long = "loop", value_name = "SECONDS", value_parser = options::seconds, conflicts_with = "duration")]
    period: Option<f64>,
    /// The rate at which a shader with state is played, where that is not the film's
    #[arg(long, value_name = "N", value_parser = options::rate, conflicts_with_all = ["like", "accumulate"])]
    play_fps: Option<f64>,
    /// Draws the moment of a PNG that halfshade wrote again, at that size unless --size is given
    #[arg(long, value_name = "PNG", conflicts_with_all = ["duration", "frames", "period", "time", "fps", "mouse", "date"])]
    pub like: Option<PathBuf>,
}

/// A frame's number is the output's. The frame that the shader plays for it, its step, may have another.
pub struct FrameRange {
    pub frames: Range<u32>,
    pub size: [u32; 2],
    /// The output's rate.
    pub fps: f64,
    /// The moment that `--like` named, at `size`.
    pub like: Option<FrameSnapshot>,
    /// Whether the frame after the last should look like the first.
    pub is_loop: bool,
    /// Whether the options or the input say how long it is.
    pub has_length: bool,
    /// The shader's clock. In a loop, its rate is a little off the film's.
    pub timeline: Timeline,
    /// The input whose frames give the times, if those are uneven.
    pub uneven: Option<Arc<VideoFile>>,
    /// The rate of the steps, if they are not the frames.
    play_fps: Option<f64>,
    /// How many frames are played before the first.
    lead: u32,
}

impl Timing {
    /// `format` is None where only numbers are read.
    pub fn span(
        &self,
        drawing: &Drawing,
        start: Start,
        filtered: &Filtered,
        format: Option<&Format>,
    ) -> Result<FrameRange, Failure> {
        let Start { size, fps, like } = start;
        let film = filtered.cues.iter().find(|cue| !cue.is_still()).map(|cue| &cue.footage);
        let keeps_times = drawing.fps.is_none() && self.period.is_none() && filtered.transition.is_none();
        let mut span = FrameRange {
            frames: like
                .as_ref()
                .map_or(0..1, |moment| moment.frame.number..moment.frame.number + 1),
            size,
            fps,
            is_loop: false,
            has_length: false,
            timeline: Timeline {
                fps,
                ..drawing.timeline()
            },
            uneven: film.and_then(|film| film.film().cloned()).filter(|film| {
                film.uneven.is_some() && keeps_times && !matches!(format, Some(Format::Video(VideoFormat::Gif)))
            }),
            play_fps: None,
            lead: 0,
            like: like.map(|moment| moment.resized(size)),
        };
        if span.like.is_some() {
            return Ok(span);
        }
        let duration = self.duration.filter(|_| filtered.transition.is_none());
        if duration.is_some() && self.frames.is_some() {
            return Err(Failure::Usage(
                "--frames cannot be used with --duration, other than for a transition".into(),
            ));
        }
        let mut count = duration.or(self.period).map(|seconds| span.number_at(seconds));
        if count == Some(0) {
            return Err(Failure::Usage("that duration is shorter than one frame".into()));
        } else if let Some((count, period)) = count.zip(self.period) {
            span.timeline.fps = f64::from(count) / period;
        }
        let start = drawing.time.unwrap_or(0.0);
        let first = span.number_at(start);
        if let Some(duration) = duration.filter(|_| span.uneven.is_some()) {
            count = Some((span.number_at(start + duration) - first).max(1));
        }

        let length = filtered
            .transition
            .map(|transition| transition.length)
            .or(film.and_then(|film| film.duration()));
        let end = length
            .filter(|_| count.is_none())
            .map(|length| span.number_at(length).max(1));
        let is_one_picture = matches!(format, None | Some(Format::Image(_)));
        span.frames = match (&self.frames, end) {
            (Some(frames), end) => frames.start..frames.end.min(end.unwrap_or(u32::MAX)),
            (None, Some(end)) if !is_one_picture => first..end,
            (None, _) => first..first.saturating_add(count.unwrap_or(1)),
        };
        if let Some(end) = end.filter(|_| span.frames.is_empty()) {
            return Err(Failure::Usage(format!(
                "that is past the end of the input, which has {end} frames"
            )));
        } else if span.frames.end > i32::MAX.cast_unsigned() {
            return Err(Failure::Usage(
                "that is past the last frame that iFrame can count".into(),
            ));
        }
        span.is_loop = self.period.is_some() && Some(span.frames.len() as u32) == count;
        span.has_length = count.is_some() || end.is_some() || self.frames.is_some();
        Ok(span)
    }

    /// Call it for a scene that keeps state.
    pub fn play(&self, span: &mut FrameRange) {
        span.play_fps = self.play_fps;
        if let Some(period) = self.period {
            span.lead = span.number_at(period);
            span.play_fps = self.play_fps.map(|rate| (rate * period).round().max(1.0) / period);
        }
    }
}

/// What is known of a span before the shader is read.
pub struct Start {
    pub size: [u32; 2],
    pub fps: f64,
    pub like: Option<FrameSnapshot>,
}

impl FrameRange {
    fn number_at(&self, seconds: f64) -> u32 {
        self.uneven.as_ref().map_or(self.timeline.number_at(seconds), |film| {
            film.number_at(seconds).min(u32::MAX.into()) as u32
        })
    }

    fn time_of(&self, number: u32) -> f64 {
        self.uneven
            .as_ref()
            .map_or(f64::from(number) / self.timeline.fps, |film| {
                film.time_of(number.into())
            })
    }

    /// The first step that is not before the frame, so that it sees that frame of an input.
    pub fn step(&self, number: u32) -> u32 {
        let number = number.saturating_add(self.lead);
        self.play_fps.map_or(number, |rate| {
            (self.time_of(number) * rate - 1e-6).ceil().min(i32::MAX.into()) as u32
        })
    }

    pub fn steps_per_frame(&self) -> f64 {
        self.play_fps.map_or(1.0, |rate| rate / self.timeline.fps)
    }

    pub fn frame(&self, step: u32) -> Frame {
        match (&self.like, self.play_fps, &self.uneven) {
            (Some(moment), ..) => moment.preroll(step),
            (_, Some(fps), _) => Timeline {
                fps,
                ..self.timeline.clone()
            }
            .frame(step),
            (_, _, Some(_)) => {
                let (time, later) = (self.time_of(step), step.max(1));
                let delta = (self.time_of(later) - self.time_of(later - 1)) as f32;
                Frame {
                    time,
                    delta,
                    date: date_uniform(self.timeline.date, time),
                    ..self.timeline.frame(step)
                }
            }
            _ => self.timeline.frame(step),
        }
    }

    /// When each frame begins in the output, if they are uneven.
    pub fn times(&self) -> Option<Vec<f64>> {
        let start = self.time_of(self.frames.start);
        self.uneven
            .as_ref()
            .map(|_| self.frames.clone().map(|number| self.time_of(number) - start).collect())
    }

    /// The shader's times that the sound covers.
    pub fn seconds(&self) -> Range<f64> {
        let start = self
            .like
            .as_ref()
            .map_or(self.time_of(self.frames.start), |moment| moment.frame.time);
        start..if self.uneven.is_some() {
            self.time_of(self.frames.end)
        } else {
            start + self.frames.len() as f64 / self.fps
        }
    }
}
