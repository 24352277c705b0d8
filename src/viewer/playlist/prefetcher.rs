//! Builds a playlist's next shader while the current one plays, and passes over those that are broken.

use super::event::{PlaylistEvent, Prefetched};
use crate::Gpu;
use crate::viewer::active_shader::open_shader_gpu;
use crate::viewer::builder::BuildRequest;
use crate::viewer::command::Direction;
use crate::viewer::event_sender::EventSender;
use crate::viewer::jobs::{JobId, NewestJob};

/// Where to start looking for the next shader that works, and in which direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Search {
    pub(super) start: usize,
    pub(super) direction: Direction,
}

/// An entry of the playlist that may be the next shader.
pub struct Candidate {
    pub index: usize,
    pub request: BuildRequest,
}

enum State {
    Idle,
    Searching(Search),
    Ready(Search, Prefetched),
}

pub struct Prefetcher {
    state: State,
    jobs: NewestJob,
    events: EventSender<PlaylistEvent>,
}

impl Prefetcher {
    pub fn new(events: EventSender<PlaylistEvent>) -> Self {
        Self {
            state: State::Idle,
            jobs: NewestJob::new("prefetch"),
            events,
        }
    }

    /// Returns the search that is running or has ended.
    pub fn search(&self) -> Option<Search> {
        match self.state {
            State::Idle => None,
            State::Searching(search) | State::Ready(search, _) => Some(search),
        }
    }

    pub fn has_found_nothing(&self) -> bool {
        matches!(self.state, State::Ready(_, Prefetched::Nothing))
    }

    /// Gives up the search and its result.
    pub fn reset(&mut self) {
        self.jobs.cancel();
        self.state = State::Idle;
    }

    /// Returns the result of the search, if it has ended.
    pub fn take(&mut self) -> Option<Prefetched> {
        match std::mem::replace(&mut self.state, State::Idle) {
            State::Ready(_, prefetched) => Some(prefetched),
            unfinished => {
                self.state = unfinished;
                None
            }
        }
    }

    /// Notes that a search would find nothing, so that it is not run until the next step.
    pub fn assume_nothing(&mut self, search: Search) {
        self.state = State::Ready(search, Prefetched::Nothing);
    }

    /// Builds the candidates in turn until one works. Each that fails is reported with [`PlaylistEvent::Skipped`].
    pub fn start(&mut self, search: Search, window_gpu: &Gpu, candidates: Vec<Candidate>) {
        self.state = State::Searching(search);
        let window_gpu = window_gpu.clone();
        let events = self.events.clone();
        self.jobs.start(move |job| {
            let gpu = open_shader_gpu(&window_gpu);
            let mut prefetched = Prefetched::Nothing;
            for Candidate { index, request } in candidates {
                if job.is_obsolete() {
                    break;
                }
                match gpu.clone().and_then(|gpu| request.build(&gpu)) {
                    Ok(built) => {
                        prefetched = Prefetched::Entry { index, built };
                        break;
                    }
                    Err(error) => events.send(PlaylistEvent::Skipped {
                        path: request.source.path,
                        error,
                    }),
                }
            }
            release_free_memory();
            events.send(PlaylistEvent::Prefetched(job.id, Box::new(prefetched)));
        });
    }

    pub fn on_prefetched(&mut self, job: JobId, prefetched: Prefetched) {
        if let State::Searching(search) = self.state
            && self.jobs.is_newest(job)
        {
            self.state = State::Ready(search, prefetched);
        }
    }
}

/// Returns free heap memory to the system. A driver's compile can take hundreds of megabytes, which glibc would keep in
/// the heap of one thread after another.
fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` touches only memory that is free, and takes the allocator's locks.
    unsafe {
        libc::malloc_trim(0);
    }
}
