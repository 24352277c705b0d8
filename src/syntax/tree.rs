//! One tree for both languages. Every position is an index into the tokens, and nodes lie in flat lists, so that no
//! walk needs to recurse.

use std::ops::{Index, Range};

use super::lexer::Token;
use super::types::Type;

#[derive(Debug, Default)]
pub struct Tree {
    pub functions: Vec<Function>,
    pub structs: Vec<Struct>,
    pub globals: Vec<Declaration>,
    /// Each comes after those inside it.
    pub statements: Vec<Statement>,
    /// Each comes after its operands.
    pub expressions: Vec<Expression>,
    pub symbols: Vec<Symbol>,
    /// For each token, if it is a name.
    pub identifiers: Vec<Option<Identifier>>,
    /// GLSL's `precision`, and WGSL's `enable`, `requires` and `diagnostic`, each with its semicolon.
    pub global_directives: Vec<Range<usize>>,
    /// WGSL's, each from its `@`.
    pub attributes: Vec<Range<usize>>,
    /// What branches and loops test.
    pub conditions: Vec<ExpressionId>,
    pub errors: Vec<SyntaxError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExpressionId(pub(super) usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(pub(super) usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The token that was found, which may be past the last.
    pub at: usize,
    /// A token's text, or words such as "a name".
    pub expected: &'static str,
}

#[derive(Debug)]
pub struct Function {
    /// From its first qualifier or attribute to its end.
    pub tokens: Range<usize>,
    pub name: usize,
    pub parameters: Vec<Declaration>,
    /// The type that it returns, after WGSL's attributes. Empty if a WGSL function returns nothing.
    pub result: Range<usize>,
    /// Between the braces; None for a prototype.
    pub body: Option<Range<usize>>,
    pub locals: Vec<Declaration>,
    pub symbol: SymbolId,
}

#[derive(Debug)]
pub struct Struct {
    pub name: Option<usize>,
    pub fields: Vec<Declaration>,
    /// It is GLSL's `uniform Name { ... }` or the like.
    pub is_block: bool,
}

/// `const vec2[2] a = ..., b[3]`, or `@id(0) override a: f32 = ...`
#[derive(Debug)]
pub struct Declaration {
    /// In WGSL, the attributes and the keyword with its template.
    pub qualifiers: Range<usize>,
    /// Empty where WGSL infers it.
    pub ty: Range<usize>,
    /// None for a struct alone, or a parameter with no name.
    pub variables: Vec<Variable>,
    /// The `;`, or whatever else ends it.
    pub end: usize,
    pub is_in_loop: bool,
}

#[derive(Debug)]
pub struct Variable {
    pub name: usize,
    /// GLSL's array brackets after the name; empty if there are none.
    pub brackets: Range<usize>,
    /// What follows the `=`.
    pub initializer: Option<Range<usize>>,
    pub symbol: SymbolId,
}

#[derive(Debug)]
pub struct Statement {
    pub tokens: Range<usize>,
    pub kind: StatementKind,
}

#[derive(Debug)]
pub enum StatementKind {
    /// With its semicolon. Those in the head of a `for` are only expressions.
    Expression(ExpressionId),
    Return(Option<ExpressionId>),
    Discard,
    For {
        initializer: Range<usize>,
        condition: Range<usize>,
        body: Range<usize>,
    },
    Case,
    /// WGSL's `const_assert`.
    Assertion,
    /// Any other, whose parts have entries of their own.
    Other,
}

#[derive(Debug)]
pub struct Expression {
    pub tokens: Range<usize>,
    pub kind: ExpressionKind,
    /// For a type's name, that type.
    pub ty: Type,
}

#[derive(Debug)]
pub enum ExpressionKind {
    /// Something that the parser could not read.
    Missing,
    Literal,
    Name,
    /// A type, or the name in a call. `arguments` are those of WGSL's template, and `lengths` those in GLSL's brackets.
    Type {
        arguments: Vec<ExpressionId>,
        lengths: Vec<Option<ExpressionId>>,
    },
    /// A struct that is defined in place, with how many pairs of brackets follow it.
    Struct {
        index: usize,
        arrays: usize,
    },
    Call {
        callee: ExpressionId,
        arguments: Vec<ExpressionId>,
    },
    /// A field, a swizzle or GLSL's `.length()`.
    Member {
        base: ExpressionId,
        name: usize,
    },
    Index {
        base: ExpressionId,
        index: ExpressionId,
    },
    /// Before or after its operand.
    Unary {
        operator: usize,
        operand: ExpressionId,
    },
    /// Also an assignment, and the comma.
    Binary {
        operator: usize,
        left: ExpressionId,
        right: ExpressionId,
    },
    Conditional {
        condition: ExpressionId,
        accept: ExpressionId,
        reject: ExpressionId,
    },
    Parenthesized(ExpressionId),
    /// Desktop GLSL's `{1, 2}`.
    InitializerList,
}

/// Something that the code declares.
#[derive(Debug)]
pub struct Symbol {
    pub name: usize,
    pub kind: SymbolKind,
    pub is_global: bool,
    /// The tokens in which its name means it, unless another hides it.
    pub scope: Range<usize>,
    /// For a function, what it returns.
    pub ty: Type,
    pub declared_type: Option<ExpressionId>,
    /// Those in GLSL's brackets after its name.
    pub array_lengths: Vec<Option<ExpressionId>>,
    pub initializer: Option<ExpressionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Variable,
    /// `const`, and not WGSL's `let`.
    Constant,
    Parameter,
    Field,
    /// By its index in the tree.
    Function(usize),
    Struct(usize),
    Alias,
}

/// A name in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identifier {
    pub role: NameRole,
    pub resolves_to: NameResolution,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameRole {
    Declaration,
    Value,
    /// Of a function, or of a type as its constructor.
    Call,
    Type,
    /// After a dot.
    Field,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameResolution {
    Unknown,
    Symbol(SymbolId),
    /// A function, type or variable that needs no declaration, or a swizzle.
    Predeclared,
}

impl ExpressionKind {
    pub fn operands(&self) -> Vec<ExpressionId> {
        match *self {
            Self::Call { callee, ref arguments } => [&[callee], &arguments[..]].concat(),
            Self::Member { base: one, .. } | Self::Unary { operand: one, .. } | Self::Parenthesized(one) => vec![one],
            Self::Index {
                base: left,
                index: right,
            }
            | Self::Binary { left, right, .. } => vec![left, right],
            Self::Conditional {
                condition,
                accept,
                reject,
            } => vec![condition, accept, reject],
            _ => Vec::new(),
        }
    }
}

impl Identifier {
    pub fn symbol(self) -> Option<SymbolId> {
        if let NameResolution::Symbol(symbol) = self.resolves_to {
            Some(symbol)
        } else {
            None
        }
    }
}

impl Declaration {
    /// The position of a qualifier such as `const`.
    pub fn find_qualifier(&self, tokens: &[Token], word: &str) -> Option<usize> {
        self.qualifiers.clone().find(|&at| tokens[at].is(word))
    }

    pub fn has_qualifier(&self, tokens: &[Token], word: &str) -> bool {
        self.find_qualifier(tokens, word).is_some()
    }
}

impl Tree {
    pub fn expression_ids(&self) -> impl Iterator<Item = ExpressionId> + use<> {
        (0..self.expressions.len()).map(ExpressionId)
    }

    /// The global and the local ones.
    pub fn declarations(&self) -> impl Iterator<Item = &Declaration> {
        self.globals
            .iter()
            .chain(self.functions.iter().flat_map(|function| &function.locals))
    }

    /// The function whose body has this token.
    pub fn enclosing_function(&self, at: usize) -> Option<&Function> {
        let before = &self.functions[..self.functions.partition_point(|function| function.name < at)];
        before
            .iter()
            .rfind(|function| function.body.is_some())
            .filter(|function| function.tokens.contains(&at))
    }

    /// The attributes that start within `range`.
    pub fn attributes_in(&self, range: Range<usize>) -> &[Range<usize>] {
        let [first, end] = [range.start, range.end].map(|at| self.attributes.partition_point(|one| one.start < at));
        &self.attributes[first..end.max(first)]
    }

    /// The tokens of what has to be worked out at compile time: lengths, labels and assertions.
    pub fn constant_expression_ranges(&self) -> Vec<Range<usize>> {
        let mut parts: Vec<ExpressionId> = self
            .symbols
            .iter()
            .flat_map(|symbol| &symbol.array_lengths)
            .flatten()
            .copied()
            .collect();
        for expression in &self.expressions {
            if let ExpressionKind::Type { arguments, lengths } = &expression.kind {
                parts.extend(arguments.iter().chain(lengths.iter().flatten()));
            }
        }
        let statements = self
            .statements
            .iter()
            .filter(|one| matches!(one.kind, StatementKind::Case | StatementKind::Assertion));
        parts
            .into_iter()
            .map(|part| self[part].tokens.clone())
            .chain(statements.map(|one| one.tokens.clone()))
            .collect()
    }
}

impl Index<ExpressionId> for Tree {
    type Output = Expression;

    fn index(&self, id: ExpressionId) -> &Expression {
        &self.expressions[id.0]
    }
}

impl Index<SymbolId> for Tree {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0]
    }
}
