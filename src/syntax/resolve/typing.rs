//! Works out the types of expressions and symbols, and with them which field or overload a name means.
//!
//! Operands come before their expression, so one pass through the list does it.

use std::collections::HashMap;

use crate::syntax::lexer::Token;
use crate::syntax::parser::is_assignment;
use crate::syntax::tree::{
    Declaration, ExpressionId, ExpressionKind, Function, Identifier, NameResolution, SymbolId, SymbolKind, Tree,
};
use crate::syntax::types::{BaseType, Dimension, Scalar, Type, parse_swizzle};
use crate::syntax::{Language, predeclared};

/// A WGSL global may use one that stands further down. Each pass settles one more link of such a chain.
const MOST_PASSES: usize = 8;
/// Functions of one name that a call is compared with, which bounds the work.
const MOST_OVERLOADS: usize = 64;

pub fn infer(tree: &mut Tree, tokens: &[Token], language: Language) {
    let mut typing = Typing {
        tree,
        tokens,
        language,
        overloads: HashMap::new(),
        fields: HashMap::new(),
    };
    typing.index_names();
    let mut unknown = usize::MAX;
    for _ in 0..if language == Language::Wgsl { MOST_PASSES } else { 1 } {
        for index in 0..typing.tree.expressions.len() {
            typing.tree.expressions[index].ty = typing.expression(ExpressionId(index));
        }
        let left = typing
            .tree
            .expressions
            .iter()
            .filter(|expression| !expression.ty.is_known())
            .count();
        if std::mem::replace(&mut unknown, left) == left {
            break;
        }
    }
    for index in 0..typing.tree.symbols.len() {
        typing.tree.symbols[index].ty = typing.symbol(SymbolId(index));
    }
}

struct Typing<'a> {
    tree: &'a mut Tree,
    tokens: &'a [Token],
    language: Language,
    /// The indices of the functions of each name.
    overloads: HashMap<&'a str, Vec<usize>>,
    /// By the struct's index and the field's name.
    fields: HashMap<(usize, &'a str), SymbolId>,
}

