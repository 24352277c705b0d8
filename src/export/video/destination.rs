//! The file that ffmpeg writes a video to, and how a failure or Ctrl+C affects that file.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::export::output::Output;
use crate::media::ffmpeg::{self, FileWriter, OnInterrupt, WriteError};
use crate::terminal;

pub enum Destination {
    /// The hidden part file of an [`Output`]. It is worthless unless it is complete.
    Export { part_path: PathBuf, final_path: PathBuf },
    /// A recording under its final name. It is kept however it ends.
    Recording { path: PathBuf },
}

impl Destination {
    pub fn for_output(output: &Output) -> Self {
        Self::Export {
            part_path: output.part_path().to_owned(),
            final_path: output.path().to_owned(),
        }
    }

    /// Returns the path that is being written.
    fn written_path(&self) -> &Path {
        match self {
            Self::Export { part_path, .. } => part_path,
            Self::Recording { path } => path,
        }
    }

    /// Returns the path by which the user knows the video.
    pub fn final_path(&self) -> &Path {
        match self {
            Self::Export { final_path, .. } => final_path,
            Self::Recording { path } => path,
        }
    }

    /// Starts an ffmpeg with `arguments` that writes to this destination.
    pub fn start_ffmpeg(&self, arguments: Vec<OsString>) -> Result<FileWriter> {
        // The user is shown ffmpeg's log as it is, so its lines are not prefixed with their level.
        let mut all_arguments: Vec<OsString> = vec!["-loglevel".into(), "error".into()];
        let on_interrupt = match self {
            Self::Export { .. } => {
                // `-xerror` makes ffmpeg stop at its first error, rather than write a damaged file.
                all_arguments.push("-xerror".into());
                OnInterrupt::Kill
            }
            Self::Recording { path } => {
                let notice = recording_kept_as(path);
                OnInterrupt::LetFinish {
                    notify: Box::new(move || terminal::print_notice(notice)),
                }
            }
        };
        all_arguments.extend(arguments);
        FileWriter::start(all_arguments, self.written_path(), on_interrupt).map_err(|error| self.describe(error))
    }

    /// Turns an `error` of the ffmpeg that writes to this destination into a message for the user.
    pub fn describe(&self, error: WriteError) -> Error {
        let name = self.final_path().display().to_string();
        match error {
            WriteError::NotStarted(cause) => {
                let cause = match cause.kind() {
                    ErrorKind::NotFound => "it is not on the PATH".to_owned(),
                    other => other.to_string(),
                };
                let message = format!("cannot write {name}: video needs ffmpeg, which did not start: {cause}");
                let hint = "install ffmpeg, or write a GIF or numbered images, which do not need it";
                Diagnostic::error(message).hint(hint).into()
            }
            WriteError::EndedEarly => {
                Error::file("write", self.final_path(), "ffmpeg ended before it had all the frames")
            }
            WriteError::Failed { status, log } => {
                let summary = format!("cannot write {name}: ffmpeg failed ({status})");
                let mut diagnostics = vec![Diagnostic::error(summary)];
                let written_url = ffmpeg::file_url(self.written_path());
                for line in log.last_lines {
                    let line = line.replace(&*written_url.to_string_lossy(), &name);
                    diagnostics.push(Diagnostic::error(format!("ffmpeg: {line}")));
                }
                diagnostics.into_iter().collect()
            }
            WriteError::NoStatus(cause) => Error::file("write", self.final_path(), cause),
        }
    }
}

/// Returns the message that tells the user where a recording is after it was cut short.
pub fn recording_kept_as(path: &Path) -> String {
    format!("what was recorded is kept as {}", path.display())
}
