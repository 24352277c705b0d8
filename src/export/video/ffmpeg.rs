//! A run of the user's ffmpeg that writes one file, and the reasons that it gives for failing.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::export::output::Output;
use crate::interrupt::{self, CleanupGuard};
use crate::terminal;

const KEPT_LINES: usize = 6;
/// Before version 6, ffmpeg says these of a full disk and can still end with status 0.
const WRITE_FAULTS: [&str; 2] = ["Error writing trailer", "Error closing file"];

pub struct Ffmpeg {
    child: Arc<Mutex<Child>>,
    input: Option<ChildStdin>,
    messages: Option<JoinHandle<VecDeque<String>>>,
    /// The file as the user knows it, and as ffmpeg does.
    names: (PathBuf, String),
    _on_interrupt: CleanupGuard,
}

/// A path in the form that ffmpeg reads as neither an option nor a protocol.
pub fn file_argument(path: &Path) -> OsString {
    [Path::new("file:"), path].map(Path::as_os_str).into_iter().collect()
}

impl Ffmpeg {
    /// Ctrl+C kills it, since its file is then removed.
    pub fn start(options: impl IntoIterator<Item: Into<OsString>>, output: &Output) -> Result<Self> {
        let options = ["-xerror".into()]
            .into_iter()
            .chain(options.into_iter().map(Into::into));
        Self::spawn(options, output.part_path(), output.path(), kill)
    }

    /// For a file that is kept in any case. If this process ends first, ffmpeg finishes the file with what it has got.
    pub fn start_lasting(options: Vec<String>, path: &Path) -> Result<Self> {
        let notice = format!("what was recorded is kept as {}", path.display());
        Self::spawn(options.into_iter().map(Into::into), path, path, move |_| {
            terminal::notice(notice)
        })
    }

    /// It writes `file`, which the user knows as `name`.
    fn spawn(
        options: impl Iterator<Item = OsString>,
        file: &Path,
        name: &Path,
        on_interrupt: impl FnOnce(&Mutex<Child>) + Send + 'static,
    ) -> Result<Self> {
        let file = file_argument(file);
        let mut command = crate::media::ffmpeg::command();
        command.args(["-loglevel", "error", "-y"]).args(options).arg(&file);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        let spawn = || {
            let child = Arc::new(Mutex::new(command.spawn()?));
            Ok((Arc::clone(&child), move || on_interrupt(&child)))
        };
        let (child, _on_interrupt) =
            interrupt::create_with_cleanup(spawn).map_err(|cause| not_started(name, &cause))?;
        let input = lock(&child).stdin.take().inspect(crate::media::ffmpeg::widen);
        let messages = lock(&child)
            .stderr
            .take()
            .map(|stderr| thread::spawn(|| last_lines(stderr)));
        Ok(Self {
            child,
            input,
            messages,
            names: (name.to_owned(), file.to_string_lossy().into_owned()),
            _on_interrupt,
        })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if self.input.as_mut().is_some_and(|input| input.write_all(bytes).is_ok()) {
            return Ok(());
        }
        self.finish()?;
        Err(Error::file(
            "write",
            &self.names.0,
            "ffmpeg ended before it had all the frames",
        ))
    }

    /// Ends the input and waits for the file.
    pub fn finish(&mut self) -> Result<()> {
        self.input = None;
        // The long wait is this one, so that the child can be locked and killed meanwhile.
        let lines = self
            .messages
            .take()
            .and_then(|reader| reader.join().ok())
            .unwrap_or_default();
        let (path, temporary) = &self.names;
        let status = lock(&self.child)
            .wait()
            .map_err(|cause| Error::file("write", path, cause))?;
        if status.success()
            && !lines
                .iter()
                .any(|line| WRITE_FAULTS.iter().any(|fault| line.contains(fault)))
        {
            return Ok(());
        }
        let name = path.display().to_string();
        let failed = Diagnostic::error(format!("cannot write {name}: ffmpeg failed ({status})"));
        let said = lines
            .iter()
            .map(|line| Diagnostic::error(format!("ffmpeg: {}", line.replace(temporary, &name))));
        Err(std::iter::once(failed).chain(said).collect())
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        kill(&self.child);
    }
}

fn lock(child: &Mutex<Child>) -> MutexGuard<'_, Child> {
    child.lock().unwrap_or_else(PoisonError::into_inner)
}

fn kill(child: &Mutex<Child>) {
    let mut child = lock(child);
    let _ = child.kill().and_then(|()| child.wait());
}

fn last_lines(stderr: impl Read) -> VecDeque<String> {
    let mut lines = VecDeque::new();
    for line in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
        if lines.len() == KEPT_LINES {
            lines.pop_front();
        }
        lines.push_back(String::from_utf8_lossy(&line).trim().to_owned());
    }
    lines
}

fn not_started(path: &Path, cause: &io::Error) -> Error {
    let cause = if cause.kind() == io::ErrorKind::NotFound {
        "it is not on the PATH".into()
    } else {
        cause.kind().to_string()
    };
    Diagnostic::error(format!(
        "cannot write {}: video needs ffmpeg, which did not start: {cause}",
        path.display()
    ))
    .hint("install ffmpeg, or write a GIF or numbered pictures, which do not need it")
    .into()
}
