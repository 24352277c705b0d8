//! Runs slow requests on background threads, and lets the editor cancel them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use lsp_server::{ErrorCode, RequestId};
use serde_json::Value;

use super::responses::{self, RequestError};
use crate::threads;

/// A function that computes a request's result. Its argument returns whether the request has been cancelled.
pub type Work = Box<dyn FnOnce(&dyn Fn() -> bool) -> Result<Value, RequestError> + Send>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SlowRequest {
    CodeAction,
    References,
    Rename,
}

/// A request that is queued or running. Its worker and a cancellation may both try to answer it, and the first wins.
struct PendingRequest {
    id: RequestId,
    kind: SlowRequest,
    is_answered: AtomicBool,
}

impl PendingRequest {
    fn is_answered(&self) -> bool {
        self.is_answered.load(Ordering::Relaxed)
    }

    /// Sends the request's response, unless one has been sent already.
    fn answer(&self, outcome: Result<Value, RequestError>) {
        if !self.is_answered.swap(true, Ordering::Relaxed) {
            responses::send(self.id.clone(), outcome);
        }
    }
}

struct Job {
    request: Arc<PendingRequest>,
    work: Work,
}

/// A thread that runs jobs in order, and skips those that were cancelled while they were queued.
struct Worker {
    jobs: Sender<Job>,
    thread: JoinHandle<()>,
}

impl Worker {
    fn start(name: &str) -> Self {
        let (jobs, queue) = mpsc::channel();
        let thread = threads::spawn(name, move || {
            for Job { request, work } in queue {
                if !request.is_answered() {
                    request.answer(responses::catch_panics(|| work(&|| request.is_answered())));
                }
            }
        });
        Self { jobs, thread }
    }

    /// Waits for the thread to finish all queued jobs.
    fn finish(self) {
        drop(self.jobs);
        let _ = self.thread.join();
    }
}

pub struct Background {
    /// Editors request code actions whenever the cursor moves, so those have a worker of their own.
    code_actions: Worker,
    /// The worker for Find References and rename.
    searches: Worker,
    pending: Vec<Arc<PendingRequest>>,
}

impl Background {
    pub fn start() -> Self {
        Self {
            code_actions: Worker::start("code actions"),
            searches: Worker::start("searches"),
            pending: Vec::new(),
        }
    }

    /// Queues `work` on the worker for this kind of request. The response is sent when the work is done or cancelled.
    pub fn submit(&mut self, id: RequestId, kind: SlowRequest, work: Work) {
        let request = Arc::new(PendingRequest {
            id,
            kind,
            is_answered: AtomicBool::new(false),
        });
        self.pending.retain(|request| !request.is_answered());
        self.pending.push(Arc::clone(&request));
        let worker = match kind {
            SlowRequest::CodeAction => &self.code_actions,
            SlowRequest::References | SlowRequest::Rename => &self.searches,
        };
        let _ = worker.jobs.send(Job { request, work });
    }

    /// Answers the request with this id at once, with a cancellation error. Its work stops when it next checks.
    pub fn cancel(&self, id: &RequestId) {
        for request in self.pending.iter().filter(|request| request.id == *id) {
            request.answer(Err(RequestError::cancelled()));
        }
    }

    /// Fails all pending renames. This is called when a text changes, since their edits would no longer fit it.
    pub fn abort_renames(&self) {
        for request in self
            .pending
            .iter()
            .filter(|request| request.kind == SlowRequest::Rename)
        {
            let message = "the text changed during the rename; try again";
            request.answer(Err(RequestError::new(ErrorCode::ContentModified, message)));
        }
    }

    /// Waits until every request has been answered.
    pub fn finish(self) {
        if self.pending.iter().any(|request| !request.is_answered()) {
            self.code_actions.finish();
            self.searches.finish();
        }
    }
}
