//! Preprocessed tokens together with their tree.

use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use super::edits::Edits;
use super::lexer::Token;
use super::predeclared::{self, Signature};
use super::tree::{Declaration, Function, Identifier, NameResolution, NameRole, Symbol, SymbolKind, Tree};
use super::types::{BaseType, Type};
use super::{Language, parser, resolve};

/// Of the code's own functions of one name. It bounds the work.
const MOST_SIGNATURES: usize = 64;

/// It reads as a slice of tokens. The tree is built when it is first asked for, and clones share both.
#[derive(Clone, Debug)]
pub struct Code(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    tokens: Vec<Token>,
    language: Language,
    tree: OnceLock<Tree>,
}

impl Deref for Code {
    type Target = [Token];

    fn deref(&self) -> &[Token] {
        &self.0.tokens
    }
}

impl Code {
    pub fn new(tokens: Vec<Token>, language: Language) -> Self {
        Self(Arc::new(Shared {
            tokens,
            language,
            tree: OnceLock::new(),
        }))
    }

    pub fn language(&self) -> Language {
        self.0.language
    }

    pub fn tree(&self) -> &Tree {
        self.0.tree.get_or_init(|| {
            let mut tree = parser::parse(self, self.language());
            resolve::resolve(&mut tree, self, self.language());
            tree
        })
    }

