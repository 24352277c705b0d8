//! Screenshots and recordings. Each is written by a thread of its own, which quitting waits for.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::thread::JoinHandle;
use std::time::Instant;

use super::App;
use crate::diagnostic::{Error, Result};
use crate::terminal;
use crate::viewer::Event;
use crate::viewer::painter::{Recorder, Recording, Screenshot, ScreenshotSize, surviving};

#[derive(Default)]
pub struct Captures {
    /// The screenshots that wait for a frame to start.
    pub wanted: Vec<ScreenshotSize>,
    /// Those that are of the frame in flight.
    pub due: Vec<ScreenshotSize>,
    /// The canvas of the recording in progress.
    pub recording: Option<[u32; 2]>,
    /// A recording that starts with the next frame.
    starting: Option<Recording>,
    /// The painter only borrows it, so that one that is held up cannot keep the film from ending.
    recorder: Option<Arc<Mutex<Recorder>>>,
    /// A recording that has been stopped, and still gets the frame in flight.
    ending: Option<Arc<Mutex<Recorder>>>,
    /// Each tells whether it has saved its file.
    writers: Vec<JoinHandle<bool>>,
    lost: usize,
}

impl Captures {
    /// Waits for all that are being written, and fails if any was lost since the window opened.
    pub fn finish(mut self) -> Result<()> {
        (self.recorder, self.ending) = (None, None);
        self.collect(|_| true);
        match self.lost {
            0 => Ok(()),
            1 => Err(Error::new("a capture was not saved whole")),
            many => Err(Error::new(format!("{many} captures were not saved whole"))),
        }
    }

    fn collect(&mut self, wanted: impl Fn(&JoinHandle<bool>) -> bool) {
        let outcomes = self
            .writers
            .extract_if(.., |writer| wanted(writer))
            .map(JoinHandle::join);
        self.lost += outcomes.filter(|outcome| !matches!(outcome, Ok(true))).count();
    }
}

impl App {
    /// Settles the captures that waited for the frame in flight, which has ended or is given up.
    pub(super) fn capture_shown(&mut self) {
        self.captures.ending = None;
        for size in std::mem::take(&mut self.captures.due) {
            let shown = self
                .shown
                .as_ref()
                .ok_or_else(|| Error::new("there is no picture to save yet"));
            match shown.and_then(|shown| {
                Screenshot {
                    size,
                    moment: self.player.moment_of(shown),
                }
                .prepare(shown, &self.loader.folder.reach(&self.options.shots))
            }) {
                Ok(write) => self.write_capture(write, Event::Saved),
                Err(refusal) => {
                    terminal::notice(&refusal);
                    self.on_saved(Err(refusal));
                }
            }
        }
    }

    /// Takes every screenshot of the picture as it stands, for when no new frame will come soon.
    pub(super) fn capture_now(&mut self) {
        self.captures.due.append(&mut self.captures.wanted);
        self.capture_shown();
    }

    fn write_capture(
        &mut self,
        write: impl FnOnce() -> Result<PathBuf> + Send + 'static,
        tell: impl FnOnce(Result<PathBuf>) -> Event + Send + 'static,
    ) {
        self.captures.collect(JoinHandle::is_finished);
        let mailbox = self.mailbox.clone();
        self.captures.writers.push(std::thread::spawn(move || {
            // Printed here and not by the event thread, which may have ended.
            let saved = surviving(write)
                .inspect(|path| terminal::written(path))
                .inspect_err(|error| terminal::notice(error));
            let is_saved = saved.is_ok();
            mailbox.post(tell(saved));
            is_saved
        }));
    }

    /// The recorder for a frame that is played, which starts if this is its first.
    pub(super) fn lend_recorder(&mut self) -> Weak<Mutex<Recorder>> {
        if let Some(recording) = self.captures.starting.take() {
            let (recorder, write) = Recorder::start(recording, &self.loader.folder.reach(&self.options.shots));
            let recorder = Arc::downgrade(self.captures.recorder.insert(Arc::new(Mutex::new(recorder))));
            self.write_capture(write, |outcome| Event::Recorded { recorder, outcome });
        }
        self.captures.recorder.as_ref().map(Arc::downgrade).unwrap_or_default()
    }

    pub(super) fn toggle_recording(&mut self) {
        if self.captures.recording.is_some() {
            let has_frames = self.captures.starting.is_none();
            self.overlay.notify(if has_frames {
                "finishing the recording..."
            } else {
                "no frame was played to record"
            });
            return self.stop_recording();
        }
        let Some(scene) = &self.player.scene else {
            return self.overlay.notify("there is no picture to record yet");
        };
        // Video needs even sides, and a film cannot follow the window.
        let size = self.canvas().map(|side| (side & !1).max(2));
        self.player.clock.set_stepping(true, Instant::now());
        let (shader, time, fps) = (scene.project().name().to_owned(), self.player.time(), self.options.fps);
        self.captures.recording = Some(size);
        self.captures.starting = Some(Recording {
            format: self.options.record_as,
            shader,
            time,
            size,
            fps,
        });
    }

    pub(super) fn stop_recording(&mut self) {
        (self.captures.recording, self.captures.starting) = (None, None);
        let recorder = self
            .captures
            .recorder
            .take()
            .filter(|_| self.player.in_flight().is_some());
        self.captures.ending = recorder.or(self.captures.ending.take());
        self.player.clock.set_stepping(false, Instant::now());
    }

    /// A film that ends while its recorder is still in use has failed.
    pub(super) fn on_recorded(&mut self, recorder: &Weak<Mutex<Recorder>>, outcome: Result<PathBuf>) {
        if self
            .captures
            .recorder
            .as_ref()
            .is_some_and(|current| Arc::downgrade(current).ptr_eq(recorder))
        {
            self.stop_recording();
        }
        self.on_saved(outcome);
    }

    pub(super) fn on_saved(&mut self, outcome: Result<PathBuf>) {
        self.looks_of = None;
        match outcome {
            Ok(path) => self.overlay.notify(format!("saved {}", path.display())),
            Err(error) => self.overlay.notify_of(&error),
        }
    }
}
