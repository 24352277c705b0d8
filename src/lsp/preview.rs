//! A window that shows the editor's text as it is typed.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Sender};

use lsp_server::Notification;
use serde_json::json;

use super::transport;
use crate::LoadOptions;
use crate::editor_link::{EditorMessage, EditorText};
use crate::threads;

/// Dropping it closes the window.
pub struct Preview {
    pub shader: PathBuf,
    states: Sender<EditorMessage>,
    watcher: std::thread::JoinHandle<()>,
}

impl Preview {
    pub fn open(shader: PathBuf) -> io::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command
            .args(["--follow-editor", "--"])
            .arg(&shader)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        let mut window = command
            .current_dir(shader.parent().filter(|folder| folder.is_dir()).unwrap_or(".".as_ref()))
            .spawn()?;
        let (mut input, messages) = window
            .stdin
            .take()
            .zip(window.stderr.take())
            .ok_or(io::ErrorKind::BrokenPipe)?;
        let (states, queue) = mpsc::channel();
        threads::spawn("preview writer", move || {
            queue.iter().try_for_each(|state| writeln!(input, "{}", json!(state)))
        });
        let watcher = threads::spawn("preview watcher", move || {
            let last = io::BufRead::lines(io::BufReader::new(messages))
                .map_while(Result::ok)
                .last()
                .unwrap_or_default();
            if !window.wait().is_ok_and(|status| status.success()) {
                transport::send(Notification::new(
                    "window/showMessage".into(),
                    json!({ "type": 1, "message": format!("halfshade: {last}") }),
                ));
            }
        });
        Ok(Self {
            shader,
            states,
            watcher,
        })
    }

    pub fn is_open(&self) -> bool {
        !self.watcher.is_finished()
    }

    pub fn show(&self, options: LoadOptions, probe: Option<(PathBuf, usize)>) {
        let text = EditorText {
            shader: self.shader.clone(),
            unsaved: options.unsaved,
            include_folders: options.include_folders,
        };
        let _ = self.states.send(EditorMessage { text, probe });
    }
}
