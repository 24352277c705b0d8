//! GLSL's declarations and statements. Two names stand side by side only in a declaration, so no table of types is needed.

use std::ops::Range;

use super::Parser;
use crate::syntax::tree::{
    Declaration, ExpressionId, ExpressionKind, NameRole, StatementKind, Struct, SymbolKind, Variable,
};

/// More arrays inside one another than any shader has. It bounds the look ahead.
const MOST_DIMENSIONS: usize = 8;

fn is_qualifier(word: &str) -> bool {
    matches!(
        word,
        "const" | "in" | "out" | "inout" | "uniform" | "varying" | "attribute" | "invariant"
    ) || matches!(word, "highp" | "mediump" | "lowp")
}

/// Older versions leave these free for names, so they count only before a type.
fn is_later_qualifier(word: &str) -> bool {
    matches!(
        word,
        "flat" | "smooth" | "noperspective" | "centroid" | "precise" | "buffer" | "readonly"
    ) || matches!(word, "shared" | "coherent" | "restrict" | "volatile" | "writeonly")
}

pub fn is_keyword(word: &str) -> bool {
    is_qualifier(word)
        || matches!(
            word,
            "if" | "else" | "for" | "while" | "do" | "switch" | "default" | "break" | "continue"
        )
        || matches!(word, "return" | "discard" | "struct" | "precision" | "true" | "false")
}

/// What stands before the names in a declaration.
struct Head {
    qualifiers: Range<usize>,
    ty: ExpressionId,
}

