//! The syntax tree, which has the same form for GLSL and WGSL.
//!
//! Every `usize` position and range in the tree is an index into the token list, unless its comment says otherwise.
//! Nodes are stored in flat lists, children before parents, so that no traversal needs recursion.

use std::ops::{Index, Range};

use super::lexer::Token;
use super::types::Type;

/// The syntax tree of one pass, with its names resolved and its types inferred.
#[derive(Debug, Default)]
pub struct Tree {
    /// Function definitions and prototypes, in source order.
    pub functions: Vec<Function>,
    pub structs: Vec<Struct>,
    /// The declarations of global variables and constants.
    pub globals: Vec<Declaration>,
    /// All statements. A statement comes after the statements nested in it.
    pub statements: Vec<Statement>,
    /// All expressions. An expression comes after its operands.
    pub expressions: Vec<Expression>,
    pub symbols: Vec<Symbol>,
    /// One entry for each token, which is `Some` if the token is an identifier.
    pub identifiers: Vec<Option<Identifier>>,
    /// GLSL's `precision` statements and WGSL's `enable`, `requires` and `diagnostic` directives, with their
    /// semicolons.
    pub global_directives: Vec<Range<usize>>,
    /// WGSL's attributes, each starting at its `@`, in source order.
    pub attributes: Vec<Range<usize>>,
    /// The conditions of `if` statements and loops.
    pub conditions: Vec<ExpressionId>,
    pub errors: Vec<SyntaxError>,
}

/// An index into [`Tree::expressions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExpressionId(pub(super) usize);

/// An index into [`Tree::symbols`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolId(pub(super) usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The position of the unexpected token. It is past the last token if the code ended too early.
    pub at: usize,
    /// What the parser expected: a token's text, or a description such as "a name".
    pub expected: &'static str,
}

/// A function definition or a prototype.
#[derive(Debug)]
pub struct Function {
    /// The whole function, from its first qualifier or attribute.
    pub tokens: Range<usize>,
    pub name: usize,
    pub parameters: Vec<Declaration>,
    /// The return type, without WGSL's attributes. The range is empty if a WGSL function returns nothing.
    pub result: Range<usize>,
    /// The tokens between the braces, or None for a prototype.
    pub body: Option<Range<usize>>,
    pub locals: Vec<Declaration>,
    pub symbol: SymbolId,
}

#[derive(Debug)]
pub struct Struct {
    pub name: Option<usize>,
    pub fields: Vec<Declaration>,
    /// Whether this is a GLSL interface block, such as `uniform Name { ... }`.
    pub is_block: bool,
}

/// A declaration of variables, a parameter or fields, such as `const vec2[2] a = ..., b[3]` in GLSL or
/// `@id(0) override a: f32 = ...` in WGSL.
#[derive(Debug)]
pub struct Declaration {
    /// GLSL's qualifiers, or WGSL's attributes and keyword with its template, such as `var<private>`.
    pub qualifiers: Range<usize>,
    /// The type as it is written. The range is empty if WGSL infers the type.
    pub ty: Range<usize>,
    /// The declared names. There are none for a struct definition without variables, or for an unnamed parameter.
    pub variables: Vec<Variable>,
    /// The `;` or other token that follows the declaration.
    pub end: usize,
    pub is_in_loop: bool,
}

/// One name in a [`Declaration`].
#[derive(Debug)]
pub struct Variable {
    pub name: usize,
    /// GLSL's array brackets after the name. The range is empty if there are none.
    pub brackets: Range<usize>,
    /// The tokens after the `=`.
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
    /// An expression followed by a semicolon. The expressions in the header of a `for` loop are not statements.
    Expression(ExpressionId),
    Return(Option<ExpressionId>),
    Discard,
    For {
        initializer: Range<usize>,
        condition: Range<usize>,
        body: Range<usize>,
    },
    /// A `case` or `default` label.
    Case,
    /// WGSL's `const_assert`.
    Assertion,
    /// Any other statement. The statements and expressions inside it have their own entries in the tree.
    Other,
}

