//! The audio that is ready to be added to an exported video.

use std::sync::Arc;

use crate::export::output::Output;
use crate::media::video::VideoFile;

/// The audio to add to an exported video.
pub enum ExportAudio {
    /// The shader's own audio, in a finished WAV file.
    Rendered(Output),
    /// The audio of the filter's inputs, which is already encoded for the output.
    Encoded(Output),
    /// The input whose audio tracks are copied unchanged.
    Copied(Arc<VideoFile>),
}
