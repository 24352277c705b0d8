//! `halfshade render --view nan --json`

use serde_json::json;

use super::Render;
use crate::cli::{Failure, Outcome};
use crate::plan::measurements::Origin;
use crate::project::inspection::View;
use crate::terminal;

impl Render {
    pub(super) fn print_origins(&self) -> Outcome {
        if self.inspecting.inspection().is_none_or(|inspection| inspection.view != View::Nan) {
            return Err(Failure::Usage("--json needs --pixel or --view nan".into()));
        }
        let origins = self.measure("--json")?.executor.measurements()?.origins;
        let describe = |Origin { spot, pixels, pass, pixel, operation }| {
            let example = json!({ "pass": pass, "pixel": pixel, "operation": operation });
            json!({ "file": spot.file, "pass": spot.tab, "line": spot.line, "pixels": pixels, "example": example })
        };
        terminal::json(&json!({ "origins": origins.into_iter().map(describe).collect::<Vec<_>>() }));
        Ok(())
    }
}
