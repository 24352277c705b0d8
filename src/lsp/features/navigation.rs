//! Go to definition.

use super::file_view::FileView;
use crate::syntax::Code;
use crate::syntax::source::SourceSpan;
use crate::syntax::tree::{Symbol, SymbolKind};

/// Returns the span of the name in a symbol's declaration. For a function's prototype, this is the name in the
/// definition that has the same parameter types, if there is one.
pub(super) fn declaration_span(code: &Code, symbol: &Symbol) -> SourceSpan {
    let SymbolKind::Function(index) = symbol.kind else {
        return code[symbol.name].span;
    };
    let signature = code.signature(&code.tree().functions[index]);
    let overloads = code.signatures(code.text(symbol.name));
    let matching = overloads
        .into_iter()
        .find(|(overload, _)| overload.types().eq(signature.types()));
    match matching {
        Some((_, Some(definition))) => code[definition.name].span,
        _ => code[symbol.name].span,
    }
}

impl FileView<'_> {
    /// Returns where the symbol or macro at `offset` is declared. On an `#include` line, returns the start of the
    /// included file.
    pub fn definition(&self, offset: usize) -> Option<SourceSpan> {
        let mut includes = self.pass.includes.iter();
        let include = includes.find(|include| include.line.file == self.file && include.line.range().contains(&offset));
        if let Some(file) = include.and_then(|include| include.file) {
            return Some(SourceSpan::start_of(file));
        }
        match self.token_at(offset).and_then(|token| self.code.symbol_at(token)) {
            Some(symbol) => Some(declaration_span(self.code, symbol)),
            None => self.macro_at(offset).map(|name| name.span),
        }
    }
}
