//! Results go to stdout and all else to stderr. Unlike `println!`, these do not panic when a pipe is closed.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};
use std::path::Path;

use crate::diagnostic::printable;

pub fn result(line: impl Display) {
    let _ = writeln!(stdout(), "{line}");
}

/// The path of a file that was written.
pub fn written(path: &Path) {
    result(printable(&path.to_string_lossy()));
}

pub fn notice(line: impl Display) {
    let _ = stderr().write_all(format!("{line}\n").as_bytes());
}
