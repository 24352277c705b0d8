//! Expressions, which the two languages write nearly alike. WGSL's stricter rules on brackets are left to naga.

use super::Parser;
use crate::syntax::Language;
use crate::syntax::lexer::TokenKind;
use crate::syntax::tree::{ExpressionId, ExpressionKind, NameRole};

const COMMA: u8 = 1;
const ASSIGNMENT: u8 = 2;
const CONDITIONAL: u8 = 3;

/// A higher number binds tighter.
fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "," => COMMA,
        "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | ">>=" => ASSIGNMENT,
        "?" => CONDITIONAL,
        "||" => 4,
        "^^" => 5,
        "&&" => 6,
        "|" => 7,
        "^" => 8,
        "&" => 9,
        "==" | "!=" => 10,
        "<" | ">" | "<=" | ">=" => 11,
        "<<" | ">>" => 12,
        "+" | "-" => 13,
        "*" | "/" | "%" => 14,
        _ => return None,
    })
}

pub fn is_assignment(operator: &str) -> bool {
    precedence(operator) == Some(ASSIGNMENT)
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> ExpressionId {
        self.binary(if self.language == Language::Glsl {
            COMMA
        } else {
            ASSIGNMENT
        })
    }

    /// An expression that ends at a comma.
    pub(super) fn argument(&mut self) -> ExpressionId {
        self.binary(ASSIGNMENT)
    }

    fn missing(&mut self) -> ExpressionId {
        self.add_expression(self.at, ExpressionKind::Missing)
    }

    fn binary(&mut self, least: u8) -> ExpressionId {
        self.nested(|parser| parser.operators(least))
            .unwrap_or_else(|| self.missing())
    }

    fn operators(&mut self, least: u8) -> ExpressionId {
        let start = self.at;
        let mut left = self.unary();
        while let Some(level) = precedence(self.text()).filter(|&level| level >= least && !self.is_at_template_end()) {
            let operator = self.at;
            self.at += 1;
            let kind = if level == CONDITIONAL {
                let accept = self.expression();
                self.expect(":");
                ExpressionKind::Conditional {
                    condition: left,
                    accept,
                    reject: self.argument(),
                }
            } else {
                let right = self.binary(if level == ASSIGNMENT { level } else { level + 1 });
                ExpressionKind::Binary { operator, left, right }
            };
            left = self.add_expression(start, kind);
        }
        left
    }

    fn unary(&mut self) -> ExpressionId {
        let start = self.at;
        let is_wgsl = self.language == Language::Wgsl;
        while matches!(self.text(), "-" | "+" | "!" | "~" | "++" | "--") || is_wgsl && matches!(self.text(), "*" | "&")
        {
            self.at += 1;
        }
        let operators = start..self.at;
        let operand = self.postfix();
        operators.rev().fold(operand, |operand, operator| {
            self.add_expression(operator, ExpressionKind::Unary { operator, operand })
        })
    }

    fn postfix(&mut self) -> ExpressionId {
        let start = self.at;
        let mut base = self.primary();
        loop {
            let operator = self.at;
            let kind = if self.eat(".") {
                let Some(name) = self.name() else { return base };
                self.mention(name, NameRole::Field);
                if self.text_at(name) == "length" && self.eat("(") {
                    self.expect(")");
                }
                ExpressionKind::Member { base, name }
            } else if self.eat("[") {
                let index = self.outside_template(Self::expression);
                self.expect("]");
                ExpressionKind::Index { base, index }
            } else if self.eat("++") || self.eat("--") {
                ExpressionKind::Unary {
                    operator,
                    operand: base,
                }
            } else {
                return base;
            };
            base = self.add_expression(start, kind);
        }
    }

    fn primary(&mut self) -> ExpressionId {
        let start = self.at;
        let is_number = self
            .tokens
            .get(start)
            .is_some_and(|token| token.kind == TokenKind::Number);
        let kind = if is_number || matches!(self.text(), "true" | "false") {
            self.at += 1;
            ExpressionKind::Literal
        } else if self.eat("(") {
            let inner = self.outside_template(Self::expression);
            self.expect(")");
            ExpressionKind::Parenthesized(inner)
        } else if !self.is_name(start) {
            self.error("an expression");
            ExpressionKind::Missing
        } else if self.is_at_call() {
            let callee = self.type_name(NameRole::Call);
            if !self.eat("(") {
                return callee;
            }
            // GLSL's `f(void)` has no argument.
            self.eat("void");
            ExpressionKind::Call {
                callee,
                arguments: self.outside_template(|parser| parser.list(")", Self::argument)),
            }
        } else {
            self.mention(start, NameRole::Value);
            self.at += 1;
            ExpressionKind::Name
        };
        self.add_expression(start, kind)
    }

    fn is_at_call(&self) -> bool {
        match self.language {
            Language::Glsl => self.text_at(self.after_lengths(self.at + 1)) == "(",
            Language::Wgsl => self.text_at(self.at + 1) == "(" || self.is_at_template(),
        }
    }

    /// A name, with WGSL's template or GLSL's brackets.
    pub(super) fn type_name(&mut self, role: NameRole) -> ExpressionId {
        let (start, has_template) = (self.at, self.language == Language::Wgsl && self.is_at_template());
        let Some(name) = self.name() else { return self.missing() };
        self.mention(name, role);
        let arguments = if has_template {
            self.template_arguments()
        } else {
            Vec::new()
        };
        let lengths = if self.language == Language::Glsl {
            self.lengths()
        } else {
            Vec::new()
        };
        self.add_expression(start, ExpressionKind::Type { arguments, lengths })
    }
}
