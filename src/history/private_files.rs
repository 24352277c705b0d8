//! Creates and removes the store's files, which only the user can read.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use crate::{disk, user_folders};

/// Returns options that open a file for writing, and that create it for the user alone.
pub fn open_options() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true);
    options
}

/// Creates a read-only file and its missing folders. The contents have reached the disk when this returns.
pub fn write_read_only(path: &Path, mut contents: impl Read) -> io::Result<()> {
    user_folders::create_private(disk::parent_folder(path))?;
    let mut file = open_options().create_new(true).open(path)?;
    io::copy(&mut contents, &mut file)?;
    file.sync_all()?;
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(true);
    // A file system without permissions, such as FAT, may refuse this, and can hold a history all the same.
    let _ = file.set_permissions(permissions);
    Ok(())
}

/// Removes a folder with all that it contains, if it exists.
pub fn remove_folder(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}
