//! Background work of which only the newest result matters: builds, prefetching and thumbnails.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use crate::threads;

/// A driver's compile cannot be stopped. With this many older jobs still running, a new one starts after a short delay,
/// so that a storm of requests starts no further work until it has passed.
const MAX_EAGER_JOBS: usize = 3;
const CROWDED_DELAY: Duration = Duration::from_millis(80);

/// Identifies one job. No two jobs in the process have the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JobId(u64);

impl JobId {
    pub fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Runs each job on a thread of its own, so that the newest never waits for an older one. Starting a job, or dropping
/// this, makes the earlier ones obsolete.
pub struct NewestJob {
    thread_name: &'static str,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    /// The id of the newest job, or 0 if all are obsolete.
    newest: AtomicU64,
    running: AtomicUsize,
}

/// Lets a running job find out whether its result is still wanted.
pub struct Job {
    pub id: JobId,
    shared: Arc<Shared>,
}

impl NewestJob {
    pub fn new(thread_name: &'static str) -> Self {
        Self {
            thread_name,
            shared: Arc::default(),
        }
    }

    /// Starts `work`, unless a newer job has started by the time that it would.
    pub fn start(&self, work: impl FnOnce(&Job) + Send + 'static) {
        let job = Job {
            id: JobId::unique(),
            shared: Arc::clone(&self.shared),
        };
        self.shared.newest.store(job.id.0, Ordering::SeqCst);
        threads::spawn(self.thread_name, move || {
            if job.shared.running.load(Ordering::SeqCst) >= MAX_EAGER_JOBS {
                std::thread::sleep(CROWDED_DELAY);
            }
            if !job.is_obsolete() {
                job.shared.running.fetch_add(1, Ordering::SeqCst);
                work(&job);
                job.shared.running.fetch_sub(1, Ordering::SeqCst);
            }
        });
    }

    /// Makes all running jobs obsolete.
    pub fn cancel(&self) {
        self.shared.newest.store(0, Ordering::SeqCst);
    }

    /// Returns whether a result from the job with this id is still wanted.
    pub fn is_newest(&self, id: JobId) -> bool {
        self.shared.newest.load(Ordering::SeqCst) == id.0
    }
}

impl Drop for NewestJob {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl Job {
    pub fn is_obsolete(&self) -> bool {
        self.shared.newest.load(Ordering::SeqCst) != self.id.0
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_new_job_runs_while_an_older_one_is_stuck_and_makes_it_obsolete() {
        let jobs = NewestJob::new("test");
        let (report, reports) = mpsc::channel();
        let (release, released) = mpsc::channel::<()>();
        let report_of_old = report.clone();
        jobs.start(move |job| {
            report_of_old.send((job.id, job.is_obsolete())).unwrap();
            released.recv().unwrap();
            report_of_old.send((job.id, job.is_obsolete())).unwrap();
        });
        let (old, _) = reports.recv().unwrap();
        jobs.start(move |job| report.send((job.id, job.is_obsolete())).unwrap());
        let (new, is_obsolete) = reports.recv().unwrap();
        assert!(!is_obsolete && jobs.is_newest(new) && !jobs.is_newest(old));
        release.send(()).unwrap();
        assert_eq!(reports.recv().unwrap(), (old, true));
    }
}
