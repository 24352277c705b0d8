//! Keeps thumbnails on disk, and also the reasons why shaders have none.
//!
//! Each entry is one file: a [`Header`] as a line of JSON, and then the JPEG unless the shader failed.

use std::fs;
use std::io;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::request::{Dependency, Request, stable_hash};
use crate::disk;
use crate::syntax::builtin;
use crate::viewer::start_screen::private_file;

const FORMAT_VERSION: u32 = 1;
/// The size of the cache above which the oldest entries are deleted.
const MAX_CACHE_BYTES: u64 = 64 << 20;
const MAX_ENTRY_BYTES: u64 = 1 << 20;
/// The space that even the smallest file takes on a disk.
const BLOCK_BYTES: u64 = 4096;
/// The size of the cache is checked at the first write, and then after this many.
const WRITES_PER_TRIM: u32 = 100;

/// A JPEG file, or the reason why the shader has no thumbnail.
pub type Outcome = Result<Vec<u8>, String>;

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    /// When the entry expires even if nothing has changed.
    expires_at: Option<SystemTime>,
    dependencies: Vec<Dependency>,
    failure: Option<String>,
}

pub struct Cache {
    folder: PathBuf,
    /// A hash of the program's version and of its built-in shaders, which are part of every key.
    program: u64,
    max_bytes: u64,
    writes: u32,
}

impl Cache {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            program: stable_hash(&(env!("CARGO_PKG_VERSION"), builtin::fingerprint())),
            max_bytes: MAX_CACHE_BYTES,
            writes: 0,
        }
    }

    /// Returns the stored outcome of `request`, unless it is missing, damaged or out of date.
    pub fn get(&self, request: &Request, now: SystemTime) -> Option<Outcome> {
        let mut bytes = disk::read(&self.path_of(request), MAX_ENTRY_BYTES).ok()?;
        let header_length = bytes.iter().position(|&byte| byte == b'\n')?;
        let header: Header = serde_json::from_slice(&bytes[..header_length]).ok()?;
        let has_expired = header.expires_at.is_some_and(|time| time <= now);
        if header.version != FORMAT_VERSION || has_expired || header.dependencies.iter().any(Dependency::has_changed) {
            return None;
        }
        Some(match header.failure {
            Some(reason) => Err(reason),
            None => Ok(bytes.split_off(header_length + 1)),
        })
    }

    /// Stores the outcome of `request` until one of its `dependencies` changes, or until `expires_at`.
    pub fn put(
        &mut self,
        request: &Request,
        outcome: &Outcome,
        dependencies: Vec<Dependency>,
        expires_at: Option<SystemTime>,
    ) -> io::Result<()> {
        if self.writes.is_multiple_of(WRITES_PER_TRIM) {
            self.trim();
        }
        self.writes += 1;
        let header = Header {
            version: FORMAT_VERSION,
            expires_at,
            dependencies,
            failure: outcome.as_ref().err().cloned(),
        };
        let mut bytes = serde_json::to_vec(&header)?;
        bytes.push(b'\n');
        bytes.extend(outcome.as_deref().unwrap_or_default());
        private_file::write(&self.path_of(request), &bytes)
    }

    fn path_of(&self, request: &Request) -> PathBuf {
        let key = stable_hash(&(self.program, request));
        self.folder.join(format!("{key:016x}.thumbnail"))
    }

    /// Deletes the oldest entries until the rest fit into the size limit.
    fn trim(&self) {
        let Ok(listing) = fs::read_dir(&self.folder) else {
            return;
        };
        let mut entries = Vec::new();
        for entry in listing.flatten() {
            if let Ok(metadata) = entry.metadata() {
                entries.push((entry.path(), metadata));
            }
        }
        entries.sort_by_key(|(_, metadata)| std::cmp::Reverse(metadata.modified().ok()));
        let mut total_bytes = 0;
        for (path, metadata) in entries {
            total_bytes += metadata.len().next_multiple_of(BLOCK_BYTES);
            if total_bytes > self.max_bytes {
                let _ = fs::remove_file(path);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::super::request::{SearchFolders, Subject};
    use super::*;

    fn request(text: &str) -> Request {
        let subject = Subject::Source {
            file_name: "a.glsl".into(),
            text: text.into(),
        };
        Request {
            subject,
            folders: SearchFolders::default(),
        }
    }

    #[test]
    fn an_entry_lasts_until_a_dependency_changes_or_appears() {
        let folder = tempfile::tempdir().unwrap();
        let mut cache = Cache::new(folder.path().join("cache"));
        let include = folder.path().join("include.glsl");
        let image = Ok(b"two\nlines".to_vec());
        for text in ["created", "and then edited"] {
            let dependencies = vec![Dependency::current(&include)];
            cache.put(&request("a"), &image, dependencies, None).unwrap();
            assert_eq!(cache.get(&request("a"), SystemTime::now()), Some(image.clone()));
            assert_eq!(cache.get(&request("b"), SystemTime::now()), None);
            fs::write(&include, text).unwrap();
            assert_eq!(cache.get(&request("a"), SystemTime::now()), None);
        }
    }

    #[test]
    fn a_failure_is_remembered_until_it_expires() {
        let folder = tempfile::tempdir().unwrap();
        let mut cache = Cache::new(folder.path().to_owned());
        let failure = Err("it crashed".to_owned());
        let expires_at = SystemTime::now() + Duration::from_secs(3600);
        cache
            .put(&request("a"), &failure, Vec::new(), Some(expires_at))
            .unwrap();
        assert_eq!(cache.get(&request("a"), SystemTime::now()), Some(failure));
        assert_eq!(cache.get(&request("a"), expires_at), None);
    }

    #[test]
    fn a_damaged_entry_counts_as_missing() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path().to_owned());
        for contents in ["", "\n", "{\"version\": 1}\n"] {
            fs::write(cache.path_of(&request("a")), contents).unwrap();
            assert_eq!(cache.get(&request("a"), SystemTime::now()), None);
        }
    }

    #[test]
    fn the_oldest_entries_are_deleted_first() {
        let folder = tempfile::tempdir().unwrap();
        let mut cache = Cache::new(folder.path().to_owned());
        cache.max_bytes = 2 * BLOCK_BYTES;
        let requests = ["a", "b", "c"].map(request);
        for (request, seconds) in requests.iter().zip([20, 10, 30]) {
            cache.put(request, &Ok(vec![1]), Vec::new(), None).unwrap();
            let file = fs::File::options().write(true).open(cache.path_of(request)).unwrap();
            let modified = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
            file.set_modified(modified).unwrap();
        }
        cache.trim();
        let is_kept = requests.map(|request| cache.get(&request, SystemTime::now()).is_some());
        assert_eq!(is_kept, [true, false, true]);
    }
}
