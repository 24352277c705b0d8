//! Records, at the pinned pixel, the last value that each of the user's lines stored, named, tested or returned.
//!
//! A line in a distance function keeps its value at the surface instead, unless the user has chosen the last run.

use naga::{Expression, Function, Handle, Span, Statement, TypeInner};

use super::instrumenter::{Cursor, InstrumentOutput, Instrumenter};
use super::queries::source_name;
use super::rows::Flattener;
use super::surface;
use crate::plan::trace::{NOT_REACHED, TraceLayout, WatchedValue};
use crate::syntax::Language;

/// The most scalars and vectors that are recorded of one value.
const MAX_ROWS_PER_VALUE: usize = 8;
/// Once all values together have this many rows, no further values are recorded.
const MAX_ROWS: usize = 4096;

/// The WGSL for the rank of the current run of a line: 2 inside the first ray march, and otherwise 1. A new value
/// replaces the recorded one unless that has a higher rank. A line that has not run has rank 0.
const RUN_RANK: &str = "fn run_rank() -> u32 { return 1u + u32(is_in_march && frame.probe.z != -1); }\n";

/// The values that are recorded, in the order of their rows in the trace.
#[derive(Default)]
struct Watcher {
    values: Vec<WatchedValue>,
    /// The first row of each value in the trace.
    first_rows: Vec<usize>,
    row_count: usize,
}

/// An expression whose value is to be recorded.
struct Watch {
    /// The text that is shown before the value, such as `fog =`.
    label: String,
    /// The span that determines on which line the value is shown.
    span: Span,
    value: Handle<Expression>,
    ty: TypeInner,
}

/// The user's variable, or the part of one, that a store assigns to.
struct AssignedVariable {
    /// The variable as it is shown, such as `hit.normal`.
    name: String,
    pointer: Handle<Expression>,
    ty: TypeInner,
}

/// Makes the pass record the value of every line, and write those of the pinned pixel to the trace.
pub(super) fn instrument(instrumenter: &mut Instrumenter, as_compute: bool) -> InstrumentOutput {
    surface::mark_distance_calls(instrumenter);
    instrumenter.glue += RUN_RANK;
    let mut watcher = Watcher::default();
    for &handle in instrumenter.functions {
        instrumenter.rewrite_function(handle, |instrumenter, cursor, statement, span| {
            watcher.watch_statement(instrumenter, handle, cursor, statement, span);
        });
    }

    let mut write_rows = String::new();
    instrumenter.glue += "struct Trace { is_drawn: u32, rows: array<vec4f> }\n";
    for row in 0..watcher.row_count {
        instrumenter.glue += &format!("var<private> watched_{row}: vec4f; var<private> rank_{row}: u32;\n");
        write_rows += &format!("trace.rows[{row}] = select(vec4f({NOT_REACHED:e}), watched_{row}, rank_{row} > 0u);");
    }
    // Only the pinned pixel's quad has to run, but a compute invocation must not exit before its neighbours.
    let skip_other_quads = if as_compute {
        ""
    } else {
        "if any(vec2i(pixel) >> vec2u(1u) != frame.probe.xy >> vec2u(1u)) { discard; }"
    };
    InstrumentOutput {
        trace_layout: Some(TraceLayout::Values(watcher.values)),
        entry_statements: format!(
            "{skip_other_quads} hs_main();
            if all(vec2i(pixel) == frame.probe.xy) {{ trace.is_drawn = 1u; {write_rows} }}"
        ),
    }
}

impl Watcher {
    /// Pushes `statement` to the cursor, with code that records its values. A returned value or a condition is recorded
    /// before the statement, and a named expression or an assigned variable after it.
    fn watch_statement(
        &mut self,
        instrumenter: &mut Instrumenter,
        function: Handle<Function>,
        cursor: &mut Cursor,
        statement: Statement,
        span: Span,
    ) {
        if let Some(watch) = returned_or_tested_value(instrumenter, function, cursor.function, &statement, span) {
            self.watch(instrumenter, cursor, watch);
        }
        let computed_values = match statement {
            Statement::Emit(ref range) => range.clone().collect(),
            Statement::Call {
                result: Some(result), ..
            } => vec![result],
            _ => Vec::new(),
        };
        let assigned = match statement {
            Statement::Store { pointer, .. }
                if !is_generated_zeroing(instrumenter, &cursor.function.expressions[pointer], span) =>
            {
                assigned_variable(instrumenter, function, cursor.function, pointer)
            }
            _ => None,
        };
        cursor.block.push(statement, span);

        for value in computed_values {
            if let Some(name) = cursor.function.named_expressions.get(&value) {
                let watch = Watch {
                    label: format!("{name} ="),
                    span: cursor.function.expressions.get_span(value),
                    value,
                    ty: instrumenter.type_of(function, value),
                };
                self.watch(instrumenter, cursor, watch);
            }
        }
        if let Some(AssignedVariable { name, pointer, ty }) = assigned {
            let label = format!("{name} =");
            let value = cursor.evaluate(Expression::Load { pointer });
            self.watch(instrumenter, cursor, Watch { label, span, value, ty });
        }
    }