impl Parser<'_> {
    pub(super) fn glsl_item(&mut self) {
        if self.text() == "precision" {
            let setting = self.span(|parser| {
                parser.at += 1;
                parser.qualifiers();
                parser.type_name(NameRole::Type);
                parser.expect(";")
            });
            self.tree.global_directives.push(setting);
        } else if !self.eat(";") {
            let head = self.head();
            if self.is_name(self.at) && self.text_at(self.at + 1) == "(" {
                self.at += 1;
                self.function(head.qualifiers.start, self.at - 1, |parser| {
                    (parser.parameters(), Some(head.ty))
                });
            } else {
                self.variables_after(head);
                self.expect(";");
            }
        }
    }

    pub(super) fn glsl_statement(&mut self) -> StatementKind {
        let body: fn(&mut Self) = |parser| parser.in_scope(Self::statement);
        match self.text() {
            "if" => return self.if_chain(body),
            "for" => return self.for_loop(Self::glsl_clause, body),
            "while" => self.in_loop(|parser| {
                parser.at += 1;
                parser.in_scope(|parser| {
                    parser.condition();
                    body(parser);
                });
            }),
            "do" => {
                self.at += 1;
                self.in_loop(body);
                self.expect("while");
                self.condition();
                self.expect(";");
            }
            "switch" => {
                self.at += 1;
                self.condition();
                self.switches += 1;
                self.block();
                self.switches -= 1;
            }
            keyword @ ("case" | "default") if self.switches > 0 => {
                self.at += 1;
                if keyword == "case" {
                    self.expression();
                }
                self.expect(":");
                return StatementKind::Case;
            }
            "break" => return self.jump(),
            word if word == "precision" || self.is_at_declaration() => self.glsl_item(),
            _ => return self.expression_statement(),
        }
        StatementKind::Other
    }

    /// A declaration or an expression, with no semicolon.
    pub(super) fn glsl_clause(&mut self) {
        if self.is_at_declaration() {
            let head = self.head();
            self.variables_after(head);
        } else {
            self.expression();
        }
    }

    fn is_at_declaration(&self) -> bool {
        let has_two_names = self.is_name(self.at) && self.is_name(self.after_lengths(self.at + 1));
        let has_two_qualifiers = is_later_qualifier(self.text()) && is_qualifier(self.text_at(self.at + 1));
        has_two_names || has_two_qualifiers || is_qualifier(self.text()) || self.text() == "struct"
    }

    pub(super) fn after_lengths(&self, start: usize) -> usize {
        let next = |&at: &usize| self.after_partner(at).filter(|_| self.text_at(at) == "[");
        std::iter::successors(Some(start), next)
            .take(MOST_DIMENSIONS)
            .last()
            .unwrap_or(start)
    }

    /// `[3][]`
    pub(super) fn lengths(&mut self) -> Vec<Option<ExpressionId>> {
        let mut lengths = Vec::new();
        while self.eat("[") {
            lengths.push((self.text() != "]").then(|| self.expression()));
            self.expect("]");
        }
        lengths
    }

    fn qualifiers(&mut self) -> Range<usize> {
        let start = self.at;
        loop {
            let is_word = |at: usize| self.tokens.get(at).is_some_and(|token| token.is_word());
            let word = self.text();
            if is_qualifier(word)
                || is_later_qualifier(word)
                    && is_word(self.at + 1)
                    && !matches!(self.text_at(self.at + 2), ";" | "=" | "," | ")" | "(")
            {
                self.at += 1;
            } else if let Some(after) = self
                .after_partner(self.at + 1)
                .filter(|&after| word == "layout" && is_word(after))
            {
                self.at = after;
            } else {
                return start..self.at;
            }
        }
    }

    fn head(&mut self) -> Head {
        let qualifiers = self.qualifiers();
        let is_block = !qualifiers.is_empty() && self.is_name(self.at) && self.text_at(self.at + 1) == "{";
        let ty = if is_block || self.text() == "struct" {
            self.nested(|parser| parser.structure(is_block))
        } else if !qualifiers.is_empty() && self.text() == ";" {
            None
        } else {
            Some(self.type_name(NameRole::Type))
        };
        Head {
            qualifiers,
            ty: ty.unwrap_or_else(|| self.add_expression(self.at, ExpressionKind::Missing)),
        }
    }

    fn structure(&mut self, is_block: bool) -> ExpressionId {
        let (start, index) = (self.at, self.tree.structs.len());
        self.eat("struct");
        let name = self.is_name(self.at).then(|| self.name()).flatten();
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
            let (before, head) = (self.at, self.head());
            let field = self.declaration(head, SymbolKind::Field);
            self.tree.structs[index].fields.push(field);
            self.expect(";");
            if self.at == before {
                break;
            }
        }
        self.expect("}");
        let arrays = self.lengths().len();
        self.add_expression(start, ExpressionKind::Struct { index, arrays })
    }

    fn parameters(&mut self) -> Vec<Declaration> {
        self.expect("(");
        if self.text_at(self.at + 1) == ")" {
            self.eat("void");
        }
        self.list(")", |parser| {
            let head = parser.head();
            parser.declaration(head, SymbolKind::Parameter)
        })
    }

    fn variables_after(&mut self, head: Head) {
        let is_constant = self.tokens[head.qualifiers.clone()]
            .iter()
            .any(|token| token.is("const"));
        let declaration = self.declaration(
            head,
            if is_constant {
                SymbolKind::Constant
            } else {
                SymbolKind::Variable
            },
        );
        self.add_declaration(declaration);
    }

    fn declaration(&mut self, Head { qualifiers, ty }: Head, kind: SymbolKind) -> Declaration {
        let mut variables = Vec::new();
        let mut has_more = self.is_name(self.at) || kind != SymbolKind::Parameter && self.eat(",");
        while has_more && let Some(name) = self.name() {
            let lengths = self.lengths();
            let brackets = name + 1..self.at;
            let value = self.eat("=").then(|| self.initialiser());
            let symbol = self.declare(name, kind, Some(ty));
            self.tree.symbols[symbol.0].array_lengths = lengths;
            self.tree.symbols[symbol.0].initializer = value;
            variables.push(Variable {
                name,
                brackets,
                initializer: value.map(|value| self.tree[value].tokens.clone()),
                symbol,
            });
            has_more = kind != SymbolKind::Parameter && self.eat(",");
        }
        Declaration {
            qualifiers,
            ty: self.tree[ty].tokens.clone(),
            variables,
            end: self.at,
            is_in_loop: self.loops > 0,
        }
    }

    fn initialiser(&mut self) -> ExpressionId {
        let start = self.at;
        if !self.eat("{") {
            return self.argument();
        }
        self.nested(|parser| parser.list("}", Self::initialiser));
        self.add_expression(start, ExpressionKind::InitializerList)
    }
}
