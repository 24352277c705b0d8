//! Holds the painter up while the surface changes its size. wgpu refuses that change unless the GPU comes to rest,
//! which it never would under a slow shader.

use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone, Default)]
pub struct Gate(Arc<Mutex<()>>);

impl Gate {
    pub fn closed_for<T>(&self, work: impl FnOnce() -> T) -> T {
        let _closed = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    /// Waits until it is open.
    pub fn pass(&self) {
        self.closed_for(|| ());
    }
}
