//! Parses the functions, blocks and statements that have the same structure in GLSL and WGSL.

use std::ops::Range;

use super::Parser;
use crate::syntax::Language;
use crate::syntax::tree::{Declaration, ExpressionId, ExpressionKind, Function, Statement, StatementKind, SymbolKind};

/// The parameters and the return type of a function.
pub(super) struct FunctionHeader {
    pub parameters: Vec<Declaration>,
    /// None for a WGSL function that returns nothing.
    pub return_type: Option<ExpressionId>,
}

impl Parser<'_> {
    /// Parses a function definition or prototype from the `(` after its name, and adds it to the tree. `start` and
    /// `name` are the positions of its first token and of its name. `parse_header` parses the part before the body.
    pub(super) fn parse_function(
        &mut self,
        start: usize,
        name: usize,
        parse_header: impl FnOnce(&mut Self) -> FunctionHeader,
    ) {
        // The function's index is set once all functions have been parsed.
        let symbol = self.declare(name, SymbolKind::Function(0), None);
        let outer_locals = self.locals.replace(Vec::new());
        let is_top_level = outer_locals.is_none();

        let mut body = None;
        let header = self.in_scope(|parser| {
            let header = parse_header(parser);
            if is_top_level && parser.text() == "{" {
                body = Some(parser.parse_block());
            } else if parser.language == Language::Glsl {
                parser.expect(";");
            } else {
                parser.expect("{");
            }
            header
        });

        self.tree.symbols[symbol.0].declared_type = header.return_type;
        let result = header.return_type.map_or(name..name, |ty| self.expression_tokens(ty));
        let locals = std::mem::replace(&mut self.locals, outer_locals).unwrap_or_default();
        self.tree.functions.push(Function {
            tokens: start..self.at,
            name,
            parameters: header.parameters,
            result,
            body,
            locals,
            symbol,
        });
    }

    /// Parses a block of statements in a new scope, and returns the tokens between its braces. A block whose `}` is
    /// missing ends at the next function definition.
    pub(super) fn parse_block(&mut self) -> Range<usize> {
        if !self.expect("{") {
            return self.at..self.at;
        }
        self.in_scope(|parser| {
            let start = parser.at;
            while !matches!(parser.text(), "}" | "") && !parser.is_at_function_definition() {
                parser.with_recovery(Self::parse_statement);
            }
            let content = start..parser.at;
            parser.expect("}");
            content
        })
    }

    /// Parses one statement and adds it to the tree, after the statements that are nested in it.
    pub(super) fn parse_statement(&mut self) {
        let start = self.at;
        let kind = self.nested(|parser| match parser.text() {
            "{" => {
                parser.parse_block();
                StatementKind::Other
            }
            ";" => {
                parser.at += 1;
                StatementKind::Other
            }
            "discard" | "continue" | "return" => parser.parse_jump(),
            _ if parser.language == Language::Glsl => parser.parse_glsl_statement(),
            _ => parser.parse_wgsl_statement(),
        });
        if let Some(kind) = kind {
            self.tree.statements.push(Statement {
                tokens: start..self.at,
                kind,
            });
        }
    }

    /// Parses a `return`, `discard`, `break` or `continue` statement, including its semicolon.
    pub(super) fn parse_jump(&mut self) -> StatementKind {
        let keyword = self.text();
        self.at += 1;
        let kind = match keyword {
            "discard" => StatementKind::Discard,
            "return" if matches!(self.text(), ";" | "}") => StatementKind::Return(None),
            "return" => StatementKind::Return(Some(self.parse_expression())),
            _ => StatementKind::Other,
        };
        self.expect(";");
        kind
    }

    /// Parses an expression and the semicolon after it.
    pub(super) fn parse_expression_statement(&mut self) -> StatementKind {
        let expression = self.parse_expression();
        self.expect(";");
        StatementKind::Expression(expression)
    }

    /// Parses an `if` statement with all its `else if` and `else` branches, whose bodies `parse_branch` parses. It uses
    /// a loop and not recursion, so that a chain of any length fits the stack.
    pub(super) fn parse_if_chain(&mut self, parse_branch: fn(&mut Self)) -> StatementKind {
        while self.eat("if") {
            self.parse_condition();
            parse_branch(self);
            if !self.eat("else") {
                return StatementKind::Other;
            }
        }
        parse_branch(self);
        StatementKind::Other
    }

    /// Parses the expression after `if`, `while` or `switch`, with the parentheses that GLSL requires. Unless it is the
    /// selector of a `switch`, it is recorded in the tree's list of conditions.
    pub(super) fn parse_condition(&mut self) {
        let is_switch_selector = self.previous_text() == "switch";
        let mut start = self.at;
        if self.language == Language::Wgsl {
            self.parse_expression();
        } else {
            start += 1;
            self.expect("(");
            self.parse_glsl_clause();
            self.expect(")");
        }
        if !is_switch_selector {
            self.record_condition(start);
        }
    }

    /// Adds the most recently parsed expression to the tree's list of conditions, if it starts at token position
    /// `start`. That excludes an empty condition, and a declaration as in GLSL's `while (bool b = f())`.
    fn record_condition(&mut self, start: usize) {
        if let Some(last) = self.tree.expressions.last()
            && last.tokens.start == start
            && !matches!(last.kind, ExpressionKind::Type { .. })
        {
            self.tree.conditions.push(ExpressionId(self.tree.expressions.len() - 1));
        }
    }

    /// Parses a `for` loop. `parse_clause` parses one of the three parts of its header, which is a declaration or an
    /// expression without a semicolon. `parse_body` parses its body.
    pub(super) fn parse_for_loop(&mut self, parse_clause: fn(&mut Self), parse_body: fn(&mut Self)) -> StatementKind {
        self.at += 1;
        self.expect("(");
        self.in_scope(|parser| {
            let initializer = parser.parse_for_clause(parse_clause, ";");
            parser.in_loop(|parser| {
                let condition = parser.parse_for_clause(parse_clause, ";");
                parser.record_condition(condition.start);
                parser.parse_for_clause(parse_clause, ")");

                let body_start = parser.at;
                parse_body(parser);
                StatementKind::For {
                    initializer,
                    condition,
                    body: body_start..parser.at,
                }
            })
        })
    }

    /// Parses one part of a `for` loop's header with `parse_clause`, unless it is empty, and consumes the `terminator`
    /// after it. Returns the tokens before the terminator.
    fn parse_for_clause(&mut self, parse_clause: fn(&mut Self), terminator: &'static str) -> Range<usize> {
        let start = self.at;
        if self.text() != terminator {
            parse_clause(self);
        }
        let tokens = start..self.at;
        self.expect(terminator);
        tokens
    }
}
