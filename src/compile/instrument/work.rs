//! The profiler. It counts how often each block of straight-line code runs, and estimates what one run of it costs.
//!
//! It also sums the work that is done inside each call site, since one function can be cheap for one caller and
//! expensive for another. `costs.rs` has the cost of each operation, and `plan::measurements` turns the counts into
//! shares.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;

use naga::{Block, Expression, Function, Handle, Span, Statement};

use super::instrumenter::{Cursor, InstrumentOutput, Instrumenter};
use super::invariants::Invariants;
use super::queries::source_name;
use super::{costs, loop_counters};
use crate::compile::ir::{child_blocks, child_blocks_mut, for_each_statement};
use crate::plan::trace::{CallSite, LineCost, LineLocation, ProfiledFunction, TraceLayout, WorkCounters};

/// The fraction of its usual cost that is charged for a value which is the same for all pixels.
const INVARIANT_COST_FACTOR: f32 = 0.05;

struct Profiler<'a, 'b> {
    instrumenter: &'a mut Instrumenter<'b>,
    invariants: Invariants,
    counters: WorkCounters,
    /// The index in `counters.functions` of each function that the shader defines.
    function_indices: HashMap<Handle<Function>, usize>,
    /// The cost of one call of each function that halfshade generated. It is charged to the caller.
    generated_function_costs: HashMap<Handle<Function>, f32>,
    /// The expressions of the current function that only step or test a loop counter.
    counter_expressions: HashSet<Handle<Expression>>,
}

/// A function of the shader, as the syntax tree has it.
struct Definition {
    function: ProfiledFunction,
    /// Whether an importer generated the function to call an entry point. Its calls are then on no line of the shader.
    is_wrapper: bool,
}

/// The cost of one operation, in multiply-adds, and where the operation is.
struct OperationCost {
    span: Span,
    cost: f32,
}

/// Makes the pass count its work into the trace, and draw each pixel's work instead of its colour. With
/// `shown_function`, the image has only the work of the functions with that name.
pub(super) fn instrument(instrumenter: &mut Instrumenter, shown_function: Option<&str>) -> InstrumentOutput {
    instrumenter.glue += include_str!("work.wgsl");
    let functions = instrumenter.functions;
    let mut profiler = Profiler {
        invariants: Invariants::analyze(instrumenter.module, functions),
        instrumenter,
        counters: WorkCounters::default(),
        function_indices: HashMap::new(),
        generated_function_costs: HashMap::new(),
        counter_expressions: HashSet::new(),
    };
    for &handle in functions {
        profiler.instrument_function(handle);
    }

    let Profiler {
        instrumenter, counters, ..
    } = profiler;
    declare_counters(&counters, &mut instrumenter.glue);
    let entry_statements = entry_statements(&counters, shown_function, instrumenter.pass.dispatch.is_some());
    InstrumentOutput {
        trace_layout: Some(TraceLayout::Work(counters)),
        entry_statements,
    }
}

/// Appends the WGSL variables in which one pixel counts the runs of each block and the work inside each call site.
fn declare_counters(counters: &WorkCounters, glue: &mut String) {
    for index in 0..counters.blocks.len() {
        let _ = writeln!(glue, "var<private> runs_{index}: u32;");
    }
    for index in 0..counters.calls.len() {
        let _ = writeln!(glue, "var<private> outer_{index}: f32;");
        let _ = writeln!(glue, "var<private> spent_in_{index}: f32;");
    }
}

/// Returns the WGSL that runs the profiled shader for one pixel and makes the pixel's work its colour. If the pixel is
/// one of those that are sampled, its counts are also added to the trace. With `shown_function`, the colour has only
/// the work of the functions with that name.
fn entry_statements(counters: &WorkCounters, shown_function: Option<&str>, is_compute_pass: bool) -> String {
    let is_shown = |line: &&LineCost| shown_function.is_none_or(|name| name == counters.functions[line.function].name);
    let mut sum_work = String::new();
    let mut write_counts = String::new();
    for (index, line_costs) in counters.blocks.iter().enumerate() {
        let cost: f32 = line_costs.iter().filter(is_shown).map(|line| line.cost).sum();
        let _ = write!(sum_work, "work += {cost:?} * f32(runs_{index});");
        let _ = write!(write_counts, "add_count({index}u, runs_{index});");
    }
    for index in 0..counters.calls.len() {
        let counter = counters.blocks.len() + index;
        let _ = write!(write_counts, "add_work({counter}u, spent_in_{index});");
    }

    // A compute pass may have far more invocations than the canvas has pixels, or far fewer.
    let (position, extent) = if is_compute_pass {
        ("global_id", "frame.invocations.xyz")
    } else {
        ("vec3u(vec2u(pixel), 0u)", "vec3u(frame.size, 1u)")
    };
    format!(
        "hs_main(); var work = 0.0; {sum_work} hs_color = vec4f(vec3f(work), 1.0);
        if is_sample({position}, {extent}) {{ atomicStore(&trace.words[0], stride({extent})); {write_counts} }}"
    )
}

