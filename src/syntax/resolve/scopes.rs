//! Resolves each name to the symbol that is in scope where the name occurs. Fields are resolved later, during type
//! inference.

use std::collections::HashMap;

use crate::syntax::lexer::Token;
use crate::syntax::tree::{NameResolution, NameRole, Symbol, SymbolId, SymbolKind, Tree};
use crate::syntax::{Language, predeclared};

/// The symbols with one name whose scopes have started, innermost last.
#[derive(Default)]
struct ScopeStacks {
    values: Vec<SymbolId>,
    /// Functions and types. They have their own stack because browsers allow calls of `step()` in the scope of a
    /// variable called `step`.
    callables: Vec<SymbolId>,
}

impl ScopeStacks {
    /// Returns the symbol that a name used in `role` at token position `at` refers to. A name that is used as a value
    /// prefers a variable. Any other use only finds a function or a type.
    fn lookup(&mut self, role: NameRole, at: usize, symbols: &[Symbol]) -> Option<SymbolId> {
        if role == NameRole::Value
            && let Some(variable) = innermost_in_scope(&mut self.values, at, symbols)
        {
            return Some(variable);
        }
        innermost_in_scope(&mut self.callables, at, symbols)
    }
}

/// Pops the symbols whose scopes end before token position `at` from `stack`, and returns the top one that remains.
fn innermost_in_scope(stack: &mut Vec<SymbolId>, at: usize, symbols: &[Symbol]) -> Option<SymbolId> {
    while stack.last().is_some_and(|id| symbols[id.0].scope.end <= at) {
        stack.pop();
    }
    stack.last().copied()
}

/// Sets what each identifier in `tree` resolves to, except for declarations and fields: the innermost symbol of that
/// name, or else a built-in. It makes one pass over the tokens.
pub fn resolve_names(tree: &mut Tree, tokens: &[Token], language: Language) {
    let symbols = &tree.symbols;
    let mut by_scope_start: Vec<usize> = (0..symbols.len())
        .filter(|&index| symbols[index].kind != SymbolKind::Field)
        .collect();
    by_scope_start.sort_by_key(|&index| symbols[index].scope.start);
    let mut upcoming_symbols = by_scope_start.into_iter().peekable();
    let mut stacks_by_name: HashMap<&str, ScopeStacks> = HashMap::new();

    for (at, identifier) in tree.identifiers.iter_mut().enumerate() {
        let Some(identifier) = identifier else { continue };
        if matches!(identifier.role, NameRole::Declaration | NameRole::Field) {
            continue;
        }

        while let Some(index) = upcoming_symbols.next_if(|&index| symbols[index].scope.start <= at) {
            let symbol = &symbols[index];
            let stacks = stacks_by_name.entry(&tokens[symbol.name].text).or_default();
            if symbol.kind.is_callable() {
                stacks.callables.push(SymbolId(index));
            } else {
                stacks.values.push(SymbolId(index));
            }
        }

        let name = tokens[at].text.as_str();
        let symbol = stacks_by_name
            .get_mut(name)
            .and_then(|stacks| stacks.lookup(identifier.role, at, symbols));
        identifier.resolves_to = match symbol {
            Some(symbol) => NameResolution::Symbol(symbol),
            None if predeclared::contains(name, identifier.role, language) => NameResolution::Predeclared,
            None => NameResolution::Unknown,
        };
    }
}
