//! Turns the counters of the profiled steps into each function's and each line's share of a frame's work.

use std::collections::{BTreeMap, BTreeSet};

use crate::plan::trace::{LineLocation, ProfiledFunction, WorkCounters};

#[derive(Clone, Debug)]
pub struct FunctionShare {
    pub name: String,
    pub location: LineLocation,
    /// The function's own fraction of the frame's work, from 0 to 1.
    pub share: f64,
    /// The function's fraction together with all that it calls.
    pub total: f64,
}

#[derive(Clone, Debug)]
pub struct LineShare {
    pub location: LineLocation,
    /// The line's own fraction of the frame's work, from 0 to 1.
    pub share: f64,
    /// The line's fraction together with all that it calls.
    pub total: f64,
}

/// Amounts of work, in multiply-adds.
#[derive(Clone, Copy, Default)]
struct Amounts {
    own: f64,
    with_callees: f64,
}

/// The work of a frame, summed over its steps.
#[derive(Default)]
pub struct FrameWork {
    sum: f64,
    functions: BTreeMap<ProfiledFunction, Amounts>,
    lines: BTreeMap<LineLocation, Amounts>,
}

/// The code of one line, or of one function, within a step. A minified line has parts of several functions.
#[derive(Default)]
struct Part {
    /// The part's own work in each function, by that function's index. A function in which it only calls has 0.
    own: BTreeMap<usize, f64>,
    /// The indices of the part's call sites.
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
    /// Adds the work in the trace of one step.
    pub fn add(&mut self, counters: &WorkCounters, words: &[u32]) {
        let stride = f64::from(words[0]);
        let as_count = |&[low, high]: &[u32; 2]| stride * (u64::from(high) << 32 | u64::from(low)) as f64;
        let counts: Vec<f64> = words[1..].as_chunks().0.iter().map(as_count).collect();
        let (runs, work_in_calls) = counts.split_at(counters.blocks.len());

        let mut functions: BTreeMap<&ProfiledFunction, Part> = BTreeMap::new();
        let mut lines: BTreeMap<&LineLocation, Part> = BTreeMap::new();
        let mut own_work = vec![0.0; counters.functions.len()];
        for (charges, runs) in counters.blocks.iter().zip(runs) {
            for charge in charges {
                let work = runs * f64::from(charge.cost);
                own_work[charge.function] += work;
                let line = lines.entry(&charge.location).or_default();
                *line.own.entry(charge.function).or_default() += work;
            }
        }
        for (index, function) in counters.functions.iter().enumerate() {
            let part = functions.entry(function).or_default();
            part.own.insert(index, own_work[index]);
        }
        for (index, call) in counters.calls.iter().enumerate() {
            let Some(caller) = call.caller else { continue };
            let function = functions.entry(&counters.functions[caller]).or_default();
            function.calls.insert(index);
            if let Some(spot) = &call.location {
                let line = lines.entry(spot).or_default();
                line.calls.insert(index);
                line.own.entry(caller).or_default();
            }
        }

        self.sum += own_work.iter().sum::<f64>();
        let graph = CallGraph::new(counters, own_work, work_in_calls);
        for (function, part) in functions {
            graph.add_to(self.functions.entry(function.clone()).or_default(), &part);
        }
        for (spot, part) in lines {
            graph.add_to(self.lines.entry(spot.clone()).or_default(), &part);
        }
    }

    /// Returns the functions that ran, ranked by their own work.
    pub fn functions(&self) -> Vec<FunctionShare> {
        let mut shares = Vec::new();
        for (function, amounts) in &self.functions {
            if amounts.with_callees > 0.0 {
                shares.push(FunctionShare {
                    name: function.name.clone(),
                    location: function.location.clone(),
                    share: self.fraction(amounts.own),
                    total: self.fraction(amounts.with_callees),
                });
            }
        }
        shares.sort_by(|one, other| other.share.total_cmp(&one.share));
        shares
    }

    /// Returns the lines that ran, ranked by their totals. The library's come after the user's.
    pub fn lines(&self) -> Vec<LineShare> {
        let mut shares = Vec::new();
        for (spot, amounts) in &self.lines {
            if amounts.with_callees > 0.0 {
                shares.push(LineShare {
                    location: spot.clone(),
                    share: self.fraction(amounts.own),
                    total: self.fraction(amounts.with_callees),
                });
            }
        }
        shares.sort_by(|one, other| {
            let by_owner = one.location.is_library.cmp(&other.location.is_library);
            by_owner.then(other.total.total_cmp(&one.total))
        });
        shares
    }

    fn fraction(&self, work: f64) -> f64 {
        (work / self.sum).min(1.0)
    }
}

impl<'a> CallGraph<'a> {
    /// The sums in `work_in_calls` are rounded, so they only divide each function's exact total among its call sites.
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

    fn add_to(&self, amounts: &mut Amounts, part: &Part) {
        let own: f64 = part.own.values().sum();
        amounts.own += own;
        amounts.with_callees += if part.own.len() == 1 {
            own + part.calls.iter().map(|&call| self.work_in(call)).sum::<f64>()
        } else {
            self.total_across_functions(part).max(own)
        };
    }

    fn work_in(&self, call: usize) -> f64 {
        self.fractions[call] * self.totals[self.counters.calls[call].callee]
    }

    /// Returns the total of a part that may call into itself. Work counts once, however often the part is on the stack.
    fn total_across_functions(&self, part: &Part) -> f64 {
        // How much of each function's total is done in or below the part.
        let mut within = vec![0.0; self.totals.len()];
        for (&function, &work) in &part.own {
            within[function] = work;
        }
        // The fraction of each function's total that is in no other function's.
        let mut outermost = vec![1.0; self.totals.len()];
        for (index, call) in self.counters.calls.iter().enumerate() {
            let Some(caller) = call.caller else { continue };
            outermost[call.callee] -= self.fractions[index];
            within[caller] += if part.calls.contains(&index) {
                self.work_in(index)
            } else {
                self.fractions[index] * within[call.callee]
            };
        }
        within.iter().zip(outermost).map(|(work, share)| work * share).sum()
    }
}
