//! Read-only copies of the shader library's modules, for an editor to open. They are read-only because the library is
//! built into the binary, so editing a copy would have no effect.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::user_folders;

/// Returns the folder for this version's copies, in the user's cache folder or else the temporary folder.
fn folder() -> PathBuf {
    let cache = user_folders::cache().unwrap_or_else(|| std::env::temp_dir().join("halfshade"));
    cache.join(concat!("library-", env!("CARGO_PKG_VERSION")))
}

/// Returns whether `path` is one of the read-only copies of the library.
pub fn contains(path: &Path) -> bool {
    path.starts_with(folder())
}

/// Ensures that the copy of the built-in file `name` contains `text` and is read-only, and returns the copy's path.
pub fn write(name: &str, text: &str) -> io::Result<PathBuf> {
    let folder = folder();
    let path = folder.join(Path::new(name).file_name().ok_or(io::ErrorKind::InvalidInput)?);
    if fs::read_to_string(&path).ok().as_deref() != Some(text) {
        fs::create_dir_all(&folder)?;
        let mut copy = tempfile::NamedTempFile::new_in(&folder)?;
        copy.write_all(text.as_bytes())?;
        // Windows does not replace a read-only file.
        if cfg!(windows) && path.exists() {
            set_read_only(&path, false)?;
        }
        copy.persist(&path)?;
    }
    set_read_only(&path, true)?;
    Ok(path)
}

fn set_read_only(path: &Path, is_read_only: bool) -> io::Result<()> {
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(is_read_only);
    fs::set_permissions(path, permissions)
}
