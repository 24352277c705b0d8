//! Files that appear under their names only when they are finished, and are not lost once they are.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, PersistError};

use super::part_file::{self, Claim};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::disk::folder_of;

/// Leaves room for the rest of a spare name within the 255 bytes that file systems allow.
const MOST_STEM_CHARACTERS: usize = 50;

/// A file in the making, under a hidden name beside its own. Dropping it removes it.
pub struct Output {
    path: PathBuf,
    temporary: NamedTempFile,
    _claim: Claim,
}

impl Output {
    /// Makes the folders on the way. Call it before the work, so that an unwritable place costs no time.
    pub fn create(path: &Path) -> Result<Self> {
        let fail = |cause: &str| Err(Error::file("write", path, cause));
        fs::create_dir_all(folder_of(path)).map_err(|cause| unwritable(path, &cause))?;
        // Through a symbolic link, it is the file that is replaced and not the link.
        let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        match fs::metadata(&real) {
            Ok(existing) if !existing.is_file() => fail("it is a folder or a device; name a file"),
            Ok(existing) if existing.permissions().readonly() => fail("it is read-only; choose another name"),
            Err(cause) if cause.kind() == ErrorKind::InvalidFilename => {
                fail("the name is too long, or not allowed here; choose another name")
            }
            _ => Self::begin(real).map_err(|cause| unwritable(path, &cause)),
        }
    }

    /// A second file for the same name. What has become of that name meanwhile is left for `replace` to find.
    pub fn another(&self) -> Result<Self> {
        Self::begin(self.path.clone()).map_err(|cause| self.write_error(cause))
    }

    fn begin(path: PathBuf) -> io::Result<Self> {
        let (temporary, claim) = part_file::create(folder_of(&path))?;
        if let Some(existing) = fs::metadata(&path).ok().filter(fs::Metadata::is_file) {
            inherit(temporary.as_file(), &existing);
        }
        Ok(Self {
            path,
            temporary,
            _claim: claim,
        })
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
    pub fn open(&self) -> Result<File> {
        self.temporary
            .as_file()
            .try_clone()
            .map_err(|cause| self.write_error(cause))
    }

    pub fn write_error(&self, cause: impl std::fmt::Display) -> Error {
        Error::file("write", &self.path, cause)
    }

    pub fn write(&mut self, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
        let mut writer = BufWriter::with_capacity(1 << 18, self.temporary.as_file());
        fill(&mut writer)
            .and_then(|()| writer.flush())
            .map_err(|cause| self.write_error(cause))
    }

    /// Gives the file its name, in place of any file that has it. Failing that, the error says where it is kept.
    pub fn replace(self) -> Result<()> {
        match self.temporary.persist(&self.path) {
            Ok(_) => Ok(()),
            Err(fault) => Err(rescue(fault, &self.path)),
        }
    }

    /// Gives the file the first free one of `names`, which are in its folder and do not run out. Failing that, the
    /// error says where it is kept.
    pub fn keep_as_new(self, names: impl IntoIterator<Item = PathBuf>) -> Result<PathBuf> {
        rename_to_free(self.temporary, names).map_err(|fault| rescue(fault, &self.path))
    }

    /// Keeps the file under a spare name, and adds to `error` where `what` is.
    pub fn keep_aside(self, error: &Error, what: &str) -> Error {
        with_outcome(error, &format!("{what} {}", keep_aside(self.temporary, &self.path)))
    }
}

pub fn unwritable(path: &Path, cause: &io::Error) -> Error {
    Error::file(
        "write",
        path,
        format!("{}; choose a folder that you can write to", cause.kind()),
    )
}

/// As far as it can be done: only root gives a file away, and some file systems have no owners or permissions.
fn inherit(file: &File, replaced: &fs::Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file, None, Some(replaced.gid()));
        let _ = fchown(file, Some(replaced.uid()), None);
    }
    let _ = file.set_permissions(replaced.permissions());
}

