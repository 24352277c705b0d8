//! What the prefetcher's and the blender's threads report to the event thread.

use std::path::PathBuf;

use crate::Scene;
use crate::diagnostic::{Error, Result};
use crate::viewer::builder::BuiltScene;
use crate::viewer::jobs::JobId;
use crate::viewer::render_thread::RenderEvent;

pub enum PlaylistEvent {
    Prefetched(JobId, Box<Prefetched>),
    /// The prefetcher has passed over a shader that does not work.
    Skipped {
        path: PathBuf,
        error: Error,
    },
    TransitionBuilt(JobId, Box<Result<Scene>>),
    /// An answer from the render thread that runs the transition shader.
    Blend(RenderEvent),
}

/// The result of a search for the playlist's next shader.
pub enum Prefetched {
    Entry {
        index: usize,
        built: BuiltScene,
    },
    /// All other entries are broken.
    Nothing,
}
