//! Counts how often each stretch of straight code runs. With what its operations cost, that is a profile.
//!
//! It also sums the work that is done inside each call, since one function can be cheap for one caller and expensive
//! for another.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;

use naga::{Block, Expression, Function, Handle, Span, Statement};

use super::steady::Steady;
use super::{Cursor, Instrumenter, costs, loop_counters, source_name};
use crate::compile::ir::{child_blocks, child_blocks_mut, for_each_statement};
use crate::plan::trace::{CallSite, LineCost, LineLocation, ProfiledFunction, TraceLayout, WorkCounters};

/// The share of its cost that a steady value keeps.
const STEADY_SHARE: f32 = 0.05;

struct Profiler<'a, 'b> {
    shop: &'a mut Instrumenter<'b>,
    steady: Steady,
    counters: WorkCounters,
    /// The index in `counters` of each function of the shader's.
    indices: HashMap<Handle<Function>, usize>,
    /// What a call costs of each function of ours, which its caller pays.
    own_functions: HashMap<Handle<Function>, f32>,
    /// The expressions of the current function that only count the rounds of a loop.
    counting: HashSet<Handle<Expression>>,
}

/// A function of the shader's, as the syntax tree has it.
struct Definition {
    function: ProfiledFunction,
    /// Whether an importer wrote it to call an entry point. Its calls are on no line of the shader's.
    is_wrapper: bool,
}

/// The picture is the work of the functions named `shown`, or of all.
pub(super) fn fit(shop: &mut Instrumenter, shown: Option<&str>) -> (Option<TraceLayout>, String) {
    shop.glue += include_str!("work.wgsl");
    let handles = shop.functions;
    let mut profiler = Profiler {
        steady: Steady::of(shop.module, handles),
        shop,
        counters: WorkCounters::default(),
        indices: HashMap::new(),
        own_functions: HashMap::new(),
        counting: HashSet::new(),
    };
    for &handle in handles {
        profiler.instrument(handle);
    }

    let Profiler { shop, counters, .. } = profiler;
    let mut sum = String::new();
    let mut report = String::new();
    for (index, charges) in counters.blocks.iter().enumerate() {
        let is_shown = |charge: &&LineCost| shown.is_none_or(|name| name == counters.functions[charge.function].name);
        let cost: f32 = charges.iter().filter(is_shown).map(|charge| charge.cost).sum();
        let _ = writeln!(shop.glue, "var<private> runs_{index}: u32;");
        let _ = write!(sum, "work += {cost:?} * f32(runs_{index});");
        let _ = write!(report, "add_count({index}u, runs_{index});");
    }
    for index in 0..counters.calls.len() {
        let counter = counters.blocks.len() + index;
        let _ = writeln!(shop.glue, "var<private> outer_{index}: f32;");
        let _ = writeln!(shop.glue, "var<private> spent_in_{index}: f32;");
        let _ = write!(report, "add_work({counter}u, spent_in_{index});");
    }
    // A compute pass may have far more invocations than the canvas has pixels, or far fewer.
    let (position, extent) = if shop.pass.dispatch.is_some() {
        ("global_id", "frame.invocations.xyz")
    } else {
        ("vec3u(vec2u(pixel), 0u)", "vec3u(frame.size, 1u)")
    };
    let run = format!(
        "hs_main(); var work = 0.0; {sum} hs_color = vec4f(vec3f(work), 1.0);
        if is_sample({position}, {extent}) {{ atomicStore(&trace.words[0], stride({extent})); {report} }}"
    );
    (Some(TraceLayout::Work(counters)), run)
}

