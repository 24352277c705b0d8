//! Declares the commands, parses the process's arguments, and improves clap's errors for common slips.

use std::path::Path;

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use super::{bench, bundle, check, doctor, help, history, import, lsp, manual, new, profile, render, view};
use crate::diagnostic::{closest_match, is_unprintable, printable};
use crate::terminal;

/// A live viewer and renderer for GLSL, WGSL and Shadertoy shaders
#[derive(Parser)]
#[command(
    name = "halfshade",
    version,
    args_conflicts_with_subcommands = true,
    max_term_width = 110
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub view: view::View,
}

// The first paragraph of each doc comment is listed by `halfshade --help`, where 65 characters fit on a line.
#[derive(Subcommand)]
pub enum Command {
    /// Create a starter shader in GLSL or WGSL
    New(new::New),
    /// List the built-in example scenes
    ///
    /// Each name in the list can be given wherever a command takes a shader.
    Gallery,
    /// Render a shader to an image, video or audio file
    ///
    /// No display is needed. The extension of the output selects the format.
    Render(Box<render::Render>),
    /// Pack a shader into one file: a web page or source code
    ///
    /// The source code can be for halfshade, for shadertoy.com, or, with --standalone, for another engine.
    Bundle(bundle::Bundle),
    /// Unpack a Shadertoy export into editable files
    ///
    /// To open the result, give halfshade the file image.glsl in the output folder.
    Import(import::Import),
    /// Compile shaders and report errors, without a GPU
    ///
    /// The shaders are checked in parallel. The exit status is 1 if any of them has an error.
    Check(check::Check),
    /// Estimate which functions and lines take the most time
    Profile(profile::Profile),
    /// Benchmark the frame time and compile time of shaders
    Bench(bench::Bench),
    /// List the saved versions that the window has kept of a shader
    ///
    /// The newest version comes first. Each has a read-only copy, which works wherever a command takes a shader.
    History(history::History),
    /// Run the language server for editors, on stdin and stdout
    Lsp(lsp::Lsp),
    /// Check the GPU, audio and ffmpeg, and say what to install
    Doctor(doctor::Doctor),
    /// Print a tab completion script for a shell
    Completions(manual::Completions),
    /// Print the man page, or write all man pages to a folder
    Man(manual::Man),
}

/// Returns clap's definition of the whole command line, with examples added to its help pages.
pub fn definition() -> clap::Command {
    help::add_examples(Arguments::command())
}

/// Parses the process's arguments. If they are invalid, or ask for help or the version, prints that and exits.
pub fn parse_or_exit() -> Arguments {
    let parsed = parse();

    // clap takes a misspelt command for a SHADER. The words after it then fail to parse, or become a playlist.
    let may_be_misspelt = match &parsed {
        Ok(arguments) => arguments.view.shaders.len() > 1,
        Err(error) => error.use_stderr(),
    };
    if may_be_misspelt && let Some(error) = misspelt_command_error() {
        print_and_exit(&error);
    }

    match parsed {
        Ok(arguments) => arguments,
        Err(error) => print_and_exit(&missing_command_error(&error).unwrap_or(error)),
    }
}

/// Parses the process's arguments. clap returns a request for help or for the version as an error too.
fn parse() -> Result<Arguments, clap::Error> {
    let mut program = definition();
    if help::is_summary_requested() {
        program = help::show_only_common_options(program);
    }
    let mut matches = program.try_get_matches_from_mut(std::env::args_os())?;
    Arguments::from_arg_matches_mut(&mut matches).map_err(|error| error.format(&mut program))
}

/// Returns a "did you mean" error if the first argument resembles a command's name, and does not look like an option,
/// a file or `gallery:NAME`.
fn misspelt_command_error() -> Option<clap::Error> {
    let mut program = Arguments::command();
    let typed = std::env::args_os().nth(1)?.into_string().ok()?;
    let command_names = program.get_subcommands().map(clap::Command::get_name);
    let suggestion = closest_match(&typed, command_names)?.to_owned();
    if suggestion == typed || typed.starts_with('-') || Path::new(&typed).exists() || typed.contains(['.', ':']) {
        return None;
    }
    let message = format!("unknown command `{}`; did you mean `{suggestion}`?", printable(&typed));
    Some(program.error(ErrorKind::InvalidSubcommand, message))
}

/// Returns an error that suggests `render` or `bundle`, if clap's `error` is about an `-o` that was given without any
/// command.
fn missing_command_error(error: &clap::Error) -> Option<clap::Error> {
    let mut program = Arguments::command();
    let first_argument = std::env::args_os().nth(1)?;
    let invalid_argument = error.get(ContextKind::InvalidArg)?.to_string();
    let is_output_option = matches!(invalid_argument.as_str(), "-o" | "--output");
    if !is_output_option || program.find_subcommand(first_argument).is_some() {
        return None;
    }
    let message = "the window writes no output; use `halfshade render SHADER -o OUT`, or `bundle` for a web page";
    Some(program.error(ErrorKind::UnknownArgument, message))
}

/// Prints one of clap's errors or help pages, and exits with its status.
///
/// clap quotes arguments unescaped, and a shell wildcard can turn an untrusted file name into an argument. If any
/// argument contains a control character, the error is therefore printed with such characters escaped.
fn print_and_exit(error: &clap::Error) -> ! {
    let has_control_characters = std::env::args_os().any(|word| word.to_string_lossy().contains(is_unprintable));
    if error.use_stderr() && has_control_characters {
        terminal::print_notice(error.render().to_string().trim_end());
        std::process::exit(error.exit_code());
    }
    error.exit()
}
