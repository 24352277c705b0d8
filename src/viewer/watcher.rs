//! Reports when a file that the last load read, or looked for, has changed.
//!
//! File system events make the report quick. The files are also polled, because some file systems send no events.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::disk::FileStamp;
use crate::syntax::files::Dependencies;
use crate::threads;

/// One save causes several events within microseconds. They are reported together once none has come for this long.
const DEBOUNCE: Duration = Duration::from_micros(500);
/// A change is reported at most this long after its first event, even if events keep coming.
const MAX_DEBOUNCE: Duration = Duration::from_millis(100);
/// How often the files are polled. Network drives and WSL send no events.
const POLL_INTERVAL: Duration = Duration::from_millis(400);

/// A message to the "file watcher" thread.
enum Message {
    /// Replaces the set of watched files.
    Watch(Dependencies),
    /// The system has reported an event for these paths, which may be any entries of a watched folder.
    FileEvent(Vec<PathBuf>),
    /// The last [`Watcher`] has been dropped. The channel cannot show that by disconnecting, because the thread's own
    /// system watcher holds a sender.
    Stop,
}

/// A handle to a thread that watches a set of files. Clones control the same thread.
///
/// Dropping the last clone ends the thread, and removes its watches from the system. The drop does not wait for that,
/// so a change that the thread has already seen may still be reported.
#[derive(Clone)]
pub struct Watcher {
    control: Arc<ThreadControl>,
}

/// The sender that all clones of a [`Watcher`] share. It stops the thread when it is dropped.
struct ThreadControl {
    sender: Sender<Message>,
}

impl Drop for ThreadControl {
    fn drop(&mut self) {
        let _ = self.sender.send(Message::Stop);
    }
}

impl Watcher {
    /// Starts a watcher with no files. Its thread calls `on_change` with the instant at which a change was first seen.
    pub fn start(on_change: impl Fn(Instant) + Send + 'static) -> Self {
        let (sender, messages) = mpsc::channel();
        let state = WatcherThread {
            system_watcher: create_system_watcher(sender.clone()),
            files: Dependencies::new(),
            folders: BTreeSet::new(),
        };
        threads::spawn("file watcher", move || state.run(&messages, on_change));
        Self {
            control: Arc::new(ThreadControl { sender }),
        }
    }

    /// Replaces the set of watched files. A file that has changed since its stamp was taken is reported at once.
    pub fn watch(&self, files: Dependencies) {
        let _ = self.control.sender.send(Message::Watch(files));
    }
}

/// Creates the operating system's watcher, which forwards its events to `sender`. Returns `None` if that fails,
/// in which case polling still finds every change.
fn create_system_watcher(sender: Sender<Message>) -> Option<RecommendedWatcher> {
    let forward_event = move |event: notify::Result<notify::Event>| {
        if let Ok(event) = event {
            let _ = sender.send(Message::FileEvent(event.paths));
        }
    };
    // The mask leaves out access events. Otherwise loading a file would count as changing it.
    let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
    RecommendedWatcher::new(forward_event, config).ok()
}

/// The state of the "file watcher" thread.
struct WatcherThread {
    system_watcher: Option<RecommendedWatcher>,
    /// The watched files, each with its stamp at the last check.
    files: Dependencies,
    /// The folders that `system_watcher` watches.
    folders: BTreeSet<PathBuf>,
}

