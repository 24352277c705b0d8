//! Describes names: for hover, for signature help, and for the outline of a file.

use std::ops::Range;

use super::file_view::FileView;
use super::item::{Item, ItemKind, Rank};
use crate::syntax::lexer::Token;
use crate::syntax::predeclared::{self, Signature};
use crate::syntax::tree::{ExpressionKind, NameRole, Symbol, SymbolKind};
use crate::syntax::types::Type;

/// The signature help for a function call.
pub struct CallInfo {
    pub overloads: Vec<Overload>,
    /// The documentation of the active overload.
    pub summary: String,
    /// The index of the first overload that accepts the arguments typed so far, or 0 if none does.
    pub active_overload: usize,
    /// The index of the argument that the cursor is in.
    pub active_argument: usize,
}

/// One signature of a function, as source code.
pub struct Overload {
    pub label: String,
    pub parameters: Vec<String>,
}

/// An entry in the outline of a file.
pub struct FileSymbol {
    pub item: Item,
    pub name_range: Range<usize>,
    /// The byte range of a whole function, or of just the name for any other symbol.
    pub full_range: Range<usize>,
}

impl FileView<'_> {
    /// Describes a symbol that the shader declares, with its declaration and the comment above it.
    pub(super) fn describe_symbol(&self, symbol: &Symbol) -> Item {
        let code = self.code;
        let name = code.text(symbol.name);
        let (kind, detail) = match symbol.kind {
            SymbolKind::Function(index) => {
                let signature = code.signature(&code.tree().functions[index]);
                (ItemKind::Function, code.format_signature(name, &signature))
            }
            SymbolKind::Struct(_) => (ItemKind::Type, format!("struct {name}")),
            SymbolKind::Alias => (ItemKind::Type, format!("alias {name} = {}", code.type_name(symbol.ty))),
            SymbolKind::Constant => (
                ItemKind::Constant,
                format!("const {}", code.format_variable(name, symbol.ty)),
            ),
            SymbolKind::Field => (ItemKind::Field, code.format_variable(name, symbol.ty)),
            SymbolKind::Variable | SymbolKind::Parameter => (ItemKind::Variable, code.format_variable(name, symbol.ty)),
        };
        // The comment above a function's parameter describes the function, not the parameter.
        let summary = if symbol.kind == SymbolKind::Parameter {
            String::new()
        } else {
            self.project.sources.comment_above(code[symbol.name].span)
        };
        let rank = if symbol.is_global { Rank::Global } else { Rank::Local };
        Item {
            detail,
            summary,
            ..Item::new(name, kind, rank)
        }
    }

    /// Describes a macro, with its `#define` line and the comment above it. `name` is the name token on that line.
    pub(super) fn describe_macro(&self, name: &Token) -> Item {
        let sources = &self.project.sources;
        Item {
            detail: sources.text(sources.line_containing(name.span)).trim().to_owned(),
            summary: sources.comment_above(name.span),
            ..Item::new(name.text.as_str(), ItemKind::Constant, Rank::Global)
        }
    }

    /// Describes a built-in variable or function, or returns `None` if `name` is neither. A function is shown with its
    /// first overload.
    pub(super) fn describe_predeclared(&self, name: &str) -> Option<Item> {
        if let Some(variable) = predeclared::variable(name, self.language()) {
            return Some(Item {
                detail: self.code.format_variable(name, variable.ty),
                summary: variable.summary.into(),
                ..Item::new(name, ItemKind::Variable, Rank::Predeclared)
            });
        }
        let function = predeclared::function(name, self.language())?;
        Some(Item {
            detail: self.code.format_signature(name, function.signatures().first()?),
            summary: function.summary.into(),
            ..Item::new(name, ItemKind::Function, Rank::Predeclared)
        })
    }

    /// Returns the byte range and the description of the name at `offset`, which can be a declared symbol, a swizzle, a
    /// macro or a built-in. A call of a built-in function is shown with the overload that matches its arguments.
    pub fn hover(&self, offset: usize) -> Option<(Range<usize>, Item)> {
        let word = self.word_at(offset);
        let token = self.token_at(offset);
        if let Some(token) = token {
            if let Some(symbol) = self.code.symbol_at(token) {
                return Some((word, self.describe_symbol(symbol)));
            }
            if self.has_role(token, NameRole::Field) {
                let item = self.describe_member(&self.text[word.clone()], token)?;
                return Some((word, item));
            }
        }
        if let Some(name) = self.macro_at(offset) {
            return Some((word, self.describe_macro(name)));
        }

        let token = token?;
        let mut item = self.describe_predeclared(&self.text[word.clone()])?;
        if item.kind == ItemKind::Function
            && let Some(call) = self.describe_call(token, usize::MAX)
        {
            item.detail.clone_from(&call.overloads[call.active_overload].label);
        }
        Some((word, item))
    }

    /// Returns whether the token with this index is an identifier that is used in `role`.
    fn has_role(&self, token: usize, role: NameRole) -> bool {
        self.code.tree().identifiers[token].is_some_and(|identifier| identifier.role == role)
    }

    /// Describes a member that has no declaration, such as a swizzle, by the type of its access expression. `token` is
    /// the index of the member's name.
    fn describe_member(&self, name: &str, token: usize) -> Option<Item> {
        let mut expressions = self.code.tree().expressions.iter();
        let member = expressions
            .find(|expression| matches!(expression.kind, ExpressionKind::Member { name, .. } if name == token))?;
        Some(Item {
            detail: self.code.format_variable(name, member.ty),
            ..Item::new(name, ItemKind::Field, Rank::Local)
        })
    }

    /// Returns signature help for the innermost call of a known function whose parentheses enclose `offset`.
    ///
    /// The call need not be complete: this scans back to the start of the statement for unclosed parentheses.
    pub fn call_around(&self, offset: usize) -> Option<CallInfo> {
        let cursor = self.cursor_token_index(offset);
        let mut depth = 0;
        for token in (1..cursor).rev() {
            match self.code.text(token) {
                ";" | "{" | "}" => return None,
                ")" => depth += 1,
                "(" if depth > 0 => depth -= 1,
                "(" => {
                    let name = token - 1;
                    if self.has_role(name, NameRole::Call) && !self.code.signatures(self.code.text(name)).is_empty() {
                        return self.describe_call(name, cursor);
                    }
                }
                _ => {}
            }
        }
        None
    }

    /// Returns signature help for the call whose function name is the token at index `name_token`, with the cursor just
    /// before the token at index `cursor`. Returns `None` if the function is unknown.
    fn describe_call(&self, name_token: usize, cursor: usize) -> Option<CallInfo> {
        let code = self.code;
        let tree = code.tree();
        let name = code.text(name_token);
        let arguments = tree.expressions.iter().find_map(|expression| match &expression.kind {
            ExpressionKind::Call { arguments, .. } if expression.tokens.start == name_token => Some(&arguments[..]),
            _ => None,
        });
        let arguments = arguments.unwrap_or_default();
        let argument_types: Vec<Type> = arguments.iter().map(|&argument| tree[argument].ty).collect();
        let active_argument = arguments
            .iter()
            .map(|&argument| tree[argument].tokens.end)
            .filter(|&end| end < cursor && code.text(end) == ",")
            .count();

        let signatures = code.signatures(name);
        let min_parameter_count = argument_types.len().max(active_argument + 1);
        let accepts_arguments = |signature: &Signature| {
            let mut pairs = signature.types().zip(&argument_types);
            signature.parameters.len() >= min_parameter_count
                && pairs.all(|(parameter, argument)| argument.converts_to(parameter))
        };
        let active_overload = signatures
            .iter()
            .position(|(signature, _)| accepts_arguments(signature))
            .unwrap_or(0);

        let (_, definition) = signatures.get(active_overload)?;
        let summary = match definition {
            Some(function) => self.project.sources.comment_above(code[function.name].span),
            None => predeclared::function(name, self.language())?.summary.into(),
        };
        Some(CallInfo {
            overloads: signatures
                .iter()
                .map(|(signature, _)| self.format_overload(name, signature))
                .collect(),
            summary,
            active_overload,
            active_argument,
        })
    }

    /// Formats one signature of the function `name`, and each of its parameters, in the file's language.
    fn format_overload(&self, name: &str, signature: &Signature) -> Overload {
        let parameters = signature.parameters.iter();
        Overload {
            label: self.code.format_signature(name, signature),
            parameters: parameters
                .map(|(ty, name)| self.code.format_variable(name, *ty))
                .collect(),
        }
    }

    /// Returns the outline of the file: the globals and macros that it declares, in source order.
    pub fn symbols(&self) -> Vec<FileSymbol> {
        let mut symbols = Vec::new();
        for symbol in &self.code.tree().symbols {
            let name = &self.code[symbol.name];
            if symbol.is_global && symbol.kind != SymbolKind::Field && self.is_written_here(name) {
                symbols.push(FileSymbol {
                    item: self.describe_symbol(symbol),
                    name_range: name.span.range(),
                    full_range: self.function_range(symbol).unwrap_or_else(|| name.span.range()),
                });
            }
        }
        for name in &self.pass.preprocessing.macro_definitions {
            if self.is_written_here(name) {
                symbols.push(FileSymbol {
                    item: self.describe_macro(name),
                    name_range: name.span.range(),
                    full_range: name.span.range(),
                });
            }
        }
        symbols.sort_by_key(|symbol| symbol.name_range.start);
        symbols
    }

    /// Returns the byte range of a whole function. Returns `None` if `symbol` is not a function, or if its first or
    /// last token is not written directly in this file.
    fn function_range(&self, symbol: &Symbol) -> Option<Range<usize>> {
        let SymbolKind::Function(index) = symbol.kind else {
            return None;
        };
        let tokens = &self.code.tree().functions[index].tokens;
        let first = &self.code[tokens.start];
        let last = &self.code[tokens.end - 1];
        if !self.is_written_here(first) || !self.is_written_here(last) {
            return None;
        }
        Some(first.span.start as usize..last.span.end as usize)
    }

    /// Returns whether a token is written directly in this file, rather than generated or expanded from a macro.
    fn is_written_here(&self, token: &Token) -> bool {
        token.span.file == self.file && token.expanded_at.is_none() && !token.generated
    }
}
