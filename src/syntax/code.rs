//! [`Code`]: the preprocessed tokens of a pass together with their syntax tree, and queries on both.

use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use super::edits::Edits;
use super::lexer::Token;
use super::predeclared::{self, Signature};
use super::tree::{Declaration, Function, Identifier, NameRole, Symbol, SymbolKind, Tree};
use super::types::{BaseType, Type};
use super::{Language, parser, resolve};

/// The most user-defined overloads of one name that [`Code::signatures`] considers, which bounds its running time.
const MAX_USER_SIGNATURES: usize = 64;

/// The preprocessed tokens of a pass, and their syntax tree.
///
/// `Code` dereferences to a slice of tokens. The tree is built on first use. Clones share the tokens and the tree.
#[derive(Clone, Debug)]
pub struct Code(Arc<SharedCode>);

#[derive(Debug)]
struct SharedCode {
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
    /// Wraps preprocessed tokens. They are not parsed until [`Self::tree`] is called.
    pub fn new(tokens: Vec<Token>, language: Language) -> Self {
        Self(Arc::new(SharedCode {
            tokens,
            language,
            tree: OnceLock::new(),
        }))
    }

    pub fn language(&self) -> Language {
        self.0.language
    }

    /// Returns the syntax tree. The first call parses the tokens, resolves names and infers types.
    pub fn tree(&self) -> &Tree {
        self.0.tree.get_or_init(|| {
            let mut tree = parser::parse(self, self.language());
            resolve::resolve(&mut tree, self, self.language());
            tree
        })
    }

