//! Prints the value of one pixel, or of a probed line at that pixel, for `--pixel`.

use std::slice;

use serde_json::{Value, json};

use super::Render;
use crate::cli::error::CommandResult;
use crate::plan::measurements::ProbeTrace;
use crate::plan::trace::{HitSelection, NOT_REACHED, ValueLayout};
use crate::project::inspection::View;
use crate::render::Region;
use crate::{Pixels, terminal};

impl Render {
    /// Renders the selected frame, and prints the value at `pixel` as text or as JSON. The value is the pixel's colour,
    /// its count in a heat map view, or the values of the line that `--probe` names.
    pub(super) fn print_pixel(&self, pixel: [u32; 2]) -> CommandResult {
        let mut renderer = self.render_for_measurement("--pixel", |_, _| Ok(()))?;
        let region = Region {
            corner: pixel,
            size: [1, 1],
        };
        let Pixels::Floats(rgba) = renderer.numbers(region)?.pixels else {
            unreachable!("a measurement is rendered to floats");
        };
        let trace = renderer.measurements()?.probe;
        let Some(inspected) = &renderer.scene().project.inspected else {
            unreachable!("a measurement always inspects its project");
        };

        let mut report = json!({ "pixel": pixel, "pass": inspected.shown_subject });
        match (&inspected.inspection.view, &trace) {
            (View::Cost | View::Work(_), _) => report["value"] = (rgba[0] as u32).into(),
            (View::Probe(line), Some(trace)) => {
                report["probe"] = line.to_string().into();
                report["value"] = probed_value(trace, &rgba);
                report["hits"] = trace.hit_count.into();
                report["hit"] = trace.picked_index.map(|index| index + 1).into();
                let values = trace
                    .runs
                    .iter()
                    .map(|rows| typed_value(&trace.layout, &mut rows.iter()));
                report["values"] = values.collect();
            }
            _ => report["value"] = json_numbers(&rgba),
        }

        if self.json {
            terminal::print_json(&report);
        } else if let Some(trace) = &trace {
            print_runs(trace, self.debugging.display_settings().hit);
        } else {
            terminal::print_result(plain_text(&report["value"]));
        }
        Ok(())
    }
}

/// Prints the value of each execution (run) of the probed line, one per line.
///
/// If the line is part of a ray march and `hit` selects the surface, the list ends with the run at the surface, and a
/// notice says if there were later runs.
fn print_runs(trace: &ProbeTrace, hit: HitSelection) {
    let surface_index = if hit == HitSelection::Surface && trace.has_march {
        trace.picked_index
    } else {
        None
    };
    for rows in trace.runs.iter().take(surface_index.unwrap_or(usize::MAX)) {
        print_value(&trace.layout, rows);
    }

    if let Some(index) = surface_index {
        print_value(&trace.layout, &trace.picked);
        let run_number = index + 1;
        if run_number < trace.hit_count {
            terminal::print_notice(format!(
                "the march ends with run {run_number} of {}; --hit last lists them all",
                trace.hit_count
            ));
        }
    }
}

/// Prints, as one line of text, a shader value that the GPU stored as `rows` of four floats.
fn print_value(layout: &ValueLayout, rows: &[[f32; 4]]) {
    let value = typed_value(layout, &mut rows.iter());
    terminal::print_result(plain_text(&value));
}

/// Returns the value of the run of the probed line that `--hit` selects, or null if that run never happened. `rgba` is
/// the pixel that the probe rendered.
fn probed_value(trace: &ProbeTrace, rgba: &[f32]) -> Value {
    if rgba[0] == NOT_REACHED {
        return Value::Null;
    }
    if trace.hit_count == 0 {
        // A cubemap pass records no trace, so all that is known is the one field that the pixel shows.
        let (_, field_layout) = trace.layout.fields()[trace.drawn_row];
        let (rows, _) = rgba.as_chunks();
        return typed_value(field_layout, &mut rows.iter());
    }
    typed_value(&trace.layout, &mut trace.picked.iter())
}

/// Rebuilds a shader value as JSON. The GPU stores it as `rows` of four floats, one row per scalar or vector, and
/// `layout` describes how those rows nest in matrices, arrays and structs.
fn typed_value(layout: &ValueLayout, rows: &mut slice::Iter<[f32; 4]>) -> Value {
    match layout {
        ValueLayout::Row { width, .. } => match rows.next() {
            Some(row) if *width == 1 => json_number(row[0]),
            Some(row) => json_numbers(&row[..*width]),
            None => Value::Null,
        },
        ValueLayout::List(items) => items.iter().map(|item| typed_value(item, rows)).collect(),
        ValueLayout::Record(fields) => fields
            .iter()
            .map(|(name, field)| (name.clone(), typed_value(field, rows)))
            .collect(),
    }
}

/// Converts `value` to JSON with only the digits that a 32-bit float has. JSON has no NaN or infinity, so those become
/// strings.
fn json_number(value: f32) -> Value {
    let text = value.to_string();
    match text.parse::<f64>() {
        Ok(number) if number.is_finite() => number.into(),
        _ => Value::String(text),
    }
}

fn json_numbers(values: &[f32]) -> Value {
    values.iter().copied().map(json_number).collect()
}

/// Formats `value` without JSON's punctuation, with spaces between its numbers.
fn plain_text(value: &Value) -> String {
    let json = value.to_string();
    json.replace(['[', ']', '{', '}', '"'], "").replace(',', " ")
}
