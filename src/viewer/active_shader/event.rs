//! What the threads that work for one shader report to the event thread.

use super::supersampler::SupersampleEvent;
use crate::Scene;
use crate::viewer::builder::BuildEvent;
use crate::viewer::capture::Look;
use crate::viewer::jobs::JobId;
use crate::viewer::render_thread::RenderEvent;

pub enum ShaderEvent {
    Build(BuildEvent),
    /// A build with adaptive shading has ended. It has no scene if the shader cannot gain.
    AdaptiveBuilt(JobId, Option<Box<Scene>>),
    Render(RenderEvent),
    Supersample(JobId, SupersampleEvent),
    /// The search for the shader's screenshots has ended.
    LooksFound(JobId, Vec<Look>),
}
