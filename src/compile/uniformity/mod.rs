//! Proves that all invocations of a workgroup arrive together at each operation that makes them wait for one another.
//!
//! A quad operation whose neighbours have left the loop, or taken another branch, can hang a GPU. The rules are those
//! of WGSL's uniformity analysis, but that a private variable is uniform if all that is stored in it is. It runs on the
//! finished module, so it sees the guard's exits and the glue as it sees the user's code.

mod flow;
mod sources;
mod sweep;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap, HashSet};

use naga::{Expression, Function, GlobalVariable, Handle, Module, Span};

use self::sources::{Source, Sources};

/// Real code settles in three or four sweeps. Code that takes more than this is not proved.
const MOST_SWEEPS: usize = 64;

/// Fails with the place of an operation that some invocations might not reach. `is_users` tells which functions have
/// places that mean something to the user.
pub fn prove(module: &Module, is_users: impl Fn(Handle<Function>) -> bool) -> Result<(), Span> {
    let entries: Vec<_> = module.entry_points.iter().map(|entry| &entry.function).collect();
    Program {
        module,
        summaries: Vec::new(),
        varying_globals: HashSet::new(),
        sites: None,
    }
    .settle(&entries, is_users)
}

/// Expressions, each with its function.
pub type ExpressionSet = HashSet<(Handle<Function>, Handle<Expression>)>;

/// Whether `main` comes to the same `sites` with the same operands, and runs the same loops, whatever their results are.
/// It is the same proof, with those results as all that varies.
pub fn ignores_results_of(sites: &ExpressionSet, module: &Module, main: Handle<Function>) -> bool {
    let mut program = Program {
        module,
        summaries: Vec::new(),
        varying_globals: HashSet::new(),
        sites: Some(sites),
    };
    program.settle(&[&module.functions[main]], |_| false).is_ok()
}

/// All that a caller needs to know of a function.
#[derive(Default)]
struct Summary {
    result: Sources,
    /// By argument: what a pointer's target depends on after the call.
    pointees: Vec<Sources>,
    /// What it stores in private variables.
    globals: HashMap<Handle<GlobalVariable>, Sources>,
    /// Each with the first operation that needs it so.
    must_be_uniform: BTreeMap<Source, Span>,
}

struct Program<'a> {
    module: &'a Module,
    /// By function. Callees come first in a module.
    summaries: Vec<Summary>,
    varying_globals: HashSet<Handle<GlobalVariable>>,
    sites: Option<&'a ExpressionSet>,
}

impl Program<'_> {
    fn settle(&mut self, entries: &[&Function], is_users: impl Fn(Handle<Function>) -> bool) -> Result<(), Span> {
        for _ in 0..MOST_SWEEPS {
            self.summaries.clear();
            for (handle, function) in self.module.functions.iter() {
                let summary = self.summarise(function, Some(handle), is_users(handle))?;
                self.summaries.push(summary);
            }
            let known = self.varying_globals.len();
            for entry in entries {
                let summary = self.summarise(entry, None, false)?;
                if let Some(&span) = summary.must_be_uniform.get(&Source::VARYING) {
                    return Err(span);
                }
                let varying = summary
                    .globals
                    .iter()
                    .filter(|(_, sources)| sources.has(Source::VARYING));
                self.varying_globals.extend(varying.map(|(global, _)| *global));
            }
            if self.varying_globals.len() == known {
                return Ok(());
            }
        }
        Err(Span::UNDEFINED)
    }
}
