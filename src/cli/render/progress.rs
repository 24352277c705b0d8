//! The progress bar, which shows only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const STEPS: u64 = 1_000_000;

/// It clears itself when the last clone is dropped.
#[derive(Clone)]
pub struct Progress(ProgressBar);

impl Progress {
    /// It shows nothing until the first report.
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {elapsed} so far, {eta} left");
        let bar = ProgressBar::new(STEPS).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    /// `share` is from 0 to 1.
    pub fn report(&self, share: f64) {
        self.0.set_position((share * STEPS as f64) as u64);
    }

    /// Takes the bar away while `print` runs.
    pub fn aside(&self, print: impl FnOnce()) {
        self.0.suspend(print);
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}
