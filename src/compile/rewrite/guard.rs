//! The loop guard, which keeps an endless loop from hanging the GPU.
//!
//! Each pixel has a budget of loop iterations. Every loop that cannot be proved short spends from that budget, and all
//! such loops end once it is used up. `glue/guard.wgsl` has the functions that the inserted code calls.

use naga::{Arena, Block, Expression, Function, Handle, Literal, Module, Span, Statement};

use super::possible_values::PossibleValues;
use super::trip_count::{TripCounter, is_lone_break};
use crate::compile::Options;
use crate::compile::glue::LinkedModule;
use crate::compile::ir::{self, Builder, child_blocks, for_each_statement};

/// The most iterations that a pass may run without a guard on a driver that limits loops. It is half of that limit.
const MAX_UNGUARDED_WITH_DRIVER_LIMIT: u64 = 32_768;
/// The most iterations that a pass may run without a guard on other drivers. Proving a bound takes time, because each
/// loop's counter is simulated.
const MAX_UNGUARDED: u64 = 1 << 20;
/// The most that one iteration of a guarded loop spends from the budget.
const MAX_ITERATION_COST: u64 = 32_768;
/// The loops that are left unguarded in a pass that needs a guard.
const SHORT_LOOPS: LoopLimits = LoopLimits {
    without_early_exit: 1024,
    with_early_exit: 16,
};

/// The most iterations of a loop that is left unguarded, including the iterations of the loops inside it.
#[derive(Clone, Copy)]
struct LoopLimits {
    without_early_exit: u64,
    /// An unguarded loop is always charged in full, so a long one that usually exits early would make a correct shader
    /// look expensive.
    with_early_exit: u64,
}

impl LoopLimits {
    fn uniform(iterations: u64) -> Self {
        Self {
            without_early_exit: iterations,
            with_early_exit: iterations,
        }
    }
}

/// Which loops of a pass to guard, and what each of their iterations costs.
pub struct GuardRewrite {
    functions: Vec<FunctionLoops>,
    /// The most iterations that the pass can run in unguarded loops that are not inside a guarded one.
    uncharged_iterations: u64,
}

struct FunctionLoops {
    function: Handle<Function>,
    /// The cost of one iteration of each loop, with inner loops first. A loop with None is left unguarded.
    iteration_costs: Vec<Option<u64>>,
}

/// The glue functions that one guarded loop calls.
struct LoopHooks {
    /// Returns the remaining budget, before the loop.
    remaining: Handle<Function>,
    /// Returns whether the budget is used up, at the start of each iteration.
    is_empty: Handle<Function>,
    /// Subtracts from the budget, at the end of each iteration.
    spend: Handle<Function>,
    /// Records how much the loop spent, after the loop, so that the right loop can be reported.
    leave: Handle<Function>,
}

impl GuardRewrite {
    /// Decides which loops to guard. Returns None if the whole pass provably stays within the loop budget.
    /// `functions` lists callees before their callers, with the entry point last.
    pub fn analyze(module: &Module, functions: &[Handle<Function>], options: &Options) -> Option<Self> {
        let budget = u64::from(options.loop_budget);
        let values = PossibleValues::analyze(module, functions);
        let guard_loops_above = |limits| Self::with_limits(module, functions, &values, options, limits);

        let max_unguarded = if options.driver_limits_loops {
            MAX_UNGUARDED_WITH_DRIVER_LIMIT
        } else {
            MAX_UNGUARDED
        };
        let max_unguarded = max_unguarded.min(budget);
        let lenient = guard_loops_above(LoopLimits::uniform(max_unguarded));
        if lenient.guarded_loop_count() == 0 && lenient.uncharged_iterations <= max_unguarded {
            return None;
        }

        let usual = guard_loops_above(SHORT_LOOPS);
        if usual.uncharged_iterations > budget {
            // Short loops add up too, when there are very many calls to them.
            return Some(guard_loops_above(LoopLimits::uniform(0)));
        }
        Some(usual)
    }

    /// Returns the rewrite that guards every loop which cannot be proved to stay within `limits`.
    fn with_limits(
        module: &Module,
        functions: &[Handle<Function>],
        values: &PossibleValues,
        options: &Options,
        limits: LoopLimits,
    ) -> Self {
        let mut iterations_per_call = vec![0; module.functions.len()];
        let mut rewrite = Self {
            functions: Vec::new(),
            uncharged_iterations: 0,
        };
        for &handle in functions {
            let function = &module.functions[handle];
            let mut survey = LoopSurvey {
                counter: TripCounter {
                    values,
                    handle,
                    function,
                },
                iterations_per_call: &iterations_per_call,
                limits,
                options,
                iteration_costs: Vec::new(),
            };
            let iterations = survey.survey_block(&function.body, true);
            rewrite.functions.push(FunctionLoops {
                function: handle,
                iteration_costs: survey.iteration_costs,
            });
            iterations_per_call[handle.index()] = iterations;
            // The entry point is last, so its count is the one that remains.
            rewrite.uncharged_iterations = iterations;
        }
        rewrite
    }

