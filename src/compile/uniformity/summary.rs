//! What the uniformity analysis knows about the functions and global variables of a module.

use std::collections::{BTreeMap, HashMap, HashSet};

use naga::{Expression, Function, GlobalVariable, Handle, Module, Span};

use super::dependencies::{Dependencies, Dependency};

/// The most iterations of each fixed-point loop in the analysis. Real code converges in three or four, and the proof
/// fails for code that needs more than this.
pub(super) const MAX_ITERATIONS: usize = 64;

/// A set of expressions, each with the function that contains it.
pub type ExpressionSet = HashSet<(Handle<Function>, Handle<Expression>)>;

/// Everything that the analysis of a caller needs to know about a function.
#[derive(Default)]
pub(super) struct Summary {
    /// The dependencies of the return value.
    pub(super) result: Dependencies,
    /// For each pointer argument, the dependencies of its target after the call.
    pub(super) pointees: Vec<Dependencies>,
    /// The dependencies of what the function stores in each global variable.
    pub(super) globals: HashMap<Handle<GlobalVariable>, Dependencies>,
    /// The dependencies that the function requires to be uniform, each with the span of the first operation that
    /// requires it.
    pub(super) must_be_uniform: BTreeMap<Dependency, Span>,
}

/// The state of the analysis of one module.
pub(super) struct ModuleAnalysis<'a> {
    pub(super) module: &'a Module,
    /// The summaries of the functions analysed so far, indexed by handle. Callees come before their callers in a
    /// module.
    pub(super) summaries: Vec<Summary>,
    /// The private variables that are known to be assigned a non-uniform value.
    pub(super) non_uniform_globals: HashSet<Handle<GlobalVariable>>,
    /// For [`super::ignores_results_of`], the expressions whose results count as non-uniform, and whose operands and
    /// control flow must be uniform. All loops must then be uniform too.
    pub(super) tainted: Option<&'a ExpressionSet>,
}
