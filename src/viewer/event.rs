//! What other threads report to the event thread.

use std::sync::Arc;
use std::time::Instant;

use winit::event_loop::EventLoop;

use super::builder::{BuildOutcome, NumberEdit};
use super::capture::{CaptureEvent, Look};
use super::command::Command;
use super::jobs::JobId;
use super::open_shader::ShaderId;
use super::playlist::PlaylistEvent;
use super::render_thread::{FrameEvent, Readings};
use super::window::PresenterEvent;
use crate::diagnostic::Error;

pub enum Event {
    Command(Command),
    Session(SessionEvent),
    Presenter(PresenterEvent),
    /// Something is due, such as a timer or a message from OSC or MIDI.
    Wake,
}

pub enum SessionEvent {
    /// An event for one open shader. It is dropped if that shader has been closed since.
    Shader(ShaderId, ShaderEvent),
    Playlist(PlaylistEvent),
    Capture(CaptureEvent),
    /// The path probe has found out whether the compute path is the faster one.
    PathMeasured,
    /// A sound pass has failed.
    AudioFailed(Error),
}

pub enum ShaderEvent {
    /// A file of the shader was seen to change at this instant.
    FilesChanged(Instant),
    /// The text that a build is compiling differs from the scene only in these numbers.
    NumbersEdited(JobId, Vec<NumberEdit>),
    Built(JobId, Box<BuildOutcome>),
    Frame(JobId, FrameEvent),
    /// The answer to the studio's query, or None if there is no picture to read.
    Read(Option<Box<Readings>>),
    LooksFound(JobId, Vec<Look>),
}

/// Lets any thread send events to the event thread.
#[derive(Clone)]
pub struct EventSender(Arc<dyn Fn(Event) + Send + Sync>);

/// Sends events that carry the id of one open shader.
#[derive(Clone)]
pub struct ShaderEventSender {
    shader: ShaderId,
    events: EventSender,
}

impl EventSender {
    pub fn new(send: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self(Arc::new(send))
    }

    pub fn to_event_loop(event_loop: &EventLoop<Event>) -> Self {
        let proxy = event_loop.create_proxy();
        // Sending fails only after the window has closed, when nobody needs the event.
        Self::new(move |event| drop(proxy.send_event(event)))
    }

    pub fn send(&self, event: Event) {
        (self.0)(event);
    }

    pub fn send_to_session(&self, event: SessionEvent) {
        self.send(Event::Session(event));
    }

    pub fn for_shader(&self, shader: ShaderId) -> ShaderEventSender {
        ShaderEventSender {
            shader,
            events: self.clone(),
        }
    }
}

impl ShaderEventSender {
    pub fn send(&self, event: ShaderEvent) {
        self.events.send_to_session(SessionEvent::Shader(self.shader, event));
    }
}
