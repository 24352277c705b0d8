//! Keeps relative paths working when the working directory is deleted or moved, and then created again.

use std::path::{Path, PathBuf};

/// The path that the process's working directory had when the window started.
#[derive(Clone)]
pub struct WorkingFolder {
    original: PathBuf,
}

impl WorkingFolder {
    /// Records the current working directory.
    pub fn current() -> Self {
        Self {
            original: current_dir(),
        }
    }

    /// Returns a path to the file that the user meant by `path`.
    ///
    /// Normally that is `path` itself, so that messages show it as it was typed. But a process stays in its directory
    /// when that is deleted or moved, so from then on `path` is resolved against the directory's original path.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        if current_dir() == self.original {
            path.to_owned()
        } else {
            self.original.join(path)
        }
    }
}

/// Returns the working directory, or an empty path if it has been deleted.
fn current_dir() -> PathBuf {
    std::env::current_dir().unwrap_or_default()
}
