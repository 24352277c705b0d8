//! The window. Nothing here knows a shader language.
//!
//! The event thread only handles input and shows finished pictures. Watching, building and drawing each have their own
//! threads, which report to it with an [`Event`], so no shader can hold it up.

mod alarm;
mod app;
mod clock;
mod editor;
mod faults;
mod fonts;
mod keep_awake;
mod keys;
mod loader;
mod looks;
mod mouse;
mod overlay;
mod painter;
mod pasting;
mod player;
mod playlist;
mod rehearsal;
mod remote;
mod screen;
mod studio;
mod tempo;
mod theme;
mod timings;
mod tuning;
mod watcher;
mod working_folder;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Mutex, Weak};
use std::time::Instant;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use self::alarm::WakeTimer;
use self::app::App;
pub use self::editor::EditorState;
pub use self::painter::{RecordingFormat, load_transition};
pub use self::playlist::shaders_in;
use crate::diagnostic::{Error, Result};
use crate::export::FrameSnapshot;
use crate::interrupt;
use crate::project::inspection::Inspection;
use crate::project::parameters::Value;
use crate::render::{DisplaySettings, FaultInjection};
use crate::{LoadOptions, Project, SceneOptions};

#[derive(Clone, Default)]
pub struct Options {
    pub shader: PathBuf,
    pub load: LoadOptions,
    pub scene: SceneOptions,
    pub adapter: Option<String>,
    /// The canvas, if it does not follow the window.
    pub size: Option<[u32; 2]>,
    pub time: f64,
    pub fps: f64,
    pub mouse: Option<[f32; 2]>,
    pub date: Option<jiff::civil::DateTime>,
    pub shots: PathBuf,
    pub on_top: bool,
    pub paused: bool,
    pub sharp: bool,
    pub mute: bool,
    pub record_as: RecordingFormat,
    pub studio: bool,
    /// The moment to start at.
    pub like: Option<FrameSnapshot>,
    pub timings: bool,
    pub follows_editor: bool,
    pub inspection: Inspection,
    pub viewing: DisplaySettings,
    /// Nothing stands on the picture, and the studio has a window of its own.
    pub show: bool,
    pub fullscreen: bool,
    pub monitor: Option<u32>,
    /// It starts with `shader`.
    pub playlist: Vec<PathBuf>,
    /// The seconds for which each of those plays.
    pub every: Option<f64>,
    /// In seconds.
    pub fade: f64,
    /// With none, one shader cuts to the next.
    pub transition: Option<Project>,
    pub osc: Option<SocketAddr>,
    /// A part of the names of the MIDI ports to listen to.
    pub midi: Option<String>,
}

enum Event {
    FilesChanged(Instant),
    Built {
        build: u64,
        outcome: Box<Result<loader::Built>>,
    },
    /// The build in progress differs from the scene only in these parameters' defaults.
    NumbersEdited {
        build: u64,
        edits: Vec<(String, Value)>,
    },
    Looks(Vec<looks::Look>),
    Prepared {
        ticket: u64,
        prepared: Box<playlist::Prepared>,
    },
    Skipped {
        shader: PathBuf,
        error: Error,
    },
    Mixed {
        fade: Instant,
        outcome: Result<wgpu::Texture>,
    },
    /// Something is due, such as messages from OSC or MIDI that wait to be taken.
    Called,
    Sent {
        painter: painter::RenderThreadId,
        sent: painter::Sent,
    },
    Painted {
        painter: painter::RenderThreadId,
        outcome: Box<Result<Option<painter::Painted>>>,
    },
    Edited(EditorState),
    Read(Option<Box<painter::Readings>>),
    Saved(Result<PathBuf>),
    Recorded {
        recorder: Weak<Mutex<painter::Recorder>>,
        outcome: Result<PathBuf>,
    },
    SoundFailed(Error),
    /// Ctrl+C in the terminal, or a request to terminate.
    Interrupted,
}

