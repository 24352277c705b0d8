//! Reads tokens into a tree. It never fails: it notes an error, and goes on at the next statement.
//!
//! This file has what the two grammars share: the cursor, scopes and blocks.

mod expressions;
mod glsl;
mod wgsl;

use std::ops::Range;

pub use self::expressions::is_assignment;
use super::Language;
use super::lexer::Token;
use super::tree::{
    Declaration, Expression, ExpressionId, ExpressionKind, Function, Identifier, NameResolution, NameRole, Statement,
    StatementKind, Symbol, SymbolId, SymbolKind, SyntaxError, Tree,
};
use super::types::Type;

/// Expressions and statements inside one another. It is past the limit on brackets, and fits a small stack.
const MOST_DEPTH: usize = 400;

pub fn parse(tokens: &[Token], language: Language) -> Tree {
    let mut parser = Parser {
        tokens,
        language,
        at: 0,
        tree: Tree {
            identifiers: vec![None; tokens.len()],
            ..Tree::default()
        },
        partners: partners(tokens),
        depth: 0,
        loops: 0,
        switches: 0,
        scoped: Vec::new(),
        locals: None,
        template: wgsl::Template::default(),
    };
    while parser.at < tokens.len() {
        let (start, errors) = (parser.at, parser.tree.errors.len());
        match language {
            Language::Glsl => parser.glsl_item(),
            Language::Wgsl => parser.wgsl_item(),
        }
        parser.move_on(start, errors);
    }
    parser.tree.functions.sort_by_key(|function| function.name);
    for (index, function) in parser.tree.functions.iter().enumerate() {
        parser.tree.symbols[function.symbol.0].kind = SymbolKind::Function(index);
    }
    parser.tree
}

/// For each opening bracket that is closed, the position of its partner.
fn partners(tokens: &[Token]) -> Vec<Option<u32>> {
    let (mut partners, mut open) = (vec![None; tokens.len()], [Vec::new(), Vec::new()]);
    for (at, token) in tokens.iter().enumerate() {
        match token.text.as_str() {
            "(" => open[0].push(at),
            "[" => open[1].push(at),
            closer @ (")" | "]") => {
                if let Some(opener) = open[usize::from(closer == "]")].pop() {
                    partners[opener] = Some(at as u32);
                }
            }
            _ => {}
        }
    }
    partners
}

struct Parser<'a> {
    tokens: &'a [Token],
    language: Language,
    at: usize,
    tree: Tree,
    partners: Vec<Option<u32>>,
    depth: usize,
    /// How many are around the cursor.
    loops: usize,
    switches: usize,
    /// The local symbols of the scopes that are open.
    scoped: Vec<SymbolId>,
    /// Those of the function that the cursor is in.
    locals: Option<Vec<Declaration>>,
    template: wgsl::Template,
}

