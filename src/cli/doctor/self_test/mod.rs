//! `halfshade doctor --self-test` draws the built-in test cases and times a few scenes, for a report to send in.
//!
//! The process that the user starts only prints, and never loads a driver. A [`Worker`] process runs the `checks`, and
//! is replaced if one of them makes it hang or crash. Errors pass through `redaction` before they are printed. Start at
//! [`SelfTest::run`].

mod checks;
mod redaction;

use std::time::Duration;

use clap::Args;
use serde::{Deserialize, Serialize};

use self::checks::Check;
use self::redaction::Redactor;
use super::gpu_rows::{Row, SKIPPED_ADAPTER, describe_adapters, describe_gpu};
use super::{print_row, print_rows};
use crate::Gpu;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::options::Timeout;
use crate::diagnostic::{Error, Result};
use crate::workers;
use crate::workers::{FailureCause, Server, Worker};

/// The least time that a worker gets to list the adapters, and again to open the GPU.
const MIN_START_TIME: Duration = Duration::from_secs(60);
/// After this many checks in a row have hung or crashed, the driver is taken to be broken, and the test ends.
const MAX_LOSSES_IN_A_ROW: usize = 4;
/// The hidden option that makes `doctor` a worker.
const WORKER_OPTION: &str = "worker";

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
    #[arg(long = WORKER_OPTION, hide = true, requires = "is_requested")]
    is_worker: bool,
    #[command(flatten)]
    timeout: Timeout,
}

/// What the parent asks a worker to do.
#[derive(Serialize, Deserialize)]
enum Request {
    ListAdapters,
    OpenGpu,
    /// Runs the check with this index.
    RunCheck(usize),
}

/// The rows that a request adds to the report, or the reason why it has failed.
type Reply = Result<Vec<Row>, String>;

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
        if self.is_worker {
            run_as_worker(adapter, &checks);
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
            let mut worker = match idle_worker
                .take()
                .map_or_else(|| self.start_worker(index == 0, redactor), Ok)
            {
                Ok(worker) => worker,
                Err(cause) => {
                    print_row("failed", format!("opening the GPU: {}", redactor.redact(&cause)));
                    break;
                }
            };
            let report = ask(&mut worker, &Request::RunCheck(index), self.timeout.limit);
            if report.is_ok() {
                idle_worker = Some(worker);
                losses_in_a_row = 0;
            } else {
                losses_in_a_row += 1;
            }
            match report.flatten() {
                Ok(rows) => {
                    tally.passed += 1;
                    print_rows(rows);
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

    /// Starts a worker, and waits until it has opened the GPU. With `is_first`, the adapters and the GPU are printed.
    fn start_worker(&self, is_first: bool, redactor: &Redactor) -> Result<Worker<Request, Reply>, String> {
        let mut worker = Worker::start(workers::this_command_with(WORKER_OPTION))?;
        for request in [Request::ListAdapters, Request::OpenGpu] {
            let mut rows = ask(&mut worker, &request, self.timeout.limit.max(MIN_START_TIME)).flatten()?;
            for row in rows.iter_mut().filter(|row| row.label == SKIPPED_ADAPTER) {
                row.value = redactor.redact(&row.value);
            }
            if is_first {
                print_rows(rows);
            }
        }
        Ok(worker)
    }
}

/// Sends a request to a worker, and waits for its reply. The error says whether the worker has hung or crashed.
fn ask(worker: &mut Worker<Request, Reply>, request: &Request, limit: Duration) -> Result<Reply, String> {
    worker.ask(request, limit).map_err(|failure| match failure.cause {
        FailureCause::NotStarted(message) => message,
        FailureCause::TimedOut => format!("it exceeded the time limit of {} s", limit.as_secs_f64()),
        FailureCause::Crashed => "the process that draws crashed".into(),
    })
}

/// Answers the parent's requests until the parent ends.
fn run_as_worker(adapter: Option<&str>, checks: &[Check]) -> ! {
    let set_up = || Ok(None);
    Server::<Request, Reply>::run(set_up, |gpu, request, _| {
        answer(request, gpu, adapter, checks).map_err(|error| {
            // The messages leave out the source code that they refer to.
            let messages: Vec<_> = error.diagnostics().iter().map(|each| each.message.as_str()).collect();
            messages.join("; ")
        })
    })
}

/// Carries out one request. `open_gpu` keeps the GPU from one request to the next.
fn answer(request: Request, open_gpu: &mut Option<Gpu>, adapter: Option<&str>, checks: &[Check]) -> Result<Vec<Row>> {
    if let Request::ListAdapters = request {
        return Ok(describe_adapters());
    }
    // A check that fails may have lost the device, so the GPU is kept only after a success.
    let gpu = match open_gpu.take() {
        Some(gpu) => gpu,
        None => Gpu::new(adapter)?,
    };
    let mut rows = Vec::new();
    if let Request::RunCheck(index) = request {
        let check = checks.get(index).ok_or_else(|| Error::new("there is no such check"))?;
        if let Some(times) = check.run(&gpu)? {
            rows.push(Row::new("timed", format!("{}: {times}", check.name())));
        }
    } else {
        rows = describe_gpu(&gpu);
    }
    *open_gpu = Some(gpu);
    Ok(rows)
}
