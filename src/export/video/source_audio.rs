//! Carries the audio of the videos that a shader filters over into the exported video.
//!
//! The audio is copied unchanged if the whole input is exported and its codec suits the output. Otherwise ffmpeg's
//! filters trim it to the exported range, or crossfade the two inputs of a transition.

use std::ffi::OsString;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::arguments::FfmpegArguments;
use crate::media::ffmpeg::{self, CONTAINERS};
use crate::media::video::VideoFile;
use crate::project::{Filtered, Transition};

/// The audio of a filter's input, or of a transition's inputs.
pub struct SourceAudio {
    /// The inputs whose audio is used. There is at least one, and only a transition has two.
    sources: Vec<Source>,
    transition: Option<Transition>,
    /// The part of the shader's time that is exported.
    seconds: Range<f64>,
}

/// An input video that has audio.
struct Source {
    path: PathBuf,
    video: Arc<VideoFile>,
    /// The video's length in seconds.
    duration: Option<f64>,
    /// Whether this is the second input, which a transition fades in.
    fades_in: bool,
}

impl SourceAudio {
    /// Returns the audio for an export of `seconds`, or `None` if no input has any. A filter uses the first input that
    /// has audio, and a transition uses both.
    pub fn new(filtered: &Filtered, seconds: Range<f64>) -> Option<Self> {
        let mut sources = Vec::new();
        for (index, cue) in filtered.cues.iter().take(2).enumerate() {
            if let Some(video) = cue.footage.video_file()
                && !video.format.sounds.is_empty()
            {
                sources.push(Source {
                    path: cue.footage.path().to_owned(),
                    video: Arc::clone(video),
                    duration: cue.footage.duration(),
                    fades_in: index == 1,
                });
            }
        }
        if sources.is_empty() {
            return None;
        }
        if filtered.transition.is_none() {
            sources.truncate(1);
        }
        Some(Self {
            sources,
            transition: filtered.transition,
            seconds,
        })
    }

    /// Returns the arguments that add this audio to a silent video, which must already be ffmpeg's first input.
    pub(super) fn ffmpeg_arguments(&self, arguments: &FfmpegArguments) -> Vec<OsString> {
        let first = &self.sources[0];
        let audio_codecs = &first.video.format.sounds;
        let is_copied = self.covers_whole_input() && audio_codecs.iter().all(|codec| arguments.can_copy_audio(codec));

        let mut command_line = Vec::new();
        for source in &self.sources {
            command_line.extend(self.input_arguments(source, is_copied));
        }
        let audio_mapping = match self.transition {
            Some(transition) => format!("-filter_complex {}", self.crossfade_graph(transition)),
            None if is_copied => "-map 1:a".to_owned(),
            None => format!("-map 1:a -af {},{}", first.alignment_filters(), self.trim_filters()),
        };
        command_line.extend(format!("-map 0:v {audio_mapping}").split(' ').map(OsString::from));
        command_line.extend(arguments.add_audio().into_iter().map(OsString::from));
        if is_copied {
            command_line.extend(["-c:a", "copy"].map(OsString::from));
        }
        command_line
    }

    /// Returns the arguments that add `source` as an input.
    fn input_arguments(&self, source: &Source, is_copied: bool) -> Vec<OsString> {
        /// An export that is longer than its input by no more than this many seconds differs only by rounding.
        const TOLERANCE: f64 = 0.001;
        let outlasts_source = source
            .duration
            .is_some_and(|duration| self.seconds.end > duration + TOLERANCE);
        let offset = format!("{:.6}", -source.seconds_before_first_frame());
        let options: &[&str] = if is_copied {
            // Copied audio cannot be filtered, so it is aligned with the first frame by shifting its timestamps.
            &["-itsoffset", &offset]
        } else if outlasts_source && self.transition.is_none() {
            &["-stream_loop", "-1"]
        } else {
            &[]
        };
        ffmpeg::input_arguments(&source.path, CONTAINERS, options)
    }

    /// Returns whether the export is of one input from its start to within a frame of its end.
    fn covers_whole_input(&self) -> bool {
        let timing = self.sources[0].video.timing;
        let frames_from_end = (self.seconds.end * timing.rate - timing.frames as f64).abs();
        self.transition.is_none() && self.seconds.start == 0.0 && frames_from_end < 1.0 - 1e-3
    }

    /// Returns the filters that cut the audio to the exported range, padding it with silence if it is too short.
    fn trim_filters(&self) -> String {
        let Range { start, end } = self.seconds;
        format!("apad,atrim=start={start:.6}:end={end:.6},asetpts=PTS-STARTPTS")
    }

    /// Returns the filter graph that fades the first input out and the second in, mixes them and trims the result.
    fn crossfade_graph(&self, transition: Transition) -> String {
        let Transition { start, overlap, .. } = transition;
        let mut graph = String::new();
        let mut mixer_inputs = String::new();
        for (index, source) in self.sources.iter().enumerate() {
            let fade = if source.fades_in {
                let delay_milliseconds = 1000.0 * start;
                format!("afade=t=in:d={overlap:.6},adelay={delay_milliseconds:.3}:all=1")
            } else {
                format!("afade=t=out:st={start:.6}:d={overlap:.6}")
            };
            // ffmpeg's input 0 is the silent video.
            let input = index + 1;
            graph += &format!("[{input}:a:0]{},{fade}[part{index}];", source.alignment_filters());
            mixer_inputs += &format!("[part{index}]");
        }
        let count = self.sources.len();
        let trim = self.trim_filters();
        format!("{graph}{mixer_inputs}amix=inputs={count}:normalize=0,asetpts=N/SR/TB,{trim}")
    }
}

impl Source {
    /// Returns the time from the start of the file to its first video frame, which is time 0 for the shader.
    fn seconds_before_first_frame(&self) -> f64 {
        self.video.start - self.video.format.file_start
    }

    /// Returns the filters that fill gaps in the audio and make it start with the first video frame.
    fn alignment_filters(&self) -> String {
        let start = self.seconds_before_first_frame().max(0.0);
        format!("aresample=async=1:first_pts=0,atrim=start={start:.6},asetpts=PTS-STARTPTS")
    }
}