impl<'a> Parser<'a> {
    fn text_at(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| &token.text)
    }

    fn text(&self) -> &'a str {
        self.text_at(self.at)
    }

    /// Whether the token is a word, and no keyword.
    fn is_name(&self, at: usize) -> bool {
        let is_keyword = match self.language {
            Language::Glsl => glsl::is_keyword,
            Language::Wgsl => wgsl::is_keyword,
        };
        self.tokens
            .get(at)
            .is_some_and(|token| token.is_word() && !is_keyword(&token.text))
    }

    /// The position after the bracket at `at` and its partner, if it has one.
    fn after_partner(&self, at: usize) -> Option<usize> {
        self.partners
            .get(at)
            .copied()
            .flatten()
            .map(|partner| partner as usize + 1)
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.text() == text;
        self.at += usize::from(is_there);
        is_there
    }

    /// One that is missing is noted, and taken as read.
    fn expect(&mut self, text: &'static str) -> bool {
        let is_there = self.eat(text);
        if !is_there {
            self.error(text);
        }
        is_there
    }

    fn error(&mut self, expected: &'static str) {
        if self.tree.errors.last().is_none_or(|last| last.at != self.at) {
            self.tree.errors.push(SyntaxError { at: self.at, expected });
        }
    }

    fn name(&mut self) -> Option<usize> {
        if !self.is_name(self.at) {
            self.error("a name");
            return None;
        }
        self.at += 1;
        Some(self.at - 1)
    }

    fn mention(&mut self, at: usize, role: NameRole) {
        self.tree.identifiers[at] = Some(Identifier {
            role,
            resolves_to: NameResolution::Unknown,
        });
    }

    /// Passes over a token. If it is a name, its neighbours tell its role.
    fn skip(&mut self) {
        if self.is_name(self.at) {
            let role = match (self.text_at(self.at.wrapping_sub(1)), self.text_at(self.at + 1)) {
                (".", _) => NameRole::Field,
                (_, "(") => NameRole::Call,
                _ => NameRole::Value,
            };
            self.mention(self.at, role);
        }
        self.at = self.tokens.len().min(self.at + 1);
    }

    /// Makes sure that what started at `start` has taken a token. After an error in it, which `errors` does not yet
    /// count, goes on to the end of the statement or of the line.
    fn move_on(&mut self, start: usize, errors: usize) {
        if self.at == start {
            self.error("a statement");
            self.skip();
        }
        let is_amid = |parser: &Self| {
            let is_new_line = parser
                .tokens
                .get(parser.at)
                .is_none_or(|token| token.starts_line && token.is_word());
            !is_new_line
                && !parser.is_at_definition()
                && !matches!(parser.text_at(parser.at - 1), ";" | "}")
                && !matches!(parser.text(), "{" | "}")
        };
        while self.tree.errors.len() > errors && is_amid(self) {
            self.skip();
        }
    }

    /// Runs `parse`, unless that would go too deep.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == MOST_DEPTH {
            self.error("less nesting");
            return None;
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        Some(parsed)
    }

    /// What `parse` declares is visible no further than it reads.
    fn in_scope<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scoped.len();
        let parsed = parse(self);
        for symbol in self.scoped.drain(outer..) {
            self.tree.symbols[symbol.0].scope.end = self.at;
        }
        parsed
    }

    fn in_loop<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.loops += 1;
        let parsed = parse(self);
        self.loops -= 1;
        parsed
    }

    /// It is visible from the cursor on, but for WGSL's globals, which are so everywhere.
    fn declare(&mut self, name: usize, kind: SymbolKind, written_type: Option<ExpressionId>) -> SymbolId {
        let id = SymbolId(self.tree.symbols.len());
        let is_global = self.locals.is_none();
        let start = if is_global && self.language == Language::Wgsl {
            0
        } else {
            self.at
        };
        let visible = start..self.tokens.len() + 1;
        let symbol = Symbol {
            name,
            kind,
            is_global,
            scope: visible,
            ty: Type::UNKNOWN,
            declared_type: written_type,
            array_lengths: Vec::new(),
            initializer: None,
        };
        self.tree.symbols.push(symbol);
        self.tree.identifiers[name] = Some(Identifier {
            role: NameRole::Declaration,
            resolves_to: NameResolution::Symbol(id),
        });
        if !is_global && kind != SymbolKind::Field {
            self.scoped.push(id);
        }
        id
    }

    fn add_declaration(&mut self, declaration: Declaration) {
        self.locals.as_mut().unwrap_or(&mut self.tree.globals).push(declaration);
    }

    fn add_expression(&mut self, start: usize, kind: ExpressionKind) -> ExpressionId {
        self.tree.expressions.push(Expression {
            tokens: start..self.at,
            kind,
            ty: Type::UNKNOWN,
        });
        ExpressionId(self.tree.expressions.len() - 1)
    }

    fn add_statement(&mut self, start: usize, kind: StatementKind) {
        self.tree.statements.push(Statement {
            tokens: start..self.at,
            kind,
        });
    }

    /// The tokens that `parse` reads.
    fn span<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> Range<usize> {
        let start = self.at;
        parse(self);
        start..self.at
    }

    /// Reads from the `(` on. `head` reads the parameters, and returns them with the type of the result.
    fn function(
        &mut self,
        start: usize,
        name: usize,
        head: impl FnOnce(&mut Self) -> (Vec<Declaration>, Option<ExpressionId>),
    ) {
        let symbol = self.declare(name, SymbolKind::Function(0), None);
        let outer = self.locals.replace(Vec::new());
        let (parameters, result, body) = self.in_scope(|parser| {
            let (parameters, result) = head(parser);
            let body = (parser.text() == "{" && outer.is_none()).then(|| parser.block());
            if body.is_none() {
                parser.expect(if parser.language == Language::Glsl { ";" } else { "{" });
            }
            (parameters, result, body)
        });
        self.tree.symbols[symbol.0].declared_type = result;
        let result = result.map_or(name..name, |result| self.tree[result].tokens.clone());
        let locals = std::mem::replace(&mut self.locals, outer).unwrap_or_default();
        self.tree.functions.push(Function {
            tokens: start..self.at,
            name,
            parameters,
            result,
            body,
            locals,
            symbol,
        });
    }

    /// Reads items up to the `closer`, with a comma after each but perhaps the last.
    fn list<T>(&mut self, closer: &'static str, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut items = Vec::new();
        while self.text() != closer && self.at < self.tokens.len() {
            items.push(item(self));
            if !self.eat(",") {
                break;
            }
        }
        self.expect(closer);
        items
    }

    /// Returns what is between the braces. A function's definition ends a block that is never closed.
    fn block(&mut self) -> Range<usize> {
        if !self.expect("{") {
            return self.at..self.at;
        }
        self.in_scope(|parser| {
            let start = parser.at;
            while !matches!(parser.text(), "}" | "") && !parser.is_at_definition() {
                let (start, errors) = (parser.at, parser.tree.errors.len());
                parser.statement();
                parser.move_on(start, errors);
            }
            let inside = start..parser.at;
            parser.expect("}");
            inside
        })
    }

    fn is_at_definition(&self) -> bool {
        match self.language {
            Language::Glsl => {
                let has_head = self.is_name(self.at) && self.is_name(self.at + 1) && self.text_at(self.at + 2) == "(";
                has_head
                    && self
                        .after_partner(self.at + 2)
                        .is_some_and(|after| self.text_at(after) == "{")
            }
            Language::Wgsl => self.text() == "fn",
        }
    }

    fn statement(&mut self) {
        let start = self.at;
        let kind = self.nested(|parser| match parser.text() {
            "{" => {
                parser.block();
                StatementKind::Other
            }
            ";" => {
                parser.at += 1;
                StatementKind::Other
            }
            "discard" | "continue" | "return" => parser.jump(),
            _ if parser.language == Language::Glsl => parser.glsl_statement(),
            _ => parser.wgsl_statement(),
        });
        if let Some(kind) = kind {
            self.add_statement(start, kind);
        }
    }

    fn jump(&mut self) -> StatementKind {
        let keyword = self.text();
        self.at += 1;
        let kind = match keyword {
            "discard" => StatementKind::Discard,
            "return" => StatementKind::Return((!matches!(self.text(), ";" | "}")).then(|| self.expression())),
            _ => StatementKind::Other,
        };
        self.expect(";");
        kind
    }

    fn expression_statement(&mut self) -> StatementKind {
        let expression = self.expression();
        self.expect(";");
        StatementKind::Expression(expression)
    }

    /// A chain of `else if` is read in a loop, so that it may be of any length.
    fn if_chain(&mut self, branch: fn(&mut Self)) -> StatementKind {
        while self.eat("if") {
            self.condition();
            branch(self);
            if !self.eat("else") {
                return StatementKind::Other;
            }
        }
        branch(self);
        StatementKind::Other
    }

    /// GLSL needs brackets around it.
    fn condition(&mut self) {
        let start = self.at + usize::from(self.language == Language::Glsl);
        let is_test = self.text_at(self.at.wrapping_sub(1)) != "switch";
        if self.language == Language::Wgsl {
            self.expression();
        } else {
            self.expect("(");
            self.glsl_clause();
            self.expect(")");
        }
        if is_test {
            self.note_condition(start);
        }
    }

    /// If the last expression is all that was read from `start` on, and no part of a declaration.
    fn note_condition(&mut self, start: usize) {
        if self
            .tree
            .expressions
            .last()
            .is_some_and(|last| last.tokens.start == start && !matches!(last.kind, ExpressionKind::Type { .. }))
        {
            self.tree.conditions.push(ExpressionId(self.tree.expressions.len() - 1));
        }
    }

    /// `clause` reads a declaration or an expression, with no semicolon.
    fn for_loop(&mut self, clause: fn(&mut Self), body: fn(&mut Self)) -> StatementKind {
        self.at += 1;
        self.expect("(");
        let part = |parser: &mut Self, closer: &'static str| {
            let tokens = parser.span(|parser| (parser.text() != closer).then(|| clause(parser)));
            parser.expect(closer);
            tokens
        };
        self.in_scope(|parser| {
            let initialiser = part(parser, ";");
            parser.in_loop(|parser| {
                let condition = part(parser, ";");
                parser.note_condition(condition.start);
                part(parser, ")");
                StatementKind::For {
                    initializer: initialiser,
                    condition,
                    body: parser.span(body),
                }
            })
        })
    }
}
