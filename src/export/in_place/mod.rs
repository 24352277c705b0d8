//! Overwrites the user's own files in place. Unlike a rename, this keeps each file's hard links, owner and attributes.
//!
//! An editor may save one of the files at any moment, and its save must win. Each file is locked, compared with the
//! contents that the change was made from, written, and compared again. An editor that writes in place waits for the
//! lock, and one that renames a new file over the old takes our write out of the way with it.

mod lock;

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use tempfile::NamedTempFile;

#[cfg(any(target_os = "linux", target_os = "macos"))]
pub use self::lock::has_writer;
use super::output::with_outcome;
use crate::diagnostic::{Error, Result};
use crate::disk::{CHANGED_SINCE_READ, FileChange, parent_folder};

/// Makes all of the changes or none. It fails if a file no longer has its old contents.
pub fn overwrite_all(changes: &[FileChange]) -> Result<()> {
    write_all(open_all(changes)?)
}

fn open_all(changes: &[FileChange]) -> Result<Vec<OpenFile<'_>>> {
    let mut files: Vec<OpenFile> = Vec::new();
    for change in changes {
        // Opening a file twice would wait for our own lock.
        let is_open = |other: &OpenFile| cfg!(unix) && lock::is_at(&other.file, &change.path).unwrap_or(false);
        if files.iter().any(is_open) {
            let cause = "the shader reads it under two names; include it under one";
            return Err(Error::file("write", &change.path, cause));
        }
        let file = OpenFile::open(change).map_err(|cause| Error::file("write", &change.path, cause))?;
        files.push(file);
    }
    Ok(files)
}

/// Writes every file. If one write fails, all the files are restored.
fn write_all(mut files: Vec<OpenFile>) -> Result<()> {
    let Err(mut error) = write_until_error(&mut files) else {
        return Ok(());
    };
    for file in files {
        error = file.restore(error);
    }
    Err(error)
}

fn write_until_error(files: &mut [OpenFile]) -> Result<()> {
    for file in files {
        file.write()
            .map_err(|cause| Error::file("write", &file.change.path, cause))?;
    }
    Ok(())
}

/// A file that is about to be overwritten, with all that is needed to restore it.
struct OpenFile<'a> {
    change: &'a FileChange,
    file: File,
    /// A visible copy of the old contents. It is normally removed, but remains after a crash or a power cut.
    backup: NamedTempFile,
    /// Whether a write has started and not ended, so that the file may hold anything.
    is_half_written: bool,
}

impl<'a> OpenFile<'a> {
    /// Backs the old contents up, and opens the file for writing.
    fn open(change: &'a FileChange) -> io::Result<Self> {
        let path = &change.path;
        if path.metadata()?.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let backup = back_up(path, &change.old_contents)?;
        Ok(Self {
            change,
            file: lock::open(path)?,
            backup,
            is_half_written: false,
        })
    }

    /// Where there is no lock, a save could come between the comparison and the write. So nothing slow stands there.
    fn write(&mut self) -> io::Result<()> {
        self.expect(&self.change.old_contents)?;
        self.is_half_written = true;
        overwrite(&self.file, &self.change.new_contents)?;
        self.is_half_written = false;
        self.expect(&self.change.new_contents)
    }

    /// Fails unless the path still leads to the open file, and that has these contents.
    fn expect(&self, contents: &[u8]) -> io::Result<()> {
        if lock::is_at(&self.file, &self.change.path)? && self.holds(contents)? {
            return Ok(());
        }
        Err(io::Error::other(CHANGED_SINCE_READ))
    }

    fn holds(&self, expected: &[u8]) -> io::Result<bool> {
        let mut file = &self.file;
        let mut contents = Vec::new();
        file.rewind()?;
        file.take(expected.len() as u64 + 1).read_to_end(&mut contents)?;
        Ok(contents == expected)
    }

    /// Takes our write back, if the file still has it, and returns `error`. If that fails too, the backup is kept, and
    /// its path is added to the error.
    fn restore(mut self, error: Error) -> Error {
        let has_our_write = self.is_half_written || self.holds(&self.change.new_contents).unwrap_or(false);
        if !has_our_write || overwrite(&self.file, &self.change.old_contents).is_ok() {
            return error;
        }
        self.backup.disable_cleanup(true);
        let outcome = format!("the text as it was is kept as {}", self.backup.path().display());
        with_outcome(&error, &outcome)
    }
}

fn back_up(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let prefix = format!("{}.", path.file_name().unwrap_or_default().display());
    let mut builder = tempfile::Builder::new();
    builder.prefix(&prefix).suffix(".backup");
    // A writable file may be in a read-only folder. Its backup then goes to the system's temporary folder.
    let backup = builder
        .tempfile_in(parent_folder(path))
        .or_else(|_| NamedTempFile::with_suffix(".backup"))?;
    overwrite(backup.as_file(), contents)?;
    Ok(backup)
}

