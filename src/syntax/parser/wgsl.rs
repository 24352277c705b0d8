//! Parses WGSL's declarations, statements and template argument lists.

use super::Parser;
use super::statements::FunctionHeader;
use crate::syntax::predeclared;
use crate::syntax::tree::{Declaration, ExpressionId, NameRole, StatementKind, Struct, SymbolKind, Variable};

/// Whether `word` is a WGSL keyword.
pub fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "alias" | "break" | "case" | "const" | "const_assert" | "continue" | "continuing" | "default"
    ) || matches!(
        word,
        "diagnostic" | "discard" | "else" | "enable" | "false" | "fn" | "for" | "if" | "let" | "loop"
    ) || matches!(
        word,
        "override" | "requires" | "return" | "struct" | "switch" | "true" | "var" | "while"
    )
}

/// The parser's state for template argument lists such as `<f32, 4>`.
///
/// The lexer reads `>>` and `>=` as single tokens, but their first character may close a template. The parser then
/// consumes the token one character at a time.
#[derive(Clone, Copy, Default)]
pub struct TemplateState {
    /// Whether the cursor is directly inside a template, where `>` is not an operator.
    is_open: bool,
    /// The position of the last token that was only partly consumed.
    split_token: usize,
    /// How many characters of `split_token` have been consumed.
    consumed_length: usize,
}

impl<'a> Parser<'a> {
    /// Parses one top-level WGSL item with its attributes: a directive, function, struct, alias, assertion or variable.
    pub(super) fn parse_wgsl_item(&mut self) {
        let start = self.at;
        self.parse_attributes();
        match self.text() {
            "enable" | "requires" | "diagnostic" => {
                while !matches!(self.text(), ";" | "") {
                    self.at += 1;
                }
                self.expect(";");
                self.tree.global_directives.push(start..self.at);
            }
            "fn" => {
                self.at += 1;
                if let Some(name) = self.expect_name() {
                    self.parse_function(start, name, Self::parse_wgsl_function_header);
                }
            }
            "struct" => self.parse_wgsl_struct(),
            "alias" => {
                self.at += 1;
                let Some(name) = self.expect_name() else { return };
                self.expect("=");
                let ty = self.parse_type_name(NameRole::Type);
                self.declare(name, SymbolKind::Alias, Some(ty));
                self.expect(";");
            }
            "const_assert" | ";" => self.parse_statement(),
            "var" | "const" | "override" | "let" => {
                self.parse_wgsl_variable(start);
                self.expect(";");
            }
            _ => self.error("a declaration"),
        }
    }

    /// Parses a WGSL control-flow statement, declaration or expression statement, and returns its kind.
    pub(super) fn parse_wgsl_statement(&mut self) -> StatementKind {
        match self.text() {
            "@" => self.parse_attributes(),
            "if" => return self.parse_if_chain(Self::parse_wgsl_body),
            "for" => return self.parse_for_loop(Self::parse_wgsl_clause, Self::parse_wgsl_body),
            "switch" => {
                self.at += 1;
                self.parse_condition();
                self.parse_wgsl_body();
            }
            "while" => {
                self.at += 1;
                self.parse_condition();
                self.in_loop(Self::parse_wgsl_body);
            }
            "loop" | "continuing" => {
                self.at += 1;
                self.in_loop(Self::parse_wgsl_body);
            }
            "case" | "default" => {
                self.parse_case_label();
                return StatementKind::Case;
            }
            "break" if self.text_at(self.at + 1) == "if" => {
                self.at += 2;
                self.parse_expression_statement();
            }
            "break" => return self.parse_jump(),
            "const_assert" => {
                self.at += 1;
                self.parse_expression_statement();
                return StatementKind::Assertion;
            }
            "var" | "let" | "const" => {
                self.parse_wgsl_variable(self.at);
                self.expect(";");
            }
            _ => return self.parse_expression_statement(),
        }
        StatementKind::Other
    }

    /// Parses the body of a WGSL branch, loop or `switch`, which is a block with optional attributes.
    fn parse_wgsl_body(&mut self) {
        self.parse_attributes();
        self.parse_block();
    }

    /// Parses a label in a WGSL `switch`, such as `case 1, 2:` or `default`. The block after it is a separate
    /// statement.
    fn parse_case_label(&mut self) {
        self.eat("case");
        while !matches!(self.text(), ":" | "{") {
            if !self.eat("default") {
                self.parse_argument();
            }
            if !self.eat(",") {
                break;
            }
        }
        self.eat(":");
    }

    /// Parses a WGSL declaration or expression without a semicolon, as in the header of a `for` loop.
    fn parse_wgsl_clause(&mut self) {
        if matches!(self.text(), "var" | "let" | "const") {
            self.parse_wgsl_variable(self.at);
        } else {
            self.parse_expression();
        }
    }

    /// Consumes any attributes at the cursor, such as `@location(0)`, and records their tokens in the tree. Their
    /// arguments are skipped without being parsed.
    fn parse_attributes(&mut self) {
        while self.text() == "@" {
            let start = self.at;
            self.at = self.tokens.len().min(start + 2);
            if self.text() == "("
                && let Some(after) = self.after_closing_bracket(self.at)
            {
                self.at = after;
            }
            self.tree.attributes.push(start..self.at);
        }
    }

