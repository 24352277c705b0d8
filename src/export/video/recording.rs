//! The file of a recording in the window.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::destination::recording_kept_as;
use super::{Container, FfmpegOption, VideoEncoder, VideoFormat, VideoSettings, remux};
use crate::diagnostic::{Error, Result};
use crate::disk::parent_folder;
use crate::export::output::{copy_to_temporary_folder, create_folders, unwritable_error, with_outcome};
use crate::export::{DEFAULT_QUALITY, part_file};
use crate::media::audio::Stereo;
use crate::render::Picture;

/// A video of frames that cannot be rendered again.
///
/// Unlike an export, a recording has its visible name from the start, can be played at any moment, and is kept whatever
/// goes wrong. Always end it with [`VideoRecording::finish`].
pub struct VideoRecording {
    encoder: VideoEncoder,
    settings: VideoSettings,
    path: PathBuf,
    /// An open handle, through which the video can still be read if its name or its folder is removed.
    file: Handle,
    /// Whether any frame came with audio. If none did, the silent audio track is dropped at the end.
    has_audio: bool,
}

impl VideoRecording {
    /// Starts a recording under the first of `names` that does not exist.
    pub fn start(
        names: impl IntoIterator<Item = PathBuf>,
        format: VideoFormat,
        size: [u32; 2],
        fps: f64,
    ) -> Result<Self> {
        let settings = recording_settings(format, size, fps);
        for path in names {
            let Some(file) = create_if_free(&path)? else {
                continue;
            };
            let started = Self::start_in(file, &path, settings);
            if started.is_err() {
                let _ = fs::remove_file(&path);
            }
            return started;
        }
        Err(Error::new("there is no free name for the video"))
    }

    fn start_in(file: File, path: &Path, settings: VideoSettings) -> Result<Self> {
        let write_error = |cause| Error::file("write", path, cause);
        let handle = file.try_clone().and_then(Handle::from_file).map_err(write_error)?;
        Ok(Self {
            encoder: VideoEncoder::for_recording(file, path, settings.clone())?,
            settings,
            path: path.to_owned(),
            file: handle,
            has_audio: false,
        })
    }

    /// Returns how many audio samples play during the next frame, or `None` if the format has no audio.
    pub fn next_frame_audio_length(&self) -> Option<usize> {
        match self.settings.format {
            VideoFormat::Gif => None,
            VideoFormat::Ffmpeg(_) => Some(self.settings.audio_samples_of(self.encoder.frame_count()).len()),
        }
    }

    /// Adds one frame, blocking while the encoder is behind. `audio`, if there is any, must have as many samples as
    /// [`VideoRecording::next_frame_audio_length`] says.
    pub fn push(&mut self, picture: Picture, audio: Option<&[Stereo]>) -> Result<()> {
        self.has_audio |= audio.is_some();
        self.encoder.push_picture(picture, audio)
    }

    /// Finishes the file and returns its path.
    ///
    /// Call this after a failure too, and pass that failure as `capture_result`. The returned error then also says
    /// where the frames so far are kept. A file with no frames is removed.
    pub fn finish(self, capture_result: Result<()>) -> Result<PathBuf> {
        let path = self.path;
        let has_frames = self.encoder.frame_count() > 0;
        let encoder_result = self.encoder.finish();
        // With no frames, ffmpeg fails on its empty input, which is not the error to report.
        let result = if has_frames {
            capture_result.and(encoder_result)
        } else {
            capture_result.and(Err(no_frames_error()))
        };

        let is_still_at_path = Handle::from_path(&path).is_ok_and(|named| named == self.file);
        let is_file_empty = self.file.as_file().metadata().is_ok_and(|metadata| metadata.len() == 0);
        if !has_frames || is_file_empty {
            if is_still_at_path {
                let _ = fs::remove_file(&path);
            }
            return Err(result.err().unwrap_or_else(no_frames_error));
        }
        if !is_still_at_path {
            return Err(keep_moved_recording(self.file.as_file(), &path));
        }

        // Windows cannot replace a file that is open.
        drop(self.file);
        let result = match result {
            Ok(Some(arguments)) => remux::defragment_recording(&path, &arguments, self.has_audio),
            Ok(None) => Ok(()),
            Err(error) => Err(error),
        };
        match result {
            Ok(()) => Ok(path),
            Err(error) => Err(with_outcome(&error, &recording_kept_as(&path))),
        }
    }
}

fn recording_settings(format: VideoFormat, size: [u32; 2], fps: f64) -> VideoSettings {
    let mut ffmpeg_options = Vec::new();
    if format == VideoFormat::Ffmpeg(Container::Mp4) {
        // The machine is busy rendering, and the window waits for the encoder.
        ffmpeg_options.push(FfmpegOption {
            name: "preset".into(),
            value: "veryfast".into(),
        });
    }
    VideoSettings {
        format,
        size,
        fps,
        frame_times: None,
        alpha: false,
        quality: DEFAULT_QUALITY,
        ffmpeg_options,
    }
}

/// Creates an empty file at `path`, and its folders. Returns `None` if the name is taken.
fn create_if_free(path: &Path) -> Result<Option<File>> {
    create_folders(parent_folder(path)).map_err(|cause| unwritable_error(path, &cause))?;
    part_file::remove_abandoned_files(parent_folder(path));
    match File::create_new(path) {
        Ok(file) => Ok(Some(file)),
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Ok(None),
        Err(cause) => Err(unwritable_error(path, &cause)),
    }
}

/// Copies a recording that is no longer at `path` to the system's temporary folder. Returns an error that says so.
fn keep_moved_recording(file: &File, path: &Path) -> Error {
    let error = Error::file("write", path, "it was moved or removed during the recording");
    let outcome = match copy_to_temporary_folder(file, path) {
        Ok(copy) => recording_kept_as(&copy),
        Err(cause) => format!("it could not be kept in the temporary folder either: {cause}"),
    };
    with_outcome(&error, &outcome)
}

fn no_frames_error() -> Error {
    Error::new("the video has no frames")
}
