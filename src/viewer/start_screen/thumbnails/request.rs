//! What the window asks of a thumbnail worker, and what the worker replies.

use std::hash::{Hash, Hasher};
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::LoadOptions;
use crate::disk::FileStamp;
use crate::viewer::start_screen::stored_path::StoredPath;

/// The width and the height of a thumbnail in pixels.
pub const THUMBNAIL_SIZE: [u32; 2] = [320, 180];

/// A shader that a thumbnail can show.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Subject {
    /// A file's absolute path, or `gallery:NAME`.
    Path(StoredPath),
    /// A shader that has no file yet. The extension of `file_name` selects the language.
    Source { file_name: String, text: String },
}

/// The folders in which a shader's includes and media are searched for.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct SearchFolders {
    include: Vec<StoredPath>,
    media: Vec<StoredPath>,
}

impl SearchFolders {
    /// Takes the folders from `options`. Its other options were meant for the shaders on the command line.
    pub fn from_options(options: &LoadOptions) -> Self {
        let absolute = |folder: &Path| StoredPath::new(&std::path::absolute(folder).unwrap_or(folder.to_owned()));
        Self {
            include: options.include_folders.iter().map(|path| absolute(path)).collect(),
            media: options.media_folders.iter().map(|path| absolute(path)).collect(),
        }
    }

    pub fn load_options(&self) -> LoadOptions {
        LoadOptions {
            include_folders: self.include.iter().map(StoredPath::to_path_buf).collect(),
            media_folders: self.media.iter().map(StoredPath::to_path_buf).collect(),
            ..LoadOptions::default()
        }
    }
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Request {
    pub subject: Subject,
    pub folders: SearchFolders,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub dependencies: Vec<Dependency>,
    /// A JPEG file in Base64, or the reason why there is none. A partial reply has None.
    pub outcome: Option<Result<String, String>>,
}

/// A file that a shader read or looked for, with the state that it had then.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dependency {
    path: StoredPath,
    /// The hash of the file's [`FileStamp`].
    stamp: u64,
}

impl Dependency {
    pub fn new(path: &Path, stamp: &FileStamp) -> Self {
        Self {
            path: StoredPath::new(path),
            stamp: stable_hash(stamp),
        }
    }

    /// Returns a dependency on the file at `path` as it is now.
    pub fn current(path: &Path) -> Self {
        Self::new(path, &FileStamp::for_path(path))
    }

    pub fn has_changed(&self) -> bool {
        Self::current(self.path.as_path()).stamp != self.stamp
    }
}

/// Returns a hash of `value` that is the same in every process of this program.
pub fn stable_hash(value: &impl Hash) -> u64 {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    hasher.finish()
}
