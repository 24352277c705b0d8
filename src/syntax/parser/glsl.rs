//! Parses GLSL's declarations and statements.
//!
//! Two names occur side by side only in a declaration, so the parser does not need to know which names are types.

use std::ops::Range;

use super::Parser;
use super::statements::FunctionHeader;
use crate::syntax::tree::{
    Declaration, ExpressionId, ExpressionKind, NameRole, StatementKind, Struct, SymbolKind, Variable,
};

/// A bound on the number of array brackets that the parser looks past. No real shader has this many dimensions.
const MAX_ARRAY_DIMENSIONS: usize = 8;

/// Whether `word` is a qualifier in every version of GLSL.
fn is_qualifier(word: &str) -> bool {
    matches!(
        word,
        "const" | "in" | "out" | "inout" | "uniform" | "varying" | "attribute" | "invariant"
    ) || matches!(word, "highp" | "mediump" | "lowp")
}

/// Whether `word` is a qualifier only in newer versions of GLSL. Older shaders use these words as names, so the parser
/// treats one as a qualifier only if a type follows it.
fn is_contextual_qualifier(word: &str) -> bool {
    matches!(
        word,
        "flat" | "smooth" | "noperspective" | "centroid" | "precise" | "buffer" | "readonly"
    ) || matches!(word, "shared" | "coherent" | "restrict" | "volatile" | "writeonly")
}

/// Whether `word` is a GLSL keyword that can never be a name. Built-in type names are not keywords for this parser.
pub fn is_keyword(word: &str) -> bool {
    is_qualifier(word)
        || matches!(
            word,
            "if" | "else" | "for" | "while" | "do" | "switch" | "default" | "break" | "continue"
        )
        || matches!(word, "return" | "discard" | "struct" | "precision" | "true" | "false")
}

/// The part of a declaration before its names, such as `const vec3`.
struct QualifiedType {
    qualifiers: Range<usize>,
    ty: ExpressionId,
}

