//! `halfshade doctor --self-test` draws the built-in test cases and times a few scenes, for a report to send in.
//!
//! The process that the user starts only prints, and never loads a driver. A [`Worker`] process runs the `checks`, and
//! is replaced if one of them makes it hang or crash. Errors pass through `redaction` before they are printed. Start at
//! [`SelfTest::run`].

mod checks;
mod redaction;

use std::io::{self, Write};
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use clap::Args;
use serde::{Deserialize, Serialize};

use self::checks::Check;
use self::redaction::Redactor;
use super::gpu_rows::{Row, SKIPPED_ADAPTER, describe_adapters, describe_gpu};
use super::{print_row, print_rows};
use crate::Gpu;
use crate::cli::bench::worker::{self, Worker};
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::options::Timeout;
use crate::diagnostic::Error;

/// The least time that a worker gets to list the adapters, and again to open the GPU.
const MIN_START_TIME: Duration = Duration::from_secs(60);
/// After this many checks in a row have hung or crashed, the driver is taken to be broken, and the test ends.
const MAX_LOSSES_IN_A_ROW: usize = 4;
const OUT_OF_ORDER: &str = "the process that draws answered out of order";

#[derive(Args)]
#[command(mut_arg("limit", |limit| limit.requires("is_requested")))]
pub struct SelfTest {
    /// Draw the built-in test cases on the GPU, time a few scenes, and print a report with no personal data. The exit
    /// status is 1 if any of them fails
    #[arg(long = "self-test")]
    pub is_requested: bool,
    /// Run only the checks of the self-test whose names contain TEXT, such as cases/ or gallery:
    #[arg(long, value_name = "TEXT", requires = "is_requested")]
    only: Option<String>,
    #[arg(long = worker::ARGUMENT, hide = true, requires = "is_requested")]
    worker_from: Option<usize>,
    #[command(flatten)]
    timeout: Timeout,
}

/// A message from a worker to its parent. A worker sends `Adapters` and `Ready`, and then one result for each check.
#[derive(Serialize, Deserialize)]
enum Report {
    Adapters(Vec<Row>),
    /// The GPU that these rows describe is open, and the first check's time limit starts now.
    Ready(Vec<Row>),
    /// The check has passed. A timed scene has a description of its times.
    Passed(Option<String>),
    /// The check has failed, or the GPU could not be opened, for the reason in this message.
    Failed(String),
}

/// How many checks have ended in each way.
#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

impl SelfTest {
    /// Runs the checks on the adapter whose name contains `adapter`. Each row of the report is printed as soon as it is
    /// known, so that even a test that is interrupted leaves a report.
    pub fn run(&self, adapter: Option<&str>) -> CommandResult {
        let mut checks = Check::all();
        if let Some(text) = &self.only {
            checks.retain(|check| check.name().contains(text));
        }
        if checks.is_empty() {
            let message = "no check has such a name; the names start with cases/ or gallery:";
            return Err(CommandError::Usage(message.into()));
        }
        if let Some(first) = self.worker_from {
            run_as_worker(adapter, checks.get(first..).unwrap_or_default());
            return Ok(());
        }

        print_row("halfshade", env!("CARGO_PKG_VERSION"));
        print_row(
            "system",
            format!("{} on {}", std::env::consts::OS, std::env::consts::ARCH),
        );
        let Tally { passed, failed } = self.run_checks(&checks, &Redactor::for_this_user());
        let total = checks.len();
        if passed == total {
            print_row("result", format!("all {total} checks passed"));
            return Ok(());
        }
        let not_run = total - passed - failed;
        print_row("result", format!("{failed} failed, {passed} passed, {not_run} not run"));
        Err(CommandError::AlreadyReported)
    }

