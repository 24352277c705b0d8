//! The [`FileSystem`] trait, through which shader files are read from the disk or from an editor's unsaved buffers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::diagnostic::Result;
use crate::disk::{self, FileStamp};

/// A source of files.
pub trait FileSystem {
    /// Returns the current state of the file at `path`, which can be compared later to detect a change.
    fn stamp(&self, path: &Path) -> FileStamp;

    /// Returns the contents of the file at `path`. Fails if it has more than `limit` bytes.
    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>>;
}

/// The real file system.
pub struct DiskFileSystem;

impl FileSystem for DiskFileSystem {
    fn stamp(&self, path: &Path) -> FileStamp {
        FileStamp::for_path(path)
    }

    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        disk::read(path, limit)
    }
}

/// A file system in which an editor's unsaved texts hide the files with the same paths on the disk.
pub struct UnsavedTexts {
    /// The texts by their canonical paths.
    texts: BTreeMap<PathBuf, String>,
}

impl UnsavedTexts {
    /// Copies an editor's `texts`, and canonicalizes their paths so that any path to a file finds its text.
    pub fn new(texts: &BTreeMap<PathBuf, String>) -> Self {
        let texts = texts
            .iter()
            .map(|(path, text)| (disk::canonical_path(path), text.clone()))
            .collect();
        Self { texts }
    }
}

impl FileSystem for UnsavedTexts {
    /// Returns the stamp of the file on the disk. A file that exists only in the editor gets a stamp that says so.
    fn stamp(&self, path: &Path) -> FileStamp {
        let saved = DiskFileSystem.stamp(path);
        let is_only_in_editor = saved.real_path().is_none() && self.texts.contains_key(&disk::canonical_path(path));
        if is_only_in_editor {
            FileStamp::unsaved(path)
        } else {
            saved
        }
    }

    /// Returns the editor's text for `path` if there is one, and otherwise reads the disk.
    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        match self.texts.get(&disk::canonical_path(path)) {
            Some(text) if text.len() as u64 > limit => Err(disk::too_large_error(path, limit)),
            Some(text) => Ok(text.clone().into_bytes()),
            None => DiskFileSystem.read(path, limit),
        }
    }
}
