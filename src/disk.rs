//! Plain files: reading one within a limit, and telling whether it has changed.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::diagnostic::{Error, Result};

/// What a file looked like at one moment. A missing file has a stamp too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FileStamp(Option<Found>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Found {
    real_path: PathBuf,
    length: u64,
    modified: Option<SystemTime>,
}

/// Why a file is not written over.
pub const CHANGED_SINCE_READ: &str = "it has changed since it was read; try again once it has reloaded";

/// New contents for a file, with the contents that they were made from.
#[derive(Debug, PartialEq)]
pub struct FileChange {
    pub path: PathBuf,
    pub old_contents: Vec<u8>,
    pub new_contents: Vec<u8>,
}

impl FileStamp {
    pub fn for_path(path: &Path) -> Self {
        let found = fs::canonicalize(path).ok().zip(fs::metadata(path).ok());
        Self(found.map(|(real_path, metadata)| Found {
            real_path,
            length: metadata.len(),
            modified: metadata.modified().ok(),
        }))
    }

    /// For a file that is only in memory.
    pub fn unsaved(path: &Path) -> Self {
        Self(Some(Found {
            real_path: canonical_path(path),
            length: 0,
            modified: None,
        }))
    }

    /// Where the file is once symbolic links are followed.
    pub fn real_path(&self) -> Option<&Path> {
        self.0.as_ref().map(|found| found.real_path.as_path())
    }
}

/// The same for all ways to one file, also if it does not exist yet.
pub fn canonical_path(path: &Path) -> PathBuf {
    fs::canonicalize(path)
        .or_else(|_| std::path::absolute(path))
        .unwrap_or_else(|_| path.to_owned())
}

pub fn parent_folder(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// A path's extension in lower case.
pub fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase()
}

/// Reads a plain file of at most `limit` bytes. A pipe or a device might never end.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let fail = |cause: &dyn std::fmt::Display| Error::file("read", path, cause);
    let metadata = fs::metadata(path).map_err(|cause| match cause.kind() {
        std::io::ErrorKind::NotFound => fail(&"there is no such file; check the name and the folder"),
        _ => fail(&cause),
    })?;
    if metadata.is_dir() {
        Err(fail(&"it is a folder; name a file in it, such as image.glsl"))
    } else if !metadata.is_file() {
        Err(fail(&"it is not a plain file"))
    } else if metadata.len() > limit {
        Err(too_large_error(path, limit))
    } else {
        fs::read(path).map_err(|cause| fail(&cause))
    }
}

pub fn too_large_error(path: &Path, limit: u64) -> Error {
    Error::file(
        "read",
        path,
        format!("it is larger than the file size limit of {} MiB", limit >> 20),
    )
}
