//! Prints the source lines at which a NaN or an infinity first arose, for `--view nan` with `--json` or with no output.

use serde_json::{Value, json};

use super::Render;
use crate::cli::{Failure, Outcome};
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
    pub(super) fn print_nan_origins(&self) -> Outcome {
        let inspection = self.inspecting.inspection();
        if inspection.is_none_or(|inspection| inspection.view != View::Nan) {
            let message = if self.json {
                "--json needs --pixel or --view nan"
            } else {
                "this view needs -o OUT"
            };
            return Err(Failure::Usage(message.into()));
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
        // An earlier frame matters only if this one does nothing but read what that has left.
        if !origins.iter().any(|origin| origin.only_propagates) {
            earlier = None;
        }

        if self.json {
            let as_json = |origins: &[NanOrigin]| origins.iter().map(origin_as_json).collect::<Value>();
            let mut report = json!({ "origins": as_json(&origins) });
            if let Some(frame) = earlier {
                report["earlier"] = json!({ "frame": frame.number, "origins": as_json(&frame.origins) });
            }
            terminal::print_json(&report);
            return Ok(());
        }
        if origins.is_empty() {
            terminal::print_notice("no NaN and no infinity arose in this frame");
        }
        if let Some(frame) = earlier {
            for origin in &frame.origins {
                let text = format!("{}; in frame {}", origin_as_text(origin), frame.number);
                terminal::print_result(printable(&text));
            }
        }
        for origin in &origins {
            terminal::print_result(printable(&origin_as_text(origin)));
        }
        Ok(())
    }
}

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
