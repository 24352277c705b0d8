//! Where a name is declared and used, in all passes of a shader, and what it takes to rename it.

use std::ops::Range;

use super::Snapshot;
use crate::syntax::lexer::tokenize;
use crate::syntax::source::Place;
use crate::syntax::tree::{Meaning, Symbol, SymbolKind};
use crate::syntax::{Code, predeclared};

/// Where a symbol is declared. A function's prototypes and its definition are one thing, which stands at the definition.
fn declared_at(code: &Code, symbol: &Symbol) -> Place {
    let SymbolKind::Function(index) = symbol.kind else {
        return code[symbol.name].place;
    };
    let own = code.signature(&code.tree().functions[index]);
    let same = code
        .signatures(code.text(symbol.name))
        .into_iter()
        .find(|(signature, _)| signature.types().eq(own.types()));
    code[same
        .and_then(|(_, function)| function)
        .map_or(symbol.name, |function| function.name)]
    .place
}

impl Snapshot<'_> {
    fn symbol_at(&self, offset: usize) -> Option<&Symbol> {
        self.code.symbol_at(self.token_at(offset)?)
    }

    /// On an `#include`, the start of its file.
    pub fn definition(&self, offset: usize) -> Option<Place> {
        let included = self
            .pass
            .includes
            .iter()
            .find(|one| one.line.file == self.file && one.line.range().contains(&offset));
        let symbol = || self.symbol_at(offset).map(|symbol| declared_at(self.code, symbol));
        included
            .and_then(|include| include.file.map(Place::start_of))
            .or_else(symbol)
            .or_else(|| Some(self.macro_at(offset)?.place))
    }

    /// With its declarations.
    pub fn references(&self, offset: usize) -> Vec<Place> {
        let (sources, name) = (&self.project.sources, &self.text[self.word_at(offset)]);
        let written = |file| {
            tokenize(&sources[file].text, self.language(), file)
                .into_iter()
                .filter(|token| token.is(name))
                .map(|token| token.place)
        };
        let mut places: Vec<Place> = Vec::new();
        if let Some(symbol) = self.symbol_at(offset) {
            let declared = declared_at(self.code, symbol);
            for code in self.project.passes.iter().map(|pass| &pass.written) {
                let means_it = |at: &usize| {
                    code[*at].is(name)
                        && code
                            .symbol_at(*at)
                            .is_some_and(|other| declared_at(code, other) == declared)
                };
                places.extend((0..code.len()).filter(means_it).map(|at| code[at].place));
            }
            places.extend(self.in_dead_code(symbol, name));
        } else if let Some(defined) = self.macro_at(offset) {
            let passes = self.project.passes.iter().filter(|pass| pass.reads(defined.place.file));
            places.extend(
                sources
                    .iter()
                    .filter(|(file, _)| passes.clone().any(|pass| pass.reads(*file)))
                    .flat_map(|(file, _)| written(file)),
            );
        } else {
            places.extend(
                self.code
                    .free_names()
                    .filter(|&at| self.code[at].is(name))
                    .map(|at| self.code[at].place),
            );
        }
        let mut seen = std::collections::HashSet::new();
        places.retain(|place| sources.text(*place) == name && seen.insert(*place));
        places
    }

    /// A branch that is not compiled has no tree, so there a name is taken at its word, within the symbol's reach.
    fn in_dead_code(&self, symbol: &Symbol, name: &str) -> Vec<Place> {
        let (code, sources) = (self.code, &self.project.sources);
        let (declared, last) = (
            code[symbol.name].place,
            code[symbol.visible.end.min(code.len()) - 1].place,
        );
        let is_reached = |dead: &&Place| {
            symbol.is_global || dead.file == declared.file && (declared.start..last.end).contains(&dead.start)
        };
        let mut places = Vec::new();
        for dead in self.pass.survey.dead.iter().filter(is_reached) {
            let tokens = tokenize(sources.text(*dead), self.language(), dead.file);
            let is_field = |at: usize| at > 0 && tokens[at - 1].is(".");
            let found = (0..tokens.len())
                .filter(|&at| tokens[at].is(name) && is_field(at) == (symbol.kind == SymbolKind::Field));
            places.extend(found.map(|at| Place {
                start: dead.start + tokens[at].place.start,
                end: dead.start + tokens[at].place.end,
                ..*dead
            }));
        }
        places
    }

    pub fn renamable(&self, offset: usize) -> Result<Range<usize>, String> {
        let (word, sources) = (self.word_at(offset), &self.project.sources);
        let name = &self.text[word.clone()];
        if self.symbol_at(offset).is_none() && self.macro_at(offset).is_none() {
            Err("only a name that the shader declares can be renamed".into())
        } else if self
            .references(offset)
            .iter()
            .any(|place| sources.is_library(place.file))
        {
            Err(format!("`{name}` is the library's"))
        } else if ["mainImage", "mainSound", "mainCubemap", "main"].contains(&name) {
            Err(format!("`{name}` is the entry point"))
        } else {
            Ok(word)
        }
    }

    /// The places to put `new` at, unless that would change what some name means.
    pub fn rename(&self, offset: usize, new: &str) -> Result<Vec<Place>, String> {
        self.renamable(offset)?;
        let (places, language) = (self.references(offset), self.language());
        let is_word = matches!(&tokenize(new, language, self.file)[..], [only] if only.is_word() && only.is(new));
        if !is_word || predeclared::has(new, crate::syntax::tree::Role::Type, language) {
            return Err(format!("`{new}` cannot be a name"));
        }
        let meanings = |code: &Code| {
            code.tree()
                .mentions
                .iter()
                .map(|mention| mention.map(|mention| mention.meaning))
                .collect::<Vec<Option<Meaning>>>()
        };
        for pass in &self.project.passes {
            let (code, mut tokens) = (&pass.written, pass.written.to_vec());
            tokens
                .iter_mut()
                .filter(|token| places.contains(&token.place))
                .for_each(|token| token.text = new.into());
            let is_macro = self.symbol_at(offset).is_none();
            let is_taken = pass.survey.macros.iter().any(|name| name.is(new))
                || is_macro && code.iter().any(|token| token.is(new));
            let same_scope = |symbol: &Symbol| {
                self.symbol_at(offset).is_some_and(|own| {
                    symbol.visible.end == own.visible.end
                        && (symbol.kind == SymbolKind::Field) == (own.kind == SymbolKind::Field)
                })
            };
            let has_namesake =
                std::ptr::eq(pass, self.pass)
                    && code.tree().symbols.iter().any(|symbol| {
                        code[symbol.name].is(new) && symbol.kind != SymbolKind::Field && same_scope(symbol)
                    });
            if is_taken || has_namesake || meanings(&Code::new(tokens, code.language())) != meanings(code) {
                return Err(format!("`{new}` already means something there"));
            }
        }
        Ok(places)
    }
}