/// Lets another thread report to the event thread.
#[derive(Clone)]
struct EventSender(EventLoopProxy<Event>);

impl EventSender {
    /// Nobody is listening once the window has closed, which is fine.
    fn post(&self, event: Event) {
        let _ = self.0.send_event(event);
    }
}

/// Opens the window, and returns when it has closed and its captures are written. A driver may still be compiling on
/// another thread, so end the process with [`interrupt::exit_with`].
pub fn run(options: Options) -> Result<()> {
    let no_display =
        |_| Error::new("cannot open a window: there is no display; `halfshade render SHADER -o out.png` needs none");
    let event_loop = EventLoop::with_user_event().build().map_err(no_display)?;
    let mailbox = EventSender(event_loop.create_proxy());
    if options.follows_editor {
        editor::follow(mailbox.clone());
    }
    let on_signal = mailbox.clone();
    interrupt::survive_file_size_limit();
    let mut was_interrupted = false;
    let _ = ctrlc::set_handler(move || {
        // The first waits for captures that are being written, which can take long.
        if std::mem::replace(&mut was_interrupted, true) {
            interrupt::exit_now(|| ());
        }
        on_signal.post(Event::Interrupted);
    });
    let mut handler = Handler::new(options, mailbox)?;
    event_loop
        .run_app(&mut handler)
        .map_err(|cause| Error::new(format!("the connection to the display broke: {cause}")))?;
    handler.outcome
}

struct Handler {
    options: Options,
    mailbox: EventSender,
    app: Option<App>,
    outcome: Result<()>,
    /// While a window is dragged or resized, Windows runs a loop of its own, which passes events on but has neither
    /// `about_to_wait` nor timers. So there every event starts what is due, and this brings one in time.
    alarm: Option<WakeTimer>,
    pretends_drag: bool,
}

impl Handler {
    fn new(options: Options, mailbox: EventSender) -> Result<Self> {
        let pretends_drag = FaultInjection::from_environment()?.is_dragged;
        let alarm = (cfg!(windows) || pretends_drag).then(|| WakeTimer::start(mailbox.clone()));
        Ok(Self {
            options,
            mailbox,
            app: None,
            outcome: Ok(()),
            alarm,
            pretends_drag,
        })
    }

    /// Starts what is due, and returns when to be called again if no event comes first.
    fn advance(&mut self, event_loop: &ActiveEventLoop) -> Option<Instant> {
        let mut due = None;
        self.with_app(event_loop, |app| {
            app.follow_desk(event_loop);
            due = app.advance();
            Ok(())
        });
        self.alarm.iter().for_each(|alarm| alarm.set(due));
        due
    }

    fn after_event(&mut self, event_loop: &ActiveEventLoop) {
        if self.alarm.is_some() {
            self.advance(event_loop);
        }
    }
    /// An error here is one that the window cannot outlive.
    fn with_app(&mut self, event_loop: &ActiveEventLoop, act: impl FnOnce(&mut App) -> Result<()>) {
        let Some(app) = self.app.as_mut().filter(|_| !event_loop.exiting()) else {
            return;
        };
        self.outcome = act(app);
        if self.outcome.is_err() || app.has_quit() {
            event_loop.exit();
        }
    }
}

impl ApplicationHandler<Event> for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.app.is_none() {
            match App::open(event_loop, self.options.clone(), self.mailbox.clone()) {
                Ok(app) => self.app = Some(app),
                Err(error) => {
                    self.outcome = Err(error);
                    event_loop.exit();
                }
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        self.with_app(event_loop, |app| app.on_window_event(window, &event));
        self.after_event(event_loop);
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, event: Event) {
        self.with_app(event_loop, |app| {
            app.on_event(event);
            Ok(())
        });
        self.after_event(event_loop);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if !self.pretends_drag {
            event_loop.set_control_flow(
                self.advance(event_loop)
                    .map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
            );
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(app) = self.app.take() {
            self.outcome = self.outcome.clone().and(app.close());
        }
    }
}
