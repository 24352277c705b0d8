//! Finds where a new name would be captured, or would capture another, from the text and the syntax tree.
//!
//! This also covers what no compiler sees: dead branches, unused macros and functions that nothing calls.

use std::collections::HashSet;

use crate::lsp::features::uses::links::Scope;
use crate::lsp::features::uses::occurrences::Context;
use crate::lsp::features::uses::unit::Unit;
use crate::syntax::Code;
use crate::syntax::source::SourceSpan;

/// An occurrence of the new name that stands in the way.
pub enum Clash {
    /// A macro has it as a parameter, or in a body whose parameter would capture it.
    MacroParameter(SourceSpan),
    /// A condition tests it, and would see the renamed macro.
    Condition(SourceSpan),
    /// It has another meaning at this place.
    Meaning(SourceSpan),
}

/// The old name of a rename, and the new one.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub old: &'a str,
    pub new: &'a str,
}

/// Finds a clash with the preprocessor. `is_renamed` tells which occurrences of the old name are edited.
pub fn with_macros(unit: &Unit, names: Names, is_renamed: impl Fn(SourceSpan) -> bool) -> Option<Clash> {
    let mut renamed = unit.occurrences(names.old);
    renamed.retain(|occurrence| is_renamed(occurrence.place));
    let renames_macro = renamed
        .iter()
        .any(|one| matches!(one.context, Context::MacroDefinition | Context::MacroTest));
    let renames_only_parameters = renamed.iter().all(|one| one.context == Context::MacroParameter);
    for existing in unit.occurrences(names.new) {
        let is_parameter = existing.context == Context::MacroParameter;
        let mut on_its_line = renamed
            .iter()
            .filter(|one| one.within_macro.is_some() && one.within_macro == existing.within_macro);
        if on_its_line.any(|one| is_parameter || one.context == Context::MacroParameter) {
            return Some(Clash::MacroParameter(existing.place));
        }
        match existing.context {
            Context::MacroParameter => {}
            Context::MacroTest if renames_macro => return Some(Clash::Condition(existing.place)),
            Context::MacroDefinition if !renames_only_parameters => return Some(Clash::Meaning(existing.place)),
            // A dead branch or a library function may be the only place that has it.
            _ if renames_macro => return Some(Clash::Meaning(existing.place)),
            _ => {}
        }
    }
    None
}

/// Finds a name that means something else after the rename. The place is in the texts before it.
pub fn in_bindings(before: &Unit, after: &Unit, names: Names) -> Option<Clash> {
    let in_live_code = first_difference(before.written_code(), after.written_code(), names);
    let in_any_branch = || first_difference(&before.with_dead_branches(), &after.with_dead_branches(), names);
    in_live_code.or_else(in_any_branch).map(Clash::Meaning)
}

fn first_difference(before: &Code, after: &Code, names: Names) -> Option<SourceSpan> {
    let is_same = |at: usize| {
        let is_bound = before.symbol_at(at).is_some();
        let is_renamed = before[at].is(names.old) && after.text(at) == names.new;
        Some(&before.tree().identifiers[at]) == after.tree().identifiers.get(at)
            && (is_bound || is_renamed || before.text(at) == after.text(at))
    };
    if let Some(at) = (0..before.len()).find(|&at| !is_same(at)) {
        return Some(before[at].span);
    }
    if before.len() != after.len() {
        return before.last().map(|last| last.span);
    }
    redeclaration(before, after, names)
}

/// A declaration of the new name in a scope that also has a renamed one.
fn redeclaration(before: &Code, after: &Code, names: Names) -> Option<SourceSpan> {
    let symbols = &before.tree().symbols;
    let renamed_scopes: HashSet<_> = symbols
        .iter()
        .filter(|symbol| before[symbol.name].is(names.old) && after[symbol.name].is(names.new))
        .map(|symbol| Scope::of(before, symbol))
        .collect();
    let mut existing = symbols.iter().filter(|symbol| before[symbol.name].is(names.new));
    let namesake = existing.find(|symbol| renamed_scopes.contains(&Scope::of(before, symbol)))?;
    Some(before[namesake.name].span)
}
