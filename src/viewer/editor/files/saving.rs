//! Replaces the contents of a user's file, without losing a save that another program makes at the same moment.
//!
//! The new contents go into a temporary file, which is then swapped with the old file in one atomic step. The old file
//! is examined after the swap, and is swapped back if another program has written to it. Where a swap would break a
//! hard link or change the owner, or the system has no swap, the file is overwritten in place, with a backup beside it.

use std::io::Write;
use std::path::Path;

use crate::diagnostic::{Error, Result};
use crate::disk::FileChange;
use crate::export::in_place;
use crate::export::output::Output;

/// Creates a file with `contents`. Fails if it exists.
pub fn create(path: &Path, contents: &[u8]) -> Result<()> {
    if path.symlink_metadata().is_ok() {
        return Err(Error::file("write", path, "it exists already"));
    }
    let mut output = Output::create(path)?;
    output.write(|file| file.write_all(contents))?;
    output.keep_as_new(std::iter::once(path.to_owned()))?;
    Ok(())
}

/// Makes `change`. Fails, and changes nothing, if the file no longer has the old contents.
pub fn replace(change: &FileChange) -> Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    match swap::replace(change) {
        Ok(swap::Outcome::Replaced) => return Ok(()),
        Ok(swap::Outcome::NotPossible) => {}
        Err(cause) => return Err(Error::file("write", &change.path, cause)),
    }
    in_place::overwrite_all(std::slice::from_ref(change))
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
mod swap {
    use std::fs::{self, File};
    use std::io::{self, Write};
    use std::os::unix::fs::{MetadataExt, fchown};
    use std::path::Path;

    use rustix::fs::{CWD, RenameFlags};
    use tempfile::{NamedTempFile, TempPath};

    use crate::disk::{CHANGED_SINCE_READ, FileChange, parent_folder};
    use crate::export::in_place;

    pub enum Outcome {
        Replaced,
        /// A swap cannot keep all that the file has, and nothing was changed.
        NotPossible,
    }

    pub fn replace(change: &FileChange) -> io::Result<Outcome> {
        let path = fs::canonicalize(&change.path)?;
        let metadata = fs::metadata(&path)?;
        let is_writable =
            !metadata.permissions().readonly() && rustix::fs::access(&path, rustix::fs::Access::WRITE_OK).is_ok();
        if metadata.nlink() > 1 || !is_writable {
            return Ok(Outcome::NotPossible);
        }
        let Ok(mut twin) = create_twin(&path, &metadata) else {
            return Ok(Outcome::NotPossible);
        };
        twin.write_all(&change.new_contents).map_err(without_path)?;
        twin.as_file().sync_all()?;
        // The twin is closed, so that it does not count as a writer below.
        let twin = twin.into_temp_path();
        if !is_untouched(&path, &change.old_contents) {
            return Err(io::Error::other(CHANGED_SINCE_READ));
        }
        if exchange(&twin, &path).is_err() {
            return Ok(Outcome::NotPossible);
        }
        // This makes the swap durable. It also gives a program that was just opening the old file the time to do so.
        let _ = File::open(parent_folder(&path)).and_then(|folder| folder.sync_all());
        if is_untouched(&twin, &change.old_contents) {
            return Ok(Outcome::Replaced);
        }
        Err(swap_back(twin, &path, &change.new_contents))
    }

    /// Creates an empty hidden file beside `path`, with the same owner, mode and extended attributes.
    fn create_twin(path: &Path, metadata: &fs::Metadata) -> io::Result<NamedTempFile> {
        let prefix = format!(".{}.", path.file_name().unwrap_or_default().display());
        let mut builder = tempfile::Builder::new();
        let twin = builder
            .prefix(&prefix)
            .suffix(".saving")
            .tempfile_in(parent_folder(path))?;
        fchown(twin.as_file(), Some(metadata.uid()), Some(metadata.gid()))?;
        twin.as_file().set_permissions(metadata.permissions())?;
        for name in xattr::list(path).into_iter().flatten() {
            if let Some(value) = xattr::get(path, &name)? {
                xattr::set(twin.path(), &name, &value)?;
            }
        }
        Ok(twin)
    }

