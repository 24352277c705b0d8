//! The scope in which a symbol is declared.

use crate::syntax::Code;
use crate::syntax::tree::{Symbol, SymbolKind};

/// A scope in which a name can be declared only once, apart from function overloads.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum DeclarationScope {
    Global,
    /// A block, identified by the token index of its end.
    Block(usize),
    /// A struct, identified by its name.
    Struct(String),
}

impl DeclarationScope {
    /// Returns the scope in which `symbol` is declared.
    pub fn containing(code: &Code, symbol: &Symbol) -> Self {
        if symbol.kind == SymbolKind::Field {
            let struct_name = struct_containing(code, symbol).and_then(|index| code.tree().structs[index].name);
            Self::Struct(struct_name.map_or("", |name| code.text(name)).to_owned())
        } else if symbol.is_global {
            Self::Global
        } else {
            Self::Block(symbol.scope.end)
        }
    }
}

/// Returns the index of the struct that declares `field`.
pub fn struct_containing(code: &Code, field: &Symbol) -> Option<usize> {
    code.tree().structs.iter().position(|structure| {
        let mut variables = structure.fields.iter().flat_map(|declaration| &declaration.variables);
        variables.any(|variable| variable.name == field.name)
    })
}
