//! The messages that a `bench` worker process sends to its parent, as one line of JSON each.

use std::io::{self, Write};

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

/// A message from a worker to its parent. A worker sends `Ready` first, and then one result for each shader.
#[derive(Serialize, Deserialize)]
pub enum Report {
    /// The GPU is open, and the first shader's time limit starts now.
    Ready,
    Measured(Measurement),
    /// The shader could not be measured, for the reason in this message.
    Failed(String),
}

impl Report {
    /// Sends this report from a worker to its parent, on standard output.
    pub fn send(&self) {
        let line = serde_json::to_string(self).expect("a report is plain data");
        // If the parent has gone, standard input closes too, which ends this process.
        let _ = writeln!(io::stdout(), "{line}");
    }
}
