//! Where a shader's texts come from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::diagnostic::Result;
use crate::disk::{self, FileStamp};

pub trait FileSystem {
    fn stamp(&self, path: &Path) -> FileStamp;

    /// Fails for a file of more than `limit` bytes.
    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>>;
}

pub struct DiskFileSystem;

impl FileSystem for DiskFileSystem {
    fn stamp(&self, path: &Path) -> FileStamp {
        FileStamp::for_path(path)
    }

    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        disk::read(path, limit)
    }
}

/// An editor's texts, which hide the files of the same names on the disk.
pub struct UnsavedTexts(BTreeMap<PathBuf, String>);

impl UnsavedTexts {
    pub fn new(texts: &BTreeMap<PathBuf, String>) -> Self {
        Self(
            texts
                .iter()
                .map(|(path, text)| (disk::canonical_path(path), text.clone()))
                .collect(),
        )
    }
}

impl FileSystem for UnsavedTexts {
    fn stamp(&self, path: &Path) -> FileStamp {
        let saved = DiskFileSystem.stamp(path);
        let is_only_in_memory = saved.real_path().is_none() && self.0.contains_key(&disk::canonical_path(path));
        if is_only_in_memory {
            FileStamp::unsaved(path)
        } else {
            saved
        }
    }

    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        match self.0.get(&disk::canonical_path(path)) {
            Some(text) if text.len() as u64 > limit => Err(disk::too_large_error(path, limit)),
            Some(text) => Ok(text.clone().into_bytes()),
            None => DiskFileSystem.read(path, limit),
        }
    }
}
