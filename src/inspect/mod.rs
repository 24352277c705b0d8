//! Builds the debug views: a pass shown alone, its NaNs, its work, or the value of one line.
//!
//! A debug view is an ordinary project with extra passes, so the window and every export render it like any other
//! shader. Instrumented copies of the user's passes do the measuring, and a final pass turns their output into colours.
//!
//! Start with `Project::inspect` in `view.rs`. `subjects.rs` finds the pass that the user means, and `line_tracking.rs`
//! keeps a probe on its statement when the file is edited.

mod line_tracking;
mod subjects;
mod view;

use crate::plan::trace::LineLocation;
use crate::project::inspection::Instrument;
use crate::project::{Pass, Project, Role};

impl Project {
    /// Adds a before/after wipe to a filter: the input appears left of the wipe, and the filtered image right of it.
    /// A project that filters no input is returned unchanged.
    pub(crate) fn with_comparison_wipe(mut self) -> Self {
        let Some(original) = self.filter_state.original.clone() else {
            return self;
        };
        let Some(image) = self.passes.last_mut() else {
            return self;
        };
        image.instrument = Some(Instrument::Unclamped);
        let inputs = [image.output(), original];
        let wipe = Pass::generated(
            "wipe",
            Role::Image,
            include_str!("wipe.wgsl"),
            &inputs,
            &mut self.sources,
        );
        self.passes.push(wipe);
        self
    }

    /// Returns the trimmed source text of a line, or an empty string if the project has no such line.
    pub(crate) fn line_text(&self, location: &LineLocation) -> &str {
        let Some(file) = self.find_source_file(location.source_name()) else {
            return "";
        };
        let lines = self.sources.lines(file);
        match lines.get(location.line.wrapping_sub(1)) {
            Some(&line) => self.sources.text(line).trim(),
            None => "",
        }
    }
}
