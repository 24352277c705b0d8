//! The loop guard. Loops that cannot be proved short spend from a budget, and all of them end when it is gone.

use naga::{Block, Function, Handle, Literal, Module, Span, Statement};

use super::possible_values::PossibleValues;
use super::trip_count::TripCounter;
use crate::compile::Options;
use crate::compile::glue::LinkedModule;
use crate::compile::ir::{self, Builder, child_blocks, for_each_statement};

/// A pass that provably stays within the budget gets no guard, or within this on a driver that cuts loops at twice that.
const SHORT_PASS: u64 = 32_768;
/// A proof runs each loop's counter, so it takes time.
const LONGEST_PROOF: u64 = 1 << 20;
/// In any other pass, a loop stays untouched up to this many rounds, those of the loops in it included.
const SHORT_LOOP: u64 = 1024;
/// The same for a loop that can end early. It is charged in full, so a long one would make honest shaders look heavy.
const SHORT_LOOP_WITH_EXIT: u64 = 16;

/// Which loops to guard: for each function, what a round of each loop costs, inner loops first. None is untouched.
pub struct GuardRewrite {
    costs: Vec<(Handle<Function>, Vec<Option<u64>>)>,
}

impl GuardRewrite {
    /// None if no loop needs a guard. `functions` has callees first and the entry last.
    pub fn analyze(module: &Module, functions: &[Handle<Function>], options: &Options) -> Option<Self> {
        let budget = options.loop_budget;
        let values = PossibleValues::analyze(module, functions);
        let plan = |short: u64, short_with_exit: u64| {
            let (mut calls, mut costs) = (vec![0; module.functions.len()], Vec::new());
            for &handle in functions {
                let counter = TripCounter {
                    values: &values,
                    handle,
                    function: &module.functions[handle],
                };
                let limits = [short, short_with_exit].map(|limit| limit.min(budget.into()));
                let adds_branches = options.driver_limits_loops;
                let mut survey = Survey {
                    counter,
                    calls: &calls,
                    limits,
                    adds_branches,
                    costs: Vec::new(),
                };
                let rounds = survey.block(&module.functions[handle].body, true);
                costs.push((handle, survey.costs));
                calls[handle.index()] = rounds;
            }
            (functions.last().map_or(0, |entry| calls[entry.index()]), Self { costs })
        };
        let most = if options.driver_limits_loops {
            SHORT_PASS
        } else {
            LONGEST_PROOF
        }
        .min(budget.into());
        let (rounds, whole) = plan(most, most);
        let all_proved = whole.costs.iter().flat_map(|(_, costs)| costs).all(Option::is_none);
        if all_proved && rounds <= most {
            return None;
        }
        // Short loops add up too, when there are very many calls to them.
        let (rounds, guarded) = plan(SHORT_LOOP, SHORT_LOOP_WITH_EXIT);
        Some(if rounds > budget.into() { plan(0, 0).1 } else { guarded })
    }

    pub fn guarded_loop_count(&self) -> usize {
        self.costs.iter().flat_map(|(_, costs)| costs).flatten().count()
    }

