//! Tells a render thread that is held up inside the driver from one that draws a slow frame part by part.

use std::time::Instant;

#[derive(Default)]
pub struct StallDetector {
    /// The render thread's heartbeat, and when it was first seen to have that value.
    last_change: Option<(u64, Instant)>,
}

impl StallDetector {
    /// Takes the render thread's heartbeat, or None while the thread has nothing to do.
    pub fn observe(&mut self, heartbeat: Option<u64>, now: Instant) {
        if heartbeat != self.last_change.map(|(last, _)| last) {
            self.last_change = heartbeat.map(|heartbeat| (heartbeat, now));
        }
    }

    /// Returns since when the thread has had work and made no progress.
    pub fn since(&self) -> Option<Instant> {
        self.last_change.map(|(_, since)| since)
    }
}
