//! Carries the audio of the videos that a shader filters over into the exported video.
//!
//! All of that work is done before the first frame is rendered, so that a bad track costs no render. The audio is
//! copied unchanged if the whole input is exported and the output takes it. Otherwise it is encoded into a temporary
//! file: trimmed to the exported range, looped with the video, or crossfaded between the inputs of a transition.

use std::ffi::OsString;
use std::ops::Range;
use std::sync::Arc;

use super::ExportAudio;
use super::arguments::{FfmpegArguments, STANDARD_LAYOUT_FILTER};
use super::command_line::{own_file_as_input, run_ffmpeg, split_words};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::export::output::Output;
use crate::media::ffmpeg::AudioTrack;
use crate::media::video::VideoFile;
use crate::project::{FilterState, Transition};

/// The audio of a filter's input, or of a transition's inputs.
pub struct SourceAudio {
    /// The inputs whose audio is used. There is at least one, and only a transition has two.
    sources: Vec<AudioSource>,
    transition: Option<Transition>,
    /// The part of the shader's time that is exported.
    seconds: Range<f64>,
}

/// An input video with at least one audio track that can be decoded.
struct AudioSource {
    video: Arc<VideoFile>,
    /// Whether this is the second input, which a transition fades in.
    fades_in: bool,
}