/// Replaces the contents of `file`. The file is truncated only after the write, so that on a full disk it still owns
/// enough blocks to take its old contents back.
fn overwrite(mut file: &File, contents: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(contents)?;
    file.set_len(contents.len() as u64)?;
    file.sync_data()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;

    /// Makes a file that holds "old", and returns the change that would make it hold "new".
    fn change_of(folder: &TempDir, name: &str) -> FileChange {
        let path = folder.path().join(name);
        fs::write(&path, "old").unwrap();
        FileChange {
            path,
            old_contents: "old".into(),
            new_contents: "new".into(),
        }
    }

    fn text_of(change: &FileChange) -> String {
        fs::read_to_string(&change.path).unwrap()
    }

    fn save_by_renaming(path: &Path) {
        let temporary = path.with_extension("tmp");
        fs::write(&temporary, "saved").unwrap();
        fs::rename(temporary, path).unwrap();
    }

    #[test]
    fn a_hard_link_sees_longer_and_shorter_text_and_no_backup_remains() {
        let folder = tempfile::tempdir().unwrap();
        let mut changes = [change_of(&folder, "a.glsl")];
        let link = folder.path().join("link.glsl");
        fs::hard_link(&changes[0].path, &link).unwrap();
        for text in ["much longer", "tiny"] {
            changes[0].new_contents = text.into();
            overwrite_all(&changes).unwrap();
            assert_eq!(fs::read_to_string(&link).unwrap(), text);
            changes[0].old_contents = text.into();
        }
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }

    #[test]
    fn no_file_changes_if_one_cannot() {
        let folder = tempfile::tempdir().unwrap();
        let changes = ["a.glsl", "gone.glsl"].map(|name| change_of(&folder, name));
        fs::remove_file(&changes[1].path).unwrap();
        let error = overwrite_all(&changes).unwrap_err();
        assert!(error.to_string().contains("gone.glsl"), "{error}");
        assert_eq!(text_of(&changes[0]), "old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn text_that_cannot_be_put_back_is_kept_and_named() {
        let folder = tempfile::tempdir().unwrap();
        let change = change_of(&folder, "a.glsl");
        let unwritable = OpenFile {
            change: &change,
            file: File::open(&change.path).unwrap(),
            backup: back_up(&change.path, b"old").unwrap(),
            is_half_written: true,
        };
        let error = unwritable.restore(Error::new("the disk is full")).to_string();
        let backup = error.split_once("kept as ").unwrap().1;
        assert_eq!(fs::read_to_string(backup).unwrap(), "old");
    }

    #[test]
    fn a_save_since_the_change_was_made_survives_and_no_other_file_changes() {
        let save_in_place = |path: &Path| fs::write(path, "saved").unwrap();
        for save in [save_in_place, save_by_renaming] {
            let folder = tempfile::tempdir().unwrap();
            let changes = ["a.glsl", "b.glsl"].map(|name| change_of(&folder, name));
            save(&changes[1].path);
            let error = overwrite_all(&changes).unwrap_err().to_string();
            assert!(
                error.contains("b.glsl") && error.contains(CHANGED_SINCE_READ),
                "{error}"
            );
            assert_eq!(changes.each_ref().map(text_of), ["old", "saved"]);
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_file_that_is_renamed_over_the_open_one_survives() {
        let folder = tempfile::tempdir().unwrap();
        let changes = [change_of(&folder, "a.glsl")];
        let files = open_all(&changes).unwrap();
        save_by_renaming(&changes[0].path);
        let error = write_all(files).unwrap_err().to_string();
        assert!(error.contains(CHANGED_SINCE_READ), "{error}");
        assert_eq!(text_of(&changes[0]), "saved");
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn an_editor_cannot_open_the_file_between_the_comparison_and_the_write() {
        use std::os::unix::fs::OpenOptionsExt;

        let folder = tempfile::tempdir().unwrap();
        let changes = [change_of(&folder, "a.glsl")];
        // Without this flag, the editor would wait.
        let mut editor = File::options();
        editor.write(true).truncate(true).custom_flags(libc::O_NONBLOCK);
        let files = open_all(&changes).unwrap();
        let error = editor.open(&changes[0].path).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::WouldBlock);
        write_all(files).unwrap();
        assert_eq!(text_of(&changes[0]), "new");
    }

    #[cfg(any(target_os = "linux", windows))]
    #[test]
    fn a_save_that_is_under_way_stops_the_write_and_a_reader_does_not() {
        let folder = tempfile::tempdir().unwrap();
        let changes = [change_of(&folder, "a.glsl")];
        let editor = File::options().write(true).open(&changes[0].path).unwrap();
        overwrite_all(&changes).unwrap_err();
        drop(editor);
        assert_eq!(text_of(&changes[0]), "old");

        let _pager = File::open(&changes[0].path).unwrap();
        overwrite_all(&changes).unwrap();
        assert_eq!(text_of(&changes[0]), "new");
    }
}
