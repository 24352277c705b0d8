//! A film of something that cannot be drawn again. It has its visible name from the start, can be played at any
//! moment, and is kept whatever goes wrong.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::gif::GifEncoder;
use super::live_video::LiveVideo;
use super::{VideoFormat, VideoSettings};
use crate::diagnostic::{Error, Result};
use crate::disk::folder_of;
use crate::export::output::{copy_to_temporary_folder, unwritable_error, with_outcome};
use crate::export::part_file;
use crate::media::audio::Stereo;
use crate::render::Picture;

pub struct VideoRecording {
    path: PathBuf,
    /// Still leads to the film if its name or its folder is removed.
    file: Handle,
    is_empty: bool,
    sink: Sink,
}

enum Sink {
    Gif(Box<GifEncoder>),
    Video(Box<LiveVideo>),
}

impl VideoRecording {
    /// Takes the first free one of `names`.
    pub fn start(names: impl IntoIterator<Item = PathBuf>, settings: VideoSettings) -> Result<Self> {
        let (path, file) = create_first_free(names)?;
        let start = || {
            let fail = |cause| Error::file("write", &path, cause);
            let sink = match settings.format {
                VideoFormat::Gif => {
                    Sink::Gif(GifEncoder::start(file.try_clone().map_err(fail)?, &path, settings)?.into())
                }
                VideoFormat::Ffmpeg(container) => Sink::Video(LiveVideo::start(&path, container, settings)?.into()),
            };
            Ok(Self {
                path: path.clone(),
                file: Handle::from_file(file).map_err(fail)?,
                is_empty: true,
                sink,
            })
        };
        start().inspect_err(|_| drop(fs::remove_file(&path)))
    }

    /// One frame, with the sound that plays during it, if any. Waits while the encoder is behind.
    pub fn push(&mut self, picture: Picture, sound: Option<&[Stereo]>) -> Result<()> {
        self.is_empty = false;
        match &mut self.sink {
            Sink::Gif(gif) => gif.push(picture),
            Sink::Video(video) => video.push(&picture, sound),
        }
    }

    /// Call it also after a failure, with that as `filming`. An error then says where the film so far is.
    pub fn finish(self, filming: Result<()>) -> Result<PathBuf> {
        let Self {
            path,
            file,
            is_empty,
            mut sink,
        } = self;
        let ending = match &mut sink {
            Sink::Gif(gif) => gif.finish(),
            Sink::Video(video) => video.end(),
        };
        let is_in_place = Handle::from_path(&path).is_ok_and(|named| named == file);
        if is_empty || file.as_file().metadata().is_ok_and(|metadata| metadata.len() == 0) {
            if is_in_place {
                let _ = fs::remove_file(&path);
            }
            let cause = if is_empty {
                filming.err()
            } else {
                filming.and(ending).err()
            };
            return Err(cause.unwrap_or_else(|| Error::new("the film has no frames")));
        }
        if !is_in_place {
            return Err(rescue(file.as_file(), &path));
        }
        // Windows does not replace a file that is open.
        drop(file);
        let outcome = filming.and(ending).and_then(|()| match &sink {
            Sink::Gif(_) => Ok(()),
            Sink::Video(video) => video.repack(&path),
        });
        match outcome {
            Ok(()) => Ok(path),
            Err(error) => Err(with_outcome(
                &error,
                &format!("what was recorded is kept as {}", path.display()),
            )),
        }
    }
}

fn create_first_free(names: impl IntoIterator<Item = PathBuf>) -> Result<(PathBuf, File)> {
    for name in names {
        fs::create_dir_all(folder_of(&name)).map_err(|cause| unwritable_error(&name, &cause))?;
        part_file::remove_abandoned_files(folder_of(&name));
        match File::create_new(&name) {
            Ok(file) => return Ok((name, file)),
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
            Err(cause) => return Err(unwritable_error(&name, &cause)),
        }
    }
    Err(Error::new("there is no free name for the film"))
}

fn rescue(film: &File, path: &Path) -> Error {
    let outcome = match copy_to_temporary_folder(film, path) {
        Ok(copy) => format!("what was recorded is kept as {}", copy.display()),
        Err(cause) => format!("it could not be kept in the temporary folder either: {cause}"),
    };
    with_outcome(
        &Error::file("write", path, "it was moved or removed during the recording"),
        &outcome,
    )
}