impl SourceAudio {
    /// Returns the audio for an export of `seconds`, or `None` if no input has any. A filter uses the first input that
    /// has audio, and a transition uses both.
    pub fn new(filtered: &FilterState, seconds: Range<f64>) -> Option<Self> {
        let mut sources = Vec::new();
        for (index, cue) in filtered.cues.iter().take(2).enumerate() {
            if let Some(video) = cue.footage.video_file()
                && !video.audio.decodable.is_empty()
            {
                sources.push(AudioSource {
                    video: Arc::clone(video),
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

    /// Returns a warning for each audio track of the inputs that cannot be decoded.
    pub fn warnings(filtered: &FilterState) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for video in filtered.cues.iter().take(2).filter_map(|cue| cue.footage.video_file()) {
            for index in &video.audio.undecodable {
                warnings.push(Diagnostic::warning(format!(
                    "left out audio track {} of {}, which this ffmpeg cannot decode",
                    index + 1,
                    video.source.path().display()
                )));
            }
        }
        warnings
    }

    /// Makes the audio ready to be added to `output`, the video that is encoded with `arguments`.
    pub(super) fn prepare(&self, output: &Output, arguments: &FfmpegArguments) -> Result<ExportAudio> {
        if self.can_be_copied(output, arguments)? {
            return Ok(ExportAudio::Copied(Arc::clone(&self.sources[0].video)));
        }
        let encoded = match self.transition {
            Some(transition) => self.encode_crossfade(transition, output, arguments),
            None if self.outlasts_input() => self.encode_looped(output, arguments),
            None => self.encode_trimmed(output, arguments),
        };
        encoded.map(ExportAudio::Encoded).map_err(|error| self.explain(&error))
    }

    /// Returns whether the audio can go into `output` without being encoded again.
    fn can_be_copied(&self, output: &Output, arguments: &FfmpegArguments) -> Result<bool> {
        let video = &self.sources[0].video;
        let tracks = &video.audio.decodable;
        let has_suitable_codecs = tracks.iter().all(|track| arguments.can_copy_audio(&track.codec));
        if !self.covers_whole_input() || !has_suitable_codecs || !video.source.has_stored_timestamps() {
            return Ok(false);
        }
        // Only a trial shows whether the container takes the packets. It rejects timestamps that go back, for example.
        let mut command_line = input_for_copying(video);
        command_line.extend(map_tracks(0, tracks));
        command_line.extend(split_words(&format!("-c copy -f {}", arguments.muxer())));
        Ok(run_ffmpeg(command_line, output.create_sibling()?).is_ok())
    }

    /// Returns whether the export is of one input from its start to within a frame of its end.
    fn covers_whole_input(&self) -> bool {
        let timing = self.sources[0].video.times.timing;
        let frames_from_end = (self.seconds.end * timing.rate - timing.frames as f64).abs();
        self.transition.is_none() && self.seconds.start == 0.0 && frames_from_end < 1.0 - 1e-3
    }

    /// Returns whether the export goes on after the end of the input, which then loops.
    fn outlasts_input(&self) -> bool {
        /// An export that is longer than its input by no more than this many seconds differs only by rounding.
        const TOLERANCE: f64 = 0.001;
        self.seconds.end > self.sources[0].duration() + TOLERANCE
    }

    fn encode_trimmed(&self, output: &Output, arguments: &FfmpegArguments) -> Result<Output> {
        let source = &self.sources[0];
        let filters = format!("{},{}", source.alignment_filters(), trim_filters(&self.seconds));
        let mut command_line = source.input_for_decoding(&source.video.audio.decodable);
        command_line.extend(arguments.encode_audio("-af", &filters));
        run_ffmpeg(command_line, output.create_sibling()?)
    }

    /// Encodes audio that restarts whenever the video does, whatever the length of its own tracks.
    fn encode_looped(&self, output: &Output, arguments: &FfmpegArguments) -> Result<Output> {
        let source = &self.sources[0];
        let one_loop = source.extract(&source.video.audio.decodable, output)?;
        let start = self.seconds.start % source.duration();
        let end = start + (self.seconds.end - self.seconds.start);
        let filters = format!("asetpts=N/SR/TB,{}", trim_filters(&(start..end)));

        let mut command_line = split_words("-stream_loop -1");
        command_line.extend(own_file_as_input(one_loop.part_path()));
        command_line.extend(split_words("-map 0:a"));
        command_line.extend(arguments.encode_audio("-af", &filters));
        run_ffmpeg(command_line, output.create_sibling()?)
    }

    /// Fades the first input's first track out and the second's in, and encodes their mix.
    fn encode_crossfade(&self, transition: Transition, output: &Output, arguments: &FfmpegArguments) -> Result<Output> {
        let Transition { start, overlap, .. } = transition;
        let mut extracted = Vec::new();
        let mut graph = String::new();
        let mut mixer_inputs = String::new();
        for (index, source) in self.sources.iter().enumerate() {
            extracted.push(source.extract(&source.video.audio.decodable[..1], output)?);
            let fade = if source.fades_in {
                let delay_milliseconds = 1000.0 * start;
                format!("afade=t=in:d={overlap:.6},adelay={delay_milliseconds:.3}:all=1")
            } else {
                format!("afade=t=out:st={start:.6}:d={overlap:.6}")
            };
            graph += &format!("[{index}:a]{fade}[part{index}];");
            mixer_inputs += &format!("[part{index}]");
        }
        let count = self.sources.len();
        let trim = trim_filters(&self.seconds);
        graph += &format!("{mixer_inputs}amix=inputs={count}:normalize=0,asetpts=N/SR/TB,{trim}");

        let mut command_line = Vec::new();
        for file in &extracted {
            command_line.extend(own_file_as_input(file.part_path()));
        }
        command_line.extend(arguments.encode_audio("-filter_complex", &graph));
        run_ffmpeg(command_line, output.create_sibling()?)
    }

    /// Returns `error` after a line that names the inputs whose audio caused it.
    fn explain(&self, error: &Error) -> Error {
        let mut names = Vec::new();
        for source in &self.sources {
            names.push(source.video.source.path().display().to_string());
        }
        let message = format!("cannot encode the audio of {}", names.join(" and "));
        let mut diagnostics = vec![Diagnostic::error(message)];
        diagnostics.extend_from_slice(error.diagnostics());
        diagnostics.into_iter().collect()
    }
}

impl AudioSource {
    /// Returns the video's length in seconds.
    fn duration(&self) -> f64 {
        self.video.times.timing.frames as f64 / self.video.times.timing.rate
    }

    /// Returns the arguments that read `tracks` of the video, as ffmpeg's only input.
    fn input_for_decoding(&self, tracks: &[AudioTrack]) -> Vec<OsString> {
        // ffmpeg flags a packet as corrupt wherever two parts of a broadcast were joined, which is no reason to stop.
        let options: &[&str] = if self.video.source.is_mpeg_stream() {
            &["-noxerror"]
        } else {
            &[]
        };
        let mut arguments = self.video.source.input_arguments(options);
        arguments.extend(map_tracks(0, tracks));
        arguments
    }

    /// Returns the filters that make the audio start with the first video frame, and fill its gaps with silence.
    fn alignment_filters(&self) -> String {
        let start = self.video.start;
        format!("asetpts=PTS-round({start}/TB),aresample=async=1:first_pts=0")
    }

    /// Decodes `tracks` into a lossless file beside `output`, in which they start and end exactly with the video.
    fn extract(&self, tracks: &[AudioTrack], output: &Output) -> Result<Output> {
        let alignment = self.alignment_filters();
        let trim = trim_filters(&(0.0..self.duration()));
        let mut command_line = self.input_for_decoding(tracks);
        command_line.extend(split_words(&format!(
            "-af {alignment},{trim},{STANDARD_LAYOUT_FILTER} -c:a flac -map_metadata -1 -map_chapters -1 -f matroska"
        )));
        run_ffmpeg(command_line, output.create_sibling()?)
    }
}

/// Returns the arguments that add `video` as an input whose first frame is at time 0. Copied audio cannot be filtered,
/// so it is aligned by shifting its timestamps.
pub(super) fn input_for_copying(video: &VideoFile) -> Vec<OsString> {
    let offset = format!("{:.6}", -video.start);
    video.source.input_arguments(&["-itsoffset", &offset])
}

/// Returns the arguments that select `tracks` from ffmpeg's input number `input`.
pub(super) fn map_tracks(input: usize, tracks: &[AudioTrack]) -> Vec<OsString> {
    let map_track = |track: &AudioTrack| ["-map".into(), format!("{input}:a:{}", track.index).into()];
    tracks.iter().flat_map(map_track).collect()
}

/// Returns the filters that cut audio to `seconds`, padding it with silence if it is too short.
fn trim_filters(seconds: &Range<f64>) -> String {
    let Range { start, end } = seconds;
    format!("apad,atrim=start={start:.6}:end={end:.6},asetpts=PTS-STARTPTS")
}
