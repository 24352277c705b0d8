//! Routes winit's events, other threads' events and the user's commands to the windows and the session.

#[cfg(all(test, target_os = "linux"))]
mod tests;

use std::sync::Arc;
use std::time::Instant;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::Options;
use super::command::Command;
use super::editor::{Editor, EditorEvent};
use super::event_sender::EventSender;
use super::gpu_recovery::GpuRecovery;
use super::remote::Remote;
use super::session::{Session, SessionEvent};
use super::start_screen::{StartEvent, StartScreen};
use super::timers::{Timers, WakeTimer};
use super::window::{PresenterEvent, Windows};
use crate::diagnostic::Result;
use crate::render::injected_faults;

/// What another thread reports to the event thread.
pub enum Event {
    Command(Command),
    Session(SessionEvent),
    Presenter(PresenterEvent),
    Editor(EditorEvent),
    StartScreen(StartEvent),
    /// Something is due, such as a timer or a message from OSC or MIDI.
    Wake,
}

pub struct App {
    options: Arc<Options>,
    events: EventSender<Event>,
    launched_at: Instant,
    /// This is None until the event loop has started.
    running: Option<Running>,
    /// While a window is dragged or resized, Windows runs a loop of its own that passes events on, but has neither
    /// `about_to_wait` nor timers. So there every event is followed by an update, and this timer makes events.
    wake_timer: Option<WakeTimer>,
    /// The error that has ended the window, if one has.
    outcome: Result<()>,
}

struct Running {
    session: Session,
    windows: Windows,
    remote: Option<Remote>,
    recovery: GpuRecovery,
}

impl App {
    pub fn new(options: Options, events: EventSender<Event>, launched_at: Instant) -> Self {
        let needs_wake_timer = cfg!(windows) || injected_faults().is_dragged;
        Self {
            options: Arc::new(options),
            launched_at,
            running: None,
            wake_timer: needs_wake_timer.then(|| WakeTimer::start(events.wrapping(|()| Event::Wake))),
            outcome: Ok(()),
            events,
        }
    }

    pub fn into_outcome(self) -> Result<()> {
        self.outcome
    }

    fn start(&self, event_loop: &ActiveEventLoop) -> Result<Running> {
        let remote = Remote::start(&self.options, self.events.wrapping(|()| Event::Wake))?;
        let session_events = self.events.wrapping(Event::Session);
        let mut session = Session::new(Arc::clone(&self.options), session_events, self.launched_at);
        let presenter_events = self.events.wrapping(Event::Presenter);
        let options = Arc::clone(&self.options);
        let start_screen = StartScreen::new(Arc::clone(&options), self.events.wrapping(Event::StartScreen));
        let editor = Editor::new(Arc::clone(&options), self.events.wrapping(Event::Editor));
        let windows = Windows::open(
            event_loop,
            options,
            presenter_events,
            editor,
            start_screen,
            &mut session,
        )?;
        Ok(Running {
            session,
            windows,
            remote,
            recovery: GpuRecovery::default(),
        })
    }

    /// Runs `handle` unless the window is closing. An error from it is one that the window cannot outlive.
    fn dispatch(&mut self, event_loop: &ActiveEventLoop, handle: impl FnOnce(&mut Running, Instant) -> Result<()>) {
        let Some(running) = &mut self.running else { return };
        if event_loop.exiting() {
            return;
        }
        self.outcome = handle(running, Instant::now());
        if self.outcome.is_err() || running.session.has_quit() {
            event_loop.exit();
        }
    }

    /// Starts what is due, and returns when to do so again if no event comes first.
    fn update(&mut self, event_loop: &ActiveEventLoop) -> Option<Instant> {
        let mut timers = Timers::default();
        self.dispatch(event_loop, |running, now| {
            running.update(event_loop, &mut timers, now);
            Ok(())
        });
        let deadline = timers.next_deadline();
        if let Some(wake_timer) = &self.wake_timer {
            wake_timer.set(deadline);
        }
        deadline
    }

    fn after_event(&mut self, event_loop: &ActiveEventLoop) {
        if self.wake_timer.is_some() {
            self.update(event_loop);
        }
    }
}

impl Running {
    fn execute(&mut self, commands: impl IntoIterator<Item = Command>, now: Instant) {
        for command in commands {
            let for_session = match command {
                Command::Window(command) => self.windows.execute(command, &self.session, now),
                command => self.windows.intercept(command, now),
            };
            if let Some(command) = for_session {
                self.session.execute(command, now);
            }
        }
    }

    fn update(&mut self, event_loop: &ActiveEventLoop, timers: &mut Timers, now: Instant) {
        if let Some(remote) = &mut self.remote {
            let commands = remote.take_commands(timers, now);
            self.execute(commands, now);
        }
        let commands = self.windows.update_editor(&self.session, timers, now);
        self.execute(commands, now);
        self.recovery.update(&mut self.session, &mut self.windows, timers, now);
        let window_state = self.windows.state(&self.session, timers, now);
        self.session.update(window_state, timers, now);
        self.windows.update(event_loop, &mut self.session, timers, now);
    }
}

impl ApplicationHandler<Event> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.running.is_some() {
            return;
        }
        match self.start(event_loop) {
            Ok(running) => self.running = Some(running),
            Err(error) => {
                self.outcome = Err(error);
                event_loop.exit();
            }
        }
        self.after_event(event_loop);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        self.dispatch(event_loop, |running, now| {
            let commands = running.windows.on_window_event(window, &event, &running.session, now);
            running.execute(commands, now);
            Ok(())
        });
        self.after_event(event_loop);
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, event: Event) {
        self.dispatch(event_loop, |running, now| {
            match event {
                Event::Command(command) => running.execute([command], now),
                Event::Session(event) => running.session.on_event(event, now),
                Event::Presenter(event) => running.windows.on_presenter_event(event, &mut running.session, now)?,
                Event::Editor(event) => running.windows.on_editor_event(event, now),
                Event::StartScreen(event) => {
                    let command = running.windows.on_start_event(event);
                    running.execute(command, now);
                }
                Event::Wake => {}
            }
            Ok(())
        });
        self.after_event(event_loop);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if !injected_faults().is_dragged {
            let deadline = self.update(event_loop);
            event_loop.set_control_flow(deadline.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        let Some(Running { session, windows, .. }) = self.running.take() else {
            return;
        };
        windows.close();
        let closed = session.close(Instant::now());
        self.outcome = self.outcome.clone().and(closed);
    }
}
