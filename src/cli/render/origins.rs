//! Prints the source lines at which a NaN or an infinity first arose, for `--view nan` with `--json` or with no output.

use serde_json::{Value, json};

use super::Render;
use crate::cli::error::{CommandError, CommandResult};
use crate::diagnostic::printable;
use crate::plan::measurements::NanOrigin;
use crate::project::inspection::View;
use crate::terminal;

/// The lines that made a NaN or an infinity in a frame before the one that was asked for.
struct EarlierFrame {
    number: u32,
    origins: Vec<NanOrigin>,
}

impl Render {
    /// Renders the selected frame, and prints the source lines that produced a NaN or an infinity, as text or as JSON.
    ///
    /// If the frame reads such a value from a buffer or from storage, the lines that produced one in the latest earlier
    /// frame are printed too. It is a usage error if the view is not `--view nan`.
    pub(super) fn print_nan_origins(&self) -> CommandResult {
        let inspection = self.debugging.inspection();
        if inspection.is_none_or(|inspection| inspection.view != View::Nan) {
            let message = if self.json {
                "--json needs --pixel or --view nan"
            } else {
                "this view needs -o OUT"
            };
            return Err(CommandError::Usage(message.into()));
        }

        let option = if self.json { "--json" } else { "--view nan with no -o" };
        let mut earlier = None;
        let mut renderer = self.render_for_measurement(option, |renderer, number| {
            let origins = renderer.measurements()?.origins;
            if origins.iter().any(|origin| !origin.only_propagates) {
                earlier = Some(EarlierFrame { number, origins });
            }
            Ok(())
        })?;
        let origins = renderer.measurements()?.origins;
        // The earlier frame is relevant only if this frame reads a NaN or an infinity that was left behind.
        if !origins.iter().any(|origin| origin.only_propagates) {
            earlier = None;
        }

        if self.json {
            print_as_json(&origins, earlier);
        } else {
            print_as_text(&origins, earlier);
        }
        Ok(())
    }
}

/// Prints the NaN origins of the selected frame, and those of the `earlier` frame, as one JSON object.
fn print_as_json(origins: &[NanOrigin], earlier: Option<EarlierFrame>) {
    let mut report = json!({ "origins": origins.iter().map(origin_as_json).collect::<Value>() });
    if let Some(frame) = earlier {
        let earlier_origins: Value = frame.origins.iter().map(origin_as_json).collect();
        report["earlier"] = json!({ "frame": frame.number, "origins": earlier_origins });
    }
    terminal::print_json(&report);
}

/// Prints one line for each NaN origin: first those of the `earlier` frame, and then those of the selected frame.
fn print_as_text(origins: &[NanOrigin], earlier: Option<EarlierFrame>) {
    if origins.is_empty() {
        terminal::print_notice("no NaN and no infinity arose in this frame");
    }
    if let Some(frame) = earlier {
        for origin in &frame.origins {
            let text = format!("{}; in frame {}", origin_as_text(origin), frame.number);
            terminal::print_result(printable(&text));
        }
    }
    for origin in origins {
        terminal::print_result(printable(&origin_as_text(origin)));
    }
}

/// Describes a line that produced a NaN or an infinity: its location, the operation, one pixel or compute invocation in
/// which that happened, and the number of those that were affected.
fn origin_as_text(origin: &NanOrigin) -> String {
    let example = match (origin.invocation, origin.pixel) {
        (Some([x, y, z]), _) => format!("in invocation {x},{y},{z}; invocations"),
        (None, [x, y]) => format!("at {x},{y}; pixels"),
    };
    format!(
        "{}: {} {example} in all: {}",
        origin.location, origin.operation, origin.pixel_count
    )
}

/// Returns the JSON for a line that produced a NaN or an infinity, with one affected pixel as an example.
fn origin_as_json(origin: &NanOrigin) -> Value {
    let mut entry = json!({
        "file": origin.location.file,
        "pass": origin.location.tab,
        "line": origin.location.line,
        "pixels": origin.pixel_count,
        "example": { "pass": origin.pass, "pixel": origin.pixel, "operation": origin.operation },
    });
    if let Some(invocation) = origin.invocation {
        entry["example"]["invocation"] = json!(invocation);
    }
    entry
}
