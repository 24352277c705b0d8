//! Submits work and waits for it, in a way that lets several threads share a device with a swapchain.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use super::gpu::Gpu;
use crate::diagnostic::{Error, ErrorKind, Result};

const MIN_POLL_INTERVAL: Duration = Duration::from_micros(50);
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(2);

/// Work that has been handed to the queue.
#[derive(Clone)]
pub struct Submission {
    index: wgpu::SubmissionIndex,
    submitted_at: Instant,
    is_complete: Arc<AtomicBool>,
}

impl Submission {
    /// Returns how long to sleep before polling again. The interval grows with the time waited, so that completion is
    /// noticed at most 6% late and a long wait costs little CPU time.
    pub fn poll_interval(&self) -> Duration {
        (self.submitted_at.elapsed() / 16).clamp(MIN_POLL_INTERVAL, MAX_POLL_INTERVAL)
    }
}

impl Gpu {
    /// Hands command buffers to the queue. All submissions go through here.
    #[expect(clippy::disallowed_methods)]
    pub(crate) fn submit(&self, commands: impl IntoIterator<Item = wgpu::CommandBuffer>) -> Submission {
        let lock = &self.queue_state.submissions;
        let _submitting = lock.read().unwrap_or_else(PoisonError::into_inner);
        let index = self.queue.submit(commands);
        let is_complete = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&is_complete);
        self.queue
            .on_submitted_work_done(move || flag.store(true, Ordering::Release));
        Submission {
            index,
            submitted_at: Instant::now(),
            is_complete,
        }
    }

    /// Runs `work` while no thread submits. Configuring a surface needs that: otherwise wgpu fails, and also drops
    /// the callbacks that tell other threads that their buffers are mapped.
    pub(crate) fn with_submissions_blocked<T>(&self, work: impl FnOnce() -> T) -> T {
        let lock = &self.queue_state.submissions;
        let _blocked = lock.write().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    /// Makes [`Self::wait`] poll from now on. A blocking wait holds a lock inside wgpu that presenting needs, so on a
    /// device that presents, one thread's wait would delay the window.
    pub(crate) fn wait_by_polling(&self) {
        self.queue_state.waits_by_polling.store(true, Ordering::Relaxed);
    }

    /// Returns whether [`Self::wait`] would return at once. That is also so when the device is lost.
    pub(crate) fn is_complete(&self, submission: &Submission) -> bool {
        let has_failed = self.device.poll(wgpu::PollType::Poll).is_err() || self.is_lost();
        has_failed || submission.is_complete.load(Ordering::Acquire)
    }

    /// Blocks until `submission` has run and its buffers are mapped.
    pub(crate) fn wait(&self, submission: Submission) -> Result<()> {
        if self.queue_state.waits_by_polling.load(Ordering::Relaxed) {
            while !self.is_complete(&submission) {
                std::thread::sleep(submission.poll_interval());
            }
            return self.check();
        }
        // There is no timeout, because wgpu panics if a wait times out just as another thread sees the submission end.
        let waited = self.device.poll(wgpu::PollType::Wait {
            submission_index: Some(submission.index),
            timeout: None,
        });
        self.check()?;
        match waited {
            Ok(_) => Ok(()),
            Err(cause) => Err(Error::with_kind(
                ErrorKind::DeviceLost,
                format!("the GPU stopped responding: {cause}"),
            )),
        }
    }
}
