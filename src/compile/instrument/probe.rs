//! Hands on the values that `compile::probe` has put into variables at a line.

use naga::{Expression, Statement};

use super::rows::{self, Row};
use super::{Instrumenter, source_name, surface};
use crate::compile::probe_edits::{HIT_FUNCTION, VALUE_PREFIX};
use crate::compile::probe_target::ProbeTarget;
use crate::diagnostic::{Result, unknown_name_message};
use crate::plan::trace::{TraceLayout, ValueLayout};
use crate::syntax::source::SourceSpan;

/// A longer array is cut short.
const MOST_ROWS: usize = 256;

/// The picture is the row named `field`, or the first.
pub(super) fn fit(
    shop: &mut Instrumenter,
    line: SourceSpan,
    field: Option<&str>,
    requires_march: bool,
) -> Result<(Option<TraceLayout>, String)> {
    let names = ProbeTarget::find(&shop.pass.code, line)
        .map(|probed| probed.value_names(&shop.pass.code))
        .unwrap_or_default();
    let hit = shop
        .module
        .functions
        .fetch_if(|function| source_name(&function.name) == HIT_FUNCTION);
    let has_march = surface::mark_calls_leading_to(shop, hit);
    if requires_march && !has_march {
        let message = "this line has no run at a surface: it is in no loop that moves a point by a function's result, \
            and no such loop calls it; probe its first, last or nth run";
        return Err(shop.sources.error(line, message));
    }
    let mut layout = None;
    for &handle in shop.functions {
        shop.rewrite(handle, |shop, at, statement, span| {
            if !matches!(statement, Statement::Call { function, .. } if Some(function) == hit) {
                return at.block.push(statement, span);
            }
            let (mut rows, mut values) = (Vec::new(), Vec::new());
            for (index, name) in names.iter().enumerate() {
                let locals = &at.function.local_variables;
                let Some(local) = locals.fetch_if(|local| local.name == Some(format!("{VALUE_PREFIX}{index}"))) else {
                    continue;
                };
                let (ty, pointer) = (
                    &shop.module.types[locals[local].ty].inner,
                    at.evaluate(Expression::LocalVariable(local)),
                );
                let value = at.evaluate(Expression::Load { pointer });
                values.extend(rows::cut(shop, at, value, ty, &mut rows, MOST_ROWS).map(|part| (name.clone(), part)));
            }
            for (index, Row { value, ty, color, .. }) in rows.into_iter().enumerate() {
                let (name, row) = (format!("probe_{}", ty.replace(['<', '>'], "_")), at.number(index));
                shop.call(at, &name, &[row, value], || {
                    format!("(row: u32, value: {ty}) {{ probe_row(row, {color}); }}")
                });
            }
            shop.call(at, "probe_hit", &[], || "() { hits += u32(!discarded); }".into());
            layout = if values.len() > 1 {
                Some(ValueLayout::Record(values))
            } else {
                values.pop().map(|(_, only)| only)
            };
        });
    }
    let is_reached = layout.is_some();
    let layout = layout.unwrap_or(ValueLayout::SCALAR);
    let fields = layout.fields();
    let find = |wanted| {
        let message = || unknown_name_message("field", wanted, fields.iter().map(|(name, _)| name.as_str()));
        fields
            .iter()
            .position(|(name, _)| name == wanted)
            .ok_or_else(|| shop.sources.error(line, message()))
    };
    let drawn = field.filter(|_| is_reached && fields.len() > 1).map_or(Ok(0), find)?;
    let settings = [
        ("ROWS", layout.row_count()),
        ("DRAWN", drawn),
        ("RUNS", layout.max_runs()),
        ("HAS_MARCH", usize::from(has_march)),
    ];
    let text = include_str!("probe.wgsl").to_owned();
    shop.glue += &settings
        .iter()
        .fold(text, |text, (name, number)| text.replace(name, &format!("{number}u")));
    Ok((
        Some(TraceLayout::Probe {
            layout,
            drawn_row: drawn,
            has_march,
        }),
        "probe_start(pixel); hs_main(); hs_color = probe_result();".into(),
    ))
}