#[derive(Debug)]
pub struct Expression {
    pub tokens: Range<usize>,
    pub kind: ExpressionKind,
    /// The type of the expression's value. If the expression names a type, this is that type.
    pub ty: Type,
}

#[derive(Debug)]
pub enum ExpressionKind {
    /// A placeholder for an expression that is absent or could not be parsed.
    Missing,
    Literal,
    Name,
    /// The name of a type, or the callee of a call.
    Type {
        /// WGSL's template arguments.
        arguments: Vec<ExpressionId>,
        /// The array lengths in GLSL's brackets, with None for `[]`.
        lengths: Vec<Option<ExpressionId>>,
    },
    /// A GLSL struct definition that is used as the type of a declaration.
    Struct {
        /// An index into [`Tree::structs`].
        index: usize,
        /// The number of array brackets after the definition.
        arrays: usize,
    },
    Call {
        callee: ExpressionId,
        arguments: Vec<ExpressionId>,
    },
    /// A field access, a swizzle or GLSL's `.length()`.
    Member {
        base: ExpressionId,
        name: usize,
    },
    Index {
        base: ExpressionId,
        index: ExpressionId,
    },
    /// A prefix or postfix operator.
    Unary {
        operator: usize,
        operand: ExpressionId,
    },
    /// A binary operator, including assignments and the comma operator.
    Binary {
        operator: usize,
        left: ExpressionId,
        right: ExpressionId,
    },
    /// `condition ? accept : reject`.
    Conditional {
        condition: ExpressionId,
        accept: ExpressionId,
        reject: ExpressionId,
    },
    Parenthesized(ExpressionId),
    /// Desktop GLSL's `{1, 2}`.
    InitializerList,
}

/// A variable, constant, parameter, field, function or type that the code declares.
#[derive(Debug)]
pub struct Symbol {
    pub name: usize,
    pub kind: SymbolKind,
    pub is_global: bool,
    /// The tokens in which the name refers to this symbol, unless another symbol shadows it.
    pub scope: Range<usize>,
    /// The symbol's type, or the return type of a function.
    pub ty: Type,
    /// The type as the declaration writes it, or None if it is inferred or absent.
    pub declared_type: Option<ExpressionId>,
    /// The array lengths in GLSL's brackets after the name, with None for `[]`.
    pub array_lengths: Vec<Option<ExpressionId>>,
    pub initializer: Option<ExpressionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// A variable, or a WGSL `let`.
    Variable,
    /// A `const`, or a WGSL `override`.
    Constant,
    Parameter,
    Field,
    /// A function, with its index in [`Tree::functions`].
    Function(usize),
    /// A struct, with its index in [`Tree::structs`].
    Struct(usize),
    Alias,
}

/// One occurrence of a name in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identifier {
    pub role: NameRole,
    pub resolves_to: NameResolution,
}

/// How a name is used where it occurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameRole {
    Declaration,
    Value,
    /// The name of a called function, or of a type that is called as a constructor.
    Call,
    Type,
    /// The name after a dot.
    Field,
}

/// What a name refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameResolution {
    Unknown,
    Symbol(SymbolId),
    /// A function, type or variable that needs no declaration, or a swizzle.
    Predeclared,
}

impl SyntaxError {
    /// The value of `expected` for code that is nested too deeply for the parser. Such code may still be valid.
    pub const LESS_NESTING: &str = "less nesting";
}

