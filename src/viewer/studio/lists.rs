//! The ranked lists of the NaN and Work tabs. They keep their order while the pointer is on them, so that an entry does
//! not move away just before a click.

use std::sync::Arc;

use super::widgets::file_name;
use crate::plan::measurements::{FunctionShare, LineShare, NanOrigin};
use crate::plan::trace::LineLocation;
use crate::viewer::render_thread::Readings;

/// How many entries of a list are shown.
pub const MAX_ENTRIES: usize = 40;

#[derive(Default)]
pub struct StableLists {
    /// The readings that the lists were made from.
    readings: Arc<Readings>,
    /// The lines where a NaN or an infinity starts.
    pub origins: Vec<NanOrigin>,
    pub functions: Vec<FunctionShare>,
    /// The user's own lines.
    pub lines: Vec<LineShare>,
}

impl StableLists {
    /// Takes the figures of `readings` if they are new. With `keeps_order`, entries stay in place and new ones go last.
    pub fn update(&mut self, readings: &Arc<Readings>, keeps_order: bool) {
        if Arc::ptr_eq(&self.readings, readings) {
            return;
        }
        let old = std::mem::replace(self, Self::of(readings));
        if keeps_order && old.readings.inspection == readings.inspection {
            let shown_lines = &old.lines[..old.lines.len().min(MAX_ENTRIES)];
            sort_like(&mut self.origins, &old.origins, |origin| &origin.location);
            sort_like(&mut self.functions, &old.functions, |function| &function.location);
            sort_like(&mut self.lines, shown_lines, |line| &line.location);
        }
    }

    fn of(readings: &Arc<Readings>) -> Self {
        let measured = &readings.measured;
        let lines = measured.lines.iter().filter(|line| !line.location.is_library);
        Self {
            readings: Arc::clone(readings),
            origins: measured.origins.clone(),
            functions: measured.functions.clone(),
            lines: lines.cloned().collect(),
        }
    }
}

/// Puts `entries` in the order that their lines have in `old_entries`. Those that are not there go last.
fn sort_like<T>(entries: &mut [T], old_entries: &[T], location_of: fn(&T) -> &LineLocation) {
    entries.sort_by_cached_key(|entry| {
        let old_position = old_entries
            .iter()
            .position(|old| location_of(old) == location_of(entry));
        old_position.unwrap_or(usize::MAX)
    });
}

/// Returns the words with which an entry names its line, such as "line 3 of fog.glsl".
pub fn describe_line(location: &LineLocation) -> String {
    format!("line {} of {}", location.line, file_name(location.source_name()))
}
