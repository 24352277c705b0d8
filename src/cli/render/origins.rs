//! `halfshade render --view nan`, with `--json` or with no output

use serde_json::json;

use super::Render;
use crate::cli::{Failure, Outcome};
use crate::diagnostic::printable;
use crate::plan::measurements::Origin;
use crate::project::inspection::View;
use crate::terminal;

impl Render {
    pub(super) fn print_origins(&self) -> Outcome {
        if self
            .inspecting
            .inspection()
            .is_none_or(|inspection| inspection.view != View::Nan)
        {
            let mistake = if self.json {
                "--json needs --pixel or --view nan"
            } else {
                "this view needs -o OUT"
            };
            return Err(Failure::Usage(mistake.into()));
        }
        let origins = self
            .measure(if self.json { "--json" } else { "--view nan with no -o" })?
            .measurements()?
            .origins;
        if !self.json {
            if origins.is_empty() {
                terminal::notice("no NaN and no infinity arose in this frame");
            }
            for Origin {
                spot,
                pixels,
                pixel: [x, y],
                operation,
                ..
            } in origins
            {
                terminal::result(printable(&format!(
                    "{spot}: {operation} at {x},{y}; pixels in all: {pixels}"
                )));
            }
            return Ok(());
        }
        let describe = |Origin {
                            spot,
                            pixels,
                            pass,
                            pixel,
                            operation,
                        }| {
            let example = json!({ "pass": pass, "pixel": pixel, "operation": operation });
            json!({ "file": spot.file, "pass": spot.tab, "line": spot.line, "pixels": pixels, "example": example })
        };
        terminal::json(&json!({ "origins": origins.into_iter().map(describe).collect::<Vec<_>>() }));
        Ok(())
    }
}
