//! A recursive-descent parser that turns GLSL or WGSL tokens into a [`Tree`].
//!
//! The parser never fails: it records an error and continues at the next statement. Start reading at [`parse`]. This
//! file has the parser's state, its cursor, error recovery and scopes. `statements` and `expressions` have the grammar
//! that both languages share, and `glsl` and `wgsl` have the rest.

mod expressions;
mod glsl;
mod statements;
mod wgsl;

use std::ops::Range;

pub use self::expressions::{is_assignment, is_comparison};
use super::Language;
use super::lexer::Token;
use super::tree::{
    Declaration, Expression, ExpressionId, ExpressionKind, Identifier, NameResolution, NameRole, Symbol, SymbolId,
    SymbolKind, SyntaxError, Tree,
};
use super::types::Type;

/// The deepest nesting of expressions and statements that is parsed. It is above the limit on nested brackets, and low
/// enough for a small stack.
const MAX_DEPTH: usize = 400;

/// Parses preprocessed `tokens` into a syntax tree, whose names and types are not resolved yet. Syntax errors are
/// recorded in the tree.
pub fn parse(tokens: &[Token], language: Language) -> Tree {
    let mut parser = Parser {
        tokens,
        language,
        at: 0,
        tree: Tree {
            identifiers: vec![None; tokens.len()],
            ..Tree::default()
        },
        closing_brackets: match_brackets(tokens),
        depth: 0,
        loop_depth: 0,
        switch_depth: 0,
        symbols_in_scope: Vec::new(),
        locals: None,
        template: wgsl::TemplateState::default(),
    };
    while parser.at < tokens.len() {
        match language {
            Language::Glsl => parser.with_recovery(Parser::parse_glsl_item),
            Language::Wgsl => parser.with_recovery(Parser::parse_wgsl_item),
        }
    }

    // A local prototype was added before the function around it, so the indices are final only after sorting.
    let mut tree = parser.tree;
    tree.functions.sort_by_key(|function| function.name);
    for (index, function) in tree.functions.iter().enumerate() {
        tree.symbols[function.symbol.0].kind = SymbolKind::Function(index);
    }
    tree
}

/// Returns one entry for each token. For a `(` or a `[` that is closed, the entry is the position of its closing
/// bracket.
fn match_brackets(tokens: &[Token]) -> Vec<Option<u32>> {
    let mut closing_brackets = vec![None; tokens.len()];
    let mut open_parentheses = Vec::new();
    let mut open_square_brackets = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let mut opener = None;
        match token.text.as_str() {
            "(" => open_parentheses.push(at),
            "[" => open_square_brackets.push(at),
            ")" => opener = open_parentheses.pop(),
            "]" => opener = open_square_brackets.pop(),
            _ => {}
        }
        if let Some(opener) = opener {
            closing_brackets[opener] = Some(at as u32);
        }
    }
    closing_brackets
}

struct Parser<'a> {
    tokens: &'a [Token],
    language: Language,
    /// The cursor: the position of the next token to parse.
    at: usize,
    tree: Tree,
    /// The result of [`match_brackets`].
    closing_brackets: Vec<Option<u32>>,
    /// The number of expressions and statements around the cursor.
    depth: usize,
    /// The number of loops around the cursor.
    loop_depth: usize,
    /// The number of GLSL `switch` statements around the cursor.
    switch_depth: usize,
    /// The local symbols of all open scopes, innermost last.
    symbols_in_scope: Vec<SymbolId>,
    /// The local declarations of the current function, or None outside a function.
    locals: Option<Vec<Declaration>>,
    template: wgsl::TemplateState,
}