impl Profiler<'_, '_> {
    fn instrument(&mut self, handle: Handle<Function>) {
        let mut function = std::mem::take(&mut self.shop.module.functions[handle]);
        let mut body = std::mem::take(&mut function.body);
        let definition = self.definition_of(&function);
        let has_lines = definition.as_ref().is_some_and(|definition| !definition.is_wrapper);
        self.counting.clear();
        if let Some(definition) = definition {
            self.indices.insert(handle, self.counters.functions.len());
            self.counters.functions.push(definition.function);
            self.find_counting(handle, &function, &body);
            self.count(handle, &mut function, &mut body);
        } else {
            let mut total = 0.0;
            for_each_statement(&body, &mut |statement, span| {
                let costs = self.costs(handle, &function, statement, span);
                total += costs.iter().map(|(_, cost)| cost).sum::<f32>();
            });
            self.own_functions.insert(handle, total);
        }
        self.shop.module.functions[handle] = Function { body, ..function };
        self.measure_calls(handle, has_lines);
    }

    /// Returns None for a function of ours.
    fn definition_of(&mut self, function: &Function) -> Option<Definition> {
        let code = &self.shop.pass.code;
        let name = source_name(&function.name);
        let handles = function.expressions.iter().rev().map(|(one, _)| one);
        let mut places = handles.filter_map(|one| self.shop.map.place(function.expressions.get_span(one)));
        let inside = places.next();
        let overload = code
            .definitions(name)
            .find(|one| code[one.tokens.clone()].iter().any(|token| Some(token.span) == inside));
        let definition = overload.or_else(|| code.definitions(name).next())?;
        let token = &code[definition.name];
        // An importer may have given it another name.
        let name = if token.generated {
            self.shop.sources.text(token.span)
        } else {
            name
        };
        let tokens = &code[definition.tokens.clone()];
        Some(Definition {
            is_wrapper: tokens.iter().all(|one| one.generated || one.span == token.span),
            function: ProfiledFunction {
                name: name.to_owned(),
                location: self.shop.spot_at(token.expanded_at.unwrap_or(token.span)),
            },
        })
    }

    fn find_counting(&mut self, handle: Handle<Function>, function: &Function, body: &Block) {
        let is_steady = |one| self.steady.has(handle, one);
        for_each_statement(body, &mut |statement, _| {
            if matches!(statement, Statement::Loop { .. }) {
                let counting = loop_counters::counting_in(function, body, statement, &is_steady);
                self.counting.extend(counting);
            }
        });
    }

    /// Returns the costs of the statement itself, and not of the statements in it. The counting of a loop's rounds is
    /// paid once, by the loop.
    fn costs(
        &self,
        handle: Handle<Function>,
        function: &Function,
        statement: &Statement,
        span: Span,
    ) -> Vec<(Span, f32)> {
        let mut costs = Vec::new();
        if !matches!(statement, Statement::Loop { .. }) {
            self.add_costs(handle, function, statement, false, &mut costs);
        } else {
            let mut pending: Vec<&Statement> = child_blocks(statement).into_iter().flatten().collect();
            while let Some(inner) = pending.pop() {
                if !matches!(inner, Statement::Loop { .. }) {
                    self.add_costs(handle, function, inner, true, &mut costs);
                    pending.extend(child_blocks(inner).into_iter().flatten());
                }
            }
        }
        if let Statement::Call { function: callee, .. } = statement {
            costs.extend(self.own_functions.get(callee).map(|&cost| (span, cost)));
        }
        costs
    }

    /// Adds the costs of a statement's expressions and of its branch: those that count a loop's rounds, or the others.
    fn add_costs(
        &self,
        handle: Handle<Function>,
        function: &Function,
        statement: &Statement,
        of_counting: bool,
        costs: &mut Vec<(Span, f32)>,
    ) {
        let is_steady = |one| self.steady.has(handle, one);
        let is_wanted = |one: &Handle<Expression>| self.counting.contains(one) == of_counting;
        match *statement {
            Statement::Emit(ref range) => {
                for one in range.clone().filter(is_wanted) {
                    let cost = costs::of(self.shop, handle, (one, &function.expressions[one]), is_steady);
                    let share = if is_steady(one) { STEADY_SHARE } else { 1.0 };
                    costs.push((function.expressions.get_span(one), share * cost));
                }
            }
            Statement::If { condition, .. }
            | Statement::Switch {
                selector: condition, ..
            } if !is_steady(condition) && is_wanted(&condition) => {
                costs.push((function.expressions.get_span(condition), costs::BRANCH));
            }
            _ => {}
        }
    }

