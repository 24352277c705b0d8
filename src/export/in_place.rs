//! Overwrites the user's own files in place. Unlike a rename, this keeps each file's hard links, owner and attributes.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::output::with_outcome;
use crate::diagnostic::{Error, Result};
use crate::disk::folder_of;

/// Replaces the contents of each path with the bytes beside it. If any write fails, every file is restored.
pub fn overwrite_all(files: &[(PathBuf, Vec<u8>)]) -> Result<()> {
    let mut originals = Vec::new();
    for (path, _) in files {
        let original = Original::open(path).map_err(|cause| Error::file("write", path, cause))?;
        originals.push(original);
    }
    for (index, (path, contents)) in files.iter().enumerate() {
        if let Err(cause) = overwrite(&originals[index].file, contents) {
            let mut error = Error::file("write", path, cause);
            for changed in originals.drain(..=index) {
                error = changed.restore(error);
            }
            return Err(error);
        }
    }
    Ok(())
}

/// A file that is about to be overwritten, with all that is needed to restore it.
struct Original {
    file: File,
    contents: Vec<u8>,
    /// A visible copy of the old contents. It is normally removed, but remains after a crash or a power cut.
    backup: NamedTempFile,
}

impl Original {
    /// Opens the file for writing and backs it up.
    fn open(path: &Path) -> io::Result<Self> {
        if path.metadata()?.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let mut file = File::options().read(true).write(true).open(path)?;
        let mut contents = Vec::new();
        file.read_to_end(&mut contents)?;

        let prefix = format!("{}.", path.file_name().unwrap_or_default().display());
        let mut builder = tempfile::Builder::new();
        builder.prefix(&prefix).suffix(".backup");
        // A writable file may be in a read-only folder. Its backup then goes to the system's temporary folder.
        let backup = builder
            .tempfile_in(folder_of(path))
            .or_else(|_| NamedTempFile::with_suffix(".backup"))?;
        overwrite(backup.as_file(), &contents)?;
        Ok(Self { file, contents, backup })
    }

    /// Writes the old contents back and returns `error`. If that write fails too, the backup is kept, and its path is
    /// added to the error.
    fn restore(mut self, error: Error) -> Error {
        if overwrite(&self.file, &self.contents).is_ok() {
            return error;
        }
        self.backup.disable_cleanup(true);
        let outcome = format!("the text as it was is kept as {}", self.backup.path().display());
        with_outcome(&error, &outcome)
    }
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

    use super::*;

    #[test]
    fn a_hard_link_sees_longer_and_shorter_text_and_no_backup_remains() {
        let folder = tempfile::tempdir().unwrap();
        let [path, link] = ["a.glsl", "link.glsl"].map(|name| folder.path().join(name));
        fs::write(&path, "medium").unwrap();
        fs::hard_link(&path, &link).unwrap();
        for text in ["much longer", "tiny"] {
            overwrite_all(&[(path.clone(), text.into())]).unwrap();
            assert_eq!(fs::read_to_string(&link).unwrap(), text);
        }
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }

    #[test]
    fn no_file_changes_if_one_cannot() {
        let folder = tempfile::tempdir().unwrap();
        let [first, gone] = ["a.glsl", "gone.glsl"].map(|name| folder.path().join(name));
        fs::write(&first, "old").unwrap();
        let error = overwrite_all(&[(first.clone(), "new".into()), (gone, "new".into())]).unwrap_err();
        assert!(error.to_string().contains("gone.glsl"), "{error}");
        assert_eq!(fs::read_to_string(&first).unwrap(), "old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn text_that_cannot_be_put_back_is_kept_and_named() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.glsl");
        fs::write(&path, "old").unwrap();
        let unwritable = Original {
            file: File::open(&path).unwrap(),
            ..Original::open(&path).unwrap()
        };
        let error = unwritable.restore(Error::new("the disk is full")).to_string();
        assert_eq!(
            fs::read_to_string(error.split_once("kept as ").unwrap().1).unwrap(),
            "old"
        );
    }
}
