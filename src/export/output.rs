//! Files that appear under their names only when they are finished.

use std::fs;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::interrupt::{self, Undo};
use crate::diagnostic::{Error, Result};

/// A file in the making, under a hidden name beside its own. Dropping it removes it.
pub struct Output {
    path: PathBuf,
    temporary: NamedTempFile,
    _removal: Undo,
}

impl Output {
    /// Makes the folders on the way. Call it before the work, so that an unwritable place costs no time.
    pub fn create(path: &Path) -> Result<Self> {
        let fail = |cause: &dyn std::fmt::Display| Error::file("write", path, cause);
        // Through a symbolic link, it is the file that is replaced and not the link.
        let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        match fs::metadata(&real) {
            Ok(existing) if !existing.is_file() => return Err(fail(&"it is a folder or a device; name a file")),
            Ok(existing) if existing.permissions().readonly() => {
                return Err(fail(&"it is read-only; choose another name"));
            }
            _ => {}
        }
        let folder = real.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut builder = tempfile::Builder::new();
        builder.prefix(".halfshade-").suffix(".part");
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let create = || {
            let temporary = builder.tempfile_in(folder)?;
            let path = temporary.path().to_owned();
            Ok((temporary, move || drop(fs::remove_file(path))))
        };
        let (temporary, _removal) = fs::create_dir_all(folder)
            .and_then(|()| interrupt::undoable(create))
            .map_err(|cause| fail(&format!("{}; choose a folder that you can write to", cause.kind())))?;
        if let Ok(existing) = fs::metadata(&real) {
            // Some file systems have no permissions to keep.
            let _ = temporary.as_file().set_permissions(existing.permissions());
        }
        Ok(Self { path: real, temporary, _removal })
    }

    /// The name that it is meant to get.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where it is until then, for another program to write or read.
    pub fn temporary_path(&self) -> &Path {
        self.temporary.path()
    }

    /// A handle for a writer that outlives a call of `write`.
    pub fn open(&self) -> Result<BufWriter<fs::File>> {
        self.temporary.as_file().try_clone().map(BufWriter::new).map_err(|cause| self.fault(cause))
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::file("write", &self.path, cause)
    }

    pub fn write(&mut self, fill: impl FnOnce(&mut BufWriter<&fs::File>) -> io::Result<()>) -> Result<()> {
        let mut writer = BufWriter::with_capacity(1 << 18, self.temporary.as_file());
        fill(&mut writer).and_then(|()| writer.flush()).map_err(|cause| self.fault(cause))
    }

    /// Gives the file its name, in place of any file that has it.
    pub fn replace(self) -> Result<()> {
        self.temporary.persist(&self.path).map(drop).map_err(|fault| Error::file("write", &self.path, fault.error))
    }

    /// Gives the file the first free one of `names`, which are in its folder.
    pub fn keep_as_new(mut self, names: impl IntoIterator<Item = PathBuf>) -> Result<PathBuf> {
        for name in names {
            match self.temporary.persist_noclobber(&name) {
                Ok(_) => return Ok(name),
                Err(fault) if fault.error.kind() == ErrorKind::AlreadyExists => self.temporary = fault.file,
                Err(fault) => return Err(Error::file("write", &name, fault.error)),
            }
        }
        Err(already_exists(&self.path))
    }
}

fn already_exists(path: &Path) -> Error {
    Error::file("write", path, "it already exists, and is left as it is; choose another name")
}

/// Writes new text files: all of them or, if any exists or fails, none.
pub fn create_all(files: &[(PathBuf, String)]) -> Result<()> {
    if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(already_exists(taken));
    }
    let mut written = Vec::new();
    let outcome = files.iter().try_for_each(|(path, text)| {
        let mut output = Output::create(path)?;
        output.write(|file| file.write_all(text.as_bytes()))?;
        output.keep_as_new([path.clone()]).map(|path| written.push(path))
    });
    outcome.inspect_err(|_| written.iter().for_each(|path| drop(fs::remove_file(path))))
}
