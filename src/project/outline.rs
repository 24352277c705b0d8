//! Finds the functions and variable declarations in preprocessed GLSL, without parsing expressions.
//!
//! In GLSL two names stand side by side only in a declaration, so no table of types is needed.
//! All positions are indices into the tokens. Code that makes no sense is skipped, for glslang to report.

use std::ops::Range;

use super::Language;
use super::edits::Edits;
use super::lexer::Token;

fn is_qualifier(word: &str) -> bool {
    matches!(word, "const" | "in" | "out" | "inout" | "uniform" | "varying" | "attribute" | "invariant")
        || matches!(word, "flat" | "smooth" | "noperspective" | "centroid" | "highp" | "mediump" | "lowp" | "precision")
}

fn is_statement(word: &str) -> bool {
    matches!(word, "return" | "else" | "case" | "do" | "struct" | "layout")
}

#[derive(Debug, Default)]
pub struct Outline {
    pub functions: Vec<Function>,
    pub globals: Vec<Declaration>,
    pub structs: Vec<usize>,
    /// The members of all structs.
    pub fields: Vec<Declaration>,
}

#[derive(Debug)]
pub struct Function {
    pub start: usize,
    pub name: usize,
    pub parameters: Vec<Declaration>,
    /// Between the braces; None for a prototype.
    pub body: Option<Range<usize>>,
    pub locals: Vec<Declaration>,
}

/// `const vec2[2] a = ..., b[3]`
#[derive(Debug)]
pub struct Declaration {
    pub qualifiers: Range<usize>,
    pub ty: Range<usize>,
    pub variables: Vec<Variable>,
    /// The `;`, or whatever else ends it.
    pub end: usize,
}

#[derive(Debug)]
pub struct Variable {
    pub name: usize,
    /// The array brackets after the name; empty if there are none.
    pub brackets: Range<usize>,
    /// What follows the `=`.
    pub value: Option<Range<usize>>,
}

impl Declaration {
    /// The position of a qualifier such as `const`.
    pub fn qualifier(&self, tokens: &[Token], word: &str) -> Option<usize> {
        self.qualifiers.clone().find(|&at| tokens[at].is(word))
    }
}

impl Outline {
    pub fn of(tokens: &[Token]) -> Self {
        let mut scanner = Scanner { tokens, outline: Self::default() };
        scanner.outline.globals = scanner.declarations(0..tokens.len(), true);
        scanner.outline
    }

    /// The functions of this name that have a body.
    pub fn definitions<'a>(&'a self, tokens: &'a [Token], name: &'a str) -> impl Iterator<Item = &'a Function> {
        self.functions.iter().filter(move |function| function.body.is_some() && tokens[function.name].is(name))
    }

    /// The position of every name that the code declares, in any scope.
    pub fn names(&self) -> impl Iterator<Item = usize> {
        let inner = self.functions.iter().flat_map(|function| function.parameters.iter().chain(&function.locals));
        let variables = self.globals.iter().chain(&self.fields).chain(inner).flat_map(|one| &one.variables);
        let functions = self.functions.iter().map(|function| function.name);
        variables.map(|variable| variable.name).chain(functions).chain(self.structs.iter().copied())
    }
}

/// Whether the code has a function of this name, with a body.
pub fn defines(tokens: &[Token], name: &str, language: Language) -> bool {
    (1..tokens.len()).filter(|&at| tokens[at].is(name)).any(|at| match language {
        Language::Glsl => tokens.get(skip(tokens, at + 1)).is_some_and(|next| next.is("{")),
        Language::Wgsl => tokens[at - 1].is("fn"),
    })
}

/// The position after the token at `at` or, if that opens a bracket, after its partner.
pub fn skip(tokens: &[Token], at: usize) -> usize {
    let mut depth = 0;
    for (position, token) in tokens.iter().enumerate().skip(at) {
        match token.text.as_str() {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        if depth <= 0 {
            return position + 1;
        }
    }
    tokens.len()
}

struct Scanner<'a> {
    tokens: &'a [Token],
    outline: Outline,
}

