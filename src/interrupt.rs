//! Cleans up after Ctrl+C.
//!
//! Code that creates a temporary file or a child process registers a cleanup action for it here. On Ctrl+C, the signal
//! handler's thread runs those actions and ends the process. Other threads never have to poll a flag, so the process
//! ends promptly wherever they are blocked.
//!
//! Every command that writes files has to call [`exit_on_signal`] first. The window installs a handler of its own.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::diagnostic::Error;
use crate::terminal;

/// The exit status that shells report for a command that Ctrl+C ended.
const INTERRUPTED_STATUS: i32 = 130;

/// The registered cleanup actions. A newer action has a higher key.
type Cleanups = BTreeMap<u64, Box<dyn FnOnce() + Send>>;

static CLEANUPS: Mutex<Cleanups> = Mutex::new(BTreeMap::new());

/// Locks the list of cleanup actions. A poisoned lock is ignored, since the cleanup must run after a panic too.
fn lock_cleanups() -> MutexGuard<'static, Cleanups> {
    CLEANUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a cleanup action registered. Dropping the guard unregisters the action without running it.
pub struct CleanupGuard {
    key: u64,
}

impl CleanupGuard {
    /// Leaves the action registered for the rest of the process.
    pub fn keep_registered(self) {
        std::mem::forget(self);
    }
}

impl Drop for CleanupGuard {
    fn drop(&mut self) {
        lock_cleanups().remove(&self.key);
    }
}

/// Creates a resource and registers its cleanup in one step, so that Ctrl+C cannot come between the two.
///
/// `create` returns the resource and the action that removes it. It runs under this module's lock, so it must not
/// call into this module or drop a [`CleanupGuard`].
pub fn create_with_cleanup<T, F>(create: impl FnOnce() -> io::Result<(T, F)>) -> io::Result<(T, CleanupGuard)>
where
    F: FnOnce() + Send + 'static,
{
    let mut cleanups = lock_cleanups();
    let (resource, cleanup) = create()?;
    let key = cleanups.last_key_value().map_or(0, |(newest, _)| newest + 1);
    cleanups.insert(key, Box::new(cleanup));
    Ok((resource, CleanupGuard { key }))
}

/// Runs `work` either completely before the cleanup actions or not at all. Ctrl+C waits for it, and if the cleanup has
/// already begun, this function blocks until the process ends.
///
/// `work` runs under this module's lock, so it must not call into this module or drop a [`CleanupGuard`].
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _cleanups = lock_cleanups();
    work()
}

/// Makes a write past the file size limit (`ulimit -f`) return an error, as a write to a full disk does. By default,
/// such a write kills the process.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    // SAFETY: `SIG_IGN` installs no handler, so none of our code runs in signal context.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// Installs a handler for Ctrl+C, SIGTERM and SIGHUP that cleans up, prints a message, and ends the process.
///
/// The handler calls `before_message` just before it prints, so that a command can clear its progress bar.
pub fn exit_on_signal(before_message: impl Fn() + Send + 'static) {
    survive_file_size_limit();
    let _ = ctrlc::set_handler(move || {
        exit_now(|| {
            before_message();
            terminal::print_notice(Error::new("interrupted; unfinished files have been removed"));
        });
    });
}

/// Runs every registered cleanup action, newest first, then calls `before_exit` and ends the process.
pub fn exit_now(before_exit: impl Fn()) {
    // The lock is held until the process ends, so no other thread can create a new resource.
    let mut cleanups = lock_cleanups();
    while let Some((_, cleanup)) = cleanups.pop_last() {
        cleanup();
    }
    before_exit();
    exit_with(INTERRUPTED_STATUS)
}

/// Ends the process immediately, whatever its other threads are doing.
pub fn exit_with(status: i32) -> ! {
    // SAFETY: `_exit` has no preconditions. Unlike `exit`, it does not run the GPU driver's destructors while other
    // threads are still rendering.
    unsafe { libc::_exit(status) }
}
