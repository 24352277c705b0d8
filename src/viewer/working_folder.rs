//! The folder that the window was started in, which relative paths are meant from.

use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct WorkingFolder(PathBuf);

impl WorkingFolder {
    pub fn current() -> Self {
        Self(std::env::current_dir().unwrap_or_default())
    }

    /// `path` as the user wrote it, while that leads to the right place. A folder that was deleted or moved away, and
    /// then made again, is another than the one that the process is in.
    pub fn reach(&self, path: &Path) -> PathBuf {
        if Self::current().0 == self.0 {
            path.to_owned()
        } else {
            self.0.join(path)
        }
    }
}