impl Profiler<'_, '_> {
    /// Inserts the profiler's counters into one function. A function that halfshade generated gets no block counters:
    /// its whole cost is estimated once, and charged to each caller.
    fn instrument_function(&mut self, handle: Handle<Function>) {
        let mut function = std::mem::take(&mut self.instrumenter.module.functions[handle]);
        let mut body = std::mem::take(&mut function.body);
        let definition = self.find_definition(&function);
        let has_lines = definition.as_ref().is_some_and(|definition| !definition.is_wrapper);
        self.counter_expressions.clear();
        if let Some(definition) = definition {
            self.function_indices.insert(handle, self.counters.functions.len());
            self.counters.functions.push(definition.function);
            self.find_counter_expressions(handle, &function, &body);
            self.insert_block_counters(handle, &mut function, &mut body);
        } else {
            let mut total = 0.0;
            for_each_statement(&body, &mut |statement, span| {
                let operations = self.statement_costs(handle, &function, statement, span);
                total += operations.iter().map(|operation| operation.cost).sum::<f32>();
            });
            self.generated_function_costs.insert(handle, total);
        }
        self.instrumenter.module.functions[handle] = Function { body, ..function };
        self.measure_calls(handle, has_lines);
    }

    /// Finds the definition of an IR function in the shader's source, to get its name and line. Among overloads, it is
    /// the one that contains the function's last expression. Returns None for a function that halfshade generated.
    fn find_definition(&mut self, function: &Function) -> Option<Definition> {
        let code = &self.instrumenter.pass.code;
        let ir_name = source_name(&function.name);
        let mut last_first = function.expressions.iter().rev();
        let inner_span =
            last_first.find_map(|(value, _)| self.instrumenter.map.place(function.expressions.get_span(value)));
        let overload = code.definitions(ir_name).find(|candidate| {
            let tokens = &code[candidate.tokens.clone()];
            tokens.iter().any(|token| Some(token.span) == inner_span)
        });
        let definition = overload.or_else(|| code.definitions(ir_name).next())?;

        let name_token = &code[definition.name];
        // An importer may have renamed the function, but the token still points to the original name.
        let name = if name_token.generated {
            self.instrumenter.sources.text(name_token.span)
        } else {
            ir_name
        };
        let tokens = &code[definition.tokens.clone()];
        Some(Definition {
            is_wrapper: tokens
                .iter()
                .all(|token| token.generated || token.span == name_token.span),
            function: ProfiledFunction {
                name: name.to_owned(),
                location: self
                    .instrumenter
                    .line_containing(name_token.expanded_at.unwrap_or(name_token.span)),
            },
        })
    }

    /// Collects the expressions that only step or test a loop counter, from all loops in `body`.
    fn find_counter_expressions(&mut self, handle: Handle<Function>, function: &Function, body: &Block) {
        let is_invariant = |value| self.invariants.contains(handle, value);
        for_each_statement(body, &mut |statement, _| {
            if matches!(statement, Statement::Loop { .. }) {
                let found = loop_counters::counter_expressions(function, body, statement, &is_invariant);
                self.counter_expressions.extend(found);
            }
        });
    }

    /// Returns the costs of the operations in a statement itself, not counting the statements nested in it.
    ///
    /// The exception is the stepping and testing of a loop's counter. That is charged to the loop statement, so that it
    /// counts once instead of once per iteration.
    fn statement_costs(
        &self,
        handle: Handle<Function>,
        function: &Function,
        statement: &Statement,
        span: Span,
    ) -> Vec<OperationCost> {
        let mut costs = Vec::new();
        if matches!(statement, Statement::Loop { .. }) {
            let mut pending: Vec<&Statement> = child_blocks(statement).into_iter().flatten().collect();
            while let Some(inner) = pending.pop() {
                if !matches!(inner, Statement::Loop { .. }) {
                    costs.extend(self.operation_costs(handle, function, inner, true));
                    pending.extend(child_blocks(inner).into_iter().flatten());
                }
            }
        } else {
            costs = self.operation_costs(handle, function, statement, false);
        }

        if let Statement::Call { function: callee, .. } = statement
            && let Some(&cost) = self.generated_function_costs.get(callee)
        {
            costs.push(OperationCost { span, cost });
        }
        costs
    }

    /// Returns the costs of the expressions that a statement evaluates, or of its branch if it is an `if` or a
    /// `switch`. With `for_loop_counters`, only the operations on loop counters are included, and otherwise only the
    /// others.
    fn operation_costs(
        &self,
        handle: Handle<Function>,
        function: &Function,
        statement: &Statement,
        for_loop_counters: bool,
    ) -> Vec<OperationCost> {
        let is_invariant = |value| self.invariants.contains(handle, value);
        let is_included = |value: &Handle<Expression>| self.counter_expressions.contains(value) == for_loop_counters;
        let mut costs = Vec::new();
        match *statement {
            Statement::Emit(ref range) => {
                for value in range.clone().filter(is_included) {
                    let expression = &function.expressions[value];
                    let cost = costs::expression_cost(self.instrumenter, handle, value, expression, is_invariant);
                    let factor = if is_invariant(value) {
                        INVARIANT_COST_FACTOR
                    } else {
                        1.0
                    };
                    costs.push(OperationCost {
                        span: function.expressions.get_span(value),
                        cost: factor * cost,
                    });
                }
            }
            Statement::If { condition, .. }
            | Statement::Switch {
                selector: condition, ..
            } if !is_invariant(condition) && is_included(&condition) => {
                costs.push(OperationCost {
                    span: function.expressions.get_span(condition),
                    cost: costs::BRANCH,
                });
            }
            _ => {}
        }
        costs
    }

