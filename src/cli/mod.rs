//! The command line, with one file a command.

mod bench;
mod bundle;
mod check;
mod doctor;
mod gallery;
mod import;
mod inspecting;
mod lsp;
mod manual;
mod new;
mod options;
mod performing;
mod profile;
mod render;
mod timeout;
mod view;
mod welcome;

use std::path::Path;
use std::process::ExitCode;

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};

use crate::diagnostic::{Error, closest_match, is_unprintable, printable};
use crate::{compile, terminal};

/// Opens a GLSL, WGSL or Shadertoy shader, shows it live, reloads it on save and captures it.
#[derive(Parser)]
#[command(
    name = "halfshade",
    version,
    args_conflicts_with_subcommands = true,
    max_term_width = 110
)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: view::View,
}

#[derive(Subcommand)]
enum Command {
    /// Writes a starter scene in the language of FILE's extension
    New(new::New),
    /// Lists the built-in scenes; each name works as SHADER
    Gallery,
    /// Renders with no display; the output's extension picks the format
    Render(Box<render::Render>),
    /// Packs a shader into one file: a web page, source for shadertoy.com, or code for another engine
    Bundle(bundle::Bundle),
    /// Unpacks a Shadertoy export into editable files, with DIR/image.glsl as the entry
    Import(import::Import),
    /// Compiles shaders without a GPU, in parallel
    Check(check::Check),
    /// Estimates each function's and each line's share of a frame
    Profile(profile::Profile),
    /// Times frames on the GPU
    Bench(bench::Bench),
    /// Runs a language server on standard input and output
    Lsp(lsp::Lsp),
    /// Prints what this machine has of GPUs, audio and ffmpeg, and what to install
    Doctor(doctor::Doctor),
    /// Prints completions for a shell
    Completions(manual::Completions),
    /// Prints the man page, or writes one for each command into a folder
    Man(manual::Man),
}

/// Why a command did not succeed.
enum Failure {
    /// The input or the machine is at fault.
    Error(Error),
    /// The same, and the causes have been printed.
    Reported,
    Usage(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

type Outcome = Result<(), Failure>;

/// A misspelt command is taken for a SHADER, and what follows it for a playlist or for wrong options.
fn misspelt_command() -> Option<clap::Error> {
    let (mut program, typed) = (Arguments::command(), std::env::args_os().nth(1)?.into_string().ok()?);
    let meant = closest_match(&typed, program.get_subcommands().map(clap::Command::get_name))?.to_owned();
    let is_slip =
        meant != typed && !typed.starts_with('-') && !Path::new(&typed).exists() && !typed.contains(['.', ':']);
    is_slip.then(|| {
        program.error(
            ErrorKind::InvalidSubcommand,
            format!("unknown command `{}`; did you mean `{meant}`?", printable(&typed)),
        )
    })
}

/// The window is given an output, where `render` or `bundle` was meant.
fn missing_command(fault: &clap::Error) -> Option<clap::Error> {
    let (mut program, first) = (Arguments::command(), std::env::args_os().nth(1)?);
    let is_output = matches!(
        fault.get(ContextKind::InvalidArg)?.to_string().as_str(),
        "-o" | "--output"
    );
    let advice = "the window writes no output; use `halfshade render SHADER -o OUT`, or `bundle` for a web page";
    (is_output && program.find_subcommand(first).is_none()).then(|| program.error(ErrorKind::UnknownArgument, advice))
}

/// clap quotes arguments as they are, and a shell's wildcard can make one of a stranger's file name.
fn exit_with(fault: &clap::Error) -> ! {
    if fault.use_stderr() && std::env::args_os().any(|word| word.to_string_lossy().contains(is_unprintable)) {
        terminal::print_notice(fault.render().to_string().trim_end());
        std::process::exit(fault.exit_code());
    }
    fault.exit()
}

/// Nothing is logged unless `RUST_LOG` asks. A line may quote a shader, so it is made printable.
fn start_logging() {
    let mut logger = env_logger::Builder::from_env(env_logger::Env::new().default_filter_or("off"));
    logger.format(|out, record| {
        let line = format!(
            "{} {}: {}\n",
            record.level(),
            record.target(),
            printable(&record.args().to_string())
        );
        std::io::Write::write_all(out, line.as_bytes())
    });
    let _ = logger.try_init();
}

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    crate::diagnostic::options::use_flag_names();
    start_logging();
    std::panic::set_hook(Box::new(|panic| {
        if std::thread::current().name() != Some(compile::THREAD_NAME) {
            terminal::print_notice(Error::new(format!(
                "halfshade has a bug; please report it: {}",
                panic.to_string().replace('\n', " ")
            )));
        }
    }));
    if welcome::is_asked_for() {
        welcome::print();
        return ExitCode::SUCCESS;
    }
    let arguments = Arguments::try_parse();
    let may_be_slip = arguments
        .as_ref()
        .map_or_else(clap::Error::use_stderr, |parsed| parsed.view.shaders.len() > 1);
    if let Some(slip) = misspelt_command().filter(|_| may_be_slip) {
        exit_with(&slip);
    }
    let arguments = arguments.unwrap_or_else(|fault| exit_with(&missing_command(&fault).unwrap_or(fault)));
    let outcome = match arguments.command {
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
        Some(Command::Doctor(doctor)) => doctor.run(),
        Some(Command::Completions(completions)) => completions.run(),
        Some(Command::Man(man)) => man.run(),
    };
    let (error, status) = match outcome {
        Ok(()) => (None, 0),
        Err(Failure::Error(error)) => (Some(error), 1),
        Err(Failure::Reported) => (None, 1),
        Err(Failure::Usage(message)) => (Some(Error::new(message)), 2),
    };
    error.into_iter().for_each(terminal::print_notice);
    ExitCode::from(status)
}