impl ExpressionKind {
    /// Returns the direct operands of the expression in source order. The callee of a call counts as an operand.
    pub fn operands(&self) -> Vec<ExpressionId> {
        match *self {
            Self::Call { callee, ref arguments } => [&[callee], &arguments[..]].concat(),
            Self::Member { base, .. } => vec![base],
            Self::Unary { operand, .. } | Self::Parenthesized(operand) => vec![operand],
            Self::Index { base, index } => vec![base, index],
            Self::Binary { left, right, .. } => vec![left, right],
            Self::Conditional {
                condition,
                accept,
                reject,
            } => vec![condition, accept, reject],
            _ => Vec::new(),
        }
    }
}

impl SymbolKind {
    /// Whether a symbol of this kind can be called: a function, or a type through its constructor.
    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function(_) | Self::Struct(_) | Self::Alias)
    }
}

impl Identifier {
    /// Returns the symbol that the identifier declares or refers to. Returns None for a predeclared or unknown name.
    pub fn symbol(self) -> Option<SymbolId> {
        match self.resolves_to {
            NameResolution::Symbol(symbol) => Some(symbol),
            NameResolution::Unknown | NameResolution::Predeclared => None,
        }
    }
}

impl Declaration {
    /// Returns the position in `tokens` of the declaration's qualifier `word`, such as `const`, if it has that
    /// qualifier.
    pub fn find_qualifier(&self, tokens: &[Token], word: &str) -> Option<usize> {
        self.qualifiers.clone().find(|&at| tokens[at].is(word))
    }

    /// Whether the declaration has the qualifier `word`, such as `const`.
    pub fn has_qualifier(&self, tokens: &[Token], word: &str) -> bool {
        self.find_qualifier(tokens, word).is_some()
    }
}

impl Struct {
    /// Returns each field of the struct. One declaration may contain several, as in `float x, y;`.
    pub fn field_variables(&self) -> impl Iterator<Item = &Variable> {
        self.fields.iter().flat_map(|declaration| &declaration.variables)
    }
}

impl Tree {
    /// Returns the ids of all expressions. Operands come before the expression that contains them.
    pub fn expression_ids(&self) -> impl Iterator<Item = ExpressionId> + use<> {
        (0..self.expressions.len()).map(ExpressionId)
    }

    /// Returns the declarations of all global variables, and then those of all local variables.
    pub fn declarations(&self) -> impl Iterator<Item = &Declaration> {
        self.globals
            .iter()
            .chain(self.functions.iter().flat_map(|function| &function.locals))
    }

    /// Returns the function definition that contains the token at position `at` after its name.
    pub fn enclosing_function(&self, at: usize) -> Option<&Function> {
        let earlier_count = self.functions.partition_point(|function| function.name < at);
        self.functions[..earlier_count]
            .iter()
            .rfind(|function| function.body.is_some())
            .filter(|function| function.tokens.contains(&at))
    }

    /// Returns the token ranges of the WGSL attributes that start within `range`.
    pub fn attributes_in(&self, range: Range<usize>) -> &[Range<usize>] {
        let attributes = &self.attributes;
        let first = attributes.partition_point(|attribute| attribute.start < range.start);
        let end = attributes.partition_point(|attribute| attribute.start < range.end);
        &attributes[first..end.max(first)]
    }

    /// Returns the token ranges that must be evaluated at compile time: array lengths, template arguments, `case`
    /// labels and `const_assert` statements.
    pub fn constant_expression_ranges(&self) -> Vec<Range<usize>> {
        let mut expressions: Vec<ExpressionId> = Vec::new();
        for symbol in &self.symbols {
            expressions.extend(symbol.array_lengths.iter().flatten());
        }
        for expression in &self.expressions {
            if let ExpressionKind::Type { arguments, lengths } = &expression.kind {
                expressions.extend(arguments);
                expressions.extend(lengths.iter().flatten());
            }
        }

        let mut ranges: Vec<_> = expressions.into_iter().map(|id| self[id].tokens.clone()).collect();
        for statement in &self.statements {
            if matches!(statement.kind, StatementKind::Case | StatementKind::Assertion) {
                ranges.push(statement.tokens.clone());
            }
        }
        ranges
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
