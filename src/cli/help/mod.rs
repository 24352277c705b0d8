//! Lays out the three kinds of help page.
//!
//! - `halfshade --help` is an overview of the commands.
//! - `halfshade COMMAND -h` is a summary on one screen, with the command's common options and examples.
//! - `halfshade COMMAND --help` lists all options, grouped by task.
//!
//! `summaries.rs` has the text of the summaries, and `heading.rs` names the groups. The full help of an option is the
//! doc comment of its field.

pub mod heading;
mod summaries;

use clap::{Arg, Command};

use self::summaries::{SUMMARIES, Summary};

/// The template of `halfshade --help`, in the syntax of [`Command::help_template`].
const OVERVIEW_TEMPLATE: &str = "\
{about}

Getting started:
  halfshade new fog.glsl                  Create a starter shader
  halfshade fog.glsl                      Show it live; Ctrl+K lists the keys
  halfshade render fog.glsl -o fog.png    Export an image, or a video

Commands:
{subcommands}

For options, run `halfshade COMMAND -h`, or `halfshade help` for the window's.
";

/// Returns whether the process's only argument is `--help` or `-h`.
pub fn is_overview_requested() -> bool {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    arguments == ["--help"] || arguments == ["-h"]
}

/// Prints the program's first help page, which shows how to get started and lists the commands.
pub fn print_overview(program: Command) {
    let _ = program.help_template(OVERVIEW_TEMPLATE).print_help();
}

/// Returns whether the process's arguments ask for help with `-h`. If `--help` is there too, the first one counts.
pub fn is_summary_requested() -> bool {
    let help_flag = std::env::args_os().find(|argument| argument == "-h" || argument == "--help");
    help_flag.is_some_and(|flag| flag == "-h")
}

/// Adds example command lines to the end of the help of `program` and of each of its subcommands.
pub fn add_examples(program: Command) -> Command {
    append_examples(program).mut_subcommands(append_examples)
}

/// Changes `program` and its subcommands so that `-h` lists only their common options, without task headings.
///
/// clap uses the same headings for `-h` and `--help`, and they would not fit one screen. So this is applied only when
/// `-h` was given. It does not change which arguments are accepted.
pub fn show_only_common_options(program: Command) -> Command {
    // The subcommands are hidden so that the summary of the window's options fits one screen too.
    hide_uncommon_options(program).mut_subcommands(|command| hide_uncommon_options(command).hide(true))
}

fn find_summary(command: &Command) -> Option<&'static Summary> {
    SUMMARIES.iter().find(|summary| summary.command == command.get_name())
}

/// Appends an "Examples" section to the help of one command.
fn append_examples(command: Command) -> Command {
    let Some(summary) = find_summary(&command) else {
        return command;
    };
    let style = command.get_styles().get_header();
    let section = format!("{style}Examples:{style:#}\n  {}", summary.examples.join("\n  "));
    command.after_help(section)
}

/// Gives each common option of `command` its one-line description, and hides its other options from `-h`.
fn hide_uncommon_options(command: Command) -> Command {
    let Some(summary) = find_summary(&command) else {
        return command;
    };
    command.mut_args(|argument: Arg| {
        let Some(name) = argument.get_long() else {
            return argument;
        };
        match summary.describe_option(name) {
            Some(description) => argument.help(description).help_heading(None),
            None => argument.hide_short_help(true),
        }
    })
}
