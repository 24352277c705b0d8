//! Finds conflicts between a rename's new name and the existing code, from the source text and the syntax tree.
//!
//! This also covers code that no compiler sees: inactive branches, unused macros and functions that are never called.

use std::collections::HashSet;

use crate::lsp::features::uses::declaration_scope::DeclarationScope;
use crate::lsp::features::uses::occurrences::OccurrenceContext;
use crate::lsp::features::uses::unit::TranslationUnit;
use crate::syntax::Code;
use crate::syntax::source::SourceSpan;

/// An existing occurrence of the new name that prevents a rename.
pub enum Clash {
    /// In a macro, a parameter and another name would become the same.
    MacroParameter(SourceSpan),
    /// A preprocessor condition tests the new name, and would see the renamed macro.
    Condition(SourceSpan),
    /// The new name already has another meaning at this span.
    Meaning(SourceSpan),
}

/// The old and the new name of a rename.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub old: &'a str,
    pub new: &'a str,
}

/// Returns an existing use of the new name that would conflict with the rename in the preprocessor: by capture inside a
/// macro, or because one of the two names is a macro. `is_renamed` selects the occurrences of the old name that the
/// rename edits.
pub fn find_macro_clash(
    unit: &TranslationUnit,
    names: Names,
    is_renamed: impl Fn(SourceSpan) -> bool,
) -> Option<Clash> {
    let mut renamed = unit.occurrences(names.old);
    renamed.retain(|occurrence| is_renamed(occurrence.span));
    let renames_macro = renamed.iter().any(|occurrence| {
        matches!(
            occurrence.context,
            OccurrenceContext::MacroDefinition | OccurrenceContext::MacroTest
        )
    });
    let renames_only_parameters = renamed
        .iter()
        .all(|occurrence| occurrence.context == OccurrenceContext::MacroParameter);
    for existing in unit.occurrences(names.new) {
        let is_parameter = existing.context == OccurrenceContext::MacroParameter;
        let mut in_same_macro = renamed
            .iter()
            .filter(|occurrence| occurrence.within_macro.is_some() && occurrence.within_macro == existing.within_macro);
        if in_same_macro.any(|occurrence| is_parameter || occurrence.context == OccurrenceContext::MacroParameter) {
            return Some(Clash::MacroParameter(existing.span));
        }
        match existing.context {
            OccurrenceContext::MacroParameter => {}
            OccurrenceContext::MacroTest if renames_macro => return Some(Clash::Condition(existing.span)),
            OccurrenceContext::MacroDefinition if !renames_only_parameters => {
                return Some(Clash::Meaning(existing.span));
            }
            // A macro would replace any other use, even one in an inactive branch or in the library.
            _ if renames_macro => return Some(Clash::Meaning(existing.span)),
            _ => {}
        }
    }
    None
}

/// Compares a translation unit before and after a rename, and returns an identifier that would refer to something else
/// afterwards. The active code is compared first, and then the code with its inactive branches. The span is in the text
/// before the rename.
pub fn find_binding_clash(before: &TranslationUnit, after: &TranslationUnit, names: Names) -> Option<Clash> {
    let in_active_code = first_changed_binding(before.active_code(), after.active_code(), names);
    let in_any_branch =
        || first_changed_binding(&before.with_inactive_branches(), &after.with_inactive_branches(), names);
    in_active_code.or_else(in_any_branch).map(Clash::Meaning)
}

/// Returns the span of the first token that resolves differently after the rename, or that has changed other than by
/// being renamed. Also reports a change in the number of tokens, and a name that is now declared twice in one scope.
fn first_changed_binding(before: &Code, after: &Code, names: Names) -> Option<SourceSpan> {
    let is_same = |index: usize| {
        let is_bound = before.symbol_at(index).is_some();
        let is_renamed = before[index].is(names.old) && after.text(index) == names.new;
        Some(&before.tree().identifiers[index]) == after.tree().identifiers.get(index)
            && (is_bound || is_renamed || before.text(index) == after.text(index))
    };
    if let Some(index) = (0..before.len()).find(|&index| !is_same(index)) {
        return Some(before[index].span);
    }
    if before.len() != after.len() {
        return before.last().map(|last| last.span);
    }
    find_redeclaration(before, after, names)
}

/// Returns the span of an existing declaration of the new name in a scope that also contains a renamed declaration.
fn find_redeclaration(before: &Code, after: &Code, names: Names) -> Option<SourceSpan> {
    let symbols = &before.tree().symbols;
    let renamed_scopes: HashSet<_> = symbols
        .iter()
        .filter(|symbol| before[symbol.name].is(names.old) && after[symbol.name].is(names.new))
        .map(|symbol| DeclarationScope::containing(before, symbol))
        .collect();
    let mut existing = symbols.iter().filter(|symbol| before[symbol.name].is(names.new));
    let duplicate = existing.find(|symbol| renamed_scopes.contains(&DeclarationScope::containing(before, symbol)))?;
    Some(before[duplicate.name].span)
}
