//! Writes files so that they appear under their names only when they are complete, and are not lost once they are.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, PersistError};

use super::part_file::{self, PartFile, PartLock};
use crate::diagnostic::{Error, Result};
use crate::disk::parent_folder;
use crate::interrupt;

/// The most characters of a file's stem that a fallback name keeps. File systems allow 255 bytes in a name.
const MAX_STEM_CHARACTERS: usize = 50;
const WRITE_BUFFER_BYTES: usize = 1 << 18;

/// A file that is being written.
///
/// The data goes into a hidden part file in the destination's folder, and [`Output::replace`] or
/// [`Output::keep_as_new`] renames that file. If the `Output` is dropped first, or Ctrl+C ends the process, the part
/// file is removed.
pub struct Output {
    path: PathBuf,
    part: NamedTempFile,
    _lock: PartLock,
}

impl Output {
    /// Starts an output for `path`, creating its folders. Call this before any slow work, so that a path that cannot
    /// be written is reported at once.
    pub fn create(path: &Path) -> Result<Self> {
        create_folders(parent_folder(path)).map_err(|cause| unwritable_error(path, &cause))?;
        // If the path is a symbolic link, the file behind the link is replaced, and the link stays.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let reject = |cause: &str| Err(Error::file("write", path, cause));
        match fs::metadata(&target) {
            Ok(existing) if !existing.is_file() => reject("it is a folder or a device; name a file"),
            Ok(existing) if existing.permissions().readonly() => reject("it is read-only; choose another name"),
            Err(cause) if cause.kind() == ErrorKind::InvalidFilename => {
                reject("the name is too long, or not allowed here; choose another name")
            }
            _ => Self::create_unchecked(target).map_err(|cause| unwritable_error(path, &cause)),
        }
    }

    /// Starts a second output for the same destination, such as the next stage of a video that is written in stages.
    ///
    /// The destination is not checked again. If it has become unwritable, [`Output::replace`] reports that and keeps
    /// the finished file.
    pub fn create_sibling(&self) -> Result<Self> {
        Self::create_unchecked(self.path.clone()).map_err(|cause| self.write_error(cause))
    }

    fn create_unchecked(path: PathBuf) -> io::Result<Self> {
        let PartFile { file, lock } = part_file::create(parent_folder(&path))?;
        if let Ok(existing) = fs::metadata(&path)
            && existing.is_file()
        {
            copy_owner_and_permissions(&existing, file.as_file());
        }
        Ok(Self {
            path,
            part: file,
            _lock: lock,
        })
    }

    /// Returns the path that the file will have when it is complete.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the path of the hidden part file, for another program to write or read.
    pub fn part_path(&self) -> &Path {
        self.part.path()
    }

    /// Returns a new handle to the part file, for a writer that outlives one call of [`Output::write`].
    pub fn open(&self) -> Result<File> {
        self.part.as_file().try_clone().map_err(|cause| self.write_error(cause))
    }

    /// Returns the error "cannot write PATH: CAUSE" for this output.
    pub fn write_error(&self, cause: impl Display) -> Error {
        Error::file("write", &self.path, cause)
    }

    /// Calls `write_contents` with a buffered writer for the part file, and then flushes the writer.
    pub fn write(&mut self, write_contents: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
        let mut writer = BufWriter::with_capacity(WRITE_BUFFER_BYTES, self.part.as_file());
        write_contents(&mut writer).map_err(|cause| self.write_error(cause))?;
        writer.flush().map_err(|cause| self.write_error(cause))
    }

    /// Renames the finished file to its destination, replacing any file there. If the rename fails, the file is kept
    /// under a fallback name, which the error gives.
    pub fn replace(self) -> Result<()> {
        match self.part.persist(&self.path) {
            Ok(_) => Ok(()),
            Err(failure) => Err(keep_after_failed_rename(failure, &self.path)),
        }
    }

    /// Renames the finished file to the first of `names` that does not exist, and returns that name. If the rename
    /// fails, the file is kept under a fallback name, which the error gives.
    ///
    /// `names` must be paths in the destination's folder.
    pub fn keep_as_new(self, names: impl IntoIterator<Item = PathBuf>) -> Result<PathBuf> {
        rename_to_first_free(self.part, names).map_err(|failure| keep_after_failed_rename(failure, &self.path))
    }

    /// Keeps the file under a fallback name after a later stage failed with `error`. Returns that error with
    /// "DESCRIPTION is kept as PATH" added.
    pub fn keep_after_error(self, error: &Error, description: &str) -> Error {
        let whereabouts = interrupt::uninterrupted(|| keep_under_fallback_name(self.part, &self.path));
        with_outcome(error, &format!("{description} {whereabouts}"))
    }
}

/// Creates `folder` and its missing parents. If Ctrl+C ends the process, those that are still empty are removed again.
pub(super) fn create_folders(folder: &Path) -> io::Result<()> {
    let missing: Vec<&Path> = folder.ancestors().take_while(|ancestor| !ancestor.exists()).collect();
    for &missing_folder in missing.iter().rev() {
        let create = || {
            fs::create_dir(missing_folder)?;
            let path = missing_folder.to_owned();
            let remove_if_empty = move || {
                let _ = fs::remove_dir(path);
            };
            Ok(((), remove_if_empty))
        };
        if let Ok(((), cleanup)) = interrupt::create_with_cleanup(create) {
            cleanup.keep_registered();
        }
    }
    // A failure above may only mean that another process was quicker. This call fails if the folder is really missing.
    fs::create_dir_all(folder)
}

/// Returns the error for a `path` whose folder cannot be created or written to.
pub(super) fn unwritable_error(path: &Path, cause: &io::Error) -> Error {
    let cause = format!("{}; choose a folder that you can write to", cause.kind());
    Error::file("write", path, cause)
}

