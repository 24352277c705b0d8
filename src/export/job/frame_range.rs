//! Decides which frames a job renders, and the time and input that each of them sees.
//!
//! There are two kinds of frame number. An *output* frame is a frame of the video or a file of the sequence. A
//! *simulation* frame is one that the shader runs, and its number is `iFrame`. The two are the same unless the shader
//! keeps state and is either warmed up for `--loop` or run at another rate with `--play-fps`.

use std::ops::Range;
use std::sync::Arc;

use super::TimingOptions;
use super::error::{JobResult, usage_error};
use super::format::OutputFormat;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::FrameSnapshot;
use crate::export::input_log::InputLog;
use crate::export::video::VideoFormat;
use crate::media::video::FrameTimes;
use crate::project::FilterState;
use crate::render::date_uniform;
use crate::{Footage, Frame, Scene, Timeline};

/// The highest frame number that `iFrame`, a signed 32-bit integer, can hold.
const MAX_FRAME_NUMBER: u32 = i32::MAX.cast_unsigned();

/// The frames of one job.
pub struct FrameRange {
    /// The numbers of the output frames.
    pub frames: Range<u32>,
    /// The canvas size.
    pub size: [u32; 2],
    /// The output's frame rate.
    pub(super) fps: f64,
    /// The snapshot that `--like` named, resized to `size`. If it is set, it supplies every frame's time and input.
    pub(super) like: Option<FrameSnapshot>,
    /// Whether the range is one whole period of a loop, so that the frame after the last should look like the first.
    pub(super) is_loop: bool,
    /// Whether the options or the input give the range a length. If not, it is a single frame by default.
    pub(super) has_length: bool,
    /// The shader's clock. For a loop, its rate is adjusted so that the period is a whole number of frames.
    pub(super) timeline: Timeline,
    /// An input with a variable frame rate, whose frame times the output keeps.
    pub(super) variable_rate_input: Option<Arc<FrameTimes>>,
    /// The rate of the simulation frames, if it differs from the clock's.
    simulation_fps: Option<f64>,
    /// The number of output frames that are simulated and discarded before output frame 0.
    warm_up_frames: u32,
}

impl FrameRange {
    /// Returns the range that holds only the frame of `snapshot`, on a canvas of `size`.
    pub(super) fn from_snapshot(snapshot: FrameSnapshot, timing: &TimingOptions, size: [u32; 2], fps: f64) -> Self {
        let number = snapshot.frame.number;
        Self {
            frames: number..number + 1,
            like: Some(snapshot.resized(size)),
            ..Self::first_frame(timing, size, fps)
        }
    }

    /// Returns the range that `timing` selects for a shader with the inputs in `filtered`. `format` is `None` if no
    /// file is written.
    pub(super) fn from_options(
        timing: &TimingOptions,
        size: [u32; 2],
        fps: f64,
        filtered: &FilterState,
        format: Option<&OutputFormat>,
    ) -> JobResult<Self> {
        let variable_rate_input = variable_rate_input(timing, filtered, format);
        // An output that keeps uneven frame times needs no standard rate. It has the mean rate of its input.
        let fps = variable_rate_input.as_ref().map_or(fps, |input| input.timing.rate);
        let mut range = Self::first_frame(timing, size, fps);
        range.variable_rate_input = variable_rate_input;

        // For a transition, `--duration` is the length of the transition, and the inputs decide that of the output.
        let duration = match filtered.transition {
            Some(_) => None,
            None => timing.duration,
        };
        if duration.is_some() && timing.frames.is_some() {
            return usage_error("--frames cannot be used with --duration, other than for a transition");
        }
        let mut count = duration.or(timing.loop_period).map(|seconds| range.number_at(seconds));
        if count == Some(0) {
            return usage_error("that duration is shorter than one frame");
        }
        if let Some(count) = count
            && let Some(period) = timing.loop_period
        {
            range.timeline.fps = f64::from(count) / period;
        }

        let start_time = timing.time.unwrap_or(0.0);
        let first = range.number_at(start_time);
        if range.variable_rate_input.is_some()
            && let Some(duration) = duration
        {
            // At a variable rate, the number of frames in a duration depends on where it starts.
            count = Some((range.number_at(start_time + duration) - first).max(1));
        }

        // The input's length limits the range only if the user gave none. Otherwise, the input loops.
        let input_frame_count = match count {
            Some(_) => None,
            None => input_duration(filtered).map(|seconds| range.number_at(seconds).max(1)),
        };
        let is_single_image = matches!(format, None | Some(OutputFormat::Image(_)));
        range.frames = match (&timing.frames, input_frame_count) {
            (Some(frames), Some(input_end)) => frames.start..frames.end.min(input_end),
            (Some(frames), None) => frames.clone(),
            (None, Some(input_end)) if !is_single_image => first..input_end,
            (None, _) => first..first.saturating_add(count.unwrap_or(1)),
        };

        if range.frames.is_empty()
            && let Some(input_end) = input_frame_count
        {
            return usage_error(format!(
                "that is past the end of the input, which has {input_end} frames"
            ));
        }
        if range.frames.end > MAX_FRAME_NUMBER {
            return usage_error("that is past the last frame that iFrame can count");
        }
        range.is_loop = timing.loop_period.is_some() && count == Some(range.frames.len() as u32);
        range.has_length = count.is_some() || input_frame_count.is_some() || timing.frames.is_some();
        Ok(range)
    }

