//! Adds, lists and deletes versions.
//!
//! A process changes the store only while it holds the lock file. A version is written into a staging folder and then
//! renamed into place, and it is renamed away before it is deleted. So a reader needs no lock, and a crash at any point
//! leaves each version either complete or absent.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use xxhash_rust::xxh3::xxh3_128;

use super::eviction;
use super::private_files::{open_options, remove_folder, write_read_only};
use super::snapshot::{Digest, Snapshot};
use super::version::{self, THUMBNAIL_NAME, Version, VersionFolder};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::{disk, limits, user_folders};

/// The version of the stored format that this program reads and writes.
const FORMAT: u64 = 1;
const FORMAT_FILE: &str = "format";
const LOCK_FILE: &str = "lock";
/// The file with an upper bound of the store's size, which spares most saves from measuring every version.
const SIZE_FILE: &str = "size";
/// The folder for whatever is being written or deleted.
const STAGING_FOLDER: &str = "staging";
/// How many hexadecimal digits the name of a shader's folder has.
const KEY_DIGITS: usize = 32;

/// The history of all shaders of one user. The folder is created when the first version is added.
#[derive(Clone)]
pub struct Store {
    pub(super) folder: PathBuf,
    /// The most bytes that all versions together may take.
    pub(super) limit: u64,
}

impl Store {
    /// Returns the store in the user's `data_folder`, without touching the disk.
    pub fn in_data_folder(data_folder: &Path) -> Self {
        Self {
            folder: data_folder.join("history"),
            limit: limits::HISTORY_BYTES,
        }
    }

    /// Lists the versions of `shader`, the newest first. Each is read when the iterator reaches it, and damaged ones
    /// are left out.
    pub fn versions(&self, shader: &Path) -> Result<impl Iterator<Item = Version> + use<>> {
        self.check_format()?;
        let folders = VersionFolder::list(&self.shader_folder(shader)).map_err(self.error("read"))?;
        Ok(folders.into_iter().filter_map(|folder| folder.read()))
    }

    /// Adds a snapshot as a version, unless the history has it already as the version of that time, or it is itself a
    /// copy in the store.
    pub fn add(&self, snapshot: &Snapshot) -> Result<()> {
        if snapshot.shader().starts_with(disk::canonical_path(&self.folder)) {
            return Ok(());
        }
        let _lock = self.lock()?;
        self.add_while_locked(snapshot).map_err(self.error("write"))
    }

    fn add_while_locked(&self, snapshot: &Snapshot) -> io::Result<()> {
        let shader_folder = self.shader_folder(snapshot.shader());
        let folders = VersionFolder::list(&shader_folder)?;
        let saved = time_for(snapshot, &folders);
        // Another window, or a faster build, may have added a later version already.
        let (newer, older) = folders.split_at(folders.partition_point(|folder| folder.saved > saved));
        let previous = older.iter().find_map(VersionFolder::read);
        let next = newer.iter().rev().find_map(VersionFolder::read);
        let is_duplicate = |version: &Version| version.has_digest(snapshot.digest());
        if previous.iter().chain(&next).any(is_duplicate) {
            return Ok(());
        }

        let staging = self.empty_staging_folder()?;
        let manifest = version::write(&staging, snapshot, previous.as_ref()).inspect_err(|_| {
            // The disk may be full, and half a version is of no use.
            let _ = remove_folder(&staging);
        })?;
        let added_bytes = manifest.bytes_beside(previous.as_ref().map(|previous| &previous.manifest));
        // The size is raised first, so that a crash can only leave it too high.
        let size = self.read_size().map(|size| size.saturating_add(added_bytes));
        if let Some(size) = size {
            self.write_size(size)?;
        }
        user_folders::create_private(&shader_folder)?;
        fs::rename(&staging, VersionFolder::new(&shader_folder, saved).path)?;
        if size.is_none_or(|size| size > self.limit) {
            self.evict()?;
        }
        Ok(())
    }

    /// Gives the newest version of `shader` with this digest a thumbnail in JPEG format, unless it has one.
    pub fn add_thumbnail(&self, shader: &Path, digest: Digest, jpeg: &[u8]) -> Result<()> {
        let Some(version) = self.versions(shader)?.find(|version| version.has_digest(digest)) else {
            return Ok(());
        };
        let _lock = self.lock()?;
        // Another process may have deleted the version, or added its thumbnail, before the lock was free.
        if !version.folder.is_dir() || version.thumbnail_path().is_some() {
            return Ok(());
        }
        let written = self.write_atomically(&version.folder.join(THUMBNAIL_NAME), jpeg);
        written.map_err(self.error("write"))
    }

    /// Deletes the versions of `shader` or, with None, those of all shaders. Returns how many there were.
    pub fn clear(&self, shader: Option<&Path>) -> Result<usize> {
        if !self.folder.exists() {
            return Ok(0);
        }
        let _lock = self.lock()?;
        self.clear_while_locked(shader).map_err(self.error("delete"))
    }

    /// Deletes the versions of `shader`, or with None of all shaders, and returns their number. The caller must hold
    /// the store's lock.
    fn clear_while_locked(&self, shader: Option<&Path>) -> io::Result<usize> {
        let shader_folders = match shader {
            Some(shader) => vec![self.shader_folder(shader)],
            None => self.shader_folders()?,
        };
        let mut count = 0;
        for shader_folder in shader_folders.iter().filter(|folder| folder.exists()) {
            count += VersionFolder::list(shader_folder)?.len();
            self.delete(shader_folder)?;
        }
        // A crash may have left a part of a version in the staging folder.
        self.empty_staging_folder()?;
        Ok(count)
    }