    /// Puts a counter before each stretch of `block`. A stretch ends with a statement that may not reach its own end.
    fn count(&mut self, handle: Handle<Function>, function: &mut Function, block: &mut Block) {
        let mut statements: Vec<_> = std::mem::take(block).span_into_iter().collect();
        for stretch in statements.split_inclusive_mut(|(statement, _)| may_leave(statement, false)) {
            let charges = self.charges(handle, function, stretch);
            if !charges.is_empty() {
                let index = self.counters.blocks.len();
                let cost: f32 = charges.iter().map(|charge| charge.cost).sum();
                let define = || {
                    format!("() {{ runs_{index} += u32(!discarded); call_work += select({cost:?}, 0.0, discarded); }}")
                };
                let at = &mut Cursor { function, block };
                self.shop.call(at, &format!("count_{index}"), &[], define);
                self.counters.blocks.push(charges);
            }
            for (statement, span) in stretch {
                for child in child_blocks_mut(statement) {
                    self.count(handle, function, child);
                }
                block.push(std::mem::replace(statement, Statement::Break), *span);
            }
        }
    }

    /// Returns what one run of a stretch costs on each of its lines.
    fn charges(
        &mut self,
        handle: Handle<Function>,
        function: &Function,
        stretch: &[(Statement, Span)],
    ) -> Vec<LineCost> {
        let owner = self.indices[&handle];
        let mut lines: BTreeMap<LineLocation, f32> = BTreeMap::new();
        for (statement, span) in stretch {
            for (span, cost) in self.costs(handle, function, statement, *span) {
                if cost > 0.0 {
                    let spot = self.shop.spot(span);
                    let spot = spot.unwrap_or_else(|| self.counters.functions[owner].location.clone());
                    *lines.entry(spot).or_default() += cost;
                }
            }
        }
        let as_charge = |(spot, cost)| LineCost {
            function: owner,
            location: spot,
            cost,
        };
        lines.into_iter().map(as_charge).collect()
    }

    /// Sums the work inside each call that a function makes of one of the shader's. Shaders do not recurse, so a call
    /// site needs only one variable for the work that came before it.
    fn measure_calls(&mut self, handle: Handle<Function>, has_lines: bool) {
        let indices = &self.indices;
        let calls = &mut self.counters.calls;
        let first_call = calls.len();
        self.shop.rewrite(handle, |shop, at, statement, span| {
            let callee = match &statement {
                Statement::Call { function, .. } => indices.get(function),
                _ => None,
            };
            let Some(&callee) = callee else {
                at.block.push(statement, span);
                return;
            };
            let site = CallSite {
                caller: indices.get(&handle).copied(),
                callee,
                location: if has_lines { shop.spot(span) } else { None },
            };
            let index = match calls[first_call..].iter().position(|known| *known == site) {
                Some(offset) => first_call + offset,
                None => {
                    calls.push(site);
                    calls.len() - 1
                }
            };
            shop.call(at, &format!("enter_call_{index}"), &[], || {
                format!("() {{ outer_{index} = call_work; call_work = 0.0; }}")
            });
            at.block.push(statement, span);
            shop.call(at, &format!("leave_call_{index}"), &[], || {
                format!("() {{ spent_in_{index} += call_work; call_work += outer_{index}; }}")
            });
        });
    }
}

fn may_leave(statement: &Statement, is_in_loop: bool) -> bool {
    match statement {
        Statement::Return { .. } | Statement::Kill => true,
        Statement::Break | Statement::Continue => !is_in_loop,
        _ => {
            let is_in_loop = is_in_loop || matches!(statement, Statement::Loop { .. });
            child_blocks(statement)
                .into_iter()
                .flatten()
                .any(|inner| may_leave(inner, is_in_loop))
        }
    }
}