    /// Returns the span of each guarded loop, in the order that reports count them. With `own_budgets`, a loop ends
    /// only when it has spent the budget by itself.
    pub fn apply(self, linked: &mut LinkedModule, own_budgets: bool) -> Vec<Span> {
        let [fuel, leave, check] = ["guard_fuel", "guard_leave", "guard_check"].map(|name| linked.glue_function(name));
        let meter = |index: usize| {
            let suffix = if own_budgets {
                format!("_{index}")
            } else {
                String::new()
            };
            ["guard_is_empty", "guard_spend"].map(|name| linked.glue_function(&format!("{name}{suffix}")))
        };
        let meters: Vec<_> = (0..self.guarded_loop_count()).map(meter).collect();
        for &handle in &linked.user_functions {
            // A pixel that is discarded never gets back to the entry point, which checks the others.
            let function = &mut linked.module.functions[handle];
            ir::rewrite_statements(&mut function.body, &mut |statement, span, block| {
                if matches!(statement, Statement::Kill) {
                    Builder(&mut function.expressions).call(block, check, &[]);
                }
                block.push(statement, span);
            });
        }
        let mut spans = Vec::new();
        for (handle, costs) in self
            .costs
            .into_iter()
            .filter(|(_, costs)| costs.iter().any(Option::is_some))
        {
            let function = &mut linked.module.functions[linked.user_functions[handle.index()]];
            let (mut new, mut costs) = (Builder(&mut function.expressions), costs.into_iter());
            ir::rewrite_statements(&mut function.body, &mut |mut statement, span, block| {
                let Statement::Loop { body, continuing, .. } = &mut statement else {
                    return block.push(statement, span);
                };
                let Some(cost) = costs.next().flatten() else {
                    return block.push(statement, span);
                };
                let [is_empty, spend] = meters[spans.len()];
                spans.push(if span.is_defined() { span } else { first_span(body) });

                let mut guarded = Block::new();
                let condition = new.call_for_result(&mut guarded, is_empty);
                let accept = Block::from_vec(vec![Statement::Break]);
                guarded.push(
                    Statement::If {
                        condition,
                        accept,
                        reject: Block::new(),
                    },
                    Span::UNDEFINED,
                );
                body.splice(0..0, guarded);
                let cost = new.literal(Literal::I32(cost.min(SHORT_PASS) as i32));
                new.call(continuing, spend, &[cost]);

                let fuel_before = new.call_for_result(block, fuel);
                block.push(statement, span);
                let index = new.literal(Literal::U32(spans.len() as u32 - 1));
                new.call(block, leave, &[fuel_before, index]);
            });
            // A loop that only `return` could leave now has another way out.
            ir::ensure_return(function);
        }
        spans
    }
}

/// A loop that came from SPIR-V has no span, but starts with an expression that marks its keyword.
fn first_span(body: &Block) -> Span {
    let mut first = None;
    for_each_statement(body, &mut |_, span| first = first.or(span.is_defined().then_some(span)));
    first.unwrap_or_default()
}

struct Survey<'a> {
    counter: TripCounter<'a>,
    /// The unguarded rounds in a call of each function.
    calls: &'a [u64],
    /// The most rounds of an untouched loop, without an early exit and with one.
    limits: [u64; 2],
    /// Mesa's software driver runs neighbouring pixels together, and counts the rounds of every branch that any takes.
    adds_branches: bool,
    costs: Vec<Option<u64>>,
}

impl Survey<'_> {
    /// The most rounds that `block` can run without paying for them itself.
    fn block(&mut self, block: &Block, runs_once: bool) -> u64 {
        let (mut total, adds_branches) = (0u64, self.adds_branches);
        for (index, statement) in block.iter().enumerate() {
            let is_loop = matches!(statement, Statement::Loop { .. });
            let inner = child_blocks(statement)
                .into_iter()
                .map(|child| self.block(child, runs_once && !is_loop));
            total = total.saturating_add(match statement {
                Statement::Call { function, .. } => self.calls[function.index()],
                Statement::If { .. } if !adds_branches => inner.max().unwrap_or(0),
                Statement::Loop { body, .. } => {
                    let round = inner.fold(1, u64::saturating_add);
                    let limit = self.limits[usize::from(exits(body) > 1)];
                    let trips = self.counter.max_trips(&block[..index], statement, runs_once, limit / round);
                    self.costs.push(trips.is_none().then_some(round));
                    // The test that ends a loop counts as a round, as it does for Mesa, and so does what stands before it.
                    let is_tested_first = body.iter().take_while(|one| !matches!(one, Statement::If { .. })).all(|one| matches!(one, Statement::Emit(_) | Statement::Store { .. }))
                        && body.iter().find(|one| matches!(one, Statement::If { .. })).is_some_and(|first| matches!(first, Statement::If { reject, .. } if matches!(reject[..], [Statement::Break])));
                    trips.map_or(1, |trips| trips * round + if is_tested_first { 1 } else { round })
                }
                _ => inner.fold(0, u64::saturating_add),
            });
        }
        total
    }
}

