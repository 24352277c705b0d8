//! `halfshade render --pixel`

use serde_json::{Value, json};

use super::Render;
use crate::cli::Outcome;
use crate::plan::gauge::{Layout, NEVER};
use crate::plan::measurements::Trace;
use crate::project::inspection::View;
use crate::render::Region;
use crate::{Pixels, terminal};

impl Render {
    pub(super) fn print_pixel(&self, pixel: [u32; 2]) -> Outcome {
        let mut renderer = self.measure("--pixel")?;
        let (picture, trace) = (
            renderer.numbers(Region {
                corner: pixel,
                size: [1; 2],
            })?,
            renderer.measurements()?.probe,
        );
        let (Pixels::Floats(value), Some(inspected)) = (picture.pixels, &renderer.scene().project.inspected) else {
            unreachable!("the project was inspected, and its numbers are floats")
        };

        let mut report = json!({ "pixel": pixel, "pass": inspected.shown });
        match (&inspected.inspection.view, trace) {
            (View::Cost | View::Work(_), _) => report["value"] = (value[0] as u32).into(),
            (
                View::Probe(line),
                Some(Trace {
                    layout,
                    hits,
                    picked,
                    runs,
                    drawn,
                }),
            ) => {
                let typed = |rows: &[[f32; 4]]| shaped(&layout, &mut rows.iter());
                report["probe"] = line.to_string().into();
                report["value"] = match value[..] {
                    [NEVER, ..] => Value::Null,
                    // A cubemap has no pinned pixel, and only the picture tells.
                    _ if hits == 0 => shaped(layout.fields()[drawn].1, &mut value.as_chunks().0.iter()),
                    _ => typed(&picked),
                };
                report["hits"] = hits.into();
                report["values"] = runs.iter().map(|run| typed(run)).collect();
            }
            _ => report["value"] = numbers(&value),
        }
        if self.json {
            terminal::json(&report);
        } else {
            let values = report["values"]
                .as_array()
                .map_or(std::slice::from_ref(&report["value"]), Vec::as_slice);
            values.iter().for_each(|value| {
                terminal::result(
                    value
                        .to_string()
                        .replace(['[', ']', '{', '}', '"'], "")
                        .replace(',', " "),
                )
            });
        }
        Ok(())
    }
}

/// With the digits of a 32-bit float and no more. JSON has no NaN or infinity, so those are strings.
fn number(value: f32) -> Value {
    let text = value.to_string();
    text.parse::<f64>()
        .ok()
        .filter(|number| number.is_finite())
        .map_or(Value::String(text), Value::from)
}

fn shaped(layout: &Layout, rows: &mut std::slice::Iter<[f32; 4]>) -> Value {
    match layout {
        Layout::Row { width: 1, .. } => rows.next().map(|row| number(row[0])).into(),
        Layout::Row { width, .. } => rows.next().map(|row| numbers(&row[..*width])).into(),
        Layout::List(items) => items.iter().map(|item| shaped(item, rows)).collect(),
        Layout::Record(fields) => fields
            .iter()
            .map(|(name, field)| (name.clone(), shaped(field, rows)))
            .collect(),
    }
}

fn numbers(values: &[f32]) -> Value {
    values.iter().copied().map(number).collect()
}
