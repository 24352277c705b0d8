//! Shows a job's warnings and progress on stderr.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::diagnostic::Diagnostic;
use crate::export::job::Observer;
use crate::{Gpu, terminal};

/// The number of steps in the progress bar, which counts in integers.
const PROGRESS_STEPS: u64 = 1_000_000;

/// Prints what an export job reports.
///
/// The progress bar appears with the first report of progress, and only if stderr is a terminal. Clones share the bar,
/// which is cleared when the last of them is dropped.
#[derive(Clone)]
pub struct Console {
    progress_bar: ProgressBar,
}

impl Console {
    /// Creates a console whose progress bar shows the percentage done, the elapsed time and the time left.
    pub fn new() -> Self {
        let template = "{wide_bar} {percent:>3}%  {elapsed} so far, {eta} left";
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let progress_bar = ProgressBar::new(PROGRESS_STEPS)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        Self { progress_bar }
    }

    /// Hides the progress bar while `print` runs.
    pub fn suspend_progress(&self, print: impl FnOnce()) {
        self.progress_bar.suspend(print);
    }

    /// Removes the progress bar permanently.
    pub fn clear_progress(&self) {
        self.progress_bar.finish_and_clear();
    }
}

impl Observer for Console {
    fn gpu_opened(&self, gpu: &Gpu) {
        terminal::note_rejected_adapters(gpu);
    }

    fn warning(&self, warning: &Diagnostic) {
        self.suspend_progress(|| terminal::print_notice(warning));
    }

    fn progress(&self, fraction: f64) {
        self.progress_bar
            .set_position((fraction * PROGRESS_STEPS as f64) as u64);
    }
}