fn rename_to_free(mut file: NamedTempFile, names: impl IntoIterator<Item = PathBuf>) -> Result<PathBuf, PersistError> {
    for name in names {
        match file.persist_noclobber(&name) {
            Ok(_) => return Ok(name),
            Err(fault) if fault.error.kind() == ErrorKind::AlreadyExists => file = fault.file,
            Err(fault) => return Err(fault),
        }
    }
    Err(PersistError {
        error: ErrorKind::AlreadyExists.into(),
        file,
    })
}

fn rescue(fault: PersistError, path: &Path) -> Error {
    let outcome = format!("the finished file {}", keep_aside(fault.file, path));
    // Windows replaces no file that a player or an editor holds open.
    let may_be_held = cfg!(windows) && fault.error.kind() == ErrorKind::PermissionDenied;
    let cause = if may_be_held {
        "another program has it open".into()
    } else {
        fault.error.to_string()
    };
    with_outcome(&Error::file("write", path, cause), &outcome)
}

/// Keeps a file that was meant for `path` beside that, or else in the system's temporary folder, and tells where.
fn keep_aside(file: NamedTempFile, path: &Path) -> String {
    let mut file = match rename_to_free(file, spare_names(path.parent().unwrap_or(Path::new("")), path)) {
        Ok(spare) => return format!("is kept as {}", spare.display()),
        Err(fault) => fault.file,
    };
    match copy_to_temporary_folder(file.as_file(), path) {
        Ok(copy) => format!("is kept as {}", copy.display()),
        Err(_) if file.path().exists() => {
            file.disable_cleanup(true);
            format!(
                "is {}; copy it before the next export removes it",
                file.path().display()
            )
        }
        Err(cause) => format!("could not be kept in the temporary folder either: {cause}"),
    }
}

/// Adds what became of the work to the first line of `error`, which is all that a hurried reader sees.
pub fn with_outcome(error: &Error, outcome: &str) -> Error {
    let mut diagnostics: Vec<Diagnostic> = error.diagnostics().to_vec();
    if let Some(first) = diagnostics.first_mut() {
        first.message = format!("{}; {outcome}", first.message);
    }
    diagnostics.into_iter().collect()
}

/// `a-kept.png`, `a-kept-2.png` and so on, for `a.png`.
fn spare_names(folder: &Path, path: &Path) -> impl Iterator<Item = PathBuf> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let stem: String = stem
        .trim_start_matches('.')
        .chars()
        .take(MOST_STEM_CHARACTERS)
        .collect();
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    (1..).map(move |copy| {
        let number = if copy == 1 { String::new() } else { format!("-{copy}") };
        folder.join(format!("{stem}-kept{number}.{extension}"))
    })
}

/// Reads through the open handle, which still works when the file's folder has been moved or removed.
pub fn copy_to_temporary_folder(mut file: &File, path: &Path) -> io::Result<PathBuf> {
    let folder = std::env::temp_dir();
    let mut copy = NamedTempFile::new_in(&folder)?;
    file.rewind()?;
    io::copy(&mut file, copy.as_file_mut())?;
    rename_to_free(copy, spare_names(&folder, path)).map_err(|fault| fault.error)
}

fn already_exists(path: &Path) -> Error {
    Error::file(
        "write",
        path,
        "it already exists, and is left as it is; choose another name",
    )
}

/// Writes new text files: all of them or, if any exists or fails, none.
pub fn create_all(files: &[(PathBuf, String)]) -> Result<()> {
    if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(already_exists(taken));
    }
    for (done, (path, text)) in files.iter().enumerate() {
        if let Err(error) = create_new(path, text) {
            for (written, _) in &files[..done] {
                let _ = fs::remove_file(written);
            }
            return Err(error);
        }
    }
    Ok(())
}

fn create_new(path: &Path, text: &str) -> Result<()> {
    let mut output = Output::create(path)?;
    output.write(|file| file.write_all(text.as_bytes()))?;
    match output.temporary.persist_noclobber(path) {
        Ok(_) => Ok(()),
        Err(fault) if fault.error.kind() == ErrorKind::AlreadyExists => Err(already_exists(path)),
        Err(fault) => Err(Error::file("write", path, fault.error)),
    }
}
