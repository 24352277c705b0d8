//! Prints results to stdout, and all other messages to stderr.
//!
//! Unlike `println!`, these functions do not panic when a pipe is closed. They also escape control characters, so that
//! text from an untrusted shader or file name cannot send commands to the terminal.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};
use std::path::Path;

use crate::diagnostic::{is_unprintable, printable};

/// Prints a command's result and a newline to stdout, with control characters escaped.
pub fn print_result(text: impl Display) {
    let _ = stdout().write_all(printable_lines(text).as_bytes());
}

/// Prints `value` to stdout as one line of JSON.
pub fn print_json(value: &serde_json::Value) {
    print_result(printable_json(&value.to_string()));
}

/// Prints the path of a file that a command has written to stdout, on one line.
pub fn print_written_path(path: &Path) {
    print_result(printable(&path.to_string_lossy()));
}

/// Prints an error, a warning or a note and a newline to stderr, with control characters escaped.
pub fn print_notice(text: impl Display) {
    let _ = stderr().write_all(printable_lines(text).as_bytes());
}

/// Prints a note for each faster adapter that failed to render, and was therefore replaced by `gpu`.
pub fn note_rejected_adapters(gpu: &crate::Gpu) {
    for cause in gpu.rejected_adapters.iter() {
        print_notice(format!("note: {cause}; using {} instead", gpu.name()));
    }
}

/// Replaces the characters in `json` that could control a terminal with `\u` escapes, without changing its meaning.
///
/// JSON serialisers escape only the characters below a space. Any other unprintable character can occur only inside a
/// string, where an escape is valid.
pub fn printable_json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if character > ' ' && is_unprintable(character) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Escapes the control characters in `text`, except for its line breaks, and adds a final newline.
fn printable_lines(text: impl Display) -> String {
    text.to_string()
        .split('\n')
        .map(|line| printable(line) + "\n")
        .collect()
}
