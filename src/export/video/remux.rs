//! The second run of ffmpeg, which copies an encoded video into its final form.
//!
//! For an export, that run adds the audio or moves the index to the front. For a recording, it joins the fragments.
//! It writes a new file, so the encoded video survives if the run fails.

use std::ffi::OsString;
use std::path::Path;

use super::arguments::FfmpegArguments;
use super::destination::Destination;
use super::{SourceAudio, VideoEncoder};
use crate::diagnostic::Result;
use crate::export::output::Output;
use crate::media::ffmpeg;

/// The audio to add to an exported video.
pub enum ExportAudio {
    /// The shader's own audio, in a finished WAV file.
    Rendered(Output),
    /// The audio of the videos that the shader filters.
    Source(SourceAudio),
}

/// Finishes the export that `encoder` has been writing into `output`, adds `audio`, and gives the file its name.
///
/// If the audio cannot be added, the silent video is kept under a fallback name, which the error gives.
pub fn finish_export(encoder: VideoEncoder, output: Output, audio: Option<ExportAudio>) -> Result<()> {
    let Some(arguments) = encoder.finish()? else {
        return output.replace();
    };
    let finished = match &audio {
        Some(audio) => match add_audio(&output, audio, &arguments) {
            Ok(with_audio) => with_audio,
            Err(error) => return Err(output.keep_after_error(&error, "the silent film")),
        },
        // If the index cannot be moved, the video still plays, so it is used as it is.
        None if arguments.moves_index_in_remux() => move_index(&output, &arguments).unwrap_or(output),
        None => output,
    };
    finished.replace()
}

fn add_audio(video: &Output, audio: &ExportAudio, arguments: &FfmpegArguments) -> Result<Output> {
    let mut command_line = own_file_as_input(video.part_path());
    match audio {
        ExportAudio::Rendered(wav) => {
            command_line.extend(own_file_as_input(wav.part_path()));
            command_line.extend(arguments.add_audio().into_iter().map(OsString::from));
        }
        ExportAudio::Source(source) => command_line.extend(source.ffmpeg_arguments(arguments)),
    }
    run_ffmpeg(command_line, video.create_sibling()?)
}

fn move_index(video: &Output, arguments: &FfmpegArguments) -> Result<Output> {
    let mut command_line = own_file_as_input(video.part_path());
    command_line.extend(arguments.remux(false).into_iter().map(OsString::from));
    run_ffmpeg(command_line, video.create_sibling()?)
}

/// Replaces the fragmented recording at `path` with an ordinary file, which editors accept and players can seek in.
/// The audio track is dropped unless `keeps_audio` is set.
pub(super) fn defragment_recording(path: &Path, arguments: &FfmpegArguments, keeps_audio: bool) -> Result<()> {
    let mut command_line = own_file_as_input(path);
    command_line.extend(arguments.remux(keeps_audio).into_iter().map(OsString::from));
    run_ffmpeg(command_line, Output::create(path)?)?.replace()
}

/// Returns the arguments that add a file which halfshade wrote itself as an input.
fn own_file_as_input(path: &Path) -> Vec<OsString> {
    vec!["-i".into(), ffmpeg::file_url(path)]
}

/// Runs ffmpeg to its end, writing into `output`, and returns that output for the caller to rename.
fn run_ffmpeg(command_line: Vec<OsString>, output: Output) -> Result<Output> {
    let destination = Destination::for_output(&output);
    let mut ffmpeg = destination.start_ffmpeg(command_line)?;
    ffmpeg.finish().map_err(|error| destination.describe(error))?;
    Ok(output)
}
