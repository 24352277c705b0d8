//! The thread that owns the renderer. It draws one frame for each request, and hands over only frames that ended well.

mod easel;
mod names;
mod readings;
mod recorder;
mod resolution;
mod screenshot;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use self::easel::Easel;
pub use self::readings::{Query, Readings};
use self::recorder::Recorder;
pub use self::recorder::{Recording, RecordingFormat};
pub use self::screenshot::Screenshot;
use super::gate::Gate;
use super::{Event, Mailbox, Options};
use crate::diagnostic::{Error, Result};
use crate::render::Dials;
use crate::{Frame, Gpu, Scene, terminal};

pub struct Request {
    /// The scene to change to first.
    pub scene: Option<Scene>,
    pub frame: Frame,
    pub dials: Dials,
    pub size: [u32; 2],
    /// Draws at full size, however long it takes.
    pub sharp: bool,
    pub kind: Kind,
    /// Whether it is a frame of the recording, if there is one.
    pub is_played: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The frame after the last.
    Next,
    /// The last frame once more, from the buffers as they were before it.
    Again,
    /// The frame, after `lead_up` earlier ones at its own pace. Only the last part of a replay is shown.
    Replay { lead_up: u32, is_last: bool },
}

pub struct Painted {
    /// None if the frame is not to be shown.
    pub picture: Option<wgpu::Texture>,
    /// The picture's share of the canvas's width.
    pub scale: f64,
    /// From the first submission to the end of the last.
    pub cost: Option<Duration>,
    pub pass_times: Option<Vec<Duration>>,
}

enum Command {
    Draw(Box<Request>, Arc<AtomicBool>),
    Read(Query),
    Screenshot(Screenshot),
    /// None ends the recording.
    Record(Option<Recording>),
}

pub struct Painter {
    commands: Sender<Command>,
    abandon: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

impl Painter {
    pub fn start(gpu: &Gpu, gate: &Gate, options: &Options, mailbox: Mailbox) -> Self {
        let (commands, queue) = mpsc::channel();
        let (easel, shots) = (Easel::new(gpu, gate, options.fps), options.shots.clone());
        Self { commands, abandon: Arc::default(), thread: thread::spawn(move || serve(easel, queue, &shots, &mailbox)) }
    }

    /// Ends in [`Event::Painted`], with None if the frame was abandoned.
    pub fn draw(&mut self, request: Request) {
        self.abandon = Arc::default();
        let _ = self.commands.send(Command::Draw(Box::new(request), Arc::clone(&self.abandon)));
    }

    /// Ends in [`Event::Read`].
    pub fn read(&self, query: Query) {
        let _ = self.commands.send(Command::Read(query));
    }

    /// Saves the picture of the last request, and ends in [`Event::Saved`]. That frame can no longer be abandoned.
    pub fn screenshot(&mut self, screenshot: Screenshot) {
        self.abandon = Arc::default();
        let _ = self.commands.send(Command::Screenshot(screenshot));
    }

    /// Starts a recording, which ends in [`Event::Recorded`], or with None finishes it.
    pub fn record(&self, recording: Option<Recording>) {
        let _ = self.commands.send(Command::Record(recording));
    }

    /// Gives up the frame in progress, if it is slow enough to be drawn in parts.
    pub fn abandon(&self) {
        self.abandon.store(true, Ordering::Relaxed);
    }

    /// Waits for the screenshots that were asked for, and finishes the recording.
    pub fn stop(self) {
        self.abandon();
        drop(self.commands);
        let _ = self.thread.join();
    }
}

fn serve(mut easel: Easel, queue: Receiver<Command>, shots: &std::path::Path, mailbox: &Mailbox) {
    // The scope ends only when every capture is written.
    thread::scope(|writers| {
        let mut recorder: Option<Recorder> = None;
        for command in queue {
            match command {
                Command::Draw(request, abandon) => {
                    let recorder = recorder.as_mut().filter(|_| request.is_played);
                    mailbox.post(Event::Painted(surviving(|| easel.draw(*request, &abandon, recorder))));
                }
                Command::Read(query) => mailbox.post(Event::Read(surviving(|| easel.read(&query)).ok().map(Box::new))),
                Command::Screenshot(screenshot) => {
                    let write = surviving(|| screenshot.prepare(&easel, shots));
                    writers.spawn(|| mailbox.post(Event::Saved(announced(write.and_then(surviving)))));
                }
                Command::Record(None) => recorder = None,
                Command::Record(Some(recording)) => {
                    let (new, write) = Recorder::start(recording, shots);
                    writers.spawn(|| mailbox.post(Event::Recorded(announced(surviving(write)))));
                    recorder = Some(new);
                }
            }
        }
    });
}

/// wgpu panics if the device is lost while it is being waited for, and the window must still get its answer.
fn surviving<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::new("the GPU stopped answering")))
}

/// Printed here and not by the event thread, which may have ended.
fn announced(saved: Result<PathBuf>) -> Result<PathBuf> {
    saved.inspect(|path| terminal::written(path)).inspect_err(|error| terminal::notice(error))
}
