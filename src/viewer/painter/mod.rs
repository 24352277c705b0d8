//! The thread that owns the renderer. It draws one frame for each request, and only frames that end well are seen.

mod easel;
mod mixer;
mod names;
mod pulse;
mod readings;
mod recorder;
mod resolution;
mod screenshot;
mod serving;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use self::easel::FrameRenderer;
pub use self::easel::Shown;
pub use self::mixer::{Mix, Mixer, load_transition};
pub use self::names::Names;
use self::pulse::Heartbeat;
pub use self::readings::{Query, Readings};
pub use self::recorder::{Recorder, Recording, RecordingFormat};
pub use self::screenshot::{Screenshot, ScreenshotSize};
use self::serving::Server;
use super::{Event, EventSender};
use crate::diagnostic::{Error, Result};
use crate::render::DisplaySettings;
use crate::{Frame, Gpu, Scene};

pub struct Request {
    /// The scene to change to first.
    pub scene: Option<Scene>,
    /// Frames to draw first, which are not shown.
    pub preroll: Vec<Frame>,
    pub frame: Frame,
    pub viewing: DisplaySettings,
    pub size: [u32; 2],
    /// Draws at full size, however long it takes.
    pub sharp: bool,
    pub kind: Kind,
    /// Whether it is a frame of the recording, if there is one.
    pub is_played: bool,
    /// It was made before the last one ended, and is void if that has failed.
    pub follows: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The frame after the last.
    Next,
    /// The last frame once more, from the buffers as they were before it.
    Again,
    /// A part of the way to another time. Only the last is shown.
    Replay { is_last: bool },
}

/// A frame that is on its way, with no verdict yet.
pub struct Sent {
    /// Whatever the GPU is given from now on finds the frame there, or the last good one if it fails.
    pub picture: wgpu::Texture,
    /// When to ask for the next frame. None if that has to wait for this one's end.
    pub follow_at: Option<Instant>,
}

#[derive(Clone)]
pub struct Painted {
    /// Its picture has been handed over in a [`Sent`].
    pub was_sent_ahead: bool,
    /// None if the frame is not to be shown.
    pub shown: Option<Shown>,
    /// The picture's share of the canvas's width.
    pub scale: f64,
    /// From the first submission to the end of the last.
    pub cost: Option<Duration>,
    pub pass_times: Option<Vec<Duration>>,
}

enum Command {
    Draw {
        request: Box<Request>,
        abandon: Arc<AtomicBool>,
        recorder: Weak<Mutex<Recorder>>,
    },
    Read(Query),
    /// The GPU has come to the end of the frame that was sent off with this number.
    Land(u64),
    Stop,
}

/// Tells a painter's answers from those of one that is fading out, or was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RenderThreadId(u64);

/// Dropping it does not wait for its thread, which ends once the driver lets it.
pub struct RenderThread {
    pub id: RenderThreadId,
    commands: Sender<Command>,
    abandon: Arc<AtomicBool>,
    pulse: Arc<Heartbeat>,
}

impl RenderThread {
    /// It draws on its scenes' device, and hands over pictures that are on `screen`.
    pub fn start(screen: &Gpu, fps: f64, mailbox: EventSender) -> Self {
        Self::start_with(screen, fps, move |event| mailbox.post(event))
    }

    fn start_with(screen: &Gpu, fps: f64, post: impl Fn(Event) + Send + 'static) -> Self {
        static STARTED: AtomicU64 = AtomicU64::new(0);
        let ((commands, queue), pulse) = (mpsc::channel(), Arc::<Heartbeat>::default());
        let (easel, id) = (
            FrameRenderer::new(screen, Arc::clone(&pulse), fps),
            RenderThreadId(STARTED.fetch_add(1, Ordering::Relaxed)),
        );
        let server = Server::new(easel, id, post, screen, commands.clone());
        std::thread::spawn(move || server.serve(&queue));
        Self {
            id,
            commands,
            abandon: Arc::default(),
            pulse,
        }
    }

    /// Ends in [`Event::Painted`], with None if the frame was abandoned. [`Event::Sent`] may come before that.
    pub fn draw(&mut self, request: Request, recorder: Weak<Mutex<Recorder>>) {
        self.abandon = Arc::default();
        self.pulse.beat();
        let abandon = Arc::clone(&self.abandon);
        let _ = self.commands.send(Command::Draw {
            request: Box::new(request),
            abandon,
            recorder,
        });
    }

    /// Ends in [`Event::Read`].
    pub fn read(&self, query: Query) {
        let _ = self.commands.send(Command::Read(query));
    }

    /// The frame in progress can no longer be abandoned.
    pub fn insist(&mut self) {
        self.abandon = Arc::default();
    }

    /// Gives up the frame in progress, if it is slow enough to be drawn in parts.
    pub fn abandon(&self) {
        self.abandon.store(true, Ordering::Relaxed);
    }

    /// When the frame in progress last got on.
    pub fn waiting_since(&self) -> Option<Instant> {
        self.pulse.last_beat()
    }
}

impl Drop for RenderThread {
    fn drop(&mut self) {
        self.pulse.dismiss();
        let _ = self.commands.send(Command::Stop);
    }
}

/// wgpu panics if the device is lost while it is being waited for, and the window must still get its answer.
pub fn surviving<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::new("the GPU stopped answering")))
}
