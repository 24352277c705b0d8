//! `--timeout`, the time limit for each shader in `check` and `bench`.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use clap::Args;

use super::values::parse_positive_seconds;
use crate::cli::help::heading;
use crate::diagnostic::Diagnostic;
use crate::threads;

#[derive(Args, Clone, Copy)]
pub struct Timeout {
    /// Give up on a shader after this many seconds, and continue with the next one
    #[arg(long = "timeout", value_name = "S", default_value = "60", value_parser = parse_time_limit)]
    #[arg(help_heading = heading::GPU)]
    pub limit: Duration,
}

impl Timeout {
    /// Runs `work` on a new thread, and returns `None` if it exceeds the time limit. A thread cannot be stopped, so
    /// in that case it keeps running until it finishes or the process ends. A panic in `work` is passed on.
    pub fn run<T: Send + 'static>(self, thread_name: &str, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        let (sender, receiver) = mpsc::channel();
        let thread = threads::spawn(thread_name, move || {
            let _ = sender.send(work());
        });
        match receiver.recv_timeout(self.limit) {
            Ok(result) => Some(result),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => {
                let panic = thread.join().expect_err("only a panic ends the thread with no result");
                std::panic::resume_unwind(panic)
            }
        }
    }

    /// Returns the error for a `shader` that exceeded the time limit.
    pub fn error(self, shader: &Path) -> Diagnostic {
        let seconds = self.limit.as_secs_f64();
        Diagnostic::error(format!("{} exceeded the time limit of {seconds} s", shader.display()))
            .hint("use --timeout to raise the limit")
    }
}

/// Parses a time limit in seconds, which must be greater than zero.
fn parse_time_limit(text: &str) -> Result<Duration, &'static str> {
    parse_positive_seconds(text).map(Duration::from_secs_f64)
}
