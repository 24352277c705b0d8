//! Follows constants through one another, in either language.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::syntax::Code;
use crate::syntax::tree::{NameRole, SymbolId, SymbolKind};

/// Each constant, with the tokens of its value.
fn constants(code: &Code) -> impl Iterator<Item = (SymbolId, Range<usize>)> {
    let variables = code
        .tree()
        .declarations()
        .flat_map(|declaration| &declaration.variables);
    let constants = variables.filter(|variable| code.tree()[variable.symbol].kind == SymbolKind::Constant);
    constants.filter_map(|variable| Some((variable.symbol, variable.initializer.clone()?)))
}

/// The constants whose values depend on a predeclared name that the compiler cannot fold.
pub fn run_time_constants(code: &Code, is_not_folded: impl Fn(&str) -> bool) -> HashSet<SymbolId> {
    let (mut dependents, mut next) = (HashMap::<SymbolId, Vec<SymbolId>>::new(), Vec::new());
    for (constant, value) in constants(code) {
        for (at, mention) in code
            .identifiers_in(value)
            .filter(|(_, mention)| mention.role != NameRole::Field)
        {
            match mention.symbol() {
                Some(used) => dependents.entry(used).or_default().push(constant),
                None if is_not_folded(code.text(at)) => next.push(constant),
                None => {}
            }
        }
    }
    let mut found = HashSet::new();
    while let Some(constant) = next.pop() {
        found.insert(constant);
        next.extend(dependents.remove(&constant).unwrap_or_default());
    }
    found
}

/// For each token, whether an array's length or a label depends on it.
pub fn needed_at_compile_time(code: &Code) -> Vec<bool> {
    let mut values: HashMap<_, _> = constants(code).collect();
    let (mut is_needed, mut next) = (vec![false; code.len()], code.tree().constant_expression_ranges());
    while let Some(range) = next.pop() {
        is_needed[range.clone()].fill(true);
        next.extend(
            code.identifiers_in(range)
                .filter_map(|(_, mention)| values.remove(&mention.symbol()?)),
        );
    }
    is_needed
}
