//! The preview window: a child halfshade process that shows the editor's text as it is typed.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use lsp_server::Notification;
use serde_json::json;

use super::transport;
use crate::LoadOptions;
use crate::editor_link::{EditorMessage, EditorText};
use crate::threads;

/// LSP's `MessageType.Error`.
const MESSAGE_TYPE_ERROR: u8 = 1;

/// A connection to a preview window. Dropping it closes the window.
pub struct Preview {
    /// The entry file of the shader that the window shows.
    pub shader: PathBuf,
    messages: Sender<EditorMessage>,
    /// The thread that waits for the window's process to exit.
    watcher: JoinHandle<()>,
}

impl Preview {
    /// Starts `halfshade --follow-editor` for `shader`, with one thread that writes messages to its standard input and
    /// one that reports to the editor if it fails.
    pub fn open(shader: PathBuf) -> io::Result<Self> {
        let working_folder = match shader.parent() {
            Some(folder) if folder.is_dir() => folder,
            _ => Path::new("."),
        };
        let mut window = Command::new(std::env::current_exe()?)
            .args(["--follow-editor", "--"])
            .arg(&shader)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .current_dir(working_folder)
            .spawn()?;
        let mut stdin = window.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let stderr = window.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?;

        let (messages, queue) = mpsc::channel();
        threads::spawn("preview writer", move || {
            for message in queue {
                if writeln!(stdin, "{}", json!(message)).is_err() {
                    break;
                }
            }
        });
        let watcher = threads::spawn("preview watcher", move || report_failure(window, stderr));
        Ok(Self {
            shader,
            messages,
            watcher,
        })
    }

    pub fn is_open(&self) -> bool {
        !self.watcher.is_finished()
    }

    /// Sends the unsaved texts and include folders in `options` to the window. `probe` is a file and a line number
    /// (from 1) whose value the window should show.
    pub fn show(&self, options: LoadOptions, probe: Option<(PathBuf, usize)>) {
        let text = EditorText {
            shader: self.shader.clone(),
            unsaved: options.unsaved,
            include_folders: options.include_folders,
        };
        let _ = self.messages.send(EditorMessage { text, probe });
    }
}

/// Waits for the window's process to exit. If it failed, shows the last line of its standard error in the editor.
fn report_failure(mut window: Child, stderr: ChildStderr) {
    let lines = BufReader::new(stderr).lines().map_while(Result::ok);
    let last_line = lines.last().unwrap_or_default();
    if !window.wait().is_ok_and(|status| status.success()) {
        let params = json!({ "type": MESSAGE_TYPE_ERROR, "message": format!("halfshade: {last_line}") });
        transport::send(Notification::new("window/showMessage".into(), params));
    }
}
