//! Spreads requests over several worker processes, which are started on demand and replaced when they fail.
//!
//! Each worker has a supervisor thread, which takes requests from one shared queue.

use std::collections::{HashMap, VecDeque};
use std::process::Command;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::ThreadId;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::worker::{Failure, Interrupter, Worker};
use crate::threads;

/// How long a worker may take to set itself up. That time does not count towards a request's limit.
const START_TIME_LIMIT: Duration = Duration::from_secs(120);

pub struct PoolOptions {
    /// Returns the command that starts a worker.
    pub command: Box<dyn Fn() -> Command + Send + Sync>,
    /// The most workers that run at once.
    pub max_workers: usize,
    /// How long a worker waits for another request before it is ended.
    pub idle_time: Duration,
}

/// A queue of requests, and the workers that answer them. Dropping the pool kills its workers without waiting for them,
/// and their requests get no result.
pub struct Pool<Request, Reply> {
    shared: Arc<Shared<Request, Reply>>,
}

type ResultHandler<Request, Reply> = Box<dyn Fn(Request, Result<Reply, Failure<Reply>>) + Send + Sync>;

struct Shared<Request, Reply> {
    options: PoolOptions,
    on_result: ResultHandler<Request, Reply>,
    state: Mutex<State<Request, Reply>>,
    /// Signalled when a request is queued, and when the pool is dropped.
    state_changed: Condvar,
}

struct State<Request, Reply> {
    queue: VecDeque<Queued<Request>>,
    supervisors: usize,
    /// How many supervisors have taken a request and not finished it.
    busy_supervisors: usize,
    /// A way to interrupt the worker of each supervisor.
    interrupters: HashMap<ThreadId, Interrupter<Reply>>,
    is_dropped: bool,
}

struct Queued<Request> {
    request: Request,
    time_limit: Duration,
}

impl<Request: Serialize + Send + 'static, Reply: DeserializeOwned + Send + 'static> Pool<Request, Reply> {
    /// Creates a pool with no worker yet. `on_result` is called once for each request, on one of the pool's threads.
    pub fn new(
        options: PoolOptions,
        on_result: impl Fn(Request, Result<Reply, Failure<Reply>>) + Send + Sync + 'static,
    ) -> Self {
        let state = State {
            queue: VecDeque::new(),
            supervisors: 0,
            busy_supervisors: 0,
            interrupters: HashMap::new(),
            is_dropped: false,
        };
        let shared = Shared {
            options,
            on_result: Box::new(on_result),
            state: Mutex::new(state),
            state_changed: Condvar::new(),
        };
        Self {
            shared: Arc::new(shared),
        }
    }

    /// Adds `request` to the end of the queue. Its `time_limit` starts when a worker receives it.
    pub fn submit(&self, request: Request, time_limit: Duration) {
        let mut state = self.shared.lock();
        state.queue.push_back(Queued { request, time_limit });
        let free_supervisors = state.supervisors - state.busy_supervisors;
        if state.queue.len() > free_supervisors && state.supervisors < self.shared.options.max_workers {
            state.supervisors += 1;
            let shared = Arc::clone(&self.shared);
            threads::spawn("supervisor", move || shared.supervise());
        }
        self.shared.state_changed.notify_one();
    }

    /// Removes the requests that no worker has started on, and returns them. They get no result.
    pub fn withdraw_queued(&self) -> Vec<Request> {
        let mut state = self.shared.lock();
        state.queue.drain(..).map(|queued| queued.request).collect()
    }
}

impl<Request, Reply> Drop for Pool<Request, Reply> {
    fn drop(&mut self) {
        let mut state = self.shared.lock();
        state.is_dropped = true;
        state.queue.clear();
        for interrupter in state.interrupters.values() {
            interrupter.interrupt();
        }
        self.shared.state_changed.notify_all();
    }
}

impl<Request, Reply> Shared<Request, Reply> {
    fn lock(&self) -> MutexGuard<'_, State<Request, Reply>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<Request: Serialize, Reply: DeserializeOwned + Send + 'static> Shared<Request, Reply> {
    /// Answers requests with one worker at a time, until there has been none for the idle time.
    fn supervise(&self) {
        let mut idle_worker = None;
        while let Some(queued) = self.next_request() {
            let result = self.answer(&mut idle_worker, &queued);
            let mut state = self.lock();
            if state.is_dropped {
                return;
            }
            state.busy_supervisors -= 1;
            drop(state);
            (self.on_result)(queued.request, result);
        }
    }

    /// Waits for a request. With None, the calling supervisor has been removed from the pool.
    fn next_request(&self) -> Option<Queued<Request>> {
        let has_nothing_to_do = |state: &mut State<Request, Reply>| state.queue.is_empty() && !state.is_dropped;
        let (mut state, _) = self
            .state_changed
            .wait_timeout_while(self.lock(), self.options.idle_time, has_nothing_to_do)
            .unwrap_or_else(PoisonError::into_inner);
        let queued = state.queue.pop_front();
        if queued.is_some() {
            state.busy_supervisors += 1;
        } else {
            state.supervisors -= 1;
            state.interrupters.remove(&std::thread::current().id());
        }
        queued
    }

    /// Asks `idle_worker`, or a new worker if that is not running. A worker that replies becomes the idle one.
    fn answer(
        &self,
        idle_worker: &mut Option<Worker<Request, Reply>>,
        queued: &Queued<Request>,
    ) -> Result<Reply, Failure<Reply>> {
        let mut worker = match idle_worker.take_if(Worker::is_alive) {
            Some(worker) => worker,
            None => self.start_worker().map_err(Failure::not_started)?,
        };
        let reply = worker.ask(&queued.request, queued.time_limit)?;
        *idle_worker = Some(worker);
        Ok(reply)
    }

    fn start_worker(&self) -> Result<Worker<Request, Reply>, String> {
        let worker = Worker::spawn((self.options.command)())?;
        let mut state = self.lock();
        if state.is_dropped {
            worker.interrupter().interrupt();
        }
        let supervisor = std::thread::current().id();
        state.interrupters.insert(supervisor, worker.interrupter());
        drop(state);
        worker.wait_until_ready(START_TIME_LIMIT)?;
        Ok(worker)
    }
}
