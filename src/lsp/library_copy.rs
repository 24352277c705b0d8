//! Read-only copies of the library's modules, for an editor to open. The library itself is built into the binary, so a
//! change to a copy would have no effect.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

fn folder() -> PathBuf {
    let cache = directories::ProjectDirs::from("", "", "halfshade").map(|own| own.cache_dir().to_owned());
    cache
        .unwrap_or_else(|| std::env::temp_dir().join("halfshade"))
        .join(concat!("library-", env!("CARGO_PKG_VERSION")))
}

/// Whether `path` is one of the copies.
pub fn contains(path: &Path) -> bool {
    path.starts_with(folder())
}

/// Makes sure that the copy of the built-in file `name` holds `text` and is read-only, and returns its path.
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
