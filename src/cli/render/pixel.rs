//! `halfshade render --pixel`

use serde_json::{Value, json};

use super::{Render, Sampling};
use crate::cli::{Failure, Outcome};
use crate::inspect::NEVER;
use crate::project::inspection::View;
use crate::render::Region;
use crate::{Pixels, Renderer, terminal};

impl Render {
    pub(super) fn print_pixel(&self, pixel @ [x, y]: [u32; 2]) -> Outcome {
        let span = self.timing.span(&self.drawing)?;
        let [width, height] = span.size;
        let Sampling { samples, shutter, accumulate, .. } = self.sampling;
        super::first_mistake([
            (x >= width || y >= height, &format!("the pixel {x},{y} is outside the canvas of {width}x{height}")),
            (span.frames.len() > 1, "--pixel reads one frame; pick it with --time"),
            (
                samples > 1 || shutter.is_some() || accumulate.is_some(),
                "--pixel reads one sample; leave out the sampling options",
            ),
            (self.output.as_deref().is_some_and(|output| output == "-"), "--pixel and -o - would share stdout"),
        ])
        .map_err(Failure::Usage)?;
        let (project, _) = self.project(&span, Some(self.inspecting.inspection().unwrap_or_default()), true)?;
        let mut renderer = Renderer::new(self.scene(project, true)?, span.size)?;
        renderer.executor.viewing = self.inspecting.viewing();
        let first = if renderer.scene().keeps_state() { 0 } else { span.frames.start };
        (first..span.frames.end).try_for_each(|number| renderer.draw(&span.frame(number)))?;
        let (picture, trace) = (renderer.numbers(Region { corner: pixel, size: [1; 2] })?, renderer.executor.trace()?);
        let (Pixels::Floats(value), Some(inspected)) = (picture.pixels, &renderer.scene().project.inspected) else {
            unreachable!("the project was inspected, and its numbers are floats")
        };

        let mut report = json!({ "pixel": pixel, "pass": inspected.shown });
        match &inspected.inspection.view {
            View::Plain | View::Nan => report["value"] = numbers(&value),
            View::Cost => report["value"] = (value[0] as u32).into(),
            View::Probe(line) => {
                let typed = |value: &[f32]| {
                    if trace.components == 1 { number(value[0]) } else { numbers(&value[..trace.components]) }
                };
                report["probe"] = line.to_string().into();
                report["value"] = if value[0] == NEVER { Value::Null } else { typed(&value) };
                report["hits"] = trace.hits.into();
                report["values"] = trace.values.iter().map(|value| typed(value)).collect();
            }
        }
        if self.json {
            terminal::json(&report);
        } else {
            let values = report["values"].as_array().map_or(std::slice::from_ref(&report["value"]), Vec::as_slice);
            values
                .iter()
                .for_each(|value| terminal::result(value.to_string().replace(['[', ']', '"'], "").replace(',', " ")));
        }
        Ok(())
    }
}

/// With the digits of a 32-bit float and no more. JSON has no NaN or infinity, so those are strings.
fn number(value: f32) -> Value {
    let text = value.to_string();
    text.parse::<f64>().ok().filter(|number| number.is_finite()).map_or(Value::String(text), Value::from)
}

fn numbers(values: &[f32]) -> Value {
    values.iter().copied().map(number).collect()
}
