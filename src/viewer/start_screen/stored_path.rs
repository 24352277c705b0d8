//! A path that can be written as JSON even if it is not valid Unicode.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredPath {
    Unicode(String),
    /// A path in the system's own encoding, which is written as `{"Unix": [BYTES]}` or `{"Windows": [UNITS]}`.
    Native(OsString),
}

impl StoredPath {
    pub fn new(path: &Path) -> Self {
        match path.to_str() {
            Some(text) => Self::Unicode(text.to_owned()),
            None => Self::Native(path.as_os_str().to_owned()),
        }
    }

    pub fn as_path(&self) -> &Path {
        match self {
            Self::Unicode(text) => Path::new(text),
            Self::Native(text) => Path::new(text),
        }
    }

    pub fn to_path_buf(&self) -> PathBuf {
        self.as_path().to_owned()
    }
}
