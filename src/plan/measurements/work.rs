//! Turns the counters of the profiled steps into each function's and each line's share of a frame's work.

use std::collections::{BTreeMap, BTreeSet};

use crate::plan::trace::{LineLocation, ProfiledFunction, WorkCounters};

/// A function's share of the work of a frame.
#[derive(Clone, Debug)]
pub struct FunctionShare {
    pub name: String,
    pub location: LineLocation,
    /// The function's own fraction of the frame's work, from 0 to 1.
    pub share: f64,
    /// The function's fraction together with all that it calls.
    pub total: f64,
}

/// A line's share of the work of a frame.
#[derive(Clone, Debug)]
pub struct LineShare {
    pub location: LineLocation,
    /// The line's own fraction of the frame's work, from 0 to 1.
    pub share: f64,
    /// The line's fraction together with all that it calls.
    pub total: f64,
}

/// The work of a line or a function, in multiply-adds.
#[derive(Clone, Copy, Default)]
struct Work {
    own: f64,
    with_callees: f64,
}

/// The work of a frame, summed over its steps.
#[derive(Default)]
pub struct FrameWork {
    /// The work of the whole frame, in multiply-adds.
    sum: f64,
    functions: BTreeMap<ProfiledFunction, Work>,
    lines: BTreeMap<LineLocation, Work>,
}

/// The code of one line, or of one function, within a step. A minified line can span several functions.
#[derive(Default)]
struct CodeUnit {
    /// The unit's own work in each function, by function index. The work is 0 where the unit only makes calls.
    own: BTreeMap<usize, f64>,
    /// The indices of the unit's call sites.
    calls: BTreeSet<usize>,
}

/// How the work of one step is spread over its call graph.
struct CallGraph<'a> {
    counters: &'a WorkCounters,
    /// The work of each function with its callees.
    totals: Vec<f64>,
    /// For each call site, the fraction of the callee's total that was done for it.
    fractions: Vec<f64>,
}

impl FrameWork {
    /// Adds the work that one profiled step recorded in its trace, `words`, to the totals of each function and line.
    pub fn add(&mut self, counters: &WorkCounters, words: &[u32]) {
        let pixels_per_sample = f64::from(words[0]);
        let as_count = |&[low, high]: &[u32; 2]| pixels_per_sample * (u64::from(high) << 32 | u64::from(low)) as f64;
        let counts: Vec<f64> = words[1..].as_chunks().0.iter().map(as_count).collect();
        let (runs, work_in_calls) = counts.split_at(counters.blocks.len());

        let mut functions: BTreeMap<&ProfiledFunction, CodeUnit> = BTreeMap::new();
        let mut lines: BTreeMap<&LineLocation, CodeUnit> = BTreeMap::new();
        let mut own_work = vec![0.0; counters.functions.len()];
        for (costs, runs) in counters.blocks.iter().zip(runs) {
            for line_cost in costs {
                let work = runs * f64::from(line_cost.cost);
                own_work[line_cost.function] += work;
                let line = lines.entry(&line_cost.location).or_default();
                *line.own.entry(line_cost.function).or_default() += work;
            }
        }
        for (index, function) in counters.functions.iter().enumerate() {
            let unit = functions.entry(function).or_default();
            unit.own.insert(index, own_work[index]);
        }
        for (index, call) in counters.calls.iter().enumerate() {
            let Some(caller) = call.caller else { continue };
            let function = functions.entry(&counters.functions[caller]).or_default();
            function.calls.insert(index);
            if let Some(location) = &call.location {
                let line = lines.entry(location).or_default();
                line.calls.insert(index);
                line.own.entry(caller).or_default();
            }
        }

        self.sum += own_work.iter().sum::<f64>();
        let graph = CallGraph::new(counters, own_work, work_in_calls);
        for (function, unit) in functions {
            graph.add_to(self.functions.entry(function.clone()).or_default(), &unit);
        }
        for (location, unit) in lines {
            graph.add_to(self.lines.entry(location.clone()).or_default(), &unit);
        }
    }

