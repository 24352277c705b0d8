//! The hidden command that makes this program a worker for the start screen's thumbnails.
//!
//! clap does not know the command, so it stays out of the help, the completions and the suggestions, and it takes no
//! name away from the user's files.

use crate::viewer;

/// Renders thumbnails for the parent process and never returns, if the process's arguments ask for that.
pub(super) fn run_if_requested() {
    let mut arguments = std::env::args_os().skip(1);
    let command = arguments.next();
    if command.is_some_and(|command| command == viewer::THUMBNAIL_WORKER_ARGUMENT) {
        let adapter = arguments.next().and_then(|name| name.into_string().ok());
        viewer::run_thumbnail_worker(adapter.as_deref());
    }
}
