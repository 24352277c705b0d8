//! Says what a name is: on hover, in the help for a call, and in the list of a file's symbols.

use std::ops::Range;

use super::{Item, ItemKind, Snapshot};
use crate::syntax::lexer::Token;
use crate::syntax::predeclared::{self, Signature};
use crate::syntax::tree::{ExpressionKind, NameRole, Symbol, SymbolKind};
use crate::syntax::types::Type;

/// The call that the cursor is in.
pub struct Call {
    /// Each whole, and its parameters.
    pub signatures: Vec<(String, Vec<String>)>,
    pub summary: String,
    /// The first that takes the arguments so far.
    pub fitting: usize,
    pub argument: usize,
}

impl Snapshot<'_> {
    pub(super) fn describe_symbol(&self, symbol: &Symbol) -> Item {
        let (code, name) = (self.code, self.code.text(symbol.name));
        let (kind, detail) = match symbol.kind {
            SymbolKind::Function(index) => (
                ItemKind::Function,
                code.format_signature(name, &code.signature(&code.tree().functions[index])),
            ),
            SymbolKind::Struct(_) => (ItemKind::Type, format!("struct {name}")),
            SymbolKind::Alias => (ItemKind::Type, format!("alias {name} = {}", code.type_name(symbol.ty))),
            SymbolKind::Constant => (
                ItemKind::Constant,
                format!("const {}", code.format_variable(name, symbol.ty)),
            ),
            SymbolKind::Field => (ItemKind::Field, code.format_variable(name, symbol.ty)),
            SymbolKind::Variable | SymbolKind::Parameter => (ItemKind::Variable, code.format_variable(name, symbol.ty)),
        };
        // A parameter stands on its function's line, under that one's comment.
        let summary = if symbol.kind == SymbolKind::Parameter {
            String::new()
        } else {
            self.project.sources.comment_above(code[symbol.name].span)
        };
        Item {
            detail,
            summary,
            ..Item::new(name, kind, symbol.is_global.into())
        }
    }

    pub(super) fn describe_macro(&self, name: &Token) -> Item {
        let sources = &self.project.sources;
        let detail = sources.text(sources.line_containing(name.span)).trim().to_owned();
        Item {
            detail,
            summary: sources.comment_above(name.span),
            ..Item::new(name.text.as_str(), ItemKind::Constant, 1)
        }
    }

    pub(super) fn describe_predeclared(&self, name: &str) -> Option<Item> {
        let (kind, detail, summary) = match predeclared::variable(name, self.language()) {
            Some(variable) => (
                ItemKind::Variable,
                self.code.format_variable(name, variable.ty),
                variable.summary,
            ),
            None => {
                let function = predeclared::function(name, self.language())?;
                (
                    ItemKind::Function,
                    self.code.format_signature(name, function.signatures().first()?),
                    function.summary,
                )
            }
        };
        Some(Item {
            detail,
            summary: summary.into(),
            ..Item::new(name, kind, 2)
        })
    }

    /// The word, its declaration, and what is said of it.
    pub fn hover(&self, offset: usize) -> Option<(Range<usize>, String, String)> {
        let (code, word) = (self.code, self.word_at(offset));
        let (name, at) = (&self.text[word.clone()], self.token_at(offset));
        let is_field = at
            .and_then(|at| code.tree().identifiers[at])
            .is_some_and(|mention| mention.role == NameRole::Field);
        let mut item = match at.and_then(|at| code.symbol_at(at)) {
            Some(symbol) => self.describe_symbol(symbol),
            None if is_field => {
                let member = code
                    .tree()
                    .expressions
                    .iter()
                    .find(|one| matches!(one.kind, ExpressionKind::Member { name, .. } if Some(name) == at))?;
                Item {
                    detail: code.format_variable(name, member.ty),
                    ..Item::new(name, ItemKind::Field, 0)
                }
            }
            None => self
                .macro_at(offset)
                .map(|name| self.describe_macro(name))
                .or_else(|| self.describe_predeclared(name).filter(|_| at.is_some()))?,
        };
        if let Some(call) = at
            .filter(|&at| item.kind == ItemKind::Function && code.symbol_at(at).is_none())
            .and_then(|at| self.call(at, usize::MAX))
        {
            item.detail = call.signatures[call.fitting].0.clone();
        }
        Some((word, item.detail, item.summary))
    }

    pub fn call_around(&self, offset: usize) -> Option<Call> {
        let (code, cursor) = (self.code, self.tokens_before(offset));
        let mut depth = 0;
        let open = (1..cursor)
            .rev()
            .take_while(|&at| !matches!(code.text(at), ";" | "{" | "}"))
            .find(|&at| {
                depth += i32::from(code[at].is(")")) - i32::from(code[at].is("("));
                let is_unclosed = depth < 0;
                depth = depth.max(0);
                is_unclosed
                    && code.tree().identifiers[at - 1].is_some_and(|mention| mention.role == NameRole::Call)
                    && !code.signatures(code.text(at - 1)).is_empty()
            })?;
        self.call(open - 1, cursor)
    }

    /// The call whose name is at `name`, with the cursor before the token at `cursor`.
    fn call(&self, name: usize, cursor: usize) -> Option<Call> {
        let (code, tree, text) = (self.code, self.code.tree(), self.code.text(name));
        let arguments = tree.expressions.iter().find_map(|one| match &one.kind {
            ExpressionKind::Call { arguments, .. } if one.tokens.start == name => Some(&arguments[..]),
            _ => None,
        });
        let arguments = arguments.unwrap_or_default();
        let is_passed = |end: usize| end < cursor && code.text(end) == ",";
        let argument = arguments
            .iter()
            .filter(|&&argument| is_passed(tree[argument].tokens.end))
            .count();
        let given: Vec<Type> = arguments.iter().map(|&argument| tree[argument].ty).collect();
        let signatures = code.signatures(text);
        let fits = |signature: &Signature| {
            signature.parameters.len() >= given.len().max(argument + 1)
                && signature
                    .types()
                    .zip(&given)
                    .all(|(wanted, given)| given.converts_to(wanted))
        };
        let fitting = signatures
            .iter()
            .position(|(signature, _)| fits(signature))
            .unwrap_or(0);
        let summary = match signatures.get(fitting)?.1 {
            Some(function) => self.project.sources.comment_above(code[function.name].span),
            None => predeclared::function(text, self.language())?.summary.into(),
        };
        let spell = |(signature, _): &(Signature, _)| {
            (
                code.format_signature(text, signature),
                signature
                    .parameters
                    .iter()
                    .map(|(ty, name)| code.format_variable(name, *ty))
                    .collect(),
            )
        };
        Some(Call {
            signatures: signatures.iter().map(spell).collect(),
            summary,
            fitting,
            argument,
        })
    }

    /// The file's globals and macros, each with the range of its name and of all of it.
    pub fn symbols(&self) -> Vec<(Item, Range<usize>, Range<usize>)> {
        let (code, tree) = (self.code, self.code.tree());
        let is_here = |token: &Token| token.span.file == self.file && token.expanded_at.is_none() && !token.generated;
        let globals = tree
            .symbols
            .iter()
            .filter(|symbol| symbol.is_global && symbol.kind != SymbolKind::Field && is_here(&code[symbol.name]));
        let globals = globals.map(|symbol| {
            let name = code[symbol.name].span.range();
            let whole = if let SymbolKind::Function(index) = symbol.kind {
                tree.functions[index].tokens.clone()
            } else {
                symbol.name..symbol.name + 1
            };
            let ends = [&code[whole.start], &code[whole.end - 1]];
            let whole = if ends.into_iter().all(is_here) {
                ends[0].span.start as usize..ends[1].span.end as usize
            } else {
                name.clone()
            };
            (self.describe_symbol(symbol), name, whole)
        });
        let macros = self.pass.survey.macro_definitions.iter().filter(|name| is_here(name));
        let mut symbols: Vec<_> = globals
            .chain(macros.map(|name| (self.describe_macro(name), name.span.range(), name.span.range())))
            .collect();
        symbols.sort_by_key(|(_, name, _)| name.start);
        symbols
    }
}
