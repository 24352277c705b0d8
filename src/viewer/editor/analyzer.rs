//! Loads the text that is being edited on a thread of its own, for completion and the other language features.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};

use crate::lsp::features;
use crate::viewer::event_sender::EventSender;
use crate::{LoadOptions, Project, threads};

pub struct AnalysisRequest {
    pub shader: PathBuf,
    pub options: LoadOptions,
}

/// As much of a shader as could be loaded. Its code may have errors.
pub struct Analysis {
    pub shader: PathBuf,
    pub project: Project,
}

/// A handle to the "analyzer" thread, which ends when the handle is dropped.
pub struct Analyzer {
    requests: Sender<AnalysisRequest>,
    results: Receiver<Analysis>,
}

impl Analyzer {
    /// Starts the thread, which calls `wake` whenever a result is ready.
    pub fn start(wake: EventSender<()>) -> Self {
        let (requests, inbox) = mpsc::channel::<AnalysisRequest>();
        let (outbox, results) = mpsc::channel();
        threads::spawn("analyzer", move || {
            features::warm_up();
            while let Ok(first) = inbox.recv() {
                // After a burst of keystrokes, only the last text is loaded.
                let AnalysisRequest { shader, options } = inbox.try_iter().last().unwrap_or(first);
                // The panic hook has printed any panic, which must not end the features for the next text.
                if let Ok(loaded) = catch_unwind(AssertUnwindSafe(|| features::load(&shader, &options))) {
                    let project = loaded.project;
                    let _ = outbox.send(Analysis { shader, project });
                    wake.send(());
                }
            }
        });
        Self { requests, results }
    }

    pub fn request(&self, request: AnalysisRequest) {
        let _ = self.requests.send(request);
    }

    /// Returns the newest result that has not been taken yet.
    pub fn take_result(&self) -> Option<Analysis> {
        self.results.try_iter().last()
    }
}
