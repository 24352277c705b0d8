//! Reports when a file that the last load read or sought has changed, however it was saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::disk::Stamp;
use crate::syntax::files::Dependencies;

/// A save is several events within microseconds. This much quiet ends it.
const QUIET: Duration = Duration::from_micros(500);
/// A storm of saves must still show something.
const LONGEST_BATCH: Duration = Duration::from_millis(100);
/// Network drives and WSL send no events, so the files are also looked at this often.
const POLL: Duration = Duration::from_millis(400);

enum Message {
    Watch(Dependencies),
    Touched(Vec<PathBuf>),
}

#[derive(Clone)]
pub struct Watcher(Sender<Message>);

impl Watcher {
    /// `on_change` is told when the change was first seen.
    pub fn start(on_change: impl Fn(Instant) + Send + 'static) -> Self {
        let (sender, messages) = mpsc::channel();
        let events = sender.clone();
        let forward = move |event: notify::Result<notify::Event>| {
            let _ = events.send(Message::Touched(event.map(|event| event.paths).unwrap_or_default()));
        };
        // Without the mask our own reads would count as changes. Without a watcher at all, polling remains.
        let notify =
            RecommendedWatcher::new(forward, notify::Config::default().with_event_kinds(EventKindMask::CORE)).ok();
        let state = State {
            notify,
            files: Dependencies::new(),
            folders: BTreeSet::new(),
        };
        std::thread::spawn(move || state.run(&messages, on_change));
        Self(sender)
    }

    /// Replaces the set of files. One that has changed since its stamp was taken is reported at once.
    pub fn watch(&self, files: Dependencies) {
        let _ = self.0.send(Message::Watch(files));
    }
}

struct State {
    notify: Option<RecommendedWatcher>,
    files: Dependencies,
    folders: BTreeSet<PathBuf>,
}

impl State {
    fn run(mut self, messages: &Receiver<Message>, on_change: impl Fn(Instant)) {
        let mut due = Instant::now() + POLL;
        let mut batch_start = None;
        loop {
            match messages.recv_timeout(due.saturating_duration_since(Instant::now())) {
                Ok(Message::Watch(files)) => {
                    self.watch(files);
                    due = if batch_start.is_some() { due } else { Instant::now() };
                }
                Ok(Message::Touched(paths)) if paths.iter().any(|path| self.concerns(path)) => {
                    let now = Instant::now();
                    due = (now + QUIET).min(*batch_start.get_or_insert(now) + LONGEST_BATCH);
                }
                Ok(Message::Touched(_)) | Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            if Instant::now() >= due {
                // An event counts even if no stamp differs: two saves can fall within one tick of a file's clock.
                let differs = self.restamp();
                batch_start
                    .take()
                    .or(differs.then(Instant::now))
                    .into_iter()
                    .for_each(&on_change);
                due = Instant::now() + POLL;
            }
        }
    }

    /// Both a link and what it leads to.
    fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files
            .iter()
            .flat_map(|(path, stamp)| [Some(path.as_path()), stamp.real_path()])
            .flatten()
    }

    fn concerns(&self, touched: &Path) -> bool {
        self.paths().any(|path| path.starts_with(touched))
    }

    /// Folders are watched and not files, because many editors save by replacing the file.
    fn watch(&mut self, files: Dependencies) {
        self.files = files;
        let nearest_folder = |path: &Path| Some(path.ancestors().skip(1).find(|folder| folder.is_dir())?.to_owned());
        let folders: BTreeSet<_> = self.paths().filter_map(nearest_folder).collect();
        if let Some(notify) = &mut self.notify {
            self.folders
                .difference(&folders)
                .for_each(|folder| drop(notify.unwatch(folder)));
            // All are watched anew: one of the same name may have been deleted and made again.
            folders
                .iter()
                .for_each(|folder| drop(notify.watch(folder, RecursiveMode::NonRecursive)));
        }
        self.folders = folders;
    }

    /// Returns whether any file has changed.
    fn restamp(&mut self) -> bool {
        let renew = |(path, stamp): (&PathBuf, &mut Stamp)| std::mem::replace(stamp, Stamp::of(path)) != *stamp;
        self.files.iter_mut().map(renew).filter(|&changed| changed).count() > 0
    }
}
