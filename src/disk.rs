//! Helpers for files and paths: reading a file with a size limit, and detecting that a file has changed.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::diagnostic::{Error, Result};

/// A snapshot of a file's real path, length and modification time. If two stamps of one path differ, the file has
/// changed. A missing file has a stamp too, so that its creation counts as a change.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FileStamp(Option<ExistingFile>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct ExistingFile {
    real_path: PathBuf,
    length: u64,
    modified: Option<SystemTime>,
}

/// The reason that an error gives for not overwriting a file which another program has changed.
pub const CHANGED_SINCE_READ: &str = "it has changed since it was read; try again once it has reloaded";

/// New contents for a file, with the contents that they were made from.
#[derive(Debug, PartialEq)]
pub struct FileChange {
    pub path: PathBuf,
    pub old_contents: Vec<u8>,
    pub new_contents: Vec<u8>,
}

impl FileStamp {
    /// Returns the current stamp of the file at `path`. A file that cannot be accessed counts as missing.
    pub fn for_path(path: &Path) -> Self {
        let (Ok(real_path), Ok(metadata)) = (fs::canonicalize(path), fs::metadata(path)) else {
            return Self(None);
        };
        Self(Some(ExistingFile {
            real_path,
            length: metadata.len(),
            modified: metadata.modified().ok(),
        }))
    }

    /// Returns a stamp for a file whose text comes from memory, such as an editor's unsaved buffer. The stamp does not
    /// depend on that text.
    pub fn unsaved(path: &Path) -> Self {
        Self(Some(ExistingFile {
            real_path: canonical_path(path),
            length: 0,
            modified: None,
        }))
    }

    /// Returns the file's path with symbolic links resolved, or `None` if the file was missing.
    pub fn real_path(&self) -> Option<&Path> {
        self.0.as_ref().map(|file| file.real_path.as_path())
    }
}

/// Returns an absolute path with symbolic links resolved, so that different paths to one file compare equal. If the
/// file does not exist, the path is only made absolute.
pub fn canonical_path(path: &Path) -> PathBuf {
    fs::canonicalize(path)
        .or_else(|_| std::path::absolute(path))
        .unwrap_or_else(|_| path.to_owned())
}

/// Returns the folder that contains `path`, which is `.` for a bare file name.
pub fn parent_folder(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Returns the extension of `path` in lower case, or an empty string if it has none.
pub fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase()
}

/// Reads a regular file of at most `limit` bytes. Pipes and devices are rejected, because reading one might never end.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let read_error = |cause: &dyn std::fmt::Display| Error::file("read", path, cause);
    let metadata = fs::metadata(path).map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => read_error(&"there is no such file; check the name and the folder"),
        _ => read_error(&cause),
    })?;
    if metadata.is_dir() {
        Err(read_error(&"it is a folder; name a file in it, such as image.glsl"))
    } else if !metadata.is_file() {
        Err(read_error(&"it is not a plain file"))
    } else if metadata.len() > limit {
        Err(too_large_error(path, limit))
    } else {
        fs::read(path).map_err(|cause| read_error(&cause))
    }
}

/// Returns the error for a file that is larger than `limit` bytes.
pub fn too_large_error(path: &Path, limit: u64) -> Error {
    Error::file(
        "read",
        path,
        format!("it is larger than the file size limit of {} MiB", limit >> 20),
    )
}
