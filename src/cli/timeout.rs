//! The time limit for each shader of a command that takes many.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use clap::Args;

use super::options;
use crate::diagnostic::Diagnostic;
use crate::threads;

#[derive(Args, Clone, Copy)]
pub struct Timeout {
    /// Gives up on a shader after this many seconds, and goes on with the next
    #[arg(long = "timeout", value_name = "S", default_value = "60", value_parser = positive_duration)]
    pub limit: Duration,
}

impl Timeout {
    /// Runs `work` on a new thread, and returns `None` if it outlasts the limit. A thread cannot be stopped, so it then
    /// runs on until it finishes or the process ends.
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

    /// Returns the error for a `shader` that outlasted the limit.
    pub fn error(self, shader: &Path) -> Diagnostic {
        let seconds = self.limit.as_secs_f64();
        Diagnostic::error(format!("{} passed the time limit of {seconds} s", shader.display()))
            .hint("--timeout gives it longer")
    }
}

fn positive_duration(text: &str) -> Result<Duration, &'static str> {
    match options::seconds(text) {
        Ok(seconds) if seconds > 0.0 => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("give seconds above 0"),
    }
}
