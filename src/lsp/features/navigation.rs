//! Where a name is declared.

use super::Snapshot;
use crate::syntax::Code;
use crate::syntax::source::SourceSpan;
use crate::syntax::tree::{Symbol, SymbolKind};

/// Where a symbol is declared. A function's prototypes and its definition are one thing, which stands at the definition.
pub(super) fn declared_at(code: &Code, symbol: &Symbol) -> SourceSpan {
    let SymbolKind::Function(index) = symbol.kind else {
        return code[symbol.name].span;
    };
    let own = code.signature(&code.tree().functions[index]);
    let same = code
        .signatures(code.text(symbol.name))
        .into_iter()
        .find(|(signature, _)| signature.types().eq(own.types()));
    let definition = same.and_then(|(_, function)| function);
    code[definition.map_or(symbol.name, |function| function.name)].span
}

impl Snapshot<'_> {
    /// The declaration of the name at `offset`. On an `#include`, the start of its file.
    pub fn definition(&self, offset: usize) -> Option<SourceSpan> {
        let included = self
            .pass
            .includes
            .iter()
            .find(|one| one.line.file == self.file && one.line.range().contains(&offset));
        if let Some(file) = included.and_then(|include| include.file) {
            return Some(SourceSpan::start_of(file));
        }
        match self.token_at(offset).and_then(|at| self.code.symbol_at(at)) {
            Some(symbol) => Some(declared_at(self.code, symbol)),
            None => self.macro_at(offset).map(|name| name.span),
        }
    }
}
