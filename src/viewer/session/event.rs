//! What other threads report to the session.

use crate::diagnostic::Error;
use crate::viewer::active_shader::ShaderEvent;
use crate::viewer::capture::CaptureEvent;
use crate::viewer::event_sender::EventSender;
use crate::viewer::history::HistoryEvent;
use crate::viewer::open_shader::ShaderId;
use crate::viewer::playlist::{BlenderEvent, PlaylistEvent};

pub enum SessionEvent {
    /// An event for one open shader. It is dropped if that shader has been closed since.
    Shader(ShaderId, ShaderEvent),
    Playlist(PlaylistEvent),
    Capture(CaptureEvent),
    History(HistoryEvent),
    /// An event of the blender that mixes the two sides of a comparison.
    Comparison(BlenderEvent),
    /// The path probe has found out whether the compute path is the faster one.
    PathMeasured,
    /// A Sound pass has failed.
    AudioFailed(Error),
}

impl EventSender<SessionEvent> {
    /// Returns a sender whose events carry the id of one open shader.
    pub(super) fn for_shader(&self, shader: ShaderId) -> EventSender<ShaderEvent> {
        self.wrapping(move |event| SessionEvent::Shader(shader, event))
    }
}
