//! The hidden files that outputs are written into, and the removal of those that a killed run left behind.
//!
//! Beside each `.halfshade-XXXXXX.part` is a `.lock`, which its run holds locked. The part cannot bear the lock
//! itself: on Windows and on SMB shares, that would keep ffmpeg from writing it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::{NamedTempFile, TempPath};

use crate::interrupt::{self, CleanupGuard};

const PREFIX: &str = ".halfshade-";
const RANDOM_CHARACTERS: usize = 6;

/// Tells other runs that a part is in use, and has it removed on Ctrl+C.
pub struct Claim {
    _lock: NamedTempFile,
    _removal: CleanupGuard,
}

/// An empty part in `folder`, which is removed when it is dropped.
pub fn create(folder: &Path) -> io::Result<(NamedTempFile, Claim)> {
    sweep_once(folder);
    let ((part, lock), removal) = interrupt::create_with_cleanup(|| {
        let lock = create_lock(folder)?;
        let path = lock.path().with_extension("part");
        let file = File::options().read(true).write(true).create_new(true).open(&path)?;
        let paths = [path.clone(), lock.path().to_owned()];
        let remove = move || {
            for path in paths {
                let _ = fs::remove_file(path);
            }
        };
        Ok((
            (NamedTempFile::from_parts(file, TempPath::try_from_path(path)?), lock),
            remove,
        ))
    })?;
    Ok((
        part,
        Claim {
            _lock: lock,
            _removal: removal,
        },
    ))
}

fn create_lock(folder: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX).rand_bytes(RANDOM_CHARACTERS).suffix(".lock");
    // In a shared folder, it may be another user's run that sweeps.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    loop {
        let lock = builder.tempfile_in(folder)?;
        // Where the file system has no locks, no sweep can take one either, so the part is safe.
        let _ = lock.as_file().lock();
        // A sweep may have come between making the file and locking it.
        if lock.path().try_exists()? {
            return Ok(lock);
        }
    }
}

/// Once is enough, and a folder of frames is too large to list for each of them.
pub fn sweep_once(folder: &Path) {
    static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    let mut swept = SWEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if !swept.insert(folder.to_owned()) {
        return;
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_ours) && entry.file_type().is_ok_and(|kind| kind.is_file()) {
            remove_if_abandoned(&entry.path());
        }
    }
}

fn is_ours(name: &str) -> bool {
    let Some((random, extension)) = name.strip_prefix(PREFIX).and_then(|rest| rest.split_once('.')) else {
        return false;
    };
    random.len() == RANDOM_CHARACTERS && ["part", "lock"].contains(&extension)
}

fn remove_if_abandoned(path: &Path) {
    let lock_path = path.with_extension("lock");
    let lock = File::options().read(true).write(true).open(&lock_path);
    let is_abandoned = match &lock {
        Ok(lock) => lock.try_lock().is_ok(),
        Err(cause) => cause.kind() == ErrorKind::NotFound,
    };
    if is_abandoned {
        let _ = fs::remove_file(path.with_extension("part"));
        let _ = fs::remove_file(lock_path);
    }
}
