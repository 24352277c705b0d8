//! Creates the hidden part files that outputs are written into, and removes those that a killed process left behind.
//!
//! Beside each `.halfshade-XXXXXX.part` is a `.halfshade-XXXXXX.lock`, which the writing process keeps locked. A part
//! file whose lock can be taken is therefore abandoned. The lock is a separate file because on Windows and on SMB
//! shares, a lock on the part file itself would keep ffmpeg from writing to it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::{NamedTempFile, TempPath};

use crate::interrupt::{self, CleanupGuard};

const PREFIX: &str = ".halfshade-";
const RANDOM_CHARACTERS: usize = 6;

/// A new, empty part file and its lock. Each of the two files is removed when its field is dropped.
pub struct PartFile {
    pub file: NamedTempFile,
    pub lock: PartLock,
}

/// Tells other processes that a part file is in use, and removes both files on Ctrl+C.
pub struct PartLock {
    _lock_file: NamedTempFile,
    _cleanup: CleanupGuard,
}

/// Creates a part file in `folder`.
pub fn create(folder: &Path) -> io::Result<PartFile> {
    remove_abandoned_files(folder);
    let ((file, lock_file), cleanup) = interrupt::create_with_cleanup(|| {
        let lock_file = create_lock_file(folder)?;
        let lock_path = lock_file.path().to_owned();
        let part_path = lock_path.with_extension("part");
        let file = create_temporary_file_at(&part_path)?;
        let remove_both = move || {
            let _ = fs::remove_file(part_path);
            let _ = fs::remove_file(lock_path);
        };
        Ok(((file, lock_file), remove_both))
    })?;
    let lock = PartLock {
        _lock_file: lock_file,
        _cleanup: cleanup,
    };
    Ok(PartFile { file, lock })
}

fn create_temporary_file_at(path: &Path) -> io::Result<NamedTempFile> {
    let file = File::options().read(true).write(true).create_new(true).open(path)?;
    Ok(NamedTempFile::from_parts(file, TempPath::try_from_path(path)?))
}

/// Creates a lock file with a random name in `folder`, and locks it.
fn create_lock_file(folder: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX).rand_bytes(RANDOM_CHARACTERS).suffix(".lock");
    // In a shared folder, another user's process has to open the file to find out whether it is abandoned.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    loop {
        let lock_file = builder.tempfile_in(folder)?;
        // If the file system has no locks, no other process can take this one either, so the part file is safe.
        let _ = lock_file.as_file().lock();
        // Another process may have removed the file as abandoned before it was locked.
        if lock_file.path().try_exists()? {
            return Ok(lock_file);
        }
    }
}

/// Removes the part and lock files in `folder` that no running process holds.
///
/// Only the first call for each folder does anything, because listing a large image sequence for each of its frames
/// would be slow.
pub fn remove_abandoned_files(folder: &Path) {
    static CLEANED_FOLDERS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    let mut cleaned_folders = CLEANED_FOLDERS.lock().unwrap_or_else(PoisonError::into_inner);
    if !cleaned_folders.insert(folder.to_owned()) {
        return;
    }
    let Ok(entries) = fs::read_dir(folder) else {
        return;
    };
    for entry in entries.flatten() {
        let has_our_name = entry.file_name().to_str().is_some_and(is_part_or_lock_name);
        if has_our_name && entry.file_type().is_ok_and(|file_type| file_type.is_file()) {
            remove_if_abandoned(&entry.path());
        }
    }
}

fn is_part_or_lock_name(name: &str) -> bool {
    let Some((random, extension)) = name.strip_prefix(PREFIX).and_then(|rest| rest.split_once('.')) else {
        return false;
    };
    random.len() == RANDOM_CHARACTERS && matches!(extension, "part" | "lock")
}

/// Removes the part file and the lock file that `path` is one of, unless a process holds the lock.
fn remove_if_abandoned(path: &Path) {
    let lock_path = path.with_extension("lock");
    let lock_file = File::options().read(true).write(true).open(&lock_path);
    let is_abandoned = match &lock_file {
        Ok(lock_file) => lock_file.try_lock().is_ok(),
        Err(cause) => cause.kind() == ErrorKind::NotFound,
    };
    if is_abandoned {
        let _ = fs::remove_file(path.with_extension("part"));
        let _ = fs::remove_file(lock_path);
    }
}
