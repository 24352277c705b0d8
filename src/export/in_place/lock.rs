//! Opens a file so that no other program can write to it until it is closed, as far as the platform allows.
//!
//! Editors take no advisory locks. Linux has leases, which make another program's `open` wait. Windows has share
//! modes, which make it fail. Other systems have neither, and there the file is only opened.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;

/// Opens a file for reading and writing. It fails if another program is writing to the file, where that can be told.
#[cfg(target_os = "linux")]
pub fn open(path: &Path) -> io::Result<File> {
    const ATTEMPTS: u32 = 20;
    const PAUSE: std::time::Duration = std::time::Duration::from_millis(10);

    for _ in 0..ATTEMPTS {
        let file = for_writing().open(path)?;
        // Any other failure means that leases are not to be had, as on a network share or in another user's file.
        if !is_busy(take_lease(&file, libc::F_WRLCK)) {
            return Ok(file);
        }
        drop(file);
        std::thread::sleep(PAUSE);
    }
    // A program keeps the file open. That is harmless if it only reads, as a pager does.
    if has_writer(path)? {
        return Err(io::Error::other("another program has it open for writing"));
    }
    for_writing().open(path)
}

/// Returns whether another program has the file open for writing, which is when a read lease is refused.
#[cfg(target_os = "linux")]
pub fn has_writer(path: &Path) -> io::Result<bool> {
    Ok(is_busy(take_lease(&File::open(path)?, libc::F_RDLCK)))
}

/// Returns false, since macOS has no way to tell whether another program has the file open for writing.
#[cfg(target_os = "macos")]
pub fn has_writer(_path: &Path) -> io::Result<bool> {
    Ok(false)
}

#[cfg(target_os = "linux")]
fn is_busy(lease: io::Result<()>) -> bool {
    lease.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
}

/// Takes a lease of this kind, which ends when the file is closed.
#[cfg(target_os = "linux")]
fn take_lease(file: &File, kind: libc::c_int) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    /// The libc crate lacks this command for most targets.
    const F_SETSIG: libc::c_int = 10;

    // The holder of a lease gets a signal when another program waits for it. The default, SIGIO, would end the process,
    // and SIGURG is ignored.
    for (command, argument) in [(F_SETSIG, libc::SIGURG), (libc::F_SETLEASE, kind)] {
        // SAFETY: `file` keeps the descriptor open, and both commands take an integer and touch no memory of ours.
        if unsafe { libc::fcntl(file.as_raw_fd(), command, argument) } == -1 {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(())
}

/// Opens a file for reading and writing. It fails if another program has the file open for writing.
#[cfg(windows)]
pub fn open(path: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;

    const FILE_SHARE_READ: u32 = 1;
    for_writing().share_mode(FILE_SHARE_READ).open(path)
}

/// Opens a file for reading and writing.
#[cfg(not(any(target_os = "linux", windows)))]
pub fn open(path: &Path) -> io::Result<File> {
    for_writing().open(path)
}

fn for_writing() -> OpenOptions {
    let mut options = File::options();
    options.read(true).write(true);
    options
}

/// Returns whether `path` still leads to `file`. It does not open the path, which would wait for our own lease.
#[cfg(unix)]
pub fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    use std::os::unix::fs::MetadataExt;

    let opened = file.metadata()?;
    let is_same = |named: std::fs::Metadata| named.dev() == opened.dev() && named.ino() == opened.ino();
    Ok(path.metadata().is_ok_and(is_same))
}

/// Returns true, since the share mode lets no other program rename or replace the file.
#[cfg(not(unix))]
pub fn is_at(_file: &File, _path: &Path) -> io::Result<bool> {
    Ok(true)
}
