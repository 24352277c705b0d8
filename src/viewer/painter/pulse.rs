//! Lets the event thread tell a painter that is held up in the driver from one that draws a slow frame part by part.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

#[derive(Default)]
pub struct Heartbeat {
    /// None while the painter is not waiting for the GPU.
    last_beat: Mutex<Option<Instant>>,
    is_dismissed: AtomicBool,
}

impl Heartbeat {
    fn lock(&self) -> MutexGuard<'_, Option<Instant>> {
        self.last_beat.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn beat(&self) {
        *self.lock() = Some(Instant::now());
    }

    pub fn rest(&self) {
        *self.lock() = None;
    }

    pub fn last_beat(&self) -> Option<Instant> {
        *self.lock()
    }

    /// Nobody wants this painter's pictures any more.
    pub fn dismiss(&self) {
        self.is_dismissed.store(true, Ordering::Relaxed);
    }

    pub fn is_dismissed(&self) -> bool {
        self.is_dismissed.load(Ordering::Relaxed)
    }
}