    pub fn guarded_loop_count(&self) -> usize {
        self.functions
            .iter()
            .flat_map(|loops| &loops.iteration_costs)
            .flatten()
            .count()
    }

    /// Inserts the guard into the linked module. Returns the span of each guarded loop, indexed by the loop number that
    /// a guard report uses. With `separate_budgets`, a loop ends only when it has spent the whole budget by itself.
    pub fn apply(self, linked: &mut LinkedModule, separate_budgets: bool) -> Vec<Span> {
        let hooks: Vec<_> = (0..self.guarded_loop_count())
            .map(|number| LoopHooks::find(linked, number, separate_budgets))
            .collect();
        check_before_discards(linked);

        let mut spans = Vec::new();
        for loops in self.functions {
            if loops.iteration_costs.iter().all(Option::is_none) {
                continue;
            }
            let function = &mut linked.module.functions[linked.user_functions[loops.function.index()]];
            let mut costs = loops.iteration_costs.into_iter();
            ir::rewrite_statements(&mut function.body, &mut |mut statement, span, block| {
                let Statement::Loop { body, continuing, .. } = &mut statement else {
                    return block.push(statement, span);
                };
                let Some(cost) = costs.next().flatten() else {
                    return block.push(statement, span);
                };
                let number = spans.len();
                spans.push(if span.is_defined() { span } else { first_span(body) });
                hooks[number].guard_iterations(&mut function.expressions, body, continuing, cost);

                let mut builder = Builder(&mut function.expressions);
                let budget_before = builder.call_for_result(block, hooks[number].remaining);
                block.push(statement, span);
                let loop_number = builder.literal(Literal::U32(number as u32));
                builder.call(block, hooks[number].leave, &[budget_before, loop_number]);
            });
            // A loop that could only be left by `return` can now be left by `break` too.
            ir::ensure_return(function);
        }
        spans
    }
}

impl LoopHooks {
    /// Looks up the glue functions for the guarded loop with this `number`. With `separate_budgets`, each loop has its
    /// own functions for testing and spending its budget.
    fn find(linked: &LinkedModule, number: usize, separate_budgets: bool) -> Self {
        let suffix = if separate_budgets {
            format!("_{number}")
        } else {
            String::new()
        };
        Self {
            remaining: linked.glue_function("guard_fuel"),
            is_empty: linked.glue_function(&format!("guard_is_empty{suffix}")),
            spend: linked.glue_function(&format!("guard_spend{suffix}")),
            leave: linked.glue_function("guard_leave"),
        }
    }

    /// Makes a loop's `body` start by breaking if the budget is used up, and its `continuing` block spend `cost`.
    fn guard_iterations(
        &self,
        expressions: &mut Arena<Expression>,
        body: &mut Block,
        continuing: &mut Block,
        cost: u64,
    ) {
        let mut builder = Builder(expressions);
        let mut check = Block::new();
        let break_if_empty = Statement::If {
            condition: builder.call_for_result(&mut check, self.is_empty),
            accept: Block::from_vec(vec![Statement::Break]),
            reject: Block::new(),
        };
        check.push(break_if_empty, Span::UNDEFINED);
        body.splice(0..0, check);

        let cost = builder.literal(Literal::I32(cost.min(MAX_ITERATION_COST) as i32));
        builder.call(continuing, self.spend, &[cost]);
    }
}

/// Inserts a check of the loop budget before every `discard`. The entry point checks all other pixels, but a discarded
/// pixel never returns to it.
fn check_before_discards(linked: &mut LinkedModule) {
    let check = linked.glue_function("guard_check");
    for &handle in &linked.user_functions {
        let function = &mut linked.module.functions[handle];
        ir::rewrite_statements(&mut function.body, &mut |statement, span, block| {
            if matches!(statement, Statement::Kill) {
                Builder(&mut function.expressions).call(block, check, &[]);
            }
            block.push(statement, span);
        });
    }
}

/// Returns the first source span in a loop's body. A loop that came from SPIR-V has no span of its own, but its body
/// starts with an expression that marks the loop's keyword.
fn first_span(body: &Block) -> Span {
    let mut first = None;
    for_each_statement(body, &mut |_, span| {
        if first.is_none() && span.is_defined() {
            first = Some(span);
        }
    });
    first.unwrap_or_default()
}

