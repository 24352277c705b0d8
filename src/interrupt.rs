//! Ends an export at once on Ctrl+C, wherever it is waiting, and leaves nothing half made.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What shells report for a command that Ctrl+C ended.
const STATUS: i32 = 130;

type Actions = BTreeMap<u64, Box<dyn FnOnce() + Send>>;

static ACTIONS: Mutex<Actions> = Mutex::new(BTreeMap::new());

fn actions() -> MutexGuard<'static, Actions> {
    ACTIONS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps an action ready for an interruption, until it is dropped.
pub struct CleanupGuard(u64);

impl Drop for CleanupGuard {
    fn drop(&mut self) {
        actions().remove(&self.0);
    }
}

/// Runs `make`, which returns a thing and the action that does away with it. No interruption can come between the two.
pub fn create_with_cleanup<T, F>(make: impl FnOnce() -> io::Result<(T, F)>) -> io::Result<(T, CleanupGuard)>
where
    F: FnOnce() + Send + 'static,
{
    let mut actions = actions();
    let (made, undo) = make()?;
    let key = actions.last_key_value().map_or(0, |(last, _)| last + 1);
    actions.insert(key, Box::new(undo));
    Ok((made, CleanupGuard(key)))
}

/// From now on, a limit on the size of files fails a write as a full disk does, where it would kill the process.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    // SAFETY: ignoring a signal runs no code of ours.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// From now on, a signal to end calls [`exit_now`].
pub fn exit_on_signal(farewell: impl Fn() + Send + 'static) {
    survive_file_size_limit();
    let _ = ctrlc::set_handler(move || exit_now(&farewell));
}

/// Undoes what is unfinished, newest first, calls `farewell` and ends the process.
pub fn exit_now(farewell: impl Fn()) {
    // The lock is never given back, so nothing new is begun.
    let mut actions = actions();
    std::mem::take(&mut *actions)
        .into_values()
        .rev()
        .for_each(|undo| undo());
    farewell();
    exit_with(STATUS)
}

/// Ends the process, whatever its other threads are doing.
pub fn exit_with(status: i32) -> ! {
    // SAFETY: it has no preconditions. `exit` would run the driver's destructors under threads that still draw.
    unsafe { libc::_exit(status) }
}
