//! Builds a playlist's next shader while the present one plays, and passes over those that are broken.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Search;
use crate::diagnostic::Result;
use crate::viewer::loader::Built;
use crate::viewer::{Event, EventSender};
use crate::{Gpu, Scene};

/// A compile cannot be stopped. With this many still running, a new one waits.
const MOST_RUNNING: usize = 3;

type Build = Box<dyn FnOnce(&Gpu) -> Result<Built> + Send>;

pub struct Candidate {
    pub index: usize,
    pub shader: PathBuf,
    pub build: Build,
}

pub enum Prepared {
    Entry {
        index: usize,
        scene: Scene,
    },
    /// All the others are broken.
    Nothing,
}

pub struct Prefetcher {
    /// What is being prepared, or has been.
    pub search: Option<Search>,
    pub prepared: Option<Prepared>,
    /// Each thread that runs has a clone.
    newest: Arc<AtomicU64>,
    mailbox: EventSender,
}

impl Prefetcher {
    pub fn new(mailbox: EventSender) -> Self {
        Self {
            search: None,
            prepared: None,
            newest: Arc::default(),
            mailbox,
        }
    }

    pub fn forget(&mut self) {
        self.newest.fetch_add(1, Ordering::SeqCst);
        self.search = None;
        self.prepared = None;
    }

    pub fn has_room(&self) -> bool {
        Arc::strong_count(&self.newest) <= MOST_RUNNING
    }

    pub fn is_newest(&self, ticket: u64) -> bool {
        self.newest.load(Ordering::SeqCst) == ticket
    }

    /// Ends in [`Event::Prepared`], after an [`Event::Skipped`] for each candidate that fails.
    pub fn start(&mut self, search: Search, screen: &Gpu, candidates: Vec<Candidate>) {
        self.forget();
        self.search = Some(search);
        let (newest, mailbox, screen) = (Arc::clone(&self.newest), self.mailbox.clone(), screen.clone());
        let ticket = newest.load(Ordering::SeqCst);
        std::thread::spawn(move || {
            let gpu = crate::viewer::screen::gpu_for_shaders(&screen);
            let attempt = |Candidate { index, shader, build }| match gpu.clone().and_then(|gpu| build(&gpu)) {
                Ok(Built { scene, .. }) => Some(Prepared::Entry { index, scene }),
                Err(error) => {
                    mailbox.post(Event::Skipped { shader, error });
                    None
                }
            };
            let mut wanted = candidates
                .into_iter()
                .take_while(|_| newest.load(Ordering::SeqCst) == ticket);
            let prepared = Box::new(wanted.find_map(attempt).unwrap_or(Prepared::Nothing));
            give_back_memory();
            drop(newest);
            mailbox.post(Event::Prepared { ticket, prepared });
        });
    }
}

/// A driver's compile can take hundreds of megabytes, which glibc would keep, in the heap of one thread after another.
fn give_back_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free, and takes the allocator's locks.
    unsafe {
        libc::malloc_trim(0);
    }
}
