//! Answers slow requests on threads of their own, and lets the editor cancel them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use lsp_server::{ErrorCode, RequestId};
use serde_json::Value;

use super::responses::{self, Refusal};
use crate::threads;

/// Computes a request's result. It is given a function that tells whether the request has been cancelled.
pub type Work = Box<dyn FnOnce(&dyn Fn() -> bool) -> Result<Value, Refusal> + Send>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SlowRequest {
    CodeAction,
    References,
    Rename,
}

/// A request that is queued or running. Whoever is first, its worker or a cancellation, sends the one response.
struct Ticket {
    id: RequestId,
    kind: SlowRequest,
    is_answered: AtomicBool,
}

impl Ticket {
    fn is_answered(&self) -> bool {
        self.is_answered.load(Ordering::Relaxed)
    }

    fn answer(&self, outcome: Result<Value, Refusal>) {
        if !self.is_answered.swap(true, Ordering::Relaxed) {
            responses::send(self.id.clone(), outcome);
        }
    }
}

struct Job {
    ticket: Arc<Ticket>,
    work: Work,
}

/// A thread that runs jobs in turn, and skips those that were cancelled while they waited.
struct Worker {
    jobs: Sender<Job>,
    thread: JoinHandle<()>,
}

impl Worker {
    fn start(name: &str) -> Self {
        let (jobs, queue) = mpsc::channel();
        let thread = threads::spawn(name, move || {
            for Job { ticket, work } in queue {
                if !ticket.is_answered() {
                    ticket.answer(responses::catching_panics(|| work(&|| ticket.is_answered())));
                }
            }
        });
        Self { jobs, thread }
    }

    fn finish(self) {
        drop(self.jobs);
        let _ = self.thread.join();
    }
}

pub struct Background {
    /// Editors ask for code actions whenever the cursor moves, so those do not queue with searches.
    code_actions: Worker,
    searches: Worker,
    pending: Vec<Arc<Ticket>>,
}

impl Background {
    pub fn start() -> Self {
        Self {
            code_actions: Worker::start("code actions"),
            searches: Worker::start("searches"),
            pending: Vec::new(),
        }
    }

    pub fn submit(&mut self, id: RequestId, kind: SlowRequest, work: Work) {
        let ticket = Arc::new(Ticket {
            id,
            kind,
            is_answered: AtomicBool::new(false),
        });
        self.pending.retain(|ticket| !ticket.is_answered());
        self.pending.push(Arc::clone(&ticket));
        let worker = match kind {
            SlowRequest::CodeAction => &self.code_actions,
            SlowRequest::References | SlowRequest::Rename => &self.searches,
        };
        let _ = worker.jobs.send(Job { ticket, work });
    }

    /// Answers the request at once. Its work stops at the next step.
    pub fn cancel(&self, id: &RequestId) {
        for ticket in self.pending.iter().filter(|ticket| ticket.id == *id) {
            ticket.answer(Err(Refusal::cancelled()));
        }
    }

    /// Ends the renames in progress, whose edits would not fit a text that has changed.
    pub fn abandon_renames(&self) {
        for ticket in self.pending.iter().filter(|ticket| ticket.kind == SlowRequest::Rename) {
            let message = "the text changed during the rename; try again";
            ticket.answer(Err(Refusal::new(ErrorCode::ContentModified, message)));
        }
    }

    /// Waits until every request has been answered.
    pub fn finish(self) {
        if self.pending.iter().any(|ticket| !ticket.is_answered()) {
            self.code_actions.finish();
            self.searches.finish();
        }
    }
}
