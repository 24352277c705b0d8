//! What the threads that work for one shader report to the event thread.

use crate::viewer::builder::BuildEvent;
use crate::viewer::capture::Look;
use crate::viewer::jobs::JobId;
use crate::viewer::render_thread::RenderEvent;

pub enum ShaderEvent {
    Build(BuildEvent),
    Render(RenderEvent),
    /// The search for the shader's screenshots has ended.
    LooksFound(JobId, Vec<Look>),
}