    /// Splits `block` into sequences of statements that always run together, and inserts a run counter before each one
    /// that has a cost. A sequence ends after any statement that may jump away. Nested blocks are handled recursively.
    fn insert_block_counters(&mut self, handle: Handle<Function>, function: &mut Function, block: &mut Block) {
        let mut statements: Vec<_> = std::mem::take(block).span_into_iter().collect();
        for sequence in statements.split_inclusive_mut(|(statement, _)| may_jump_away(statement, false)) {
            let line_costs = self.costs_by_line(handle, function, sequence);
            if !line_costs.is_empty() {
                let index = self.counters.blocks.len();
                let cost: f32 = line_costs.iter().map(|line| line.cost).sum();
                let define = || {
                    format!("() {{ runs_{index} += u32(!discarded); call_work += select({cost:?}, 0.0, discarded); }}")
                };
                let cursor = &mut Cursor { function, block };
                self.instrumenter
                    .call_glue(cursor, &format!("count_{index}"), &[], define);
                self.counters.blocks.push(line_costs);
            }

            for (statement, span) in sequence {
                for child in child_blocks_mut(statement) {
                    self.insert_block_counters(handle, function, child);
                }
                // The `Break` is only a placeholder for the statement that is moved out.
                block.push(std::mem::replace(statement, Statement::Break), *span);
            }
        }
    }

    /// Returns what one run of a sequence of statements costs on each of its source lines. Operations that have no line
    /// are charged to the line on which the function is defined.
    fn costs_by_line(
        &mut self,
        handle: Handle<Function>,
        function: &Function,
        sequence: &[(Statement, Span)],
    ) -> Vec<LineCost> {
        let function_index = self.function_indices[&handle];
        let mut lines: BTreeMap<LineLocation, f32> = BTreeMap::new();
        for (statement, span) in sequence {
            for operation in self.statement_costs(handle, function, statement, *span) {
                if operation.cost > 0.0 {
                    let line = self.instrumenter.line_of(operation.span);
                    let line = line.unwrap_or_else(|| self.counters.functions[function_index].location.clone());
                    *lines.entry(line).or_default() += operation.cost;
                }
            }
        }
        let to_line_cost = |(location, cost)| LineCost {
            function: function_index,
            location,
            cost,
        };
        lines.into_iter().map(to_line_cost).collect()
    }

    /// Surrounds each call from this function to one of the shader's functions with code that sums the work inside the
    /// call. `has_lines` says that the calls are on lines of the user's source.
    ///
    /// Shaders cannot recurse, so each call site needs only one variable to save the work that came before it.
    fn measure_calls(&mut self, handle: Handle<Function>, has_lines: bool) {
        let function_indices = &self.function_indices;
        let calls = &mut self.counters.calls;
        let first_call = calls.len();
        self.instrumenter
            .rewrite_function(handle, |instrumenter, cursor, statement, span| {
                let callee = match &statement {
                    Statement::Call { function, .. } => function_indices.get(function),
                    _ => None,
                };
                let Some(&callee) = callee else {
                    cursor.block.push(statement, span);
                    return;
                };
                let site = CallSite {
                    caller: function_indices.get(&handle).copied(),
                    callee,
                    location: if has_lines { instrumenter.line_of(span) } else { None },
                };
                let index = match calls[first_call..].iter().position(|known| *known == site) {
                    Some(offset) => first_call + offset,
                    None => {
                        calls.push(site);
                        calls.len() - 1
                    }
                };

                instrumenter.call_glue(cursor, &format!("enter_call_{index}"), &[], || {
                    format!("() {{ outer_{index} = call_work; call_work = 0.0; }}")
                });
                cursor.block.push(statement, span);
                instrumenter.call_glue(cursor, &format!("leave_call_{index}"), &[], || {
                    format!("() {{ spent_in_{index} += call_work; call_work += outer_{index}; }}")
                });
            });
    }
}

/// Returns whether the code after `statement` may be skipped, because the statement is or contains a `return`,
/// `discard`, `break` or `continue`. The last two do not count inside a nested loop, which `is_in_inner_loop` tracks.
fn may_jump_away(statement: &Statement, is_in_inner_loop: bool) -> bool {
    match statement {
        Statement::Return { .. } | Statement::Kill => true,
        Statement::Break | Statement::Continue => !is_in_inner_loop,
        _ => {
            let is_in_inner_loop = is_in_inner_loop || matches!(statement, Statement::Loop { .. });
            let mut nested = child_blocks(statement).into_iter().flatten();
            nested.any(|inner| may_jump_away(inner, is_in_inner_loop))
        }
    }
}
