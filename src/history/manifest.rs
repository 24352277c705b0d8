//! The file `version.json`, which lists what a version's folder holds. This is part of the stored format.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{disk, limits};

pub const FILE_NAME: &str = "version.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub digest: String,
    /// The disk space that the version takes without its media.
    pub bytes: u64,
    /// The source files, of which the first is the entry file.
    pub files: Vec<FileEntry>,
    #[serde(default)]
    pub media: Vec<MediaEntry>,
}

/// One source file. `copy` and `exact` are relative to the version's folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileEntry {
    /// The absolute path of the user's own file.
    pub original: StoredPath,
    pub copy: StoredPath,
    /// The file with the original's exact bytes, if paths were rewritten in `copy`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exact: Option<StoredPath>,
}

/// One media file. It shares its storage with the file of the same identity in the version before, if there is one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MediaEntry {
    pub copy: StoredPath,
    pub identity: String,
    pub bytes: u64,
}

/// A path in JSON. It is a string unless it is not valid Unicode.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredPath {
    Text(String),
    Native(OsString),
}

impl StoredPath {
    pub fn path(&self) -> &Path {
        match self {
            Self::Text(text) => Path::new(text),
            Self::Native(native) => Path::new(native),
        }
    }

    /// Returns whether the path stays inside the folder that it is joined to.
    fn is_contained(&self) -> bool {
        let mut components = self.path().components();
        components.all(|component| matches!(component, Component::Normal(_)))
    }
}

impl From<PathBuf> for StoredPath {
    fn from(path: PathBuf) -> Self {
        match path.into_os_string().into_string() {
            Ok(text) => Self::Text(text),
            Err(native) => Self::Native(native),
        }
    }
}

impl Manifest {
    /// Reads the manifest in a version's folder. Returns None if it is missing or damaged.
    pub fn read(folder: &Path) -> Option<Self> {
        let bytes = disk::read(&folder.join(FILE_NAME), limits::SOURCE_BYTES).ok()?;
        let manifest: Self = serde_json::from_slice(&bytes).ok()?;
        manifest.is_valid().then_some(manifest)
    }

    fn is_valid(&self) -> bool {
        let is_valid_file = |file: &FileEntry| {
            let has_contained_copies = file.copy.is_contained() && file.exact.iter().all(StoredPath::is_contained);
            has_contained_copies && file.original.path().has_root()
        };
        !self.files.is_empty()
            && self.files.iter().all(is_valid_file)
            && self.media.iter().all(|media| media.copy.is_contained())
    }

    pub fn media_with_identity(&self, identity: &str) -> Option<&MediaEntry> {
        self.media.iter().find(|media| media.identity == identity)
    }

    /// Returns the disk space that the version takes, without the media that it shares with `neighbour`.
    pub fn bytes_beside(&self, neighbour: Option<&Self>) -> u64 {
        let mut bytes = self.bytes;
        for media in &self.media {
            if neighbour.is_none_or(|neighbour| neighbour.media_with_identity(&media.identity).is_none()) {
                bytes = bytes.saturating_add(media.bytes);
            }
        }
        bytes
    }
}
