//! Runs every `halfshade` command line that README.md, docs and the help pages show.
//!
//! `extraction` finds the command lines. `reduction` makes each one small and quick, `fixtures` writes the files that
//! it names, and `running` runs it in a shell and checks the result. `exceptions` lists the command lines that
//! need special treatment.

mod exceptions;
mod extraction;
mod fixtures;
mod reduction;
mod running;

use std::sync::LazyLock;

use self::exceptions::{CANNOT_RUN, CannotRun, INCOMPLETE, SHOWS_ERROR};
use self::extraction::{Example, all_examples};
use self::running::{check_syntax, run_in_terminal, run_in_window};
use crate::support::Folder;
use crate::window::display::Display;

static EXAMPLES: LazyLock<Vec<Example>> = LazyLock::new(all_examples);

/// The sets of examples that run in parallel, as one test each.
#[derive(Clone, Copy, PartialEq)]
enum Group {
    CannotRun,
    Window,
    Help,
    ExportAndFilters,
    OtherPages,
}

fn group_of(example: &Example) -> Group {
    if CANNOT_RUN.iter().any(|entry| entry.command == example.command) {
        Group::CannotRun
    } else if example.subcommand.is_none() {
        Group::Window
    } else if !example.page.ends_with(".md") {
        Group::Help
    } else if ["docs/export.md", "docs/filters.md"].contains(&example.page.as_str()) {
        Group::ExportAndFilters
    } else {
        Group::OtherPages
    }
}

/// Applies `check` to every example in `group`, and then fails with the page and line of each that did not pass.
fn check_group(group: Group, check: impl Fn(&Example) -> Result<(), String>) {
    let examples: Vec<_> = EXAMPLES.iter().filter(|example| group_of(example) == group).collect();
    assert!(!examples.is_empty(), "no examples were found");
    let mut failures = Vec::new();
    for example in examples {
        if let Err(problem) = check(example) {
            let Example {
                page, line, command, ..
            } = example;
            failures.push(format!("{page}:{line}: {command}\n{problem}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn examples_in_the_help_work() {
    check_group(Group::Help, run_in_terminal);
}

#[test]
fn examples_of_exports_and_filters_work() {
    check_group(Group::ExportAndFilters, run_in_terminal);
}

#[test]
fn examples_on_the_other_pages_work() {
    check_group(Group::OtherPages, run_in_terminal);
}

#[test]
fn examples_that_open_the_window_show_a_frame() {
    let home = Folder::new();
    let display = Display::start(&home.path(""));
    check_group(Group::Window, |example| run_in_window(example, &display));
}

#[test]
fn examples_that_cannot_run_have_valid_options() {
    check_group(Group::CannotRun, check_syntax);
}

#[test]
fn every_exception_matches_an_example() {
    let is_shown = |command: &str| EXAMPLES.iter().any(|example| example.command == command);
    for CannotRun { command, reason } in CANNOT_RUN {
        assert!(is_shown(command), "no page shows `{command}`, which {reason}");
    }
    for entry in INCOMPLETE {
        assert!(is_shown(entry.command), "no page shows `{}`", entry.command);
    }
    for entry in SHOWS_ERROR {
        assert!(is_shown(entry.command), "no page shows `{}`", entry.command);
    }
}
