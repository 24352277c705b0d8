//! Where a shader's texts come from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::diagnostic::Result;
use crate::disk::{self, Stamp};

pub trait FileSystem {
    fn stamp(&self, path: &Path) -> Stamp;

    /// Fails for a file of more than `limit` bytes.
    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>>;
}

pub struct Disk;

impl FileSystem for Disk {
    fn stamp(&self, path: &Path) -> Stamp {
        Stamp::of(path)
    }

    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        disk::read(path, limit)
    }
}

/// An editor's texts, which hide the files of the same names on the disk.
pub struct Unsaved(BTreeMap<PathBuf, String>);

impl Unsaved {
    pub fn new(texts: &BTreeMap<PathBuf, String>) -> Self {
        Self(
            texts
                .iter()
                .map(|(path, text)| (disk::identity(path), text.clone()))
                .collect(),
        )
    }
}

impl FileSystem for Unsaved {
    fn stamp(&self, path: &Path) -> Stamp {
        let saved = Disk.stamp(path);
        let is_only_in_memory = saved.real_path().is_none() && self.0.contains_key(&disk::identity(path));
        if is_only_in_memory { Stamp::unsaved(path) } else { saved }
    }

    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        match self.0.get(&disk::identity(path)) {
            Some(text) if text.len() as u64 > limit => Err(disk::too_large(path, limit)),
            Some(text) => Ok(text.clone().into_bytes()),
            None => Disk.read(path, limit),
        }
    }
}
