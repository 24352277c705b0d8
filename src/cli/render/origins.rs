//! Prints the source lines at which a NaN or an infinity first arose, for `--view nan` with `--json` or with no output.

use serde_json::{Value, json};

use super::Render;
use crate::cli::{Failure, Outcome};
use crate::diagnostic::printable;
use crate::plan::measurements::Origin;
use crate::project::inspection::View;
use crate::terminal;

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
        let origins = self.render_for_measurement(option)?.measurements()?.origins;
        if self.json {
            let origins: Vec<Value> = origins.iter().map(origin_as_json).collect();
            terminal::json(&json!({ "origins": origins }));
        } else if origins.is_empty() {
            terminal::notice("no NaN and no infinity arose in this frame");
        } else {
            for origin in &origins {
                terminal::result(printable(&origin_as_text(origin)));
            }
        }
        Ok(())
    }
}

fn origin_as_text(origin: &Origin) -> String {
    let [x, y] = origin.pixel;
    format!(
        "{}: {} at {x},{y}; pixels in all: {}",
        origin.spot, origin.operation, origin.pixels
    )
}

fn origin_as_json(origin: &Origin) -> Value {
    json!({
        "file": origin.spot.file,
        "pass": origin.spot.tab,
        "line": origin.spot.line,
        "pixels": origin.pixels,
        "example": { "pass": origin.pass, "pixel": origin.pixel, "operation": origin.operation },
    })
}