    /// Parses the parameter list and the optional `-> type` of a WGSL function.
    fn parse_wgsl_function_header(&mut self) -> FunctionHeader {
        self.expect("(");
        let parameters = self.parse_list(")", |parser| parser.parse_parameter_or_field(SymbolKind::Parameter));
        let mut return_type = None;
        if self.eat("->") {
            self.parse_attributes();
            return_type = Some(self.parse_type_name(NameRole::Type));
        }
        // A parameter's scope starts after the header, so that it does not shadow a type there.
        for variable in parameters.iter().flat_map(|parameter| &parameter.variables) {
            self.tree.symbols[variable.symbol.0].scope.start = self.at;
        }
        FunctionHeader {
            parameters,
            return_type,
        }
    }

    /// Parses a WGSL struct definition from its `struct` keyword, and adds it to the tree.
    fn parse_wgsl_struct(&mut self) {
        self.at += 1;
        let Some(name) = self.expect_name() else { return };
        self.declare(name, SymbolKind::Struct(self.tree.structs.len()), None);
        self.expect("{");
        let fields = self.parse_list("}", |parser| parser.parse_parameter_or_field(SymbolKind::Field));
        self.tree.structs.push(Struct {
            name: Some(name),
            fields,
            is_block: false,
        });
    }

    /// Parses `@attributes name: type`, and declares the name as a symbol of this `kind`.
    fn parse_parameter_or_field(&mut self, kind: SymbolKind) -> Declaration {
        let start = self.at;
        self.parse_attributes();
        self.parse_wgsl_declarator(start, kind)
    }

    /// Parses a `var`, `let`, `const` or `override` declaration without its semicolon, and adds it to the tree. The
    /// cursor is at the keyword, and `start` is the position of any attributes before it.
    fn parse_wgsl_variable(&mut self, start: usize) {
        let kind = if matches!(self.text(), "const" | "override") {
            SymbolKind::Constant
        } else {
            SymbolKind::Variable
        };
        self.at += 1;
        if self.text() == "<" {
            self.parse_template_arguments();
        }
        let declaration = self.parse_wgsl_declarator(start, kind);
        self.add_declaration(declaration);
    }

    /// Parses `name: type = value`, in which the type and the value are optional, and declares the name as a symbol of
    /// this `kind`. The tokens from position `start` to the cursor become the declaration's qualifiers.
    fn parse_wgsl_declarator(&mut self, start: usize, kind: SymbolKind) -> Declaration {
        let qualifiers = start..self.at;
        let name = self.expect_name();
        let mut declared_type = None;
        if self.eat(":") {
            declared_type = Some(self.parse_type_name(NameRole::Type));
        }
        let ty = declared_type.map_or(self.at..self.at, |ty| self.expression_tokens(ty));

        // The `=` may be the rest of a `>=` whose first character closed the type's template.
        let mut initializer = None;
        if self.unconsumed_text() == "=" {
            self.at += 1;
            initializer = Some(self.parse_argument());
        }

        let mut variables = Vec::new();
        if let Some(name) = name {
            let symbol = self.declare(name, kind, declared_type);
            self.tree.symbols[symbol.0].initializer = initializer;
            variables.push(Variable {
                name,
                brackets: name + 1..name + 1,
                initializer: initializer.map(|expression| self.expression_tokens(expression)),
                symbol,
            });
        }
        Declaration {
            qualifiers,
            ty,
            variables,
            end: self.at,
            is_in_loop: self.loop_depth > 0,
        }
    }

    /// Whether the cursor is at a built-in name that is followed by template arguments, such as `array<`.
    pub(super) fn is_at_template(&self) -> bool {
        self.text_at(self.at + 1) == "<" && predeclared::takes_template(self.text())
    }

    /// Whether the token at the cursor closes the current template argument list.
    pub(super) fn is_at_template_end(&self) -> bool {
        self.template.is_open && self.text().starts_with('>')
    }

    /// Runs `parse` as if no template were open. It is used inside brackets, where `>` is an operator even within a
    /// template, as in `array<f32, (8 >> 1)>`.
    pub(super) fn outside_template<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let was_open = std::mem::replace(&mut self.template.is_open, false);
        let parsed = parse(self);
        self.template.is_open = was_open;
        parsed
    }

    /// Returns the text of the token at the cursor, without any leading `>` characters that have closed templates.
    fn unconsumed_text(&self) -> &'a str {
        if self.template.split_token == self.at {
            &self.text()[self.template.consumed_length..]
        } else {
            self.text()
        }
    }

    /// Parses a template argument list from its `<`, and returns the arguments. If the closing `>` is the start of a
    /// longer token such as `>>`, only that character is consumed.
    pub(super) fn parse_template_arguments(&mut self) -> Vec<ExpressionId> {
        let was_open = std::mem::replace(&mut self.template.is_open, true);
        self.at += 1;
        let mut arguments = vec![self.parse_argument()];
        while self.eat(",") && !self.is_at_template_end() {
            arguments.push(self.parse_argument());
        }
        self.template.is_open = was_open;

        let rest = self.unconsumed_text();
        if rest == ">" {
            self.at += 1;
        } else if rest.starts_with('>') {
            self.template.split_token = self.at;
            self.template.consumed_length = self.text().len() - rest.len() + 1;
        } else {
            self.error(">");
        }
        arguments
    }
}
