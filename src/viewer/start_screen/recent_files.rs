//! The list of recently opened shaders, which all of the user's windows share through one file.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use serde::{Deserialize, Serialize};

use super::private_file;
use super::stored_path::StoredPath;
use crate::{disk, threads, user_folders};

const FILE_NAME: &str = "recent.json";
/// The file that a window locks while it changes the list. The list's own file is replaced, so it cannot be the lock.
const LOCK_FILE_NAME: &str = "recent.lock";
const FORMAT_VERSION: u32 = 1;
const MAX_FILES: usize = 50;
const MAX_LIST_BYTES: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
struct StoredList {
    version: u32,
    /// Absolute paths, with the newest first.
    files: Vec<StoredPath>,
}

/// Reads and changes the list on other threads, in the order of the calls.
pub struct RecentFiles {
    /// The user's data folder. With None, the list is always empty.
    folder: Option<PathBuf>,
    last_job: Option<JoinHandle<()>>,
}

impl RecentFiles {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, last_job: None }
    }

    /// Puts `shader` at the top of the list, if it is a file.
    pub fn add(&mut self, shader: PathBuf) {
        let Some(folder) = self.folder.clone() else { return };
        self.after_last_job(move || {
            if let Err(cause) = add(&folder, &shader) {
                log::warn!("cannot update the list of recent files: {cause}");
            }
        });
    }

    /// Calls `on_listed` on another thread, with the files of the list that exist.
    pub fn list(&mut self, on_listed: impl FnOnce(Vec<PathBuf>) + Send + 'static) {
        let folder = self.folder.clone();
        self.after_last_job(move || {
            let mut files = folder.and_then(|folder| read(&folder)).unwrap_or_default();
            files.retain(|file| file.is_file());
            on_listed(files);
        });
    }

    fn after_last_job(&mut self, work: impl FnOnce() + Send + 'static) {
        let last_job = self.last_job.take();
        self.last_job = Some(threads::spawn("recent files", move || {
            if let Some(last_job) = last_job {
                let _ = last_job.join();
            }
            work();
        }));
    }
}

/// Returns `path` as an absolute path with no `..` in it. A symbolic link to a file keeps its own name, because the
/// shader's includes are relative to the link.
pub fn absolute_path(path: &Path) -> PathBuf {
    // On Windows, a canonical path has a prefix that people and many programs do not expect.
    if cfg!(windows) {
        return std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    }
    match path.file_name() {
        Some(name) => disk::canonical_path(disk::parent_folder(path)).join(name),
        None => disk::canonical_path(&Path::new(".").join(path)),
    }
}

/// Returns the list in `folder`. A missing or damaged list is empty, and one in another version's format is None.
fn read(folder: &Path) -> Option<Vec<PathBuf>> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    let bytes = disk::read(&folder.join(FILE_NAME), MAX_LIST_BYTES).unwrap_or_default();
    if serde_json::from_slice(&bytes).is_ok_and(|Versioned { version }| version != FORMAT_VERSION) {
        return None;
    }
    let files = serde_json::from_slice(&bytes).map_or(Vec::new(), |list: StoredList| list.files);
    Some(files.iter().take(MAX_FILES).map(StoredPath::to_path_buf).collect())
}

fn add(folder: &Path, shader: &Path) -> io::Result<()> {
    if !shader.is_file() {
        return Ok(());
    }
    let shader = absolute_path(shader);
    user_folders::create_private(folder)?;
    let lock = File::create(folder.join(LOCK_FILE_NAME))?;
    // On a file system without locks, two windows that write at the same moment may lose one of their entries.
    let _ = lock.lock();

    let mut files = read(folder).ok_or_else(|| io::Error::other("another version of halfshade wrote it"))?;
    files.retain(|file| *file != shader);
    files.insert(0, shader);
    let list = StoredList {
        version: FORMAT_VERSION,
        files: files.iter().take(MAX_FILES).map(|file| StoredPath::new(file)).collect(),
    };
    private_file::write(&folder.join(FILE_NAME), &serde_json::to_vec_pretty(&list)?)
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::sync::mpsc;

    use super::*;

    fn create_shader(folder: &Path, name: impl AsRef<Path>) -> PathBuf {
        let path = absolute_path(&folder.join(name));
        fs::write(&path, "").unwrap();
        path
    }

    #[test]
    fn the_newest_file_comes_first_and_once_and_deleted_files_are_hidden() {
        let folder = tempfile::tempdir().unwrap();
        let [a, b, deleted] = ["a.glsl", "b.glsl", "deleted.glsl"].map(|name| create_shader(folder.path(), name));
        let data = folder.path().join("data");
        add(&data, &deleted).unwrap();
        fs::remove_file(deleted).unwrap();

        let mut recent = RecentFiles::new(Some(data.clone()));
        for shader in [a.clone(), b.clone(), data.join("../a.glsl")] {
            recent.add(shader);
        }
        let (sender, lists) = mpsc::channel();
        recent.list(move |files| sender.send(files).unwrap());
        assert_eq!(lists.recv().unwrap(), [a, b]);
    }

    #[test]
    fn windows_that_write_at_the_same_time_lose_nothing_and_the_list_is_bounded() {
        let folder = tempfile::tempdir().unwrap();
        let add_numbered = |number| add(folder.path(), &create_shader(folder.path(), format!("{number}.glsl")));
        std::thread::scope(|scope| {
            for number in 0..20 {
                scope.spawn(move || add_numbered(number).unwrap());
            }
        });
        assert_eq!(read(folder.path()).unwrap().len(), 20);
        for number in 20..60 {
            add_numbered(number).unwrap();
        }
        assert_eq!(read(folder.path()).unwrap().len(), MAX_FILES);
    }

    #[test]
    fn a_damaged_list_is_replaced_and_that_of_a_later_version_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let shader = create_shader(folder.path(), "a.glsl");
        let list = folder.path().join(FILE_NAME);
        let later = r#"{"version": 2, "files": {}}"#;
        fs::write(&list, later).unwrap();
        assert!(add(folder.path(), &shader).is_err());
        assert_eq!(fs::read_to_string(&list).unwrap(), later);

        fs::write(&list, r#"{"version": 1, "fi"#).unwrap();
        add(folder.path(), &shader).unwrap();
        assert_eq!(read(folder.path()), Some(vec![shader]));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn the_list_is_private_and_keeps_a_name_that_is_not_unicode() {
        use std::os::unix::ffi::OsStrExt;
        use std::os::unix::fs::PermissionsExt;

        let folder = tempfile::tempdir().unwrap();
        let shader = create_shader(folder.path(), std::ffi::OsStr::from_bytes(b"caf\xe9.glsl"));
        let data = folder.path().join("data");
        add(&data, &shader).unwrap();
        assert_eq!(read(&data), Some(vec![shader]));
        for path in [data.join(FILE_NAME), data] {
            assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o077, 0);
        }
    }
}
