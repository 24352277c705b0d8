//! Binds names to the symbols that are visible where they stand, in one sweep. Fields wait for their types.

use std::collections::HashMap;

use crate::syntax::lexer::Token;
use crate::syntax::tree::{Identifier, NameResolution, NameRole, SymbolId, SymbolKind, Tree};
use crate::syntax::{Language, predeclared};

/// The symbols of one name that have come into view, innermost last.
#[derive(Default)]
struct Namesakes {
    values: Vec<SymbolId>,
    /// Functions and types. A browser lets a variable called `step` stand beside calls of `step()`.
    callables: Vec<SymbolId>,
}

pub fn bind_names(tree: &mut Tree, tokens: &[Token], language: Language) {
    let Tree {
        symbols,
        identifiers: mentions,
        ..
    } = tree;
    let mut waiting: Vec<usize> = (0..symbols.len())
        .filter(|&id| symbols[id].kind != SymbolKind::Field)
        .collect();
    waiting.sort_by_key(|&id| symbols[id].scope.start);
    let mut waiting = waiting.into_iter().peekable();
    let mut in_view: HashMap<&str, Namesakes> = HashMap::new();

    for (at, mention) in mentions.iter_mut().enumerate() {
        let Some(Identifier {
            role: role @ (NameRole::Value | NameRole::Call | NameRole::Type),
            resolves_to: meaning,
        }) = mention
        else {
            continue;
        };
        while let Some(id) = waiting.next_if(|&id| symbols[id].scope.start <= at) {
            let namesakes = in_view.entry(&tokens[symbols[id].name].text).or_default();
            match symbols[id].kind {
                SymbolKind::Function(_) | SymbolKind::Struct(_) | SymbolKind::Alias => &mut namesakes.callables,
                _ => &mut namesakes.values,
            }
            .push(SymbolId(id));
        }
        let innermost = |stack: &mut Vec<SymbolId>| {
            while stack.pop_if(|id| symbols[id.0].scope.end <= at).is_some() {}
            stack.last().copied()
        };
        let name = tokens[at].text.as_str();
        let found = in_view.get_mut(name).and_then(|Namesakes { values, callables }| {
            let value = if *role == NameRole::Value {
                innermost(values)
            } else {
                None
            };
            value.or_else(|| innermost(callables))
        });
        *meaning = match found {
            Some(symbol) => NameResolution::Symbol(symbol),
            None if predeclared::contains(name, *role, language) => NameResolution::Predeclared,
            None => NameResolution::Unknown,
        };
    }
}
