//! What the prefetcher's and the blender's threads report to the event thread.

use std::path::PathBuf;

use super::blender::BlenderEvent;
use crate::diagnostic::Error;
use crate::viewer::builder::BuiltScene;
use crate::viewer::jobs::JobId;

pub enum PlaylistEvent {
    Prefetched(JobId, Box<Prefetched>),
    /// The prefetcher has passed over a shader that does not work.
    Skipped {
        path: PathBuf,
        error: Error,
    },
    Blender(BlenderEvent),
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