    /// Returns the range that holds only frame 0, at a constant rate.
    fn first_frame(timing: &TimingOptions, size: [u32; 2], fps: f64) -> Self {
        let timeline = Timeline {
            fps,
            date: timing.date.unwrap_or_else(|| Timeline::default().date),
            mouse: timing.mouse,
        };
        Self {
            frames: 0..1,
            size,
            fps,
            like: None,
            is_loop: false,
            has_length: false,
            timeline,
            variable_rate_input: None,
            simulation_fps: None,
            warm_up_frames: 0,
        }
    }

    /// Applies the options that matter only if the scene keeps state, which is known once it is compiled.
    ///
    /// This fails if the `--like` snapshot says that the frames which led up to it cannot be replayed.
    pub(super) fn adapt_to_stateful_scene(&mut self, timing: &TimingOptions) -> Result<()> {
        if let Some(snapshot) = &self.like {
            snapshot.check_replay()?;
        }
        self.simulation_fps = timing.simulation_fps;
        if let Some(period) = timing.loop_period {
            // One period is simulated first, so that effects such as trails are already there in the first frame.
            self.warm_up_frames = self.number_at(period);
            if let Some(fps) = &mut self.simulation_fps {
                let frames_per_period = (*fps * period).round().max(1.0);
                *fps = frames_per_period / period;
            }
        }
        Ok(())
    }

    /// Returns warnings about why the image of `scene` may differ from the one that `--like` named.
    pub(super) fn like_warnings(&self, scene: &Scene) -> Vec<Diagnostic> {
        let Some(snapshot) = &self.like else {
            return Vec::new();
        };
        let mut warnings = Vec::new();
        let name = scene.project().name();
        if snapshot.shader != name {
            let message = format!("that picture is of \"{}\", and this is \"{name}\"", snapshot.shader);
            warnings.push(Diagnostic::warning(message));
        }
        if snapshot.input_log == InputLog::Even
            && let Some(pass) = scene.plan().first_stateful_step()
        {
            warnings.push(Diagnostic::warning(format!(
                "\"{}\" keeps state, and this PNG does not carry its past; it is played from frame 0 with the mouse \
                 at rest",
                pass.name
            )));
        }
        warnings
    }

    /// Returns the number of the output frame at `seconds`.
    fn number_at(&self, seconds: f64) -> u32 {
        match &self.variable_rate_input {
            Some(input) => u32::try_from(input.number_at(seconds)).unwrap_or(u32::MAX),
            None => self.timeline.number_at(seconds),
        }
    }

    /// Returns the time at which output frame `number` starts, in seconds.
    fn time_of(&self, number: u32) -> f64 {
        match &self.variable_rate_input {
            Some(input) => input.time_of(number.into()),
            None => f64::from(number) / self.timeline.fps,
        }
    }

    /// Returns the number of the simulation frame that an output frame shows.
    ///
    /// If the rates differ, the time is rounded up, so that the shader sees the matching frame of an input video. With
    /// `--play-fps 60` and `--fps 25`, the output frame at 0.04 s shows the simulation's frame at 0.05 s.
    pub(super) fn simulation_number(&self, output_number: u32) -> u32 {
        /// Keeps a floating-point error from rounding an exact frame number up.
        const TOLERANCE: f64 = 1e-6;
        let number = output_number.saturating_add(self.warm_up_frames);
        match self.simulation_fps {
            Some(fps) => ((self.time_of(number) * fps - TOLERANCE).ceil() as u32).min(MAX_FRAME_NUMBER),
            None => number,
        }
    }