impl WatcherThread {
    /// Reports changes until the last [`Watcher`] is dropped.
    fn run(mut self, messages: &Receiver<Message>, on_change: impl Fn(Instant)) {
        let mut next_check = Instant::now() + POLL_INTERVAL;
        // The time of the first event that has not been reported yet.
        let mut first_event: Option<Instant> = None;
        loop {
            let timeout = next_check.saturating_duration_since(Instant::now());
            match messages.recv_timeout(timeout) {
                Ok(Message::Watch(files)) => {
                    self.set_files(files);
                    if first_event.is_none() {
                        next_check = Instant::now();
                    }
                }
                Ok(Message::FileEvent(paths)) => {
                    if paths.iter().any(|path| self.is_affected_by(path)) {
                        let now = Instant::now();
                        let deadline = *first_event.get_or_insert(now) + MAX_DEBOUNCE;
                        next_check = deadline.min(now + DEBOUNCE);
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
            }

            if Instant::now() >= next_check {
                let has_new_stamp = self.refresh_stamps();
                // An event counts even if no stamp differs, because two saves can get the same modification time.
                if let Some(seen_at) = first_event.take() {
                    on_change(seen_at);
                } else if has_new_stamp {
                    on_change(Instant::now());
                }
                next_check = Instant::now() + POLL_INTERVAL;
            }
        }
    }

    /// Returns the path of each watched file, and also the path that it has once symbolic links are resolved.
    fn watched_paths(&self) -> impl Iterator<Item = &Path> {
        let given_paths = self.files.keys().map(PathBuf::as_path);
        let real_paths = self.files.values().filter_map(FileStamp::real_path);
        given_paths.chain(real_paths)
    }

    /// Whether `event_path` is a watched file, or a folder on the way to one.
    fn is_affected_by(&self, event_path: &Path) -> bool {
        self.watched_paths().any(|path| path.starts_with(event_path))
    }

    /// Replaces the watched files. The system watches their folders and not the files themselves, because many editors
    /// save by replacing the file.
    fn set_files(&mut self, files: Dependencies) {
        self.files = files;
        let folders: BTreeSet<PathBuf> = self.watched_paths().filter_map(nearest_existing_folder).collect();
        if let Some(system_watcher) = &mut self.system_watcher {
            for unused in self.folders.difference(&folders) {
                let _ = system_watcher.unwatch(unused);
            }
            // A folder that was already watched is watched again, since it may have been deleted and recreated.
            for folder in &folders {
                let _ = system_watcher.watch(folder, RecursiveMode::NonRecursive);
            }
        }
        self.folders = folders;
    }

    /// Takes a new stamp of every file, and returns whether any of them has changed.
    fn refresh_stamps(&mut self) -> bool {
        let mut has_changed = false;
        for (path, stamp) in &mut self.files {
            let current = FileStamp::for_path(path);
            if current != *stamp {
                *stamp = current;
                has_changed = true;
            }
        }
        has_changed
    }
}

/// Returns the folder that contains `file`, or its nearest ancestor if that folder does not exist yet.
fn nearest_existing_folder(file: &Path) -> Option<PathBuf> {
    let folder = file.ancestors().skip(1).find(|ancestor| ancestor.is_dir())?;
    Some(folder.to_owned())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const TIMEOUT: Duration = Duration::from_secs(60);

    /// Whether this process has an inotify watch on `folder`.
    #[cfg(target_os = "linux")]
    fn has_inotify_watch(folder: &Path) -> bool {
        let inode = std::os::unix::fs::MetadataExt::ino(&folder.metadata().unwrap());
        let inode_field = format!(" ino:{inode:x} ");
        fs::read_dir("/proc/self/fdinfo").unwrap().flatten().any(|descriptor| {
            let info = fs::read_to_string(descriptor.path()).unwrap_or_default();
            info.lines()
                .any(|line| line.starts_with("inotify") && line.contains(&inode_field))
        })
    }

    #[test]
    fn the_thread_and_its_watches_end_with_the_last_handle() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a.glsl");
        let (change_sender, changes) = mpsc::channel();
        let first = Watcher::start(move |seen_at| change_sender.send(seen_at).unwrap());
        let second = first.clone();

        drop(first);
        second.watch(Dependencies::from([(file.clone(), FileStamp::for_path(&file))]));
        fs::write(&file, "new").unwrap();
        changes.recv_timeout(TIMEOUT).expect("one handle is left");
        #[cfg(target_os = "linux")]
        assert!(has_inotify_watch(folder.path()));

        // The thread owns the callback, so the channel disconnects when the thread ends.
        drop(second);
        let ending = loop {
            if let Err(ending) = changes.recv_timeout(TIMEOUT) {
                break ending;
            }
        };
        assert_eq!(ending, RecvTimeoutError::Disconnected);

        #[cfg(target_os = "linux")]
        {
            let deadline = Instant::now() + TIMEOUT;
            while has_inotify_watch(folder.path()) {
                assert!(Instant::now() < deadline, "the folder is still watched");
                std::thread::sleep(Duration::from_millis(10));
            }
        }
    }
}
