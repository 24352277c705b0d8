//! Runs the measurements of `bench` and `doctor --self-test` in a child process.
//!
//! A driver's compiler cannot be interrupted, and a thread that is stuck in it would slow every later measurement. A
//! process, however, can be killed. The child is this program with the same arguments plus [`ARGUMENT`]. It prints one
//! JSON report per line, and exits when its standard input closes, so that it never outlives its parent.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde::de::DeserializeOwned;

use crate::{interrupt, terminal, threads};

/// The hidden option that makes `bench` a worker. Its value is the index of the first shader to measure.
pub const ARGUMENT: &str = "worker-from";

/// Makes this worker process exit as soon as its parent does. The parent's exit closes the worker's standard input.
pub fn exit_with_parent() {
    threads::spawn("parent watcher", || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        interrupt::exit_with(1)
    });
}

/// The parent's handle on a worker. Dropping it kills the process.
pub struct Worker<Report> {
    child: Child,
    reports: Receiver<Report>,
}

impl<Report: DeserializeOwned + Send + 'static> Worker<Report> {
    /// Starts a worker process that measures the shaders from index `first` on, and a thread that reads its reports.
    pub fn start(first: usize) -> io::Result<Self> {
        // The option goes right after the command's name, since a `--` may come later.
        let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
        arguments.insert(1, format!("--{ARGUMENT}={first}").into());
        let mut child = Command::new(std::env::current_exe()?)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;

        let output = BufReader::new(child.stdout.take().expect("standard output is piped"));
        let (sender, reports) = mpsc::channel();
        threads::spawn("bench reports", move || {
            for line in output.split(b'\n').map_while(Result::ok) {
                match serde_json::from_slice(&line) {
                    Ok(report) => drop(sender.send(report)),
                    // A line that is not a report was printed by a driver or a Vulkan layer.
                    Err(_) => terminal::print_notice(String::from_utf8_lossy(&line)),
                }
            }
        });
        Ok(Self { child, reports })
    }

    /// Waits for the next report. The error is `Disconnected` if the worker has ended.
    pub fn next_report(&self, limit: Duration) -> Result<Report, RecvTimeoutError> {
        self.reports.recv_timeout(limit)
    }

    /// Waits for a worker that has stopped reporting to exit. Returns true if it exited with status 1, which means that
    /// it printed an error itself, and false if it crashed.
    pub fn has_printed_error(&mut self) -> bool {
        self.child.wait().is_ok_and(|status| status.code() == Some(1))
    }
}

impl<Report> Drop for Worker<Report> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
