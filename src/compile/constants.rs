//! Finds how the `const` declarations of a shader depend on each other, in either language.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::syntax::Code;
use crate::syntax::tree::{NameRole, SymbolId, SymbolKind};

/// Returns each constant in `code`, with the token range of its initialiser.
fn constant_initializers(code: &Code) -> impl Iterator<Item = (SymbolId, Range<usize>)> {
    let tree = code.tree();
    tree.declarations()
        .flat_map(|declaration| &declaration.variables)
        .filter(|variable| tree[variable.symbol].kind == SymbolKind::Constant)
        .filter_map(|variable| Some((variable.symbol, variable.initializer.clone()?)))
}

/// Returns the constants that the compiler cannot evaluate at compile time. These are the ones that use a built-in name
/// for which `is_not_folded` is true, either directly or through other constants.
pub fn run_time_constants(code: &Code, is_not_folded: impl Fn(&str) -> bool) -> HashSet<SymbolId> {
    let mut dependents: HashMap<SymbolId, Vec<SymbolId>> = HashMap::new();
    let mut pending = Vec::new();
    for (constant, initializer) in constant_initializers(code) {
        for (at, identifier) in code.identifiers_in(initializer) {
            if identifier.role == NameRole::Field {
                continue;
            }
            match identifier.symbol() {
                Some(dependency) => dependents.entry(dependency).or_default().push(constant),
                None if is_not_folded(code.text(at)) => pending.push(constant),
                None => {}
            }
        }
    }

    let mut found = HashSet::new();
    while let Some(constant) = pending.pop() {
        found.insert(constant);
        pending.extend(dependents.remove(&constant).unwrap_or_default());
    }
    found
}

/// Returns, for each token, whether it must be evaluated at compile time. That is the case in array lengths and `case`
/// labels, and in the initialisers of the constants that those use, directly or indirectly.
pub fn needed_at_compile_time(code: &Code) -> Vec<bool> {
    let mut unvisited_initializers: HashMap<_, _> = constant_initializers(code).collect();
    let mut is_needed = vec![false; code.len()];
    let mut pending = code.tree().constant_expression_ranges();
    while let Some(range) = pending.pop() {
        is_needed[range.clone()].fill(true);
        for (_, identifier) in code.identifiers_in(range) {
            if let Some(symbol) = identifier.symbol()
                && let Some(initializer) = unvisited_initializers.remove(&symbol)
            {
                pending.push(initializer);
            }
        }
    }
    is_needed
}
