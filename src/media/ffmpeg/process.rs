//! Starts an ffmpeg process, collects its log, and makes sure that the process does not outlive its owner.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use super::errors::{ENDED_EARLY_ERROR, NO_STREAM_ERROR, NOT_INSTALLED_ERROR, UNKNOWN_CONTAINER_ERROR};

/// How much of a log's start is kept. A damaged file can make ffmpeg log any number of errors.
const LOG_START_BYTES: usize = 1 << 20;
/// How many of a log's last lines are kept.
const LOG_END_LINES: usize = 6;

/// A running ffmpeg. Dropping this kills it.
pub struct Process {
    /// The child is shared with the Ctrl+C handler, which may have to kill it.
    child: Arc<Mutex<Child>>,
}

/// An ffmpeg that has just started, with the pipes that its command asked for.
pub(super) struct Spawned {
    pub process: Process,
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    /// Delivers the log once, when ffmpeg has closed its stderr.
    pub log: Receiver<Log>,
}

impl Process {
    /// Starts `command`, and a thread that reads its stderr so that ffmpeg never blocks on logging.
    pub(super) fn spawn(command: &mut Command) -> io::Result<Spawned> {
        let mut child = command.stderr(Stdio::piped()).spawn()?;
        let stdin = child.stdin.take().inspect(enlarge_pipe);
        let stdout = child.stdout.take().inspect(enlarge_pipe);
        let stderr = child.stderr.take().expect("stderr was piped");
        let process = Self {
            child: Arc::new(Mutex::new(child)),
        };
        let (sender, log) = mpsc::channel();
        thread::Builder::new()
            .name("ffmpeg log".into())
            .spawn(move || sender.send(Log::read(stderr)))?;
        Ok(Spawned {
            process,
            stdin,
            stdout,
            log,
        })
    }

    /// Waits for ffmpeg to exit. It cannot be killed during this call, so wait for its log first.
    pub(super) fn wait(&self) -> io::Result<ExitStatus> {
        lock(&self.child).wait()
    }

    /// Returns a function that kills this ffmpeg from any thread.
    pub(super) fn killer(&self) -> impl FnOnce() + Send + use<> {
        let child = Arc::clone(&self.child);
        move || kill(&child)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        kill(&self.child);
    }
}

fn lock(child: &Mutex<Child>) -> MutexGuard<'_, Child> {
    child.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Kills the child and waits until it is gone, so that it can no longer write to its file.
fn kill(child: &Mutex<Child>) {
    let mut child = lock(child);
    let _ = child.kill();
    let _ = child.wait();
}

/// Enlarges a pipe's buffer, so that passing one frame does not take hundreds of switches between two processes.
#[cfg(target_os = "linux")]
pub fn enlarge_pipe(pipe: &impl std::os::fd::AsRawFd) {
    // SAFETY: the call takes only integers. If the descriptor is not a pipe, or the size is above the system's limit,
    // it fails and changes nothing.
    unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_SETPIPE_SZ, 1 << 20) };
}

/// Does nothing, because only Linux can enlarge the buffer of an existing pipe.
#[cfg(not(target_os = "linux"))]
pub fn enlarge_pipe<T>(_: &T) {}

/// Returns the error message for an ffmpeg that could not be started.
pub(super) fn describe_spawn_error(cause: &io::Error) -> String {
    match cause.kind() {
        ErrorKind::NotFound => NOT_INSTALLED_ERROR.to_owned(),
        _ => format!("ffmpeg does not start: {cause}"),
    }
}

/// What ffmpeg wrote to stderr, with the middle of a very long log left out.
#[derive(Default)]
pub struct Log {
    /// The start of the log, where a decoder reports its first error.
    pub start: String,
    /// The end of the log, where an encoder says why it stopped.
    pub last_lines: VecDeque<String>,
}

impl Log {
    /// Reads ffmpeg's `stderr` until it closes, and keeps the first mebibyte and the last few lines.
    fn read(stderr: impl Read) -> Self {
        let mut log = Self::default();
        for line in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line);
            if log.start.len() < LOG_START_BYTES {
                log.start.push_str(&line);
                log.start.push('\n');
            }
            if log.last_lines.len() == LOG_END_LINES {
                log.last_lines.pop_front();
            }
            log.last_lines.push_back(line.trim().to_owned());
        }
        log
    }
}

/// Returns a message for the first error in `log`, which is a line such as
/// `[mov @ 0x55d0c8] [error] moov atom not found`.
pub(super) fn first_error_message(log: &str) -> String {
    let first_error = log
        .lines()
        .find_map(|line| line.split_once("[error] ").or(line.split_once("[fatal] ")));
    let Some((_, message)) = first_error else {
        return ENDED_EARLY_ERROR.into();
    };
    if message.contains("not on whitelist") {
        UNKNOWN_CONTAINER_ERROR.into()
    } else if message.contains("matches no streams") {
        NO_STREAM_ERROR.into()
    } else {
        format!("ffmpeg says: {}", message.trim())
    }
}
