//! The probe: draws the value of one line, and records all of its runs at the pinned pixel.
//!
//! Before the shader was compiled, `compile::probe_edits` made the line copy its values into variables and call a
//! marker function. This file replaces each call to the marker with code that passes those variables to `probe.wgsl`.

use naga::{Expression, Statement};

use super::instrumenter::{Cursor, InstrumentOutput, Instrumenter};
use super::queries::source_name;
use super::rows::Flattener;
use super::surface;
use crate::compile::probe_edits::{HIT_FUNCTION, VALUE_PREFIX};
use crate::compile::probe_target::ProbeTarget;
use crate::diagnostic::{Result, unknown_name_message};
use crate::plan::trace::{TraceLayout, ValueLayout};
use crate::syntax::source::SourceSpan;

/// The most scalars and vectors of a probed value. A longer array is truncated.
const MAX_ROWS: usize = 256;

/// Makes the pass draw the value that `line` computes. If that is a struct, a matrix or an array, the part named
/// `field` is drawn, or else the first part. With `requires_march`, it is an error if the line does not run in a ray
/// march.
pub(super) fn instrument(
    instrumenter: &mut Instrumenter,
    line: SourceSpan,
    field: Option<&str>,
    requires_march: bool,
) -> Result<InstrumentOutput> {
    let code = &instrumenter.pass.code;
    let names = ProbeTarget::find(code, line)
        .map(|target| target.value_names(code))
        .unwrap_or_default();
    let functions = &instrumenter.module.functions;
    let marker = functions.fetch_if(|function| source_name(&function.name) == HIT_FUNCTION);
    let has_march = surface::mark_calls_leading_to(instrumenter, marker);
    if requires_march && !has_march {
        let message = "this line has no run at a surface, because it does not run in a ray march (a loop that moves a \
            point by a function's result); probe its first, last or nth run instead";
        return Err(instrumenter.sources.error(line, message));
    }

    let mut layout = None;
    for &handle in instrumenter.functions {
        instrumenter.rewrite_function(handle, |instrumenter, cursor, statement, span| {
            if matches!(statement, Statement::Call { function, .. } if Some(function) == marker) {
                layout = record_run(instrumenter, cursor, &names);
            } else {
                cursor.block.push(statement, span);
            }
        });
    }

    // There is no layout if the entry point never reaches the line.
    let layout = layout.unwrap_or(ValueLayout::SCALAR);
    let drawn_row = find_drawn_row(&layout, field).map_err(|message| instrumenter.sources.error(line, message))?;
    instrumenter.glue += &runtime_wgsl(&layout, drawn_row, has_march);
    Ok(InstrumentOutput {
        trace_layout: Some(TraceLayout::Probe {
            layout,
            drawn_row,
            has_march,
        }),
        entry_statements: "probe_start(pixel); hs_main(); hs_color = probe_result();".into(),
    })
}

/// Inserts code that records one run of the probed line: it passes each row of the probed variables to the glue, and
/// then counts the run. `names` has the display name of each variable. Returns the layout of the rows, if there are
/// any.
fn record_run(instrumenter: &mut Instrumenter, cursor: &mut Cursor, names: &[String]) -> Option<ValueLayout> {
    let mut flattener = Flattener::new(instrumenter.module, MAX_ROWS);
    let mut values = Vec::new();
    for (index, name) in names.iter().enumerate() {
        let locals = &cursor.function.local_variables;
        let Some(local) = locals.fetch_if(|local| local.name == Some(format!("{VALUE_PREFIX}{index}"))) else {
            continue;
        };
        let ty = &instrumenter.module.types[locals[local].ty].inner;
        let pointer = cursor.evaluate(Expression::LocalVariable(local));
        let value = cursor.evaluate(Expression::Load { pointer });
        if let Some(layout) = flattener.add(cursor, value, ty) {
            values.push((name.clone(), layout));
        }
    }

    for (index, row) in flattener.rows.into_iter().enumerate() {
        let arguments = [cursor.u32_literal(index), row.value];
        let define = || format!("(row: u32, value: {}) {{ probe_row(row, {}); }}", row.ty, row.color);
        instrumenter.call_glue(cursor, &format!("probe_{}", row.type_suffix()), &arguments, define);
    }
    instrumenter.call_glue(cursor, "probe_hit", &[], || "() { hits += u32(!discarded); }".into());

    if values.len() > 1 {
        Some(ValueLayout::Record(values))
    } else {
        values.pop().map(|(_, layout)| layout)
    }
}

/// Returns the index of the row named `field` in a probed value, or an error message if there is no such row. The index
/// is 0 if no field is given or if the value has only one row.
fn find_drawn_row(layout: &ValueLayout, field: Option<&str>) -> Result<usize, String> {
    let fields = layout.fields();
    match field {
        Some(wanted) if fields.len() > 1 => {
            let names = fields.iter().map(|(name, _)| name.as_str());
            let position = names.clone().position(|name| name == wanted);
            position.ok_or_else(|| unknown_name_message("field", wanted, names))
        }
        _ => Ok(0),
    }
}

/// Returns `probe.wgsl` with its placeholders replaced by the numbers for this probe.
fn runtime_wgsl(layout: &ValueLayout, drawn_row: usize, has_march: bool) -> String {
    let placeholders = [
        ("ROWS", layout.row_count()),
        ("DRAWN", drawn_row),
        ("RUNS", layout.max_runs()),
        ("HAS_MARCH", usize::from(has_march)),
    ];
    let mut text = include_str!("probe.wgsl").to_owned();
    for (name, number) in placeholders {
        text = text.replace(name, &format!("{number}u"));
    }
    text
}