impl Parser<'_> {
    /// Parses a GLSL `precision` statement, a function, a variable declaration or a lone semicolon.
    pub(super) fn parse_glsl_item(&mut self) {
        let start = self.at;
        if self.eat("precision") {
            self.parse_qualifiers();
            self.parse_type_name(NameRole::Type);
            self.expect(";");
            self.tree.global_directives.push(start..self.at);
            return;
        }
        if self.eat(";") {
            return;
        }

        let qualified_type = self.parse_qualified_type();
        let name = self.at;
        if self.is_name(name) && self.text_at(name + 1) == "(" {
            self.at += 1;
            self.parse_function(start, name, |parser| FunctionHeader {
                parameters: parser.parse_glsl_parameters(),
                return_type: Some(qualified_type.ty),
            });
        } else {
            self.parse_glsl_variables(qualified_type);
            self.expect(";");
        }
    }

    /// Parses a GLSL control-flow statement, declaration or expression statement, and returns its kind.
    pub(super) fn parse_glsl_statement(&mut self) -> StatementKind {
        match self.text() {
            "if" => return self.parse_if_chain(Self::parse_glsl_body),
            "for" => return self.parse_for_loop(Self::parse_glsl_clause, Self::parse_glsl_body),
            "while" => self.in_loop(|parser| {
                parser.at += 1;
                parser.in_scope(|parser| {
                    parser.parse_condition();
                    parser.parse_glsl_body();
                });
            }),
            "do" => {
                self.at += 1;
                self.in_loop(Self::parse_glsl_body);
                self.expect("while");
                self.parse_condition();
                self.expect(";");
            }
            "switch" => {
                self.at += 1;
                self.parse_condition();
                self.switch_depth += 1;
                self.parse_block();
                self.switch_depth -= 1;
            }
            keyword @ ("case" | "default") if self.switch_depth > 0 => {
                self.at += 1;
                if keyword == "case" {
                    self.parse_expression();
                }
                self.expect(":");
                return StatementKind::Case;
            }
            "break" => return self.parse_jump(),
            word if word == "precision" || self.is_at_declaration() => self.parse_glsl_item(),
            _ => return self.parse_expression_statement(),
        }
        StatementKind::Other
    }

    /// Parses the body of a GLSL branch or loop, which is one statement in a scope of its own.
    fn parse_glsl_body(&mut self) {
        self.in_scope(Self::parse_statement);
    }

    /// Parses a GLSL declaration or expression without a semicolon, as in a condition or the header of a `for` loop.
    pub(super) fn parse_glsl_clause(&mut self) {
        if self.is_at_declaration() {
            let qualified_type = self.parse_qualified_type();
            self.parse_glsl_variables(qualified_type);
        } else {
            self.parse_expression();
        }
    }

    /// Whether a GLSL declaration starts at the cursor: a type followed by a name, a qualifier, or `struct`.
    fn is_at_declaration(&self) -> bool {
        let has_two_names = self.is_name(self.at) && self.is_name(self.after_array_lengths(self.at + 1));
        let has_two_qualifiers = is_contextual_qualifier(self.text()) && is_qualifier(self.text_at(self.at + 1));
        has_two_names || has_two_qualifiers || is_qualifier(self.text()) || self.text() == "struct"
    }

    /// Returns the position after any array brackets, such as `[3][]`, that start at position `start`. Nothing is
    /// consumed.
    pub(super) fn after_array_lengths(&self, start: usize) -> usize {
        let mut at = start;
        for _ in 1..MAX_ARRAY_DIMENSIONS {
            match self.after_closing_bracket(at) {
                Some(after) if self.text_at(at) == "[" => at = after,
                _ => break,
            }
        }
        at
    }

    /// Parses any array brackets at the cursor, such as `[3][]`, and returns the length in each. Empty brackets give
    /// None.
    pub(super) fn parse_array_lengths(&mut self) -> Vec<Option<ExpressionId>> {
        let mut lengths = Vec::new();
        while self.eat("[") {
            if self.text() == "]" {
                lengths.push(None);
            } else {
                lengths.push(Some(self.parse_expression()));
            }
            self.expect("]");
        }
        lengths
    }

    /// Consumes any GLSL qualifiers at the cursor, including `layout(...)`, and returns their tokens.
    fn parse_qualifiers(&mut self) -> Range<usize> {
        let start = self.at;
        loop {
            let word = self.text();
            if is_qualifier(word) || self.is_at_contextual_qualifier() {
                self.at += 1;
            } else if word == "layout"
                && let Some(after) = self.after_closing_bracket(self.at + 1)
                && self.is_word(after)
            {
                self.at = after;
            } else {
                return start..self.at;
            }
        }
    }

    /// Whether the cursor is at a word such as `flat` that is used as a qualifier. In `flat x;` it is a type's name
    /// instead.
    fn is_at_contextual_qualifier(&self) -> bool {
        is_contextual_qualifier(self.text())
            && self.is_word(self.at + 1)
            && !matches!(self.text_at(self.at + 2), ";" | "=" | "," | ")" | "(")
    }

    /// Parses the qualifiers and the type at the start of a GLSL declaration. The type may be a struct definition or an
    /// interface block. If there are only qualifiers, as in `layout(...) in;`, the type is a placeholder.
    fn parse_qualified_type(&mut self) -> QualifiedType {
        let qualifiers = self.parse_qualifiers();
        let is_block = !qualifiers.is_empty() && self.is_name(self.at) && self.text_at(self.at + 1) == "{";
        let ty = if is_block || self.text() == "struct" {
            self.nested(|parser| parser.parse_glsl_struct(is_block))
                .unwrap_or_else(|| self.add_missing_expression())
        } else if !qualifiers.is_empty() && self.text() == ";" {
            self.add_missing_expression()
        } else {
            self.parse_type_name(NameRole::Type)
        };
        QualifiedType { qualifiers, ty }
    }

    /// Parses a GLSL struct definition, or an interface block if `is_block`, with any array brackets after it. Adds the
    /// struct to the tree, and returns an expression that denotes its type.
    fn parse_glsl_struct(&mut self, is_block: bool) -> ExpressionId {
        let start = self.at;
        let index = self.tree.structs.len();
        self.eat("struct");
        let name = if self.is_name(self.at) {
            self.expect_name()
        } else {
            None
        };
        self.tree.structs.push(Struct {
            name,
            fields: Vec::new(),
            is_block,
        });
        if let Some(name) = name {
            self.declare(name, SymbolKind::Struct(index), None);
        }

        self.expect("{");
        while self.is_at_declaration() {
            let field_start = self.at;
            let field_type = self.parse_qualified_type();
            let field = self.parse_declarators(field_type, SymbolKind::Field);
            self.tree.structs[index].fields.push(field);
            self.expect(";");
            // At the depth limit nothing is consumed.
            if self.at == field_start {
                break;
            }
        }
        self.expect("}");

        let arrays = self.parse_array_lengths().len();
        self.add_expression(start, ExpressionKind::Struct { index, arrays })
    }

    /// Parses the parameter list of a GLSL function, with its parentheses. `(void)` is an empty list.
    fn parse_glsl_parameters(&mut self) -> Vec<Declaration> {
        self.expect("(");
        if self.text_at(self.at + 1) == ")" {
            self.eat("void");
        }
        self.parse_list(")", |parser| {
            let parameter_type = parser.parse_qualified_type();
            parser.parse_declarators(parameter_type, SymbolKind::Parameter)
        })
    }

    /// Parses the variables or constants that follow `qualified_type`, and adds their declaration to the tree.
    fn parse_glsl_variables(&mut self, qualified_type: QualifiedType) {
        let qualifiers = &self.tokens[qualified_type.qualifiers.clone()];
        let kind = if qualifiers.iter().any(|token| token.is("const")) {
            SymbolKind::Constant
        } else {
            SymbolKind::Variable
        };
        let declaration = self.parse_declarators(qualified_type, kind);
        self.add_declaration(declaration);
    }

    /// Parses the names that follow `qualified_type` in a GLSL declaration, such as `a = 1.0, b[2]`, and declares each
    /// as a symbol of this `kind`. A parameter has at most one name.
    fn parse_declarators(&mut self, qualified_type: QualifiedType, kind: SymbolKind) -> Declaration {
        let QualifiedType { qualifiers, ty } = qualified_type;
        let allows_list = kind != SymbolKind::Parameter;
        let mut variables = Vec::new();
        // GLSL's grammar lets the first name be absent, as in `float, a;`.
        let mut has_more = self.is_name(self.at) || (allows_list && self.eat(","));
        while has_more && let Some(name) = self.expect_name() {
            let array_lengths = self.parse_array_lengths();
            let brackets = name + 1..self.at;
            let initializer = if self.eat("=") {
                Some(self.parse_initializer())
            } else {
                None
            };
            // The name is not in scope in its own initializer.
            let symbol = self.declare(name, kind, Some(ty));
            self.tree.symbols[symbol.0].array_lengths = array_lengths;
            self.tree.symbols[symbol.0].initializer = initializer;
            variables.push(Variable {
                name,
                brackets,
                initializer: initializer.map(|expression| self.expression_tokens(expression)),
                symbol,
            });
            has_more = allows_list && self.eat(",");
        }
        Declaration {
            qualifiers,
            ty: self.expression_tokens(ty),
            variables,
            end: self.at,
            is_in_loop: self.loop_depth > 0,
        }
    }

    /// Parses what follows the `=` in a GLSL declaration: an expression, or a list of initializers in braces.
    fn parse_initializer(&mut self) -> ExpressionId {
        let start = self.at;
        if !self.eat("{") {
            return self.parse_argument();
        }
        self.nested(|parser| parser.parse_list("}", Self::parse_initializer));
        self.add_expression(start, ExpressionKind::InitializerList)
    }
}
