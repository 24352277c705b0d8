//! The interface through which a job reports warnings and progress to its caller.

use crate::Gpu;
use crate::diagnostic::Diagnostic;

/// Receives everything that the user should be told while a job runs.
pub trait Observer {
    /// Called once, when the GPU has been opened.
    fn gpu_opened(&self, gpu: &Gpu);
    /// Called for each warning about the shader or the options, before the first frame is rendered.
    fn warning(&self, warning: &Diagnostic);
    /// Called with the share of all the work that is done, from 0 to 1.
    fn progress(&self, share: f64);
}