    /// Gives the other program's file, which is now at `twin`, its place at `path` back. Returns the error to report.
    /// If yet another save has reached our file meanwhile, that newer save gets the place. The older one is then kept
    /// beside it, and the error names it.
    fn swap_back(mut twin: TempPath, path: &Path, our_contents: &[u8]) -> io::Error {
        if exchange(&twin, path).is_ok() {
            if is_untouched(&twin, our_contents) {
                return io::Error::other(CHANGED_SINCE_READ);
            }
            let _ = exchange(&twin, path);
        }
        twin.disable_cleanup(true);
        let kept = twin.display();
        io::Error::other(format!(
            "another program saved it at the same moment; that version is kept as {kept}"
        ))
    }

    /// Returns whether the file at `path` holds `contents`, and no program is about to change that.
    fn is_untouched(path: &Path, contents: &[u8]) -> bool {
        let has_writer = in_place::has_writer(path).unwrap_or(false);
        !has_writer && fs::read(path).is_ok_and(|found| found == contents)
    }

    fn exchange(first: &Path, second: &Path) -> io::Result<()> {
        rustix::fs::renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE)?;
        Ok(())
    }

    /// Removes the name of the temporary file, which means nothing to the user, from an error.
    fn without_path(error: io::Error) -> io::Error {
        error.kind().into()
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn change_of(path: &Path, old: &str, new: &str) -> FileChange {
        FileChange {
            path: path.to_owned(),
            old_contents: old.into(),
            new_contents: new.into(),
        }
    }

    #[test]
    fn a_save_keeps_the_mode_and_both_kinds_of_link_and_leaves_no_other_file() {
        let folder = tempfile::tempdir().unwrap();
        let [file, symbolic, hard] = ["a.glsl", "symbolic.glsl", "hard.glsl"].map(|name| folder.path().join(name));
        fs::write(&file, "one").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o751)).unwrap();
        symlink("a.glsl", &symbolic).unwrap();
        replace(&change_of(&symbolic, "one", "two")).unwrap();
        assert!(symbolic.is_symlink());
        assert_eq!(fs::read_to_string(&file).unwrap(), "two");

        fs::hard_link(&file, &hard).unwrap();
        replace(&change_of(&file, "two", "3")).unwrap();
        assert_eq!(fs::read_to_string(&hard).unwrap(), "3");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o751);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
    }

    /// Another editor appends numbers, and saves by renaming, while we keep replacing the first character.
    #[cfg(target_os = "linux")]
    #[test]
    fn no_save_by_another_program_is_lost() {
        const SAVE_COUNT: usize = 200;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.glsl");
        fs::write(&path, "a").unwrap();
        std::thread::scope(|scope| {
            let other_editor = scope.spawn(|| {
                let mut text = String::from("a");
                for number in 0..SAVE_COUNT {
                    text += &format!(" {number}");
                    let temporary = path.with_extension("new");
                    fs::write(&temporary, &text).unwrap();
                    fs::rename(temporary, &path).unwrap();
                    // Our swap may hide this save for a moment, but must give it back.
                    let has_save = || fs::read_to_string(&path).unwrap()[1..] == text[1..];
                    let is_kept = (0..3000).any(|_| {
                        std::thread::sleep(std::time::Duration::from_micros(number as u64 * 10 + 1000));
                        has_save()
                    });
                    assert!(is_kept, "save {number} was lost");
                }
            });
            while !other_editor.is_finished() {
                let old = fs::read_to_string(&path).unwrap();
                let _ = replace(&change_of(&path, &old, &format!("b{}", &old[1..])));
            }
        });
        assert_eq!(fs::read_to_string(&path).unwrap().split(' ').count(), SAVE_COUNT + 1);
    }
}
