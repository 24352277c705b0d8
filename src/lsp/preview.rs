//! A window that shows the editor's text as it is typed.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Sender};

use lsp_server::Notification;
use serde_json::json;

use super::transport;
use crate::LoadOptions;
use crate::viewer::EditorState;

/// Dropping it closes the window.
pub struct Preview {
    pub shader: PathBuf,
    states: Sender<EditorState>,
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
        std::thread::spawn(move || queue.iter().try_for_each(|state| writeln!(input, "{}", json!(state))));
        let watcher = std::thread::spawn(move || {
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

    pub fn show(&self, options: &LoadOptions, probe: Option<(PathBuf, usize)>) {
        let (unsaved, include_folders) = (options.unsaved.clone(), options.include_folders.clone());
        let _ = self.states.send(EditorState {
            shader: self.shader.clone(),
            unsaved,
            include_folders,
            probe,
        });
    }
}