/// A walk over one function that decides which of its loops to guard.
struct LoopSurvey<'a> {
    counter: TripCounter<'a>,
    /// The most uncharged iterations in one call of each function, by function index.
    iterations_per_call: &'a [u64],
    limits: LoopLimits,
    options: &'a Options,
    /// The result: the cost of one iteration of each loop that has been visited, or None if it stays unguarded.
    iteration_costs: Vec<Option<u64>>,
}

impl LoopSurvey<'_> {
    /// Decides which loops in `block` to guard, and returns the most iterations that the block can run without paying
    /// for them from the budget. `runs_once` says that the block is not inside a loop of this function.
    fn survey_block(&mut self, block: &Block, runs_once: bool) -> u64 {
        let mut total = 0_u64;
        for (index, statement) in block.iter().enumerate() {
            let is_loop = matches!(statement, Statement::Loop { .. });
            let mut sum = 0_u64;
            let mut largest = 0;
            for child in child_blocks(statement) {
                let iterations = self.survey_block(child, runs_once && !is_loop);
                sum = sum.saturating_add(iterations);
                largest = largest.max(iterations);
            }

            let iterations = match statement {
                Statement::Call { function, .. } => self.iterations_per_call[function.index()],
                // Mesa's software driver, which limits loops, runs neighbouring pixels together. It counts the
                // iterations of every branch that any of them takes.
                Statement::If { .. } if !self.options.driver_limits_loops => largest,
                Statement::Loop { body, .. } => {
                    let iteration_cost = sum.saturating_add(1);
                    let max_trips = self.limit_for(body) / iteration_cost;
                    let trips = self.counter.max_trips(&block[..index], statement, runs_once, max_trips);
                    self.record_loop(body, trips, iteration_cost)
                }
                _ => sum,
            };
            total = total.saturating_add(iterations);
        }
        total
    }

    /// Returns the most iterations that the loop with this body may run without being guarded.
    fn limit_for(&self, body: &Block) -> u64 {
        let has_early_exit = count_exits(body) > 1;
        let limit = if has_early_exit {
            self.limits.with_early_exit
        } else {
            self.limits.without_early_exit
        };
        limit.min(self.options.loop_budget.into())
    }

    /// Records that a loop stays unguarded if its number of `trips` was proved, and is guarded otherwise. Returns how
    /// many iterations the code around the loop must account for. A guarded loop pays for its own, and counts as one.
    fn record_loop(&mut self, body: &Block, trips: Option<u64>, iteration_cost: u64) -> u64 {
        let Some(trips) = trips else {
            self.iteration_costs.push(Some(iteration_cost));
            return 1;
        };
        self.iteration_costs.push(None);
        // The test that ends the loop counts as an iteration, as it does for Mesa, and so does any code before it.
        let final_iteration = if starts_with_exit_test(body) { 1 } else { iteration_cost };
        trips * iteration_cost + final_iteration
    }
}

/// Returns whether a loop's body starts with the loop's condition, an `if` whose `else` is a lone `break`. Only
/// expressions and stores may come before it.
fn starts_with_exit_test(body: &Block) -> bool {
    let mut statements = body.iter();
    match statements.find(|statement| !matches!(statement, Statement::Emit(_) | Statement::Store { .. })) {
        Some(Statement::If { reject, .. }) => is_lone_break(reject),
        _ => false,
    }
}

/// Counts the `break`, `return` and `discard` statements in a loop's body, including the `break` of the loop's own
/// condition. Inner loops and switches are not searched.
pub fn count_exits(body: &Block) -> usize {
    let exits_in = |statement: &Statement| match statement {
        Statement::Break | Statement::Return { .. } | Statement::Kill => 1,
        Statement::Loop { .. } | Statement::Switch { .. } => 0,
        other => child_blocks(other).into_iter().map(count_exits).sum(),
    };
    body.iter().map(exits_in).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the cost of an iteration of each loop in some WGSL, with inner loops first and None for an unguarded
    /// loop. Returns None if the code needs no guard at all.
    fn costs(functions: &str, body: &str, driver_limits_loops: bool) -> Option<Vec<Option<u64>>> {
        let text = format!("@group(0) @binding(0) var<uniform> unknown: i32; {functions} fn main() {{ {body} }}");
        let module = naga::front::wgsl::parse_str(&text).unwrap();
        let main = module
            .functions
            .fetch_if(|function| function.name.as_deref() == Some("main"))
            .unwrap();
        let options = Options {
            driver_limits_loops,
            ..Options::for_tests()
        };
        let rewrite = GuardRewrite::analyze(&module, &ir::reachable_functions(&module, main), &options)?;
        Some(
            rewrite
                .functions
                .into_iter()
                .flat_map(|loops| loops.iteration_costs)
                .collect(),
        )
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
