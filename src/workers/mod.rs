//! Runs work that may hang or crash in long-lived child processes.
//!
//! A driver's compiler cannot be interrupted, and a thread that is stuck in it is lost. A process, however, can be
//! killed. A worker is this program with a hidden argument. It reads one request per line of JSON from its standard
//! input, answers on its standard output, and exits when its input closes, so it never outlives its parent.
//!
//! Start with `worker`, the parent's handle on one process. `server` is the child's side, `pool` spreads requests over
//! several workers, and `background` keeps a worker out of the user's way.

mod background;
mod pool;
mod server;
#[cfg(all(test, unix))]
mod tests;
mod worker;

use std::process::Command;

use serde::{Deserialize, Serialize};

pub use self::background::move_to_background;
pub use self::pool::{Pool, PoolOptions};
pub use self::server::Server;
pub use self::worker::{Failure, FailureCause, Worker};

/// One line of a worker's standard output.
#[derive(Serialize, Deserialize)]
enum Message<Reply> {
    /// The worker has set itself up, and waits for requests.
    Ready,
    /// The worker cannot set itself up, for this reason.
    StartFailed(String),
    /// What the worker knows so far about the current request.
    PartialReply(Reply),
    Reply(Reply),
}

/// Returns a command that starts this program again, with no arguments yet.
pub fn this_program() -> Command {
    // On Linux, this link works even after an upgrade has replaced the executable.
    if cfg!(target_os = "linux") {
        return Command::new("/proc/self/exe");
    }
    // Without a path, starting the command fails, and that error is reported.
    Command::new(std::env::current_exe().unwrap_or_default())
}

/// Returns a command that starts this program again with the same arguments, and with the long option `option`.
pub fn this_command_with(option: &str) -> Command {
    // The option goes right after the subcommand's name, since a `--` may come later.
    let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
    arguments.insert(1, format!("--{option}").into());
    let mut command = this_program();
    command.args(arguments);
    command
}
