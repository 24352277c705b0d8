//! Counts how often each stretch of straight code runs. With what its operations cost, that is a profile.

use std::collections::{BTreeMap, HashMap};

use naga::{Block, Function, Handle, Span, Statement};

use super::steady::Steady;
use super::{Cursor, Workshop, costs, plain_name};
use crate::compile::ir::{children, children_mut};
use crate::plan::gauge::{Charge, Gauge, Spot};

/// The share of its cost that a steady value keeps.
const STEADY_SHARE: f32 = 0.05;

struct Profiler<'a, 'b> {
    shop: &'a mut Workshop<'b>,
    steady: Steady,
    /// The last is the one that is being read.
    functions: Vec<(String, Spot)>,
    counters: Vec<Vec<Charge>>,
    /// What a call costs of each function of ours, which its caller pays.
    own_functions: HashMap<Handle<Function>, f32>,
}

/// The picture is the work of the functions named `shown`, or of all.
pub(super) fn fit(shop: &mut Workshop, shown: Option<&str>) -> (Option<Gauge>, String) {
    shop.glue += include_str!("work.wgsl");
    let (steady, handles) = (Steady::of(shop.module, shop.functions), shop.functions);
    let mut profiler = Profiler {
        shop,
        steady,
        functions: Vec::new(),
        counters: Vec::new(),
        own_functions: HashMap::new(),
    };
    handles.iter().for_each(|&handle| profiler.count_in(handle));

    let Profiler {
        shop,
        functions,
        counters,
        ..
    } = profiler;
    let (mut sum, mut report) = (String::new(), String::new());
    for (index, charges) in counters.iter().enumerate() {
        let is_shown = |charge: &&Charge| shown.is_none_or(|name| name == functions[charge.function].0);
        let cost: f32 = charges.iter().filter(is_shown).map(|charge| charge.cost).sum();
        shop.glue += &format!("var<private> runs_{index}: u32;\n");
        sum += &format!("work += {cost:?} * f32(runs_{index});");
        report += &format!("add_runs({index}u, runs_{index});");
    }
    let run = format!(
        "hs_main(); var work = 0.0; {sum} hs_color = vec4f(vec3f(work), 1.0);
        if is_sample(pixel) {{ atomicStore(&trace.words[0], stride()); {report} }}"
    );
    (Some(Gauge::Work { functions, counters }), run)
}

impl Profiler<'_, '_> {
    fn count_in(&mut self, handle: Handle<Function>) {
        let mut function = std::mem::take(&mut self.shop.module.functions[handle]);
        let mut body = std::mem::take(&mut function.body);
        if let Some(definition) = self.definition_of(&function) {
            self.functions.push(definition);
            self.count(handle, &mut function, &mut body);
        } else {
            let mut total = 0.0;
            crate::compile::ir::for_each_statement(&body, &mut |statement, span| {
                total += self
                    .costs(handle, &function, statement, span)
                    .iter()
                    .map(|(_, cost)| cost)
                    .sum::<f32>();
            });
            self.own_functions.insert(handle, total);
        }
        self.shop.module.functions[handle] = Function { body, ..function };
    }

    /// Its name, and the line of that. None for a function of ours.
    fn definition_of(&mut self, function: &Function) -> Option<(String, Spot)> {
        let (code, name) = (&self.shop.pass.code, plain_name(&function.name));
        let spans = function
            .expressions
            .iter()
            .rev()
            .map(|(one, _)| function.expressions.get_span(one));
        let inside = spans.filter_map(|span| self.shop.map.place(span)).next();
        let overload = code
            .definitions(name)
            .find(|one| code[one.tokens.clone()].iter().any(|token| Some(token.place) == inside));
        let token = &code[overload.or_else(|| code.definitions(name).next())?.name];
        // An importer may have given it another name.
        let name = if token.generated {
            self.shop.sources.text(token.place)
        } else {
            name
        };
        Some((
            name.to_owned(),
            self.shop.spot_at(token.expanded_at.unwrap_or(token.place)),
        ))
    }

    /// Those of the statement itself, and not of the statements in it.
    fn costs(
        &self,
        handle: Handle<Function>,
        function: &Function,
        statement: &Statement,
        span: Span,
    ) -> Vec<(Span, f32)> {
        let is_steady = |one| self.steady.has(handle, one);
        match *statement {
            Statement::Emit(ref range) => {
                let cost = |one| {
                    let cost = costs::of(self.shop, handle, (one, &function.expressions[one]), is_steady);
                    (
                        function.expressions.get_span(one),
                        if is_steady(one) { STEADY_SHARE * cost } else { cost },
                    )
                };
                range.clone().map(cost).collect()
            }
            Statement::If { condition, .. }
            | Statement::Switch {
                selector: condition, ..
            } if !is_steady(condition) => {
                vec![(function.expressions.get_span(condition), costs::BRANCH)]
            }
            Statement::Call { function, .. } => vec![(span, self.own_functions.get(&function).copied().unwrap_or(0.0))],
            _ => Vec::new(),
        }
    }

    /// A stretch ends with a statement that may not reach its own end.
    fn count(&mut self, handle: Handle<Function>, function: &mut Function, block: &mut Block) {
        let mut statements: Vec<_> = std::mem::take(block).span_into_iter().collect();
        for stretch in statements.split_inclusive_mut(|(statement, _)| may_leave(statement, false)) {
            let (mut lines, owner) = (BTreeMap::new(), self.functions.len() - 1);
            for (statement, span) in stretch.iter() {
                for (span, cost) in self
                    .costs(handle, function, statement, *span)
                    .into_iter()
                    .filter(|(_, cost)| *cost > 0.0)
                {
                    let spot = self.shop.spot(span).unwrap_or_else(|| self.functions[owner].1.clone());
                    *lines.entry(spot).or_insert(0.0) += cost;
                }
            }
            if !lines.is_empty() {
                let (index, at) = (self.counters.len(), &mut Cursor { function, block });
                self.shop.call(at, &format!("count_{index}"), &[], || {
                    format!("() {{ runs_{index} += u32(!discarded); }}")
                });
                self.counters.push(
                    lines
                        .into_iter()
                        .map(|(spot, cost)| Charge {
                            function: owner,
                            spot,
                            cost,
                        })
                        .collect(),
                );
            }
            for (statement, span) in stretch {
                children_mut(statement)
                    .into_iter()
                    .for_each(|child| self.count(handle, function, child));
                block.push(std::mem::replace(statement, Statement::Break), *span);
            }
        }
    }
}

fn may_leave(statement: &Statement, is_in_loop: bool) -> bool {
    match statement {
        Statement::Return { .. } | Statement::Kill => true,
        Statement::Break | Statement::Continue => !is_in_loop,
        _ => {
            let is_in_loop = is_in_loop || matches!(statement, Statement::Loop { .. });
            children(statement)
                .into_iter()
                .flatten()
                .any(|inner| may_leave(inner, is_in_loop))
        }
    }
}
