//! Reads the files and folders of the repository.

use std::fs;
use std::path::{Path, PathBuf};

/// Returns the text of `file` without carriage returns, which a checkout on Windows may have.
pub fn read(file: &Path) -> String {
    fs::read_to_string(file)
        .unwrap_or_else(|error| panic!("{}: {error}", file.display()))
        .replace('\r', "")
}

/// Returns the paths of the entries in `folder`, sorted by name.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    entries.sort();
    entries
}
