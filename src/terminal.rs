//! Results go to stdout and all else to stderr. Unlike `println!`, these do not panic when a pipe is closed, and let
//! nothing through that would steer the terminal.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};
use std::path::Path;

use crate::diagnostic::{is_unprintable, printable};

pub fn print_result(text: impl Display) {
    let _ = stdout().write_all(printable_lines(text).as_bytes());
}

/// A result on one line.
pub fn print_json(value: &serde_json::Value) {
    print_result(printable_json(&value.to_string()));
}

/// The path of a file that was written.
pub fn print_written_path(path: &Path) {
    print_result(printable(&path.to_string_lossy()));
}

pub fn print_notice(text: impl Display) {
    let _ = stderr().write_all(printable_lines(text).as_bytes());
}

/// Says which faster adapters could not draw, so that `gpu` is used instead.
pub fn note_rejected_adapters(gpu: &crate::Gpu) {
    for cause in gpu.rejected_adapters.iter() {
        print_notice(format!("note: {cause}; using {} instead", gpu.name()));
    }
}

/// JSON of the same meaning. Its writers escape only what is below a space, and the rest can occur only in strings.
pub fn printable_json(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        if character > ' ' && is_unprintable(character) {
            safe.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            safe.push(character);
        }
    }
    safe
}

fn printable_lines(text: impl Display) -> String {
    text.to_string()
        .split('\n')
        .map(|line| printable(line) + "\n")
        .collect()
}