impl<'a> Parser<'a> {
    /// Returns the text of the token at position `at`, or an empty string if there is no such token.
    fn text_at(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| &token.text)
    }

    /// Returns the text of the token at the cursor, or an empty string at the end of the code.
    fn text(&self) -> &'a str {
        self.text_at(self.at)
    }

    /// Returns the text of the token before the cursor, or an empty string at the start of the code.
    fn previous_text(&self) -> &'a str {
        self.text_at(self.at.wrapping_sub(1))
    }

    /// Whether the token at position `at` is an identifier or a keyword.
    fn is_word(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(Token::is_word)
    }

    /// Whether the token at position `at` is an identifier, and not a keyword.
    fn is_name(&self, at: usize) -> bool {
        let is_keyword = match self.language {
            Language::Glsl => glsl::is_keyword,
            Language::Wgsl => wgsl::is_keyword,
        };
        self.is_word(at) && !is_keyword(self.text_at(at))
    }

    /// If the token at position `at` is a `(` or a `[` that is closed, returns the position after its closing bracket.
    fn after_closing_bracket(&self, at: usize) -> Option<usize> {
        let closer = self.closing_brackets.get(at).copied().flatten()?;
        Some(closer as usize + 1)
    }

    /// Consumes the next token if it is `text`, and returns whether it was.
    fn eat(&mut self, text: &str) -> bool {
        let found = self.text() == text;
        if found {
            self.at += 1;
        }
        found
    }

    /// Consumes the next token if it is `text`, and returns whether it was. Otherwise it records a syntax error and
    /// consumes nothing, so that parsing continues as if the token had been there.
    fn expect(&mut self, text: &'static str) -> bool {
        let found = self.eat(text);
        if !found {
            self.error(text);
        }
        found
    }

    /// Records a syntax error at the cursor, unless there already is one at that token.
    fn error(&mut self, expected: &'static str) {
        if self.tree.errors.last().is_none_or(|last| last.at != self.at) {
            self.tree.errors.push(SyntaxError { at: self.at, expected });
        }
    }

    /// Consumes an identifier and returns its position. If the next token is anything else, it records a syntax error.
    fn expect_name(&mut self) -> Option<usize> {
        if !self.is_name(self.at) {
            self.error("a name");
            return None;
        }
        self.at += 1;
        Some(self.at - 1)
    }

    /// Records that the token at position `at` is an identifier used in `role`. Name resolution fills in its target
    /// later.
    fn add_identifier(&mut self, at: usize, role: NameRole) {
        self.tree.identifiers[at] = Some(Identifier {
            role,
            resolves_to: NameResolution::Unknown,
        });
    }

    /// Skips one token during error recovery. An identifier is still recorded, with a role guessed from its neighbours,
    /// so that editor features work in broken code.
    fn skip_token(&mut self) {
        if self.is_name(self.at) {
            let role = if self.previous_text() == "." {
                NameRole::Field
            } else if self.text_at(self.at + 1) == "(" {
                NameRole::Call
            } else {
                NameRole::Value
            };
            self.add_identifier(self.at, role);
        }
        self.at = self.tokens.len().min(self.at + 1);
    }

    /// Runs `parse` on one statement or top-level item, and makes sure that at least one token is consumed. If there
    /// was a syntax error, it then skips to where the next statement probably starts.
    fn with_recovery(&mut self, parse: fn(&mut Self)) {
        let start = self.at;
        let earlier_error_count = self.tree.errors.len();
        parse(self);
        if self.at == start {
            self.error("a statement");
            self.skip_token();
        }
        if self.tree.errors.len() > earlier_error_count {
            while !self.is_at_recovery_point() {
                self.skip_token();
            }
        }
    }

    /// Whether parsing can resume at the cursor after a syntax error: at the end of the code, at a word that starts a
    /// line, at a function definition, at a brace, or after a `;` or a `}`.
    fn is_at_recovery_point(&self) -> bool {
        let Some(token) = self.tokens.get(self.at) else {
            return true;
        };
        (token.starts_line && token.is_word())
            || self.is_at_function_definition()
            || matches!(self.previous_text(), ";" | "}")
            || matches!(self.text(), "{" | "}")
    }

    /// Whether a function definition starts at the cursor: `type name(...) {` in GLSL, or `fn` in WGSL.
    fn is_at_function_definition(&self) -> bool {
        match self.language {
            Language::Glsl => {
                let has_header = self.is_name(self.at) && self.is_name(self.at + 1) && self.text_at(self.at + 2) == "(";
                has_header
                    && self
                        .after_closing_bracket(self.at + 2)
                        .is_some_and(|after| self.text_at(after) == "{")
            }
            Language::Wgsl => self.text() == "fn",
        }
    }

    /// Runs `parse` one nesting level deeper. If that would exceed [`MAX_DEPTH`], it records a syntax error and returns
    /// None instead, so that deeply nested code cannot overflow the stack.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == MAX_DEPTH {
            self.error(SyntaxError::LESS_NESTING);
            return None;
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        Some(parsed)
    }

    /// Runs `parse` in a new scope. The scopes of the symbols that it declares end where it stops parsing.
    fn in_scope<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer_count = self.symbols_in_scope.len();
        let parsed = parse(self);
        for symbol in self.symbols_in_scope.drain(outer_count..) {
            self.tree.symbols[symbol.0].scope.end = self.at;
        }
        parsed
    }

    /// Runs `parse`, and marks the declarations that it finds as being inside a loop.
    fn in_loop<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.loop_depth += 1;
        let parsed = parse(self);
        self.loop_depth -= 1;
        parsed
    }

    /// Adds a symbol for the name at token position `name`, and returns its id. The symbol's scope starts at the
    /// cursor, except for a WGSL global, which is visible in the whole file.
    fn declare(&mut self, name: usize, kind: SymbolKind, declared_type: Option<ExpressionId>) -> SymbolId {
        let id = SymbolId(self.tree.symbols.len());
        let is_global = self.locals.is_none();
        let scope_start = if is_global && self.language == Language::Wgsl {
            0
        } else {
            self.at
        };
        self.tree.symbols.push(Symbol {
            name,
            kind,
            is_global,
            scope: scope_start..self.tokens.len() + 1,
            ty: Type::UNKNOWN,
            declared_type,
            array_lengths: Vec::new(),
            initializer: None,
        });
        self.tree.identifiers[name] = Some(Identifier {
            role: NameRole::Declaration,
            resolves_to: NameResolution::Symbol(id),
        });
        if !is_global && kind != SymbolKind::Field {
            self.symbols_in_scope.push(id);
        }
        id
    }

    /// Adds a variable declaration to the current function's locals, or to the globals outside a function.
    fn add_declaration(&mut self, declaration: Declaration) {
        match &mut self.locals {
            Some(locals) => locals.push(declaration),
            None => self.tree.globals.push(declaration),
        }
    }

    /// Adds an expression that covers the tokens from `start` to the cursor, and returns its id.
    fn add_expression(&mut self, start: usize, kind: ExpressionKind) -> ExpressionId {
        self.tree.expressions.push(Expression {
            tokens: start..self.at,
            kind,
            ty: Type::UNKNOWN,
        });
        ExpressionId(self.tree.expressions.len() - 1)
    }

    /// Returns the range of tokens that `expression` covers.
    fn expression_tokens(&self, expression: ExpressionId) -> Range<usize> {
        self.tree[expression].tokens.clone()
    }

    /// Parses a comma-separated list with `parse_item`, and consumes the `closer` that ends it. A trailing comma is
    /// allowed.
    fn parse_list<T>(&mut self, closer: &'static str, mut parse_item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut items = Vec::new();
        while self.text() != closer && self.at < self.tokens.len() {
            items.push(parse_item(self));
            if !self.eat(",") {
                break;
            }
        }
        self.expect(closer);
        items
    }
}