    /// Measures the store, and deletes the oldest versions if it is over its limit.
    fn evict(&self) -> io::Result<()> {
        let eviction = eviction::plan(&self.shader_folders()?, self.limit)?;
        for folder in &eviction.folders {
            self.delete(folder)?;
            // This fails unless that was the shader's last version.
            let _ = fs::remove_dir(disk::parent_folder(folder));
        }
        self.write_size(eviction.remaining_bytes)
    }

    fn delete(&self, folder: &Path) -> io::Result<()> {
        let staging = self.empty_staging_folder()?;
        fs::rename(folder, &staging)?;
        remove_folder(&staging)
    }

    /// Creates the store if it is missing, and waits until no other process is changing it. The lock lasts until the
    /// returned file is dropped, or the process ends.
    fn lock(&self) -> Result<File> {
        // A store of a newer format is left exactly as it is, so the check comes before the lock file is created.
        self.check_format()?;
        let lock = self.open_lock_file().map_err(self.error("write"))?;
        if !self.check_format()? {
            let written = self.write_atomically(&self.folder.join(FORMAT_FILE), format!("{FORMAT}\n").as_bytes());
            written.map_err(self.error("write"))?;
        }
        Ok(lock)
    }

    fn open_lock_file(&self) -> io::Result<File> {
        user_folders::create_private(&self.folder)?;
        let file = open_options().open(self.folder.join(LOCK_FILE))?;
        match file.lock() {
            // Some network file systems have no locks.
            Err(error) if error.kind() != ErrorKind::Unsupported => Err(error),
            _ => Ok(file),
        }
    }

    /// Fails unless this program knows the store's format. Returns whether the store records its format yet.
    fn check_format(&self) -> Result<bool> {
        let path = self.folder.join(FORMAT_FILE);
        if !path.exists() {
            return Ok(false);
        }
        let bytes = disk::read(&path, limits::SOURCE_BYTES)?;
        let folder = self.folder.display();
        let error = match String::from_utf8_lossy(&bytes).trim().parse::<u64>() {
            Ok(FORMAT) => return Ok(true),
            Ok(format) if format > FORMAT => Diagnostic::error(format!(
                "the history in {folder} has format version {format}, and this halfshade knows only version {FORMAT}"
            ))
            .hint("a newer halfshade wrote it; upgrade to use it. Nothing in it has been changed"),
            _ => Diagnostic::error(format!("the history in {folder} has no valid format version"))
                .hint("move that folder away to start a new history"),
        };
        Err(error.into())
    }

    /// Returns the folder with the versions of `shader`, which is named by a hash of the entry file's real path.
    pub(super) fn shader_folder(&self, shader: &Path) -> PathBuf {
        // The history of a deleted file is found through the real path of its folder.
        let real_folder = disk::canonical_path(disk::parent_folder(shader));
        let real_path = disk::canonical_path(&real_folder.join(shader.file_name().unwrap_or_default()));
        let key = xxh3_128(real_path.as_os_str().as_encoded_bytes());
        self.folder.join(format!("{key:0KEY_DIGITS$x}"))
    }

    fn shader_folders(&self) -> io::Result<Vec<PathBuf>> {
        let mut folders = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let name = entry.file_name();
            let is_key = name.len() == KEY_DIGITS && name.as_encoded_bytes().iter().all(u8::is_ascii_hexdigit);
            if is_key && entry.file_type()?.is_dir() {
                folders.push(entry.path());
            }
        }
        Ok(folders)
    }

    /// Removes whatever a crash has left in the staging folder, and returns the path of that folder, which is now free.
    fn empty_staging_folder(&self) -> io::Result<PathBuf> {
        let staging = self.folder.join(STAGING_FOLDER);
        remove_folder(&staging)?;
        Ok(staging)
    }

    fn write_atomically(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        let staging = self.empty_staging_folder()?;
        let staged_file = staging.join("file");
        write_read_only(&staged_file, contents)?;
        fs::rename(staged_file, path)?;
        fs::remove_dir(staging)
    }

    /// Returns the recorded size. A record that is missing or was cut short gives None.
    fn read_size(&self) -> Option<u64> {
        let text = fs::read_to_string(self.folder.join(SIZE_FILE)).ok()?;
        text.strip_suffix('\n')?.parse().ok()
    }

    fn write_size(&self, bytes: u64) -> io::Result<()> {
        let mut file = open_options().truncate(true).open(self.folder.join(SIZE_FILE))?;
        file.write_all(format!("{bytes}\n").as_bytes())
    }

    /// Returns a function that describes a failure to read, write or delete the history.
    fn error(&self, verb: &str) -> impl Fn(io::Error) -> Error {
        move |cause| Error::file(&format!("{verb} the history in"), &self.folder, cause)
    }
}

/// Returns the time under which to add a snapshot to the versions in `folders`, of which the first is the newest. No
/// two versions get the same time, and a new one comes last even if the system's clock has been set back.
fn time_for(snapshot: &Snapshot, folders: &[VersionFolder]) -> Timestamp {
    let after = |time: Timestamp| time.saturating_add(SignedDuration::from_micros(1)).unwrap_or(time);
    if let Some(newest) = folders.first()
        && newest.saved > Timestamp::now()
    {
        return after(newest.saved);
    }
    let mut time = Timestamp::from_microsecond(snapshot.taken_at.as_microsecond()).unwrap_or(snapshot.taken_at);
    for folder in folders.iter().rev() {
        if folder.saved == time {
            time = after(time);
        }
    }
    time
}
