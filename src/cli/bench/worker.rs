//! Runs the measurements of `bench` in a child process.
//!
//! A driver's compiler cannot be interrupted, and a thread that was left to it would slow every later measurement. A
//! process can be killed. The child is this program with the same arguments and [`ARGUMENT`]. It prints one [`Report`]
//! a line, and ends when its standard input closes, so that it never outlives its parent.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Figures;
use crate::{interrupt, terminal, threads};

/// The hidden option that makes `bench` a worker. Its value is the index of the first shader to measure.
pub const ARGUMENT: &str = "worker-from";

/// What a worker tells its parent: first that it is ready, and then one result for each shader.
#[derive(Serialize, Deserialize)]
pub enum Report {
    /// The GPU is open, and the first shader's time begins.
    Ready,
    Measured(Figures),
    /// The shader could not be measured, for the reason in this message.
    Failed(String),
}

impl Report {
    /// Sends this report from a worker to its parent.
    pub fn send(&self) {
        let line = serde_json::to_string(self).expect("a report is plain data");
        // If the parent has gone, standard input closes too, which ends this process.
        let _ = writeln!(io::stdout(), "{line}");
    }
}

/// Makes this process, which is a worker, end as soon as its parent does.
pub fn exit_with_parent() {
    threads::spawn("parent watcher", || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        interrupt::exit_with(1)
    });
}

/// The parent's handle on a worker. Dropping it kills the process.
pub struct Worker {
    child: Child,
    reports: Receiver<Report>,
}

impl Worker {
    /// Starts a worker that measures the shaders from index `first` on.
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
                    // A driver or a Vulkan layer has printed it.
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

    /// Waits for a worker that has stopped reporting. Returns whether it ended with an error, which it has then
    /// printed, and did not crash.
    pub fn has_printed_error(&mut self) -> bool {
        self.child.wait().is_ok_and(|status| status.code() == Some(1))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
