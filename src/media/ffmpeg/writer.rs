//! Runs an ffmpeg that writes one file, usually from data that halfshade sends to its stdin.

use std::ffi::OsStr;
use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::process::{ChildStdin, ExitStatus, Stdio};
use std::sync::mpsc::Receiver;

use super::errors::ENDED_EARLY_ERROR;
use super::process::{Log, Process, describe_spawn_error, first_error_message};
use super::{command, file_url};
use crate::interrupt::{self, CleanupGuard};

/// Before version 6, ffmpeg logs one of these messages when the disk is full, and can still exit with status 0.
const FULL_DISK_MESSAGES: [&str; 2] = ["Error writing trailer", "Error closing file"];

/// What happens to a [`FileWriter`]'s ffmpeg when Ctrl+C ends halfshade.
pub enum OnInterrupt {
    /// ffmpeg is killed, because its file is about to be removed.
    Kill,
    /// ffmpeg keeps running. It sees its input end, and finishes the file with what it has received.
    LetFinish {
        /// Informs the user about the file, just before halfshade exits.
        notify: Box<dyn FnOnce() + Send>,
    },
}

/// Why a [`FileWriter`] did not produce its file.
pub enum WriteError {
    /// ffmpeg could not be started.
    NotStarted(io::Error),
    /// ffmpeg reported success, but exited before it had read all its input.
    EndedEarly,
    /// ffmpeg reported an error, or was killed.
    Failed { status: ExitStatus, log: Log },
    /// The operating system could not tell how ffmpeg ended.
    NoStatus(io::Error),
}

impl fmt::Display for WriteError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotStarted(cause) => out.write_str(&describe_spawn_error(cause)),
            Self::EndedEarly => out.write_str(ENDED_EARLY_ERROR),
            Self::Failed { log, .. } => out.write_str(&first_error_message(&log.start)),
            Self::NoStatus(cause) => cause.fmt(out),
        }
    }
}

/// An ffmpeg that is writing a file. Dropping this before [`FileWriter::finish`] kills it.
pub struct FileWriter {
    process: Process,
    /// ffmpeg's stdin, until the input has been ended.
    stdin: Option<ChildStdin>,
    log: Receiver<Log>,
    _cleanup: CleanupGuard,
}

impl FileWriter {
    /// Starts ffmpeg with `arguments`, and with `path` as its output. A file at `path` is overwritten.
    pub fn start(
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
        path: &Path,
        on_interrupt: OnInterrupt,
    ) -> Result<Self, WriteError> {
        let mut command = command();
        command.arg("-y").args(arguments).arg(file_url(path));
        command.stdin(Stdio::piped()).stdout(Stdio::null());
        let spawn = || {
            let spawned = Process::spawn(&mut command)?;
            let cleanup: Box<dyn FnOnce() + Send> = match on_interrupt {
                OnInterrupt::Kill => Box::new(spawned.process.killer()),
                OnInterrupt::LetFinish { notify } => notify,
            };
            Ok((spawned, cleanup))
        };
        let (spawned, cleanup) = interrupt::create_with_cleanup(spawn).map_err(WriteError::NotStarted)?;
        Ok(Self {
            process: spawned.process,
            stdin: spawned.stdin,
            log: spawned.log,
            _cleanup: cleanup,
        })
    }

    /// Sends `bytes` to ffmpeg's stdin, blocking while ffmpeg is behind. If ffmpeg has exited, the error says why.
    pub fn write(&mut self, bytes: &[u8]) -> Result<(), WriteError> {
        if let Some(stdin) = &mut self.stdin
            && stdin.write_all(bytes).is_ok()
        {
            return Ok(());
        }
        self.finish()?;
        Err(WriteError::EndedEarly)
    }

    /// Ends ffmpeg's input, and waits until it has finished the file.
    pub fn finish(&mut self) -> Result<(), WriteError> {
        self.stdin = None;
        // The long wait is for the log and not for the process, so that Ctrl+C can kill the process meanwhile.
        let log = self.log.recv().unwrap_or_default();
        let status = self.process.wait().map_err(WriteError::NoStatus)?;
        let reports_full_disk = |line: &String| FULL_DISK_MESSAGES.iter().any(|message| line.contains(message));
        if !status.success() || log.last_lines.iter().any(reports_full_disk) {
            return Err(WriteError::Failed { status, log });
        }
        Ok(())
    }
}