/// Counts the ways out of a loop's body, its own test included.
pub fn exits(block: &Block) -> usize {
    let count = |statement: &Statement| match statement {
        Statement::Break | Statement::Return { .. } | Statement::Kill => 1,
        Statement::Loop { .. } | Statement::Switch { .. } => 0,
        other => child_blocks(other).into_iter().map(exits).sum(),
    };
    block.iter().map(count).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What a round of each loop costs, inner ones first, where it is guarded. None if the code needs no guard.
    fn costs(functions: &str, body: &str, driver_cuts_loops: bool) -> Option<Vec<Option<u64>>> {
        let text = format!("@group(0) @binding(0) var<uniform> unknown: i32; {functions} fn main() {{ {body} }}");
        let module = naga::front::wgsl::parse_str(&text).unwrap();
        let main = module
            .functions
            .fetch_if(|function| function.name.as_deref() == Some("main"))
            .unwrap();
        let plan = GuardRewrite::analyze(
            &module,
            &ir::reachable_functions(&module, main),
            &Options {
                driver_limits_loops: driver_cuts_loops,
                ..Options::for_tests()
            },
        )?;
        Some(plan.costs.into_iter().flat_map(|(_, costs)| costs).collect())
    }

    #[test]
    fn loops_of_a_known_short_length_need_no_guard() {
        for (functions, body) in [
            (
                "",
                "for (var i = 0; i < 100; i++) { for (var j = 9; j >= 0; j -= 2) {} }",
            ),
            (
                "",
                "for (var x = 0.0; x < 1.0; x += 0.01) { if unknown > 0 { break; } }",
            ),
            ("fn f(n: i32) { for (var i = 0; i < n; i++) {} }", "f(8); f(64);"),
            ("", "var i = 0; while 9 > i { if unknown > 0 { break; } i++; }"),
            (
                "",
                "var i = 0; loop { i++; if i >= 9 { break; } if unknown > 0 { continue; } }",
            ),
        ] {
            assert_eq!(costs(functions, body, true), None, "{body}");
        }
    }

    #[test]
    fn any_other_loop_is_guarded() {
        for (functions, body) in [
            ("", "loop {}"),
            ("", "var i = 0; while i < 9 { if unknown > 0 { continue; } i++; }"),
            ("", "var i = 0; while i < 9 { if unknown > 0 { i++; } }"),
            (
                "",
                "for (var i = 0; ; i++) { if unknown > 0 { continue; } if i > 9 { break; } }",
            ),
            ("", "for (var i = 0; (i < 9) | (unknown > 0); i++) {}"),
            ("", "var i = 0; let old = i; loop { if old > 9 { break; } i++; }"),
            ("", "var i = 0; let old = i; loop { if i > 9 { break; } i = old + 1; }"),
            ("", "var i = 1; loop { i += 2; if i == 1 { break; } }"),
            ("", "for (var i = 0; i < unknown; i++) {}"),
            ("", "for (var i = 0; i < 9; i++) { i -= unknown; }"),
            ("", "for (var i = 0; i != 9; i += 2) {}"),
            ("", "for (var x = 1e8; x < 2e8; x += 1.0) {}"),
            ("fn f(n: i32) { for (var i = 0; i < n; i++) {} }", "f(8); f(unknown);"),
        ] {
            assert_eq!(costs(functions, body, false), Some(vec![Some(1)]), "{body}");
        }
    }

    #[test]
    fn golfed_loops_and_those_with_two_conditions_are_proved_too() {
        for (head, is_guarded) in [
            ("int i; i++ < 6;", false),
            ("float i = 0.; ++i < 70.;", false),
            ("int i = 9; i-- > 0;", false),
            ("int i = 0; i < 99 && length(O) < 9.; i++", false),
            ("int i = 0; O.x < 9. && i < 99; i++", false),
            ("int i = 0; i < 99 || length(O) < 9.; i++", true),
            ("int i = 0; i++ != 0 || O.x < 9.;", true),
            ("int i = 0; ++i != 0;", true),
        ] {
            let text = format!("void mainImage(out vec4 O, vec2 P) {{ for ({head}) O += P.x; }}");
            let project = crate::Project::from_source("a.glsl", &text).unwrap();
            let compiled =
                crate::compile::compile(&project.passes[0], &project.sources, &Options::for_tests()).unwrap();
            assert_eq!(!compiled.interface.guarded_loops.is_empty(), is_guarded, "{head}");
        }
    }

    #[test]
    fn a_guarded_loop_pays_for_the_short_ones_in_it() {
        assert_eq!(
            costs("", "while unknown > 0 { for (var i = 0; i < 10; i++) {} }", false),
            Some(vec![None, Some(12)])
        );
    }

    #[test]
    fn branches_add_up_only_where_the_driver_counts_them_together() {
        let body =
            "if unknown > 0 { for (var i = 0; i < 900000; i++) {} } else { for (var i = 0; i < 900000; i++) {} }";
        assert_eq!([false, true].map(|adds| costs("", body, adds).is_some()), [false, true]);
    }
}
