//! Parses expressions, which are nearly the same in both languages. WGSL's stricter rules on parentheses are left to
//! naga.

use super::Parser;
use crate::syntax::Language;
use crate::syntax::lexer::TokenKind;
use crate::syntax::tree::{ExpressionId, ExpressionKind, NameRole};

// The three lowest precedence levels.
const COMMA: u8 = 1;
const ASSIGNMENT: u8 = 2;
const CONDITIONAL: u8 = 3;

/// Returns the precedence of a binary operator or of `?`, or None for any other token. A higher number binds tighter.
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

/// Whether `operator` is `=` or a compound assignment such as `+=`.
pub fn is_assignment(operator: &str) -> bool {
    precedence(operator) == Some(ASSIGNMENT)
}

/// Whether `operator` is a relational or an equality operator.
pub fn is_comparison(operator: &str) -> bool {
    matches!(operator, "<" | ">" | "<=" | ">=" | "==" | "!=")
}

impl Parser<'_> {
    /// Parses a complete expression. In GLSL it may contain the comma operator.
    pub(super) fn parse_expression(&mut self) -> ExpressionId {
        match self.language {
            Language::Glsl => self.parse_nested_binary(COMMA),
            Language::Wgsl => self.parse_nested_binary(ASSIGNMENT),
        }
    }

    /// Parses an expression that ends at a comma, such as an argument or an initializer.
    pub(super) fn parse_argument(&mut self) -> ExpressionId {
        self.parse_nested_binary(ASSIGNMENT)
    }

    /// Adds a placeholder for an expression that is absent at the cursor.
    pub(super) fn add_missing_expression(&mut self) -> ExpressionId {
        self.add_expression(self.at, ExpressionKind::Missing)
    }

    /// Runs [`Self::parse_binary`] one nesting level deeper. Past the depth limit it returns a placeholder expression.
    fn parse_nested_binary(&mut self, min_precedence: u8) -> ExpressionId {
        self.nested(|parser| parser.parse_binary(min_precedence))
            .unwrap_or_else(|| self.add_missing_expression())
    }

    /// Parses operands joined by binary operators and `?:`, by precedence climbing. It stops at an operator whose
    /// precedence is below `min_precedence`, and at the `>` that closes a WGSL template.
    fn parse_binary(&mut self, min_precedence: u8) -> ExpressionId {
        let start = self.at;
        let mut left = self.parse_unary();
        while let Some(level) = precedence(self.text())
            && level >= min_precedence
            && !self.is_at_template_end()
        {
            let operator = self.at;
            self.at += 1;
            let kind = if level == CONDITIONAL {
                let accept = self.parse_expression();
                self.expect(":");
                ExpressionKind::Conditional {
                    condition: left,
                    accept,
                    reject: self.parse_argument(),
                }
            } else {
                // Assignments associate to the right, and all other operators to the left.
                let right_precedence = if level == ASSIGNMENT { level } else { level + 1 };
                let right = self.parse_nested_binary(right_precedence);
                ExpressionKind::Binary { operator, left, right }
            };
            left = self.add_expression(start, kind);
        }
        left
    }

    /// Parses an operand with any number of prefix operators before it.
    fn parse_unary(&mut self) -> ExpressionId {
        let start = self.at;
        while self.is_at_prefix_operator() {
            self.at += 1;
        }
        let operators = start..self.at;

        let mut operand = self.parse_postfix();
        for operator in operators.rev() {
            operand = self.add_expression(operator, ExpressionKind::Unary { operator, operand });
        }
        operand
    }

    /// Whether the next token is a prefix operator. Only WGSL has the pointer operators `*` and `&`.
    fn is_at_prefix_operator(&self) -> bool {
        match self.text() {
            "-" | "+" | "!" | "~" | "++" | "--" => true,
            "*" | "&" => self.language == Language::Wgsl,
            _ => false,
        }
    }

    /// Parses a primary expression followed by any number of member accesses, indices, `++` and `--`.
    fn parse_postfix(&mut self) -> ExpressionId {
        let start = self.at;
        let mut base = self.parse_primary();
        loop {
            let operator = self.at;
            let kind = if self.eat(".") {
                let Some(name) = self.expect_name() else { return base };
                self.add_identifier(name, NameRole::Field);
                if self.text_at(name) == "length" && self.eat("(") {
                    self.expect(")");
                }
                ExpressionKind::Member { base, name }
            } else if self.eat("[") {
                let index = self.outside_template(Self::parse_expression);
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

    /// Parses a literal, a parenthesized expression, a call, a WGSL type with a template, or a name. At any other token
    /// it records a syntax error and returns a placeholder.
    fn parse_primary(&mut self) -> ExpressionId {
        let start = self.at;
        let token_kind = self.tokens.get(start).map(|token| token.kind);
        let kind = if token_kind == Some(TokenKind::Number) || matches!(self.text(), "true" | "false") {
            self.at += 1;
            ExpressionKind::Literal
        } else if self.eat("(") {
            let inner = self.outside_template(Self::parse_expression);
            self.expect(")");
            ExpressionKind::Parenthesized(inner)
        } else if !self.is_name(start) {
            self.error("an expression");
            ExpressionKind::Missing
        } else if self.is_at_callee() {
            let callee = self.parse_type_name(NameRole::Call);
            if !self.eat("(") {
                return callee;
            }
            // GLSL's `f(void)` has no arguments.
            self.eat("void");
            let arguments = self.outside_template(|parser| parser.parse_list(")", Self::parse_argument));
            ExpressionKind::Call { callee, arguments }
        } else {
            self.add_identifier(start, NameRole::Value);
            self.at += 1;
            ExpressionKind::Name
        };
        self.add_expression(start, kind)
    }

    /// Whether the name at the cursor is a function or a type and not a variable, as in `f(`, GLSL's `float[2](` and
    /// WGSL's `vec2<`.
    fn is_at_callee(&self) -> bool {
        match self.language {
            Language::Glsl => self.text_at(self.after_array_lengths(self.at + 1)) == "(",
            Language::Wgsl => self.text_at(self.at + 1) == "(" || self.is_at_template(),
        }
    }

    /// Parses the name of a type or of a called function, with WGSL's template arguments or GLSL's array lengths after
    /// it. The name is recorded as an identifier with `role`.
    pub(super) fn parse_type_name(&mut self, role: NameRole) -> ExpressionId {
        let start = self.at;
        let has_template = self.language == Language::Wgsl && self.is_at_template();
        let Some(name) = self.expect_name() else {
            return self.add_missing_expression();
        };
        self.add_identifier(name, role);

        let mut arguments = Vec::new();
        let mut lengths = Vec::new();
        if has_template {
            arguments = self.parse_template_arguments();
        } else if self.language == Language::Glsl {
            lengths = self.parse_array_lengths();
        }
        self.add_expression(start, ExpressionKind::Type { arguments, lengths })
    }
}