/// Gives `file` the owner and permissions of the file that it will replace.
///
/// Failures are ignored: only root can give a file away, and some file systems have no owners or permissions.
fn copy_owner_and_permissions(replaced: &fs::Metadata, file: &File) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file, None, Some(replaced.gid()));
        let _ = fchown(file, Some(replaced.uid()), None);
    }
    let _ = file.set_permissions(replaced.permissions());
}

/// Renames `file` to the first of `names` that does not exist, and returns that name.
fn rename_to_first_free(
    mut file: NamedTempFile,
    names: impl IntoIterator<Item = PathBuf>,
) -> Result<PathBuf, PersistError> {
    for name in names {
        match file.persist_noclobber(&name) {
            Ok(_) => return Ok(name),
            Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => file = failure.file,
            Err(failure) => return Err(failure),
        }
    }
    Err(PersistError {
        error: ErrorKind::AlreadyExists.into(),
        file,
    })
}

/// Keeps a finished file that could not be renamed to `path`. Returns an error that says why, and where the file is.
fn keep_after_failed_rename(failure: PersistError, path: &Path) -> Error {
    // Windows refuses to replace a file that a player or an editor has open.
    let cause = if cfg!(windows) && failure.error.kind() == ErrorKind::PermissionDenied {
        "another program has it open".to_owned()
    } else {
        failure.error.to_string()
    };
    let error = Error::file("write", path, cause);
    // The rename also fails if Ctrl+C has just removed the part file. No copy of it must be started then.
    let whereabouts = interrupt::uninterrupted(|| keep_under_fallback_name(failure.file, path));
    with_outcome(&error, &format!("the finished file {whereabouts}"))
}

/// Keeps a file that was meant for `path` beside that path, or failing that in the system's temporary folder.
///
/// Returns the end of a sentence about the file, such as "is kept as a-kept.png".
fn keep_under_fallback_name(file: NamedTempFile, path: &Path) -> String {
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut file = match rename_to_first_free(file, fallback_names(folder, path)) {
        Ok(fallback) => return format!("is kept as {}", fallback.display()),
        Err(failure) => failure.file,
    };
    match copy_to_temporary_folder(file.as_file(), path) {
        Ok(copy) => format!("is kept as {}", copy.display()),
        Err(_) if file.path().exists() => {
            file.disable_cleanup(true);
            let part_path = file.path().display();
            format!("is {part_path}; copy it before the next export removes it")
        }
        Err(cause) => format!("could not be kept in the temporary folder either: {cause}"),
    }
}

/// Returns `error` with `outcome`, which says what became of the user's work, appended to its first line. That line is
/// all that a hurried reader sees.
pub(super) fn with_outcome(error: &Error, outcome: &str) -> Error {
    let mut diagnostics = error.diagnostics().to_vec();
    if let Some(first) = diagnostics.first_mut() {
        first.message = format!("{}; {outcome}", first.message);
    }
    diagnostics.into_iter().collect()
}

/// Returns an endless series of names in `folder`. For `a.png`, they are `a-kept.png`, `a-kept-2.png` and so on.
fn fallback_names(folder: &Path, path: &Path) -> impl Iterator<Item = PathBuf> {
    let full_stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let visible_stem = full_stem.trim_start_matches('.');
    let stem: String = visible_stem.chars().take(MAX_STEM_CHARACTERS).collect();
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    (1..).map(move |number| match number {
        1 => folder.join(format!("{stem}-kept.{extension}")),
        _ => folder.join(format!("{stem}-kept-{number}.{extension}")),
    })
}

/// Copies `file` to the system's temporary folder, under a fallback name for `path`, and returns the copy's path.
///
/// The data is read through the open handle, which works even after the file's folder has been moved or removed.
pub(super) fn copy_to_temporary_folder(mut file: &File, path: &Path) -> io::Result<PathBuf> {
    let folder = std::env::temp_dir();
    let mut copy = NamedTempFile::new_in(&folder)?;
    file.rewind()?;
    io::copy(&mut file, copy.as_file_mut())?;
    rename_to_first_free(copy, fallback_names(&folder, path)).map_err(|failure| failure.error)
}

/// Creates a text file at each path, with the text beside it. If any of them exists or cannot be written, or Ctrl+C
/// comes first, none is created.
pub fn create_all(files: &[(PathBuf, String)]) -> Result<()> {
    for (path, _) in files {
        if path.symlink_metadata().is_ok() {
            return Err(already_exists_error(path));
        }
    }
    // The locks are kept apart from the part files, because they must not be dropped inside `uninterrupted`.
    let mut locks = Vec::new();
    let mut parts = Vec::new();
    for (path, text) in files {
        let mut output = Output::create(path)?;
        output.write(|file| file.write_all(text.as_bytes()))?;
        parts.push((output.part, path.clone()));
        locks.push(output._lock);
    }
    interrupt::uninterrupted(|| rename_all_or_none(parts))
}

/// Renames each file to the path beside it, without replacing anything. If one rename fails, the files that were
/// already renamed are removed.
fn rename_all_or_none(files: Vec<(NamedTempFile, PathBuf)>) -> Result<()> {
    let mut renamed = Vec::new();
    for (file, path) in files {
        let Err(failure) = file.persist_noclobber(&path) else {
            renamed.push(path);
            continue;
        };
        for created in renamed {
            let _ = fs::remove_file(created);
        }
        return Err(match failure.error.kind() {
            ErrorKind::AlreadyExists => already_exists_error(&path),
            _ => Error::file("write", &path, failure.error),
        });
    }
    Ok(())
}

fn already_exists_error(path: &Path) -> Error {
    let cause = "it already exists, and is left as it is; choose another name";
    Error::file("write", path, cause)
}