    /// Returns an empty set of edits to this code.
    pub fn edits(&self) -> Edits<'_> {
        Edits::new(self, self.language())
    }

    /// Returns the code with the edits that `edit` records. If it records none, the result shares this code's tree, so
    /// nothing has to be parsed again.
    pub fn edited(&self, edit: impl FnOnce(&mut Edits)) -> Self {
        let mut edits = self.edits();
        edit(&mut edits);
        match edits.apply() {
            Some(tokens) => Self::new(tokens, self.language()),
            None => self.clone(),
        }
    }

    /// Returns the text of the token at position `at`, or an empty string if `at` is past the last token.
    pub fn text(&self, at: usize) -> &str {
        self.get(at).map_or("", |token| &token.text)
    }

    /// Returns the text of the tokens in `range` with no spaces between them, such as `vec3<f32>`.
    pub fn joined_text(&self, range: Range<usize>) -> String {
        range.map(|at| self.text(at)).collect()
    }

    /// Returns the name of `ty` as it is written in this code's language.
    pub fn type_name(&self, ty: Type) -> String {
        ty.to_source(self.language(), |struct_index| {
            let name = self.tree().structs[struct_index].name;
            name.map_or("struct", |name| self.text(name))
        })
    }

    /// Returns the text of the tokens in `range` for quoting in a message, with macros expanded. There is one space
    /// wherever the source has whitespace, except just inside parentheses.
    pub fn spaced_text(&self, range: Range<usize>) -> String {
        let mut text = String::new();
        for at in range.clone() {
            if self[at].after_space && at > range.start {
                text.push(' ');
            }
            text.push_str(&self[at].text);
        }
        text.replace("( ", "(").replace(" )", ")")
    }

    /// Returns the return type and the parameters of a function in this code. An unnamed parameter is called `_`.
    pub fn signature(&self, function: &Function) -> Signature {
        let type_and_name = |declaration: &Declaration| match declaration.variables.first() {
            Some(variable) => (self.tree()[variable.symbol].ty, self[variable.name].text.clone()),
            None => {
                let type_name = self.joined_text(declaration.ty.clone());
                let ty = Type::from_name(&type_name, self.language()).unwrap_or_default();
                (ty, "_".into())
            }
        };
        Signature {
            result: self.tree()[function.symbol].ty,
            parameters: function.parameters.iter().map(type_and_name).collect(),
        }
    }

    /// Returns all overloads of the function `name`. Those that the code declares come first, each with its definition
    /// or else its prototype. The built-in overloads follow, with None.
    pub fn signatures(&self, name: &str) -> Vec<(Signature, Option<&Function>)> {
        let mut overloads: Vec<(Signature, Option<&Function>)> = Vec::new();
        let (definitions, prototypes): (Vec<_>, Vec<_>) = self
            .tree()
            .functions
            .iter()
            .filter(|function| self[function.name].is(name))
            .partition(|function| function.body.is_some());
        for function in definitions.into_iter().chain(prototypes).take(MAX_USER_SIGNATURES) {
            let signature = self.signature(function);
            let is_duplicate = overloads.iter().any(|(other, _)| other.types().eq(signature.types()));
            if !is_duplicate {
                overloads.push((signature, Some(function)));
            }
        }

        if let Some(built_in) = predeclared::function(name, self.language()) {
            for signature in built_in.signatures() {
                overloads.push((signature.clone(), None));
            }
            if self.enables_f16() {
                for signature in built_in.signatures().iter().filter_map(Signature::to_f16) {
                    overloads.push((signature, None));
                }
            }
        }
        overloads
    }

    /// Whether the code has WGSL's `enable f16` directive.
    pub fn enables_f16(&self) -> bool {
        let mut directive_tokens = self.tree().global_directives.iter().cloned().flatten();
        directive_tokens.any(|at| self[at].is("f16"))
    }

    /// Formats a name with its type in this code's language: `vec3 x` in GLSL, or `x: vec3f` in WGSL.
    pub fn format_variable(&self, name: &str, ty: Type) -> String {
        match self.language() {
            Language::Glsl => format!("{} {name}", self.type_name(ty)),
            Language::Wgsl => format!("{name}: {}", self.type_name(ty)),
        }
    }

    /// Formats the header of the function `name` in this code's language: `float f(vec3 p)` in GLSL, or
    /// `fn f(p: vec3f) -> f32` in WGSL.
    pub fn format_signature(&self, name: &str, signature: &Signature) -> String {
        let parameters: Vec<_> = signature
            .parameters
            .iter()
            .map(|(ty, name)| self.format_variable(name, *ty))
            .collect();
        let parameters = parameters.join(", ");
        let result = self.type_name(signature.result);
        match self.language() {
            Language::Glsl => format!("{result} {name}({parameters})"),
            Language::Wgsl if signature.result.base == BaseType::Void => format!("fn {name}({parameters})"),
            Language::Wgsl => format!("fn {name}({parameters}) -> {result}"),
        }
    }

    /// Returns the functions called `name` that have a body.
    pub fn definitions<'a>(&'a self, name: &'a str) -> impl DoubleEndedIterator<Item = &'a Function> {
        self.tree()
            .functions
            .iter()
            .filter(move |function| function.body.is_some() && self[function.name].is(name))
    }

    /// Whether the code has a function called `name` with a body.
    pub fn defines(&self, name: &str) -> bool {
        self.definitions(name).next().is_some()
    }

    /// Returns every identifier among the tokens in `range`, with its position.
    pub fn identifiers_in(&self, range: Range<usize>) -> impl Iterator<Item = (usize, Identifier)> {
        let identifiers = &self.tree().identifiers;
        range.filter_map(|at| {
            let identifier = identifiers.get(at).copied().flatten()?;
            Some((at, identifier))
        })
    }

    /// Returns every identifier in the code, with its position.
    pub fn identifiers(&self) -> impl Iterator<Item = (usize, Identifier)> {
        self.identifiers_in(0..self.len())
    }

    /// Returns the symbol that the token at position `at` declares or refers to. Returns None if the token is not an
    /// identifier, or if the code does not declare it.
    pub fn symbol_at(&self, at: usize) -> Option<&Symbol> {
        let identifier = self.tree().identifiers.get(at).copied().flatten()?;
        Some(&self.tree()[identifier.symbol()?])
    }

    /// Returns the positions of the identifiers that the code uses but does not declare, which are either built in or
    /// unknown. Field names and swizzles are left out.
    pub fn free_names(&self) -> impl Iterator<Item = usize> {
        self.identifiers()
            .filter(|(_, identifier)| identifier.role != NameRole::Field && identifier.symbol().is_none())
            .map(|(at, _)| at)
    }

    /// Returns the identifiers in the global namespace, with their positions: those that declare or refer to a global
    /// symbol, and those that the code does not declare. Field names and swizzles are left out.
    pub fn global_names(&self) -> impl Iterator<Item = (usize, Identifier)> {
        let is_global = |symbol: &Symbol| symbol.is_global && symbol.kind != SymbolKind::Field;
        self.identifiers().filter(move |(at, identifier)| {
            identifier.role != NameRole::Field && self.symbol_at(*at).is_none_or(is_global)
        })
    }

    /// Returns the positions of all uses of the symbol whose declaration has its name at position `declared_at`.
    pub fn uses_of(&self, declared_at: usize) -> impl Iterator<Item = usize> {
        let tree = self.tree();
        let declaration = tree.identifiers.get(declared_at).copied().flatten();
        let symbol = declaration.and_then(Identifier::symbol);
        let scope = symbol.map_or(0..0, |symbol| tree[symbol].scope.clone());
        self.identifiers_in(scope)
            .filter(move |(at, identifier)| *at != declared_at && identifier.symbol() == symbol)
            .map(|(at, _)| at)
    }
}
