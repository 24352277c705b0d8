//! Starts threads with names, which debuggers, profilers and panic messages show.

use std::thread::{Builder, JoinHandle};

/// Like [`std::thread::spawn`], but names the thread. Linux shows the first 15 bytes of a name.
pub fn spawn<T: Send + 'static>(name: &str, work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    let thread = Builder::new().name(name.to_owned()).spawn(work);
    thread.expect("the system cannot start another thread")
}
