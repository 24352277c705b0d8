//! The second run of ffmpeg, which copies an encoded video into its final form.
//!
//! For an export, that run adds the audio and the metadata, or moves the index to the front. For a recording, it joins
//! the fragments. It writes a new file, so the encoded video survives if the run fails.

use std::path::Path;

use super::arguments::FfmpegArguments;
use super::command_line::{own_file_as_input, run_ffmpeg, run_ffmpeg_with_input, split_words};
use super::source_audio::{input_for_copying, map_tracks};
use super::{ExportAudio, VideoEncoder, VideoMetadata};
use crate::diagnostic::Result;
use crate::export::output::Output;

/// Finishes the export that `encoder` has been writing into `output`, adds `audio` and `metadata`, and gives the file
/// its name.
///
/// If they cannot be added, the silent video is kept under a fallback name, which the error gives.
pub fn finish_export(
    encoder: VideoEncoder,
    output: Output,
    audio: Option<ExportAudio>,
    metadata: &VideoMetadata,
) -> Result<()> {
    let Some(arguments) = encoder.finish()? else {
        return output.replace();
    };
    let finished = if audio.is_some() || !metadata.is_empty() {
        match assemble(&output, audio.as_ref(), metadata, &arguments) {
            Ok(assembled) => assembled,
            Err(error) => return Err(output.keep_after_error(&error, "the silent video")),
        }
    } else if arguments.moves_index_in_remux() {
        // If the index cannot be moved, the video still plays, so it is used as it is.
        move_index(&output, &arguments).unwrap_or(output)
    } else {
        output
    };
    finished.replace()
}

/// Writes a new file that has the frames of `video`, with `audio` and `metadata`.
fn assemble(
    video: &Output,
    audio: Option<&ExportAudio>,
    metadata: &VideoMetadata,
    arguments: &FfmpegArguments,
) -> Result<Output> {
    // ffmpeg's inputs are the video, the metadata and the audio, in that order.
    let mut command_line = own_file_as_input(video.part_path());
    command_line.extend(split_words("-f ffmetadata -i pipe:0"));
    let mut mapping = split_words("-map 0:v");
    match audio {
        Some(ExportAudio::Rendered(file) | ExportAudio::Encoded(file)) => {
            command_line.extend(own_file_as_input(file.part_path()));
            mapping.extend(split_words("-map 2:a"));
        }
        Some(ExportAudio::Copied(input)) => {
            command_line.extend(input_for_copying(input));
            mapping.extend(map_tracks(2, &input.audio.decodable));
        }
        None => {}
    }
    command_line.extend(mapping);
    command_line.extend(metadata.output_arguments(1));
    let encodes_audio = matches!(audio, Some(ExportAudio::Rendered(_)));
    command_line.extend(arguments.assemble(encodes_audio, metadata));
    run_ffmpeg_with_input(
        command_line,
        metadata.to_ffmetadata().as_bytes(),
        video.create_sibling()?,
    )
}

fn move_index(video: &Output, arguments: &FfmpegArguments) -> Result<Output> {
    let mut command_line = own_file_as_input(video.part_path());
    command_line.extend(arguments.remux(false));
    run_ffmpeg(command_line, video.create_sibling()?)
}

/// Replaces the fragmented recording at `path` with an ordinary file, which editors accept and players can seek in.
/// The audio track is dropped unless `keeps_audio` is set.
pub(super) fn defragment_recording(path: &Path, arguments: &FfmpegArguments, keeps_audio: bool) -> Result<()> {
    let mut command_line = own_file_as_input(path);
    command_line.extend(arguments.remux(keeps_audio));
    run_ffmpeg(command_line, Output::create(path)?)?.replace()
}