    /// Runs `checks` in worker processes, and prints each failure and each scene's times.
    fn run_checks(&self, checks: &[Check], redactor: &Redactor) -> Tally {
        let mut tally = Tally::default();
        let mut idle_worker = None;
        let mut losses_in_a_row = 0;
        for (index, check) in checks.iter().enumerate() {
            let worker = match idle_worker
                .take()
                .map_or_else(|| self.start_worker(index, redactor), Ok)
            {
                Ok(worker) => worker,
                Err(cause) => {
                    print_row("failed", format!("opening the GPU: {}", redactor.redact(&cause)));
                    break;
                }
            };
            let report = receive(&worker, self.timeout.limit);
            if report.is_ok() {
                idle_worker = Some(worker);
                losses_in_a_row = 0;
            } else {
                losses_in_a_row += 1;
            }
            match report.and_then(Report::into_result) {
                Ok(times) => {
                    tally.passed += 1;
                    if let Some(times) = times {
                        print_row("timed", format!("{}: {times}", check.name()));
                    }
                }
                Err(cause) => {
                    tally.failed += 1;
                    print_row("failed", format!("{}: {}", check.name(), redactor.redact(&cause)));
                }
            }
            if losses_in_a_row == MAX_LOSSES_IN_A_ROW {
                break;
            }
        }
        tally
    }

    /// Starts a worker for the checks from index `first` on, and waits until it has opened the GPU. The rows that the
    /// first worker sends are printed.
    fn start_worker(&self, first: usize, redactor: &Redactor) -> Result<Worker<Report>, String> {
        let worker = Worker::start(first).map_err(|cause| format!("cannot start a process: {cause}"))?;
        loop {
            let (mut rows, is_ready) = match receive(&worker, self.timeout.limit.max(MIN_START_TIME))? {
                Report::Adapters(rows) => (rows, false),
                Report::Ready(rows) => (rows, true),
                Report::Failed(cause) => return Err(cause),
                Report::Passed(_) => return Err(OUT_OF_ORDER.into()),
            };
            if first == 0 {
                for row in rows.iter_mut().filter(|row| row.label == SKIPPED_ADAPTER) {
                    row.value = redactor.redact(&row.value);
                }
                print_rows(rows);
            }
            if is_ready {
                return Ok(worker);
            }
        }
    }
}

impl Report {
    /// Returns the report of an error. It has the messages alone, without the source code that they refer to.
    fn failure(error: &Error) -> Self {
        let messages: Vec<_> = error.diagnostics().iter().map(|each| each.message.as_str()).collect();
        Self::Failed(messages.join("; "))
    }

    /// Returns a check's times, or why it has failed.
    fn into_result(self) -> Result<Option<String>, String> {
        match self {
            Self::Passed(times) => Ok(times),
            Self::Failed(cause) => Err(cause),
            Self::Adapters(_) | Self::Ready(_) => Err(OUT_OF_ORDER.into()),
        }
    }

    /// Sends this report from a worker to its parent, on standard output.
    fn send(&self) {
        // If the parent has gone, standard input closes too, which ends this process.
        let _ = writeln!(io::stdout(), "{}", serde_json::json!(self));
    }
}

/// Waits for a worker's next report. The error says whether the worker has hung or crashed.
fn receive(worker: &Worker<Report>, limit: Duration) -> Result<Report, String> {
    worker.next_report(limit).map_err(|cause| match cause {
        RecvTimeoutError::Timeout => format!("it exceeded the time limit of {} s", limit.as_secs_f64()),
        RecvTimeoutError::Disconnected => "the process that draws crashed".into(),
    })
}

/// Runs `checks`, and reports each to the parent process.
fn run_as_worker(adapter: Option<&str>, checks: &[Check]) {
    worker::exit_with_parent();
    Report::Adapters(describe_adapters()).send();
    let mut gpu = match Gpu::new(adapter) {
        Ok(gpu) => gpu,
        Err(error) => return Report::failure(&error).send(),
    };
    Report::Ready(describe_gpu(&gpu)).send();
    for check in checks {
        match check.run(&gpu) {
            Ok(times) => Report::Passed(times).send(),
            Err(error) => {
                Report::failure(&error).send();
                // The check may have lost the device, which must not fail all the others.
                if let Ok(reopened) = Gpu::new(adapter) {
                    gpu = reopened;
                }
            }
        }
    }
}