    /// Inserts code at `cursor` that copies each row of a value into its own private variable. Values in the shader
    /// library and in generated code are skipped.
    fn watch(&mut self, instrumenter: &mut Instrumenter, cursor: &mut Cursor, watch: Watch) {
        let Some(source_span) = instrumenter.map.place(watch.span) else {
            return;
        };
        if instrumenter.sources.is_library(source_span.file) {
            return;
        }
        let location = instrumenter.line_containing(source_span);
        let mut flattener = Flattener::new(instrumenter.module, MAX_ROWS_PER_VALUE);
        let Some(layout) = flattener.add(cursor, watch.value, &watch.ty) else {
            return;
        };
        let name = watch.label;
        let Some(first_row) = self.allocate_rows(WatchedValue { location, name, layout }) else {
            return;
        };

        for (index, row) in (first_row..).zip(flattener.rows) {
            let define = || {
                let record = format!("watched_{index} = {}; rank_{index} = run_rank();", row.color);
                format!(
                    "(value: {}) {{ if !discarded && run_rank() >= rank_{index} {{ {record} }} }}",
                    row.ty
                )
            };
            instrumenter.call_glue(
                cursor,
                &format!("watch_{index}_{}", row.type_suffix()),
                &[row.value],
                define,
            );
        }
    }

    /// Returns the first row of `value` in the trace, or None if the trace is full. Values with the same line, label
    /// and layout share their rows.
    fn allocate_rows(&mut self, value: WatchedValue) -> Option<usize> {
        if let Some(index) = self.values.iter().position(|known| *known == value) {
            return Some(self.first_rows[index]);
        }
        if self.row_count >= MAX_ROWS {
            return None;
        }
        let first_row = self.row_count;
        self.row_count += value.layout.row_count();
        self.first_rows.push(first_row);
        self.values.push(value);
        Some(first_row)
    }
}

/// Returns the value to record for a `return` or an `if`, or None for any other statement. `handle` is that of
/// `function`.
fn returned_or_tested_value(
    instrumenter: &Instrumenter,
    handle: Handle<Function>,
    function: &Function,
    statement: &Statement,
    span: Span,
) -> Option<Watch> {
    let (label, value, span) = match *statement {
        Statement::Return { value: Some(value) } if span.is_defined() => ("return", value, span),
        Statement::Return { value: Some(value) } => ("return", value, function.expressions.get_span(value)),
        Statement::If { condition, .. } => ("if", condition, function.expressions.get_span(condition)),
        _ => return None,
    };
    Some(Watch {
        label: label.into(),
        span,
        value,
        ty: instrumenter.type_of(handle, value),
    })
}

/// Returns whether a store is the one that halfshade generates to zero a GLSL `out` parameter. That store's span is the
/// first word of the function, whereas a store that the user wrote has the span of an operator or a closing
/// parenthesis.
fn is_generated_zeroing(instrumenter: &Instrumenter, pointer: &Expression, span: Span) -> bool {
    let source_text = instrumenter.map.place(span).map(|span| instrumenter.sources.text(span));
    let is_at_operator = source_text.is_some_and(|text| text.ends_with(['=', '+', '-', ')']));
    instrumenter.pass.language() == Language::Glsl
        && matches!(pointer, Expression::FunctionArgument(_))
        && !is_at_operator
}

/// Describes the variable that a store through `pointer` assigns to, or returns None if the user did not declare it. A
/// store to one component is described as a store to the whole vector. `handle` is that of `function`.
fn assigned_variable(
    instrumenter: &Instrumenter,
    handle: Handle<Function>,
    function: &Function,
    mut pointer: Handle<Expression>,
) -> Option<AssignedVariable> {
    let pointee_type = |pointer| {
        let base = instrumenter.type_of(handle, pointer).pointer_base_type()?;
        Some(base.inner_with(&instrumenter.module.types).clone())
    };
    if let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } = function.expressions[pointer]
        && matches!(pointee_type(base)?, TypeInner::Vector { .. })
    {
        pointer = base;
    }

    // Walk from the assigned part back to its variable, building a path such as `.lights[2]` from the right.
    let mut path = String::new();
    let mut current = pointer;
    let variable_name = loop {
        let (base, accessor) = match function.expressions[current] {
            Expression::LocalVariable(local) => break &function.local_variables[local].name,
            Expression::GlobalVariable(global) => break &instrumenter.module.global_variables[global].name,
            Expression::FunctionArgument(index) => break &function.arguments[index as usize].name,
            Expression::Access { base, .. } => (base, "[…]".into()),
            Expression::AccessIndex { base, index } => match pointee_type(base)? {
                TypeInner::Struct { members, .. } => (base, format!(".{}", source_name(&members[index as usize].name))),
                _ => (base, format!("[{index}]")),
            },
            _ => return None,
        };
        path.insert_str(0, &accessor);
        current = base;
    };

    if !is_user_variable(variable_name) {
        return None;
    }
    Some(AssignedVariable {
        name: format!("{}{path}", source_name(variable_name)),
        pointer,
        ty: pointee_type(pointer)?,
    })
}

/// Returns whether a variable with this name in the IR was declared by the user, and is not a temporary of glslang,
/// naga or halfshade.
fn is_user_variable(name: &Option<String>) -> bool {
    let is_glslang_temporary = matches!(name.as_deref(), None | Some("param" | "indexable"));
    let name = source_name(name);
    !is_glslang_temporary && !name.starts_with("hs_") && !name.starts_with("phi_")
}