    pub fn edits(&self) -> Edits<'_> {
        Edits::new(self, self.language())
    }

    /// The same code, with its tree, if `edit` changes nothing.
    pub fn edited(&self, edit: impl FnOnce(&mut Edits)) -> Self {
        let mut edits = self.edits();
        edit(&mut edits);
        edits
            .apply()
            .map_or_else(|| self.clone(), |tokens| Self::new(tokens, self.language()))
    }

    /// The text of a token, which is empty past the end.
    pub fn text(&self, at: usize) -> &str {
        self.get(at).map_or("", |token| &token.text)
    }

    /// The tokens' texts with nothing between them, such as `vec3<f32>`.
    pub fn joined_text(&self, range: Range<usize>) -> String {
        range.map(|at| self.text(at)).collect()
    }

    pub fn type_name(&self, ty: Type) -> String {
        ty.to_source(self.language(), |index| {
            self.tree().structs[index].name.map_or("struct", |name| self.text(name))
        })
    }

    /// The tokens as a person would write them, whatever macros they came from.
    pub fn spaced_text(&self, range: Range<usize>) -> String {
        let spaced = |at: usize| {
            if self[at].after_space && at > range.start {
                format!(" {}", self[at].text)
            } else {
                self.text(at).into()
            }
        };
        range
            .clone()
            .map(spaced)
            .collect::<String>()
            .replace("( ", "(")
            .replace(" )", ")")
    }

    pub fn signature(&self, function: &Function) -> Signature {
        let parameter = |declaration: &Declaration| match declaration.variables.first() {
            Some(variable) => (self.tree()[variable.symbol].ty, self[variable.name].text.clone()),
            None => (
                Type::from_name(&self.joined_text(declaration.ty.clone()), self.language()).unwrap_or_default(),
                "_".into(),
            ),
        };
        Signature {
            result: self.tree()[function.symbol].ty,
            parameters: function.parameters.iter().map(parameter).collect(),
        }
    }

    /// Those of the code's own functions of this name, each with its function, and then the predeclared ones.
    pub fn signatures(&self, name: &str) -> Vec<(Signature, Option<&Function>)> {
        let mut all: Vec<(Signature, Option<&Function>)> = Vec::new();
        let (definitions, prototypes): (Vec<_>, Vec<_>) = self
            .tree()
            .functions
            .iter()
            .filter(|function| self[function.name].is(name))
            .partition(|function| function.body.is_some());
        for function in definitions.into_iter().chain(prototypes).take(MOST_SIGNATURES) {
            let signature = self.signature(function);
            if !all.iter().any(|(other, _)| other.types().eq(signature.types())) {
                all.push((signature, Some(function)));
            }
        }
        let built_in = predeclared::function(name, self.language())
            .into_iter()
            .flat_map(|function| function.signatures());
        all.extend(built_in.clone().map(|signature| (signature.clone(), None)));
        if self.enables_f16() {
            all.extend(
                built_in
                    .filter_map(Signature::to_f16)
                    .map(|signature| (signature, None)),
            );
        }
        all
    }

    /// Returns whether the code has WGSL's `enable f16`.
    pub fn enables_f16(&self) -> bool {
        let mut settings = self.tree().global_directives.iter().cloned().flatten();
        settings.any(|at| self[at].is("f16"))
    }

    /// `vec3 x`, or `x: vec3f`
    pub fn format_variable(&self, name: &str, ty: Type) -> String {
        match self.language() {
            Language::Glsl => format!("{} {name}", self.type_name(ty)),
            Language::Wgsl => format!("{name}: {}", self.type_name(ty)),
        }
    }

    pub fn format_signature(&self, name: &str, signature: &Signature) -> String {
        let parameters: Vec<_> = signature
            .parameters
            .iter()
            .map(|(ty, name)| self.format_variable(name, *ty))
            .collect();
        let (parameters, result) = (parameters.join(", "), self.type_name(signature.result));
        match self.language() {
            Language::Glsl => format!("{result} {name}({parameters})"),
            Language::Wgsl if signature.result.base == BaseType::Void => format!("fn {name}({parameters})"),
            Language::Wgsl => format!("fn {name}({parameters}) -> {result}"),
        }
    }

    /// The functions of this name that have a body.
    pub fn definitions<'a>(&'a self, name: &'a str) -> impl DoubleEndedIterator<Item = &'a Function> {
        self.tree()
            .functions
            .iter()
            .filter(move |function| function.body.is_some() && self[function.name].is(name))
    }

    pub fn defines(&self, name: &str) -> bool {
        self.definitions(name).next().is_some()
    }

    /// Every name within `range`, with its position.
    pub fn identifiers_in(&self, range: Range<usize>) -> impl Iterator<Item = (usize, Identifier)> {
        let mentions = &self.tree().identifiers;
        range.filter_map(|at| Some((at, (*mentions.get(at)?)?)))
    }

    pub fn identifiers(&self) -> impl Iterator<Item = (usize, Identifier)> {
        self.identifiers_in(0..self.len())
    }

    /// What the name at `at` declares or refers to, if the code declares that.
    pub fn symbol_at(&self, at: usize) -> Option<&Symbol> {
        let id = (*self.tree().identifiers.get(at)?)?.symbol()?;
        Some(&self.tree()[id])
    }

    /// The positions of the names, other than fields, that mean nothing which the code declares.
    pub fn free_names(&self) -> impl Iterator<Item = usize> {
        let is_free = |mention: &Identifier| {
            mention.role != NameRole::Field && !matches!(mention.resolves_to, NameResolution::Symbol(_))
        };
        self.identifiers()
            .filter(move |(_, mention)| is_free(mention))
            .map(|(at, _)| at)
    }

    /// The same, with those that declare or mean something global.
    pub fn global_names(&self) -> impl Iterator<Item = (usize, Identifier)> {
        let is_global = |symbol: &Symbol| symbol.is_global && symbol.kind != SymbolKind::Field;
        self.identifiers()
            .filter(move |(at, mention)| mention.role != NameRole::Field && self.symbol_at(*at).is_none_or(is_global))
    }

    /// Where the name that is declared at `declared` is used.
    pub fn uses_of(&self, declared: usize) -> impl Iterator<Item = usize> {
        let tree = self.tree();
        let symbol = tree
            .identifiers
            .get(declared)
            .copied()
            .flatten()
            .and_then(Identifier::symbol);
        let within = symbol.map_or(0..0, |symbol| tree[symbol].scope.clone());
        self.identifiers_in(within)
            .filter(move |(at, mention)| *at != declared && mention.symbol() == symbol)
            .map(|(at, _)| at)
    }
}
