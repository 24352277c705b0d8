//! Writes files that only the user can read.

use std::io::{self, Write};
use std::path::Path;

use crate::{disk, user_folders};

/// Replaces the file at `path` in one step, so that no reader sees a part of it. Missing folders are created.
pub fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = disk::parent_folder(path);
    user_folders::create_private(folder)?;
    // A temporary file is readable by its owner alone, and stays so when it is renamed.
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(contents)?;
    file.persist(path)?;
    Ok(())
}
