//! What a `bench` worker process measures for one shader.

use serde::{Deserialize, Serialize};

/// The result of benchmarking one shader. The fields' names are the keys of `bench --json`.
#[derive(Serialize, Deserialize)]
pub struct Measurement {
    pub file: String,
    pub adapter: String,
    /// Whether the passes ran as fragment shaders or as compute shaders.
    pub path: String,
    /// Whether the image was shaded adaptively. Even if that was requested, it is not where it cannot gain.
    pub adaptive: bool,
    pub size: [u32; 2],
    /// The median time to render one frame.
    pub frame_ms: f64,
    /// The time to load the files and compile them to naga modules.
    pub compile_ms: f64,
    /// The time that wgpu and the driver take to create pipelines from the naga modules.
    pub pipeline_ms: f64,
}