    pub(super) fn simulation_frames_per_output_frame(&self) -> f64 {
        match self.simulation_fps {
            Some(fps) => fps / self.timeline.fps,
            None => 1.0,
        }
    }

    /// Returns the time and input that the shader sees in simulation frame `number`.
    pub(super) fn simulation_frame(&self, number: u32) -> Frame {
        if let Some(snapshot) = &self.like {
            return snapshot.preroll(number);
        }
        if let Some(fps) = self.simulation_fps {
            let mut timeline = self.timeline.clone();
            timeline.fps = fps;
            return timeline.frame(number);
        }
        let mut frame = self.timeline.frame(number);
        if self.variable_rate_input.is_some() {
            // Frame 0 has no frame before it, so it gets the same `iTimeDelta` as frame 1.
            let later = number.max(1);
            frame.delta = (self.time_of(later) - self.time_of(later - 1)) as f32;
            frame.time = self.time_of(number);
            frame.date = date_uniform(self.timeline.date, frame.time);
        }
        frame
    }

    /// Returns the metadata to embed in output frame `number` of `project`.
    pub(super) fn snapshot(&self, scene: &Scene, number: u32) -> FrameSnapshot {
        let project = scene.project();
        let frame = self.simulation_frame(self.simulation_number(number));
        let mut parameters = Vec::new();
        for parameter in &project.parameters {
            let value = project.parameter_value_at(parameter, frame.time);
            parameters.push((parameter.name.clone(), value.to_string()));
        }
        let input_log = match &self.like {
            Some(snapshot) => snapshot.input_log.clone(),
            None => InputLog::default(),
        };
        let mut snapshot = FrameSnapshot {
            shader: project.name().to_owned(),
            frame,
            size: self.size,
            parameters,
            anchors: project.anchors(),
            input_log,
            uses_compute: Some(scene.uses_compute_path()),
            samples: 1,
        };
        snapshot.keep_only_keys(scene.plan().readable_keys());
        snapshot
    }

    /// Returns the start of each frame in seconds from the first, or `None` if the frame rate is constant.
    pub(super) fn variable_frame_times(&self) -> Option<Vec<f64>> {
        self.variable_rate_input.as_ref()?;
        let start = self.time_of(self.frames.start);
        let times = self.frames.clone().map(|number| self.time_of(number) - start);
        Some(times.collect())
    }

    /// Returns the part of the shader's time that the output's audio covers, in seconds.
    pub(super) fn audio_seconds(&self) -> Range<f64> {
        let start = match &self.like {
            Some(snapshot) => snapshot.frame.time,
            None => self.time_of(self.frames.start),
        };
        let end = match self.variable_rate_input {
            Some(_) => self.time_of(self.frames.end),
            None => start + self.frames.len() as f64 / self.fps,
        };
        start..end
    }
}

/// Returns the first input that is a video or an image sequence.
fn first_moving_input(filtered: &FilterState) -> Option<&Footage> {
    let cue = filtered.cues.iter().find(|cue| !cue.is_single_image())?;
    Some(&cue.footage)
}

/// Returns the length in seconds of the whole transition, or else of the first moving input.
fn input_duration(filtered: &FilterState) -> Option<f64> {
    match filtered.transition {
        Some(transition) => Some(transition.total_duration),
        None => first_moving_input(filtered)?.duration(),
    }
}

/// Returns the frame times of the input, if its frame rate is variable and the output can keep them.
fn variable_rate_input(
    timing: &TimingOptions,
    filtered: &FilterState,
    format: Option<&OutputFormat>,
) -> Option<Arc<FrameTimes>> {
    let needs_constant_rate = timing.fps.is_some()
        || timing.loop_period.is_some()
        || filtered.transition.is_some()
        || matches!(format, Some(OutputFormat::Video(VideoFormat::Gif)));
    let times = first_moving_input(filtered)?.frame_times()?;
    if needs_constant_rate || !times.is_uneven() {
        return None;
    }
    Some(Arc::clone(times))
}
