//! Keeps, for the pinned pixel, the last value that each line of the user's stored, named, tested or returned.
//!
//! A line of a distance function keeps its value at the surface instead, unless the user has chosen the last run.

use naga::{Expression, Function, Handle, Span, Statement, TypeInner};

use super::rows::{self, Row};
use super::{Cursor, Instrumenter, source_name, surface};
use crate::plan::trace::{NOT_REACHED, TraceLayout, WatchedValue};
use crate::syntax::Language;

/// Of one value, and of all.
const MOST_ROWS: [usize; 2] = [8, 4096];

/// A value replaces the one that is kept unless that has a higher rank. A line that has not run has rank 0.
const RUN_RANK: &str = "fn run_rank() -> u32 { return 1u + u32(is_in_march && frame.probe.z != -1); }\n";

/// Each with its first row.
#[derive(Default)]
struct Watcher(Vec<(WatchedValue, usize)>);

pub(super) fn fit(shop: &mut Instrumenter, as_compute: bool) -> (Option<TraceLayout>, String) {
    surface::mark_distance_calls(shop);
    shop.glue += RUN_RANK;
    let mut watcher = Watcher::default();
    for &handle in shop.functions {
        shop.rewrite(handle, |shop, at, statement, span| {
            let mut watch = |shop: &mut Instrumenter, at: &mut Cursor, name: &str, value, span| {
                watcher.watch(shop, at, (name, span), value, &shop.type_of(handle, value));
            };
            let (mut made, mut stored) = (Vec::new(), None);
            match statement {
                Statement::Emit(ref range) => made.extend(range.clone()),
                Statement::Call { result, .. } => made.extend(result),
                Statement::Store { pointer, .. } if !is_zeroing(shop, &at.function.expressions[pointer], span) => {
                    stored = Some(pointer)
                }
                Statement::Return { value: Some(value) } => {
                    watch(
                        shop,
                        at,
                        "return",
                        value,
                        if span.is_defined() {
                            span
                        } else {
                            at.function.expressions.get_span(value)
                        },
                    );
                }
                Statement::If { condition, .. } => {
                    watch(shop, at, "if", condition, at.function.expressions.get_span(condition))
                }
                _ => {}
            }
            at.block.push(statement, span);
            for value in made {
                if let Some(name) = at.function.named_expressions.get(&value).cloned() {
                    watch(
                        shop,
                        at,
                        &format!("{name} ="),
                        value,
                        at.function.expressions.get_span(value),
                    );
                }
            }
            if let Some((name, pointer, ty)) = stored.and_then(|pointer| target(shop, handle, at.function, pointer)) {
                let value = at.evaluate(Expression::Load { pointer });
                watcher.watch(shop, at, (&format!("{name} ="), span), value, &ty);
            }
        });
    }
    let mut report = String::new();
    shop.glue += "struct Trace { is_drawn: u32, rows: array<vec4f> }\n";
    for row in 0..watcher.rows() {
        shop.glue += &format!("var<private> watched_{row}: vec4f; var<private> rank_{row}: u32;\n");
        report += &format!("trace.rows[{row}] = select(vec4f({NOT_REACHED:e}), watched_{row}, rank_{row} > 0u);");
    }
    // Only the pinned pixel's quad has to run. A compute shader's lanes may not leave before their neighbours.
    let others = if as_compute {
        ""
    } else {
        "if any(vec2i(pixel) >> vec2u(1u) != frame.probe.xy >> vec2u(1u)) { discard; }"
    };
    let run = format!("{others} hs_main(); if all(vec2i(pixel) == frame.probe.xy) {{ trace.is_drawn = 1u; {report} }}");
    (
        Some(TraceLayout::Values(
            watcher.0.into_iter().map(|(watched, _)| watched).collect(),
        )),
        run,
    )
}

/// GLSL's `out` parameters are set to zero at the place of their function's first word.
fn is_zeroing(shop: &Instrumenter, pointer: &Expression, span: Span) -> bool {
    let is_at_operator = shop
        .map
        .place(span)
        .is_some_and(|place| shop.sources.text(place).ends_with(['=', '+', '-', ')']));
    shop.pass.language() == Language::Glsl && matches!(pointer, Expression::FunctionArgument(_)) && !is_at_operator
}

/// What a store writes, if that is the user's: its name, its pointer and its type. A component stands for its vector.
fn target(
    shop: &Instrumenter,
    handle: Handle<Function>,
    function: &Function,
    mut pointer: Handle<Expression>,
) -> Option<(String, Handle<Expression>, TypeInner)> {
    let pointee = |pointer| {
        Some(
            shop.type_of(handle, pointer)
                .pointer_base_type()?
                .inner_with(&shop.module.types)
                .clone(),
        )
    };
    if let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } = function.expressions[pointer]
        && matches!(pointee(base)?, TypeInner::Vector { .. })
    {
        pointer = base;
    }
    let (mut path, mut inner) = (String::new(), pointer);
    let root = loop {
        let (base, step) = match function.expressions[inner] {
            Expression::LocalVariable(local) => break &function.local_variables[local].name,
            Expression::GlobalVariable(global) => break &shop.module.global_variables[global].name,
            Expression::FunctionArgument(index) => break &function.arguments[index as usize].name,
            Expression::Access { base, .. } => (base, "[…]".into()),
            Expression::AccessIndex { base, index } => match pointee(base)? {
                TypeInner::Struct { members, .. } => (base, format!(".{}", source_name(&members[index as usize].name))),
                _ => (base, format!("[{index}]")),
            },
            _ => return None,
        };
        (path, inner) = (step + &path, base);
    };
    // glslang's own variables have these names, or none.
    let is_users = root
        .as_ref()
        .is_some_and(|name| !["param", "indexable"].contains(&name.as_str()));
    let name =
        Some(source_name(root)).filter(|name| is_users && !name.starts_with("hs_") && !name.starts_with("phi_"))?;
    Some((format!("{name}{path}"), pointer, pointee(pointer)?))
}

impl Watcher {
    fn rows(&self) -> usize {
        self.0
            .last()
            .map_or(0, |(watched, first)| first + watched.layout.row_count())
    }

    fn watch(
        &mut self,
        shop: &mut Instrumenter,
        at: &mut Cursor,
        (name, span): (&str, Span),
        value: Handle<Expression>,
        ty: &TypeInner,
    ) {
        let Some(place) = shop
            .map
            .place(span)
            .filter(|place| !shop.sources.is_library(place.file))
        else {
            return;
        };
        let (spot, mut rows) = (shop.spot_at(place), Vec::new());
        let Some(layout) = rows::cut(shop, at, value, ty, &mut rows, MOST_ROWS[0]) else {
            return;
        };
        let watched = WatchedValue {
            location: spot,
            name: name.to_owned(),
            layout,
        };
        let first = match self.0.iter().find(|(known, _)| *known == watched) {
            Some((_, first)) => *first,
            None if self.rows() >= MOST_ROWS[1] => return,
            None => {
                let first = self.rows();
                self.0.push((watched, first));
                first
            }
        };
        for (row, Row { value, ty, color, .. }) in (first..).zip(rows) {
            let define = || {
                format!(
                    "(value: {ty}) {{
                        if !discarded && run_rank() >= rank_{row} {{ watched_{row} = {color}; rank_{row} = run_rank(); }}
                    }}"
                )
            };
            shop.call(
                at,
                &format!("watch_{row}_{}", ty.replace(['<', '>'], "_")),
                &[value],
                define,
            );
        }
    }
}
