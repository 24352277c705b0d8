//! WGSL's declarations, statements and templates.

use super::Parser;
use crate::syntax::predeclared;
use crate::syntax::tree::{Declaration, ExpressionId, NameRole, StatementKind, Struct, SymbolKind, Variable};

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

/// The lexer makes one token of `>>` and of `>=`, although their first character may close a template.
#[derive(Clone, Copy, Default)]
pub struct Template {
    is_open: bool,
    /// A token of which templates have taken the first characters, and how many.
    taken: (usize, usize),
}

impl<'a> Parser<'a> {
    pub(super) fn wgsl_item(&mut self) {
        let start = self.at;
        self.attributes();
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
                if let Some(name) = self.name() {
                    self.function(start, name, Self::signature);
                }
            }
            "struct" => self.wgsl_struct(),
            "alias" => {
                self.at += 1;
                let Some(name) = self.name() else { return };
                self.expect("=");
                let ty = self.type_name(NameRole::Type);
                self.declare(name, SymbolKind::Alias, Some(ty));
                self.expect(";");
            }
            "const_assert" | ";" => self.statement(),
            "var" | "const" | "override" | "let" => {
                self.wgsl_variable(start);
                self.expect(";");
            }
            _ => self.error("a declaration"),
        }
    }

    pub(super) fn wgsl_statement(&mut self) -> StatementKind {
        let body: fn(&mut Self) = |parser| {
            parser.attributes();
            parser.block();
        };
        match self.text() {
            "@" => self.attributes(),
            "if" => return self.if_chain(body),
            "for" => return self.for_loop(Self::wgsl_clause, body),
            keyword @ ("while" | "loop" | "continuing" | "switch") => {
                self.at += 1;
                if matches!(keyword, "while" | "switch") {
                    self.condition();
                }
                if keyword == "switch" {
                    body(self)
                } else {
                    self.in_loop(body)
                }
            }
            // Its block is the next statement.
            "case" | "default" => {
                self.eat("case");
                while !matches!(self.text(), ":" | "{") {
                    if !self.eat("default") {
                        self.argument();
                    }
                    if !self.eat(",") {
                        break;
                    }
                }
                self.eat(":");
                return StatementKind::Case;
            }
            "break" if self.text_at(self.at + 1) == "if" => {
                self.at += 2;
                self.expression_statement();
            }
            "break" => return self.jump(),
            "const_assert" => {
                self.at += 1;
                self.expression_statement();
                return StatementKind::Assertion;
            }
            "var" | "let" | "const" => {
                self.wgsl_variable(self.at);
                self.expect(";");
            }
            _ => return self.expression_statement(),
        }
        StatementKind::Other
    }

    fn wgsl_clause(&mut self) {
        if matches!(self.text(), "var" | "let" | "const") {
            self.wgsl_variable(self.at);
        } else {
            self.expression();
        }
    }

    fn attributes(&mut self) {
        while self.text() == "@" {
            let start = self.at;
            self.at = self.tokens.len().min(start + 2);
            if let Some(after) = self.after_partner(self.at).filter(|_| self.text() == "(") {
                self.at = after;
            }
            self.tree.attributes.push(start..self.at);
        }
    }

    fn signature(&mut self) -> (Vec<Declaration>, Option<ExpressionId>) {
        self.expect("(");
        let parameters = self.list(")", |parser| parser.member(SymbolKind::Parameter));
        let result = self.eat("->").then(|| {
            self.attributes();
            self.type_name(NameRole::Type)
        });
        // A parameter does not hide the types in its own function's head.
        for variable in parameters.iter().flat_map(|parameter| &parameter.variables) {
            self.tree.symbols[variable.symbol.0].scope.start = self.at;
        }
        (parameters, result)
    }

    fn wgsl_struct(&mut self) {
        self.at += 1;
        let Some(name) = self.name() else { return };
        self.declare(name, SymbolKind::Struct(self.tree.structs.len()), None);
        self.expect("{");
        let fields = self.list("}", |parser| parser.member(SymbolKind::Field));
        self.tree.structs.push(Struct {
            name: Some(name),
            fields,
            is_block: false,
        });
    }

    /// A parameter or a field.
    fn member(&mut self, kind: SymbolKind) -> Declaration {
        let start = self.at;
        self.attributes();
        self.wgsl_declaration(start, kind)
    }

    fn wgsl_variable(&mut self, start: usize) {
        let kind = if matches!(self.text(), "const" | "override") {
            SymbolKind::Constant
        } else {
            SymbolKind::Variable
        };
        self.at += 1;
        if self.text() == "<" {
            self.template_arguments();
        }
        let declaration = self.wgsl_declaration(start, kind);
        self.add_declaration(declaration);
    }

    /// Reads from the name on.
    fn wgsl_declaration(&mut self, start: usize, kind: SymbolKind) -> Declaration {
        let qualifiers = start..self.at;
        let name = self.name();
        let written_type = self.eat(":").then(|| self.type_name(NameRole::Type));
        let ty = written_type.map_or(self.at..self.at, |ty| self.tree[ty].tokens.clone());
        let has_value = self.rest_of_token() == "=";
        self.at += usize::from(has_value);
        let value = has_value.then(|| self.argument());
        let variables = name.map(|name| {
            let symbol = self.declare(name, kind, written_type);
            self.tree.symbols[symbol.0].initializer = value;
            Variable {
                name,
                brackets: name + 1..name + 1,
                initializer: value.map(|value| self.tree[value].tokens.clone()),
                symbol,
            }
        });
        Declaration {
            qualifiers,
            ty,
            variables: variables.into_iter().collect(),
            end: self.at,
            is_in_loop: self.loops > 0,
        }
    }

    pub(super) fn is_at_template(&self) -> bool {
        self.text_at(self.at + 1) == "<" && predeclared::takes_template(self.text())
    }

    pub(super) fn is_at_template_end(&self) -> bool {
        self.template.is_open && self.text().starts_with('>')
    }

    /// Inside brackets, a `>` compares again.
    pub(super) fn outside_template<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let was_open = std::mem::replace(&mut self.template.is_open, false);
        let parsed = parse(self);
        self.template.is_open = was_open;
        parsed
    }

    fn rest_of_token(&self) -> &'a str {
        let (token, characters) = self.template.taken;
        &self.text()[if token == self.at { characters } else { 0 }..]
    }

    /// Reads from the `<` on.
    pub(super) fn template_arguments(&mut self) -> Vec<ExpressionId> {
        let was_open = std::mem::replace(&mut self.template.is_open, true);
        self.at += 1;
        let mut arguments = vec![self.argument()];
        while self.eat(",") && !self.is_at_template_end() {
            arguments.push(self.argument());
        }
        self.template.is_open = was_open;
        match self.rest_of_token() {
            ">" => self.at += 1,
            rest if rest.starts_with('>') => self.template.taken = (self.at, self.text().len() - rest.len() + 1),
            _ => self.error(">"),
        }
        arguments
    }
}