impl Scanner<'_> {
    fn text(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &token.text)
    }

    fn is_name(&self, at: usize) -> bool {
        let text = self.text(at);
        self.tokens.get(at).is_some_and(Token::is_word) && !is_qualifier(text) && !is_statement(text)
    }

    fn after_brackets(&self, mut at: usize) -> usize {
        while self.text(at) == "[" {
            at = skip(self.tokens, at);
        }
        at
    }

    fn declarations(&mut self, within: Range<usize>, top_level: bool) -> Vec<Declaration> {
        let mut found = Vec::new();
        let mut at = within.start;
        while at < within.end {
            if !self.tokens[at].is_word() {
                at += 1;
                continue;
            }
            let start = at;
            at = self.after_qualifiers(at);
            let Some(ty) = self.ty(at) else {
                at += 1;
                continue;
            };
            at = ty.end;
            if !self.is_name(at) {
                continue;
            } else if self.text(at + 1) != "(" {
                let (variables, end) = self.variables(at);
                found.push(Declaration { qualifiers: start..ty.start, ty, variables, end });
                at = end;
            } else if top_level {
                at = self.function(start, at);
            }
        }
        found
    }

    fn after_qualifiers(&self, mut at: usize) -> usize {
        loop {
            match self.text(at) {
                "layout" => at = skip(self.tokens, at + 1),
                word if is_qualifier(word) => at += 1,
                _ => return at,
            }
        }
    }

    fn ty(&mut self, start: usize) -> Option<Range<usize>> {
        if self.text(start) != "struct" {
            return self.is_name(start).then(|| start..self.after_brackets(start + 1));
        }
        let open = start + 1 + usize::from(self.is_name(start + 1));
        if self.text(open) != "{" {
            return None;
        }
        self.outline.structs.extend(start + 1..open);
        let end = skip(self.tokens, open);
        let fields = self.declarations(open + 1..end - 1, false);
        self.outline.fields.extend(fields);
        Some(start..self.after_brackets(end))
    }

    fn variables(&self, mut at: usize) -> (Vec<Variable>, usize) {
        let mut variables = Vec::new();
        loop {
            let (name, brackets) = (at, at + 1..self.after_brackets(at + 1));
            at = brackets.end;
            let value = (self.text(at) == "=").then(|| {
                while !matches!(self.text(at), "," | ";" | ")" | "}" | "") {
                    at = skip(self.tokens, at);
                }
                brackets.end + 1..at
            });
            variables.push(Variable { name, brackets, value });
            // In a parameter list, the comma is followed by the next type.
            if self.text(at) != "," || !self.is_name(at + 1) || self.is_name(self.after_brackets(at + 2)) {
                return (variables, at);
            }
            at += 1;
        }
    }

    fn function(&mut self, start: usize, name: usize) -> usize {
        let after = skip(self.tokens, name + 1);
        let parameters = self.declarations(name + 2..after - 1, false);
        let body = (self.text(after) == "{").then(|| after + 1..skip(self.tokens, after) - 1);
        let locals = body.clone().map_or_else(Vec::new, |body| self.declarations(body, false));
        let end = body.as_ref().map_or(after, |body| body.end + 1);
        self.outline.functions.push(Function { start, name, parameters, body, locals });
        end
    }
}

/// Tokens with their outline, which is made anew only when an edit has changed them.
pub struct Outlined {
    pub tokens: Vec<Token>,
    pub outline: Outline,
}

impl Outlined {
    pub fn new(tokens: Vec<Token>) -> Self {
        Self { outline: Outline::of(&tokens), tokens }
    }

    pub fn edit(self, edit: impl FnOnce(&[Token], &Outline, &mut Edits)) -> Self {
        let mut edits = Edits::new(&self.tokens, Language::Glsl);
        edit(&self.tokens, &self.outline, &mut edits);
        edits.apply().map_or(self, Self::new)
    }
}
