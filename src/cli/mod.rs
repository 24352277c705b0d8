//! The command line: parses the arguments, runs a command, and turns its result into an exit status.
//!
//! Start at [`run`]. `arguments.rs` lists the commands, and each command has a file or a folder of its own. `view.rs`
//! is the default command, which opens the window. `options/` has the options that several commands share, and `help/`
//! lays out the help pages. The doc comments on the fields of clap's structs are the text of `--help`.

mod arguments;
mod bench;
mod bundle;
mod check;
pub mod desktop;
mod doctor;
mod error;
mod gallery;
mod help;
mod history;
mod import;
mod lsp;
mod manual;
mod new;
mod options;
mod profile;
mod render;
mod thumbnail_worker;
mod view;

use std::io::Write;
use std::panic::PanicHookInfo;
use std::process::ExitCode;

use self::arguments::{Arguments, Command};
use self::error::{CommandError, CommandResult};
use crate::diagnostic::{Error, printable};
use crate::{compile, terminal};

/// The exit status for invalid arguments, which is the one that clap uses too.
const USAGE_STATUS: u8 = 2;

/// Runs the command that the process's arguments name, prints its error if it fails, and returns the exit status.
pub fn run() -> ExitCode {
    crate::diagnostic::options::use_flag_names();
    start_logging();
    std::panic::set_hook(Box::new(report_panic));
    thumbnail_worker::run_if_requested();

    if let Some(launch) = desktop::Launch::detect() {
        launch.run();
    }
    if help::is_overview_requested() {
        help::print_overview(arguments::definition());
        return ExitCode::SUCCESS;
    }

    match run_command(arguments::parse_or_exit()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(CommandError::Failed(error)) => {
            terminal::print_notice(error);
            ExitCode::FAILURE
        }
        Err(CommandError::AlreadyReported) => ExitCode::FAILURE,
        Err(CommandError::Usage(message)) => {
            terminal::print_notice(Error::new(message));
            ExitCode::from(USAGE_STATUS)
        }
    }
}

/// Runs the subcommand that `arguments` name, or opens the window if they name none.
fn run_command(arguments: Arguments) -> CommandResult {
    match arguments.command {
        None => arguments.view.run(),
        Some(Command::Render(render)) => render.run(),
        Some(Command::Check(check)) => check.run(),
        Some(Command::Lsp(lsp)) => lsp.run(),
        Some(Command::Bench(bench)) => bench.run(),
        Some(Command::Profile(profile)) => profile.run(),
        Some(Command::New(new)) => new.run(),
        Some(Command::Gallery) => gallery::run(),
        Some(Command::Import(import)) => import.run(),
        Some(Command::Bundle(bundle)) => bundle.run(),
        Some(Command::History(history)) => history.run(),
        Some(Command::Doctor(doctor)) => doctor.run(),
        Some(Command::Completions(completions)) => completions.run(arguments::definition()),
        Some(Command::Man(man)) => man.run(arguments::definition()),
    }
}

/// Installs the logger, which is silent unless `RUST_LOG` is set. A log message may quote a shader, so its control
/// characters are escaped.
fn start_logging() {
    let mut logger = env_logger::Builder::from_env(env_logger::Env::new().default_filter_or("off"));
    logger.format(|out, record| {
        let message = printable(&record.args().to_string());
        let line = format!("{} {}: {message}\n", record.level(), record.target());
        out.write_all(line.as_bytes())
    });
    let _ = logger.try_init();
}

/// Prints a panic as a one-line request for a bug report. Panics on the shader compiler's thread are not printed,
/// because they are caught and reported as compile errors.
fn report_panic(panic: &PanicHookInfo) {
    if std::thread::current().name() == Some(compile::THREAD_NAME) {
        return;
    }
    let details = panic.to_string().replace('\n', " ");
    terminal::print_notice(Error::new(format!("halfshade has a bug; please report it: {details}")));
}