impl<'a> Typing<'a> {
    fn text(&self, at: usize) -> &'a str {
        &self.tokens[at].text
    }

    fn index_names(&mut self) {
        let tokens = self.tokens;
        for (index, function) in self.tree.functions.iter().enumerate() {
            self.overloads
                .entry(&tokens[function.name].text)
                .or_default()
                .push(index);
        }
        for (index, structure) in self.tree.structs.iter().enumerate() {
            for field in structure.fields.iter().flat_map(|declaration| &declaration.variables) {
                self.fields.insert((index, &tokens[field.name].text), field.symbol);
            }
        }
    }

    fn meaning(&self, at: usize) -> NameResolution {
        self.tree.identifiers[at].map_or(NameResolution::Unknown, |mention| mention.resolves_to)
    }

    fn set_meaning(&mut self, at: usize, new: NameResolution) {
        if let Some(Identifier {
            resolves_to: meaning, ..
        }) = &mut self.tree.identifiers[at]
        {
            *meaning = new;
        }
    }

    fn symbol(&self, id: SymbolId) -> Type {
        let symbol = &self.tree[id];
        match (symbol.kind, symbol.declared_type, symbol.initializer) {
            (SymbolKind::Struct(index), ..) => BaseType::Struct(index).into(),
            (_, Some(written), _) => self.tree[written].ty.wrap_in_arrays(symbol.array_lengths.len()),
            (SymbolKind::Function(_), ..) => BaseType::Void.into(),
            (SymbolKind::Constant, _, Some(value)) => self.tree[value].ty,
            (.., Some(value)) => self.tree[value].ty.concrete(),
            (.., None) => Type::UNKNOWN,
        }
    }

    fn expression(&mut self, id: ExpressionId) -> Type {
        let tree = &*self.tree;
        let first = tree[id].tokens.start;
        match tree[id].kind {
            ExpressionKind::Missing | ExpressionKind::InitializerList => Type::UNKNOWN,
            ExpressionKind::Literal => Type::vector(literal(self.text(first), self.language), 1),
            ExpressionKind::Name => self.named(first),
            ExpressionKind::Type {
                ref arguments,
                ref lengths,
            } => self.instance(first, arguments).wrap_in_arrays(lengths.len()),
            ExpressionKind::Struct { index, arrays } => Type::from(BaseType::Struct(index)).wrap_in_arrays(arrays),
            ExpressionKind::Call { callee, ref arguments } => {
                let arguments: Vec<_> = arguments.iter().map(|&argument| tree[argument].ty).collect();
                self.call(callee, &arguments)
            }
            ExpressionKind::Member { base, name } => self.member(tree[base].ty, name),
            ExpressionKind::Index { base, .. } => tree[base].ty.element_type(),
            ExpressionKind::Unary { operator, operand } => Type {
                is_pointer: self.text(operator) == "&",
                ..tree[operand].ty
            },
            // GLSL compares whole values, and WGSL their components.
            ExpressionKind::Binary { operator, .. }
                if self.language == Language::Glsl && is_comparison(self.text(operator)) =>
            {
                Type::vector(Scalar::Bool, 1)
            }
            ExpressionKind::Binary { operator, left, right } => {
                binary(self.text(operator), tree[left].ty, tree[right].ty)
            }
            ExpressionKind::Conditional { accept, reject, .. } => {
                if tree[accept].ty.is_known() {
                    tree[accept].ty
                } else {
                    tree[reject].ty
                }
            }
            ExpressionKind::Parenthesized(inner) => tree[inner].ty,
        }
    }

    fn named(&self, at: usize) -> Type {
        if let NameResolution::Symbol(symbol) = self.meaning(at) {
            return self.symbol(symbol);
        }
        let name = self.text(at);
        let variable = || predeclared::variable(name, self.language).map(|variable| variable.ty);
        Type::from_name(name, self.language)
            .or_else(variable)
            .unwrap_or_default()
    }

    /// The type that a name and its template stand for.
    fn instance(&self, name: usize, arguments: &[ExpressionId]) -> Type {
        let argument = |index: usize| {
            arguments
                .get(index)
                .map_or(Type::UNKNOWN, |&argument| self.tree[argument].ty)
        };
        match (self.text(name), argument(0).as_vector()) {
            _ if arguments.is_empty() => self.named(name),
            ("array", _) => argument(0).wrap_in_arrays(1),
            ("ptr", _) => Type {
                is_pointer: true,
                ..argument(1)
            },
            ("atomic" | "bitcast", _) => argument(0),
            (_, Some((scalar, _))) => self.named(name).with_scalar(scalar),
            _ => self.named(name),
        }
    }

    fn call(&mut self, callee: ExpressionId, arguments: &[Type]) -> Type {
        let (at, built) = (self.tree[callee].tokens.start, self.tree[callee].ty);
        let (name, is_bare) = (self.text(at), self.tree[callee].tokens.len() == 1);
        let declared = if let NameResolution::Symbol(symbol) = self.meaning(at) {
            Some(self.tree[symbol].kind)
        } else {
            None
        };
        let built_in = |language| predeclared::function(name, language).and_then(|function| function.result(arguments));
        match declared {
            Some(SymbolKind::Function(_)) => match (self.overload(name, at, arguments), built_in(self.language)) {
                (Some(symbol), _) => {
                    self.set_meaning(at, NameResolution::Symbol(symbol));
                    self.symbol(symbol)
                }
                (None, Some(result)) => {
                    self.set_meaning(at, NameResolution::Predeclared);
                    result
                }
                (None, None) => built,
            },
            None if is_bare && self.language == Language::Wgsl && name == "array" => arguments
                .iter()
                .copied()
                .reduce(widest)
                .unwrap_or_default()
                .wrap_in_arrays(1),
            // WGSL's bare `vec3` and `mat3x3` take their component type from their arguments.
            None if is_bare && built != built.concrete() => {
                let scalars = arguments.iter().filter_map(|argument| argument.scalar());
                built.with_scalar(scalars.fold(Scalar::AbstractInt, wider))
            }
            // A channel's size has two components or three, by what is put on it.
            None if matches!(name, "textureSize" | "textureDimensions")
                && arguments.first() == Some(&BaseType::Texture(Dimension::Any).into()) =>
            {
                Type::UNKNOWN
            }
            None if !built.is_known() => built_in(self.language).unwrap_or_default(),
            _ => built,
        }
    }

    /// The user's function that takes these arguments, by its definition if it has one.
    fn overload(&self, name: &str, call: usize, arguments: &[Type]) -> Option<SymbolId> {
        let functions = self
            .overloads
            .get(name)?
            .iter()
            .take(MOST_OVERLOADS)
            .map(|&index| &self.tree.functions[index]);
        let mut fitting = functions.filter(|function| {
            let fits = |(parameter, argument): (&Declaration, &Type)| {
                parameter.variables.first().is_none_or(|variable| {
                    // A function further down has not had its turn yet.
                    let wanted = if variable.name < call {
                        self.symbol(variable.symbol)
                    } else {
                        self.ahead(variable.symbol)
                    };
                    argument.converts_to(wanted)
                })
            };
            function.parameters.len() == arguments.len() && function.parameters.iter().zip(arguments).all(fits)
        });
        let first = fitting.next()?;
        let definition = [first]
            .into_iter()
            .chain(fitting)
            .find(|function| function.body.is_some());
        // Its result's type may not be known yet, where its prototype's is.
        let is_settled = |function: &&Function| self.symbol(function.symbol).is_known();
        Some(definition.filter(is_settled).unwrap_or(first).symbol)
    }

    /// The type of a symbol whose declaration is still to come, as far as its name tells.
    fn ahead(&self, id: SymbolId) -> Type {
        let symbol = &self.tree[id];
        match symbol.declared_type.map(|written| &self.tree[written]) {
            Some(written) if written.tokens.len() == 1 && matches!(written.kind, ExpressionKind::Type { .. }) => self
                .named(written.tokens.start)
                .wrap_in_arrays(symbol.array_lengths.len()),
            _ => self.symbol(id),
        }
    }

    fn member(&mut self, base: Type, at: usize) -> Type {
        let name = self.text(at);
        let field = if let BaseType::Struct(index) = base.base {
            self.fields.get(&(index, name)).copied()
        } else {
            None
        };
        let (meaning, ty) = match (field, base.as_vector().zip(parse_swizzle(name))) {
            _ if self.tokens.get(at + 1).is_some_and(|next| next.is("(")) && name == "length" => {
                (NameResolution::Predeclared, Type::vector(Scalar::Int, 1))
            }
            (Some(field), _) if base.array_depth == 0 => (NameResolution::Symbol(field), self.symbol(field)),
            (_, Some(((scalar, width), picks))) if picks.iter().all(|&pick| pick < width.into()) => {
                (NameResolution::Predeclared, Type::vector(scalar, picks.len() as u8))
            }
            _ => (NameResolution::Unknown, Type::UNKNOWN),
        };
        self.set_meaning(at, meaning);
        ty
    }
}