    /// Returns the functions that ran, ranked by their own work.
    pub fn functions(&self) -> Vec<FunctionShare> {
        let mut shares = Vec::new();
        for (function, work) in &self.functions {
            if work.with_callees > 0.0 {
                shares.push(FunctionShare {
                    name: function.name.clone(),
                    location: function.location.clone(),
                    share: self.fraction(work.own),
                    total: self.fraction(work.with_callees),
                });
            }
        }
        shares.sort_by(|a, b| b.share.total_cmp(&a.share));
        shares
    }

    /// Returns the lines that ran, ranked by their work including calls. Library lines come after the user's.
    pub fn lines(&self) -> Vec<LineShare> {
        let mut shares = Vec::new();
        for (location, work) in &self.lines {
            if work.with_callees > 0.0 {
                shares.push(LineShare {
                    location: location.clone(),
                    share: self.fraction(work.own),
                    total: self.fraction(work.with_callees),
                });
            }
        }
        shares.sort_by(|a, b| {
            let by_owner = a.location.is_library.cmp(&b.location.is_library);
            by_owner.then(b.total.total_cmp(&a.total))
        });
        shares
    }

    /// Converts an amount of work to a fraction of the frame's work.
    fn fraction(&self, work: f64) -> f64 {
        (work / self.sum).min(1.0)
    }
}

impl<'a> CallGraph<'a> {
    /// Computes each function's total work from its `own_work` and that of its callees.
    ///
    /// `work_in_calls` is the work that was measured inside each call site. Those sums are rounded, so they are used
    /// only as weights that divide a callee's exact total among its call sites. One pass is enough, because the calls
    /// that a function makes are listed before the calls to it.
    fn new(counters: &'a WorkCounters, own_work: Vec<f64>, work_in_calls: &[f64]) -> Self {
        let mut work_of_callees = vec![0.0; own_work.len()];
        for (call, work) in counters.calls.iter().zip(work_in_calls) {
            work_of_callees[call.callee] += work;
        }
        let mut totals = own_work;
        let mut fractions = Vec::new();
        for (call, &work) in counters.calls.iter().zip(work_in_calls) {
            let fraction = if work > 0.0 {
                work / work_of_callees[call.callee]
            } else {
                0.0
            };
            if let Some(caller) = call.caller {
                totals[caller] += fraction * totals[call.callee];
            }
            fractions.push(fraction);
        }
        Self {
            counters,
            totals,
            fractions,
        }
    }

    /// Adds the work of a line or a function to `work`, both without and with the functions that it calls.
    fn add_to(&self, work: &mut Work, unit: &CodeUnit) {
        let own: f64 = unit.own.values().sum();
        work.own += own;
        work.with_callees += if unit.own.len() == 1 {
            own + unit.calls.iter().map(|&call| self.work_in(call)).sum::<f64>()
        } else {
            self.total_across_functions(unit).max(own)
        };
    }

    /// Returns the work that was done inside the call site with this index.
    fn work_in(&self, call: usize) -> f64 {
        self.fractions[call] * self.totals[self.counters.calls[call].callee]
    }

    /// Returns the work, including calls, of a line that spans several functions and so may call code on the same line.
    /// Each piece of work counts once, however many times the line is on the call stack.
    fn total_across_functions(&self, unit: &CodeUnit) -> f64 {
        // How much of each function's total is done in or below the unit.
        let mut within = vec![0.0; self.totals.len()];
        for (&function, &work) in &unit.own {
            within[function] = work;
        }
        // The fraction of each function's total that is not already included in a caller's total.
        let mut outermost = vec![1.0; self.totals.len()];
        for (index, call) in self.counters.calls.iter().enumerate() {
            let Some(caller) = call.caller else { continue };
            outermost[call.callee] -= self.fractions[index];
            within[caller] += if unit.calls.contains(&index) {
                self.work_in(index)
            } else {
                self.fractions[index] * within[call.callee]
            };
        }
        within.iter().zip(outermost).map(|(work, share)| work * share).sum()
    }
}