fn literal(text: &str, language: Language) -> Scalar {
    let is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    let is_fraction = text.contains(if is_hexadecimal {
        &['.', 'p', 'P']
    } else {
        &['.', 'e', 'E']
    });
    let scalar = match text.chars().last() {
        _ if matches!(text, "true" | "false") => Scalar::Bool,
        Some('u' | 'U') => Scalar::Uint,
        Some('i') => Scalar::Int,
        Some('h') => Scalar::Half,
        Some('f' | 'F') if is_fraction || !is_hexadecimal => Scalar::Float,
        _ if is_fraction => Scalar::AbstractFloat,
        _ => Scalar::AbstractInt,
    };
    if language == Language::Glsl {
        scalar.concrete()
    } else {
        scalar
    }
}

/// Where two differ, the one that the other would become. Desktop GLSL turns an int into a float.
fn wider(one: Scalar, other: Scalar) -> Scalar {
    if one.converts_to(other) || other == Scalar::Float {
        other
    } else {
        one
    }
}

fn widest(one: Type, other: Type) -> Type {
    match (one.as_vector(), other.as_vector()) {
        (Some((scalar, width)), Some((other, other_width))) => {
            Type::vector(wider(scalar, other), width.max(other_width))
        }
        _ if one.is_known() && other.is_known() => one,
        _ => Type::UNKNOWN,
    }
}

fn is_comparison(operator: &str) -> bool {
    matches!(operator, "<" | ">" | "<=" | ">=" | "==" | "!=")
}

fn binary(operator: &str, left: Type, right: Type) -> Type {
    let matrix = |ty: Type| {
        if let BaseType::Matrix { columns, rows, .. } = ty.base {
            Some((columns, rows))
        } else {
            None
        }
    };
    let is_scalar = |ty: Type| ty.component_count() == Some(1);
    let scalars = left.scalar().into_iter().chain(right.scalar());
    let scalar = scalars.fold(Scalar::AbstractFloat, wider);
    match (operator, matrix(left), matrix(right)) {
        (",", ..) => right,
        ("<<" | ">>", ..) => left,
        _ if is_assignment(operator) => left,
        ("&&" | "||" | "^^", ..) => Type::vector(Scalar::Bool, 1),
        _ if is_comparison(operator) => widest(left, right).with_scalar(Scalar::Bool),
        ("*", Some((_, rows)), Some((columns, _))) => Type::matrix(scalar, columns, rows),
        ("*", Some((_, rows)), None) if right.is_known() && !is_scalar(right) => Type::vector(scalar, rows),
        ("*", None, Some((columns, _))) if left.is_known() && !is_scalar(left) => Type::vector(scalar, columns),
        (_, None, Some(_)) if left.is_known() => right,
        _ => widest(left, right),
    }
}
