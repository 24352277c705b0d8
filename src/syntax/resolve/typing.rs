//! Infers the types of expressions and symbols, and uses them to resolve field names and overloaded calls.
//!
//! The tree lists operands before their expression, so one sweep over the list is enough for GLSL.

use std::collections::HashMap;

use crate::syntax::lexer::Token;
use crate::syntax::parser::{is_assignment, is_comparison};
use crate::syntax::tree::{ExpressionId, ExpressionKind, Function, NameResolution, SymbolId, SymbolKind, Tree};
use crate::syntax::types::{BaseType, Dimension, Scalar, Type, parse_swizzle};
use crate::syntax::{Language, predeclared};

/// The most sweeps over the expressions of WGSL code. A WGSL global may use one that is declared later, and each sweep
/// resolves one more link of such a chain.
const MAX_WGSL_SWEEPS: usize = 8;
/// The most user-defined overloads that a call is compared with, which bounds the running time.
const MAX_OVERLOADS: usize = 64;

/// Sets the type of every expression and symbol in `tree`, and resolves its field names and overloaded calls. WGSL
/// needs several sweeps, because a global may be used before its declaration.
pub fn infer_types(tree: &mut Tree, tokens: &[Token], language: Language) {
    let mut inference = TypeInference::new(tree, tokens, language);
    let max_sweeps = if language == Language::Wgsl { MAX_WGSL_SWEEPS } else { 1 };
    let mut previous_unknown_count = usize::MAX;
    for _ in 0..max_sweeps {
        let mut unknown_count = 0;
        for id in inference.tree.expression_ids() {
            let ty = inference.expression_type(id);
            inference.tree.expressions[id.0].ty = ty;
            unknown_count += usize::from(!ty.is_known());
        }
        if unknown_count == previous_unknown_count {
            break;
        }
        previous_unknown_count = unknown_count;
    }

    for index in 0..inference.tree.symbols.len() {
        inference.tree.symbols[index].ty = inference.symbol_type(SymbolId(index));
    }
}

struct TypeInference<'a> {
    tree: &'a mut Tree,
    tokens: &'a [Token],
    language: Language,
    /// For each function name, the indices of the functions in the tree that have it.
    overloads: HashMap<&'a str, Vec<usize>>,
    /// The symbol of each field, by the index of its struct and its name.
    fields: HashMap<(usize, &'a str), SymbolId>,
}

impl<'a> TypeInference<'a> {
    /// Prepares type inference for `tree` by indexing its functions and struct fields by name.
    fn new(tree: &'a mut Tree, tokens: &'a [Token], language: Language) -> Self {
        let mut overloads: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, function) in tree.functions.iter().enumerate() {
            overloads.entry(&tokens[function.name].text).or_default().push(index);
        }
        let mut fields = HashMap::new();
        for (index, definition) in tree.structs.iter().enumerate() {
            for field in definition.field_variables() {
                fields.insert((index, tokens[field.name].text.as_str()), field.symbol);
            }
        }
        Self {
            tree,
            tokens,
            language,
            overloads,
            fields,
        }
    }

    /// Returns the text of the token at position `at`.
    fn text(&self, at: usize) -> &'a str {
        &self.tokens[at].text
    }

    /// Returns the user's symbol that the token at position `at` refers to, if it refers to one.
    fn symbol_at(&self, at: usize) -> Option<SymbolId> {
        self.tree.identifiers[at]?.symbol()
    }

    /// Records what the identifier at token position `at` refers to.
    fn set_resolution(&mut self, at: usize, resolution: NameResolution) {
        if let Some(identifier) = &mut self.tree.identifiers[at] {
            identifier.resolves_to = resolution;
        }
    }

    /// Returns the type of a symbol, from its declared type or else from its initializer. For a function it returns the
    /// return type.
    fn symbol_type(&self, id: SymbolId) -> Type {
        let symbol = &self.tree[id];
        if let SymbolKind::Struct(index) = symbol.kind {
            return BaseType::Struct(index).into();
        }
        if let Some(declared_type) = symbol.declared_type {
            return self.tree[declared_type].ty.wrap_in_arrays(symbol.array_lengths.len());
        }
        if let SymbolKind::Function(_) = symbol.kind {
            return BaseType::Void.into();
        }
        match symbol.initializer {
            // A WGSL constant keeps an abstract type, and a variable does not.
            Some(initializer) if symbol.kind == SymbolKind::Constant => self.tree[initializer].ty,
            Some(initializer) => self.tree[initializer].ty.concrete(),
            None => Type::UNKNOWN,
        }
    }

    /// Infers the type of an expression from the types of its operands. For a call or a member access, it also resolves
    /// the overload or the field.
    fn expression_type(&mut self, id: ExpressionId) -> Type {
        let tree = &*self.tree;
        let start = tree[id].tokens.start;
        match tree[id].kind {
            ExpressionKind::Missing | ExpressionKind::InitializerList => Type::UNKNOWN,
            ExpressionKind::Literal => Type::vector(literal_type(self.text(start), self.language), 1),
            ExpressionKind::Name => self.name_type(start),
            ExpressionKind::Type {
                ref arguments,
                ref lengths,
            } => self.templated_type(start, arguments).wrap_in_arrays(lengths.len()),
            ExpressionKind::Struct { index, arrays } => Type::from(BaseType::Struct(index)).wrap_in_arrays(arrays),
            ExpressionKind::Call { callee, ref arguments } => {
                let argument_types: Vec<_> = arguments.iter().map(|&argument| tree[argument].ty).collect();
                self.resolve_call(callee, &argument_types)
            }
            ExpressionKind::Member { base, name } => self.resolve_member(tree[base].ty, name),
            ExpressionKind::Index { base, .. } => tree[base].ty.element_type(),
            ExpressionKind::Unary { operator, operand } => Type {
                is_pointer: self.text(operator) == "&",
                ..tree[operand].ty
            },
            // GLSL compares whole values, whereas WGSL compares each component.
            ExpressionKind::Binary { operator, .. }
                if self.language == Language::Glsl && is_comparison(self.text(operator)) =>
            {
                Type::vector(Scalar::Bool, 1)
            }
            ExpressionKind::Binary { operator, left, right } => {
                binary_result_type(self.text(operator), tree[left].ty, tree[right].ty)
            }
            ExpressionKind::Conditional { accept, .. } if tree[accept].ty.is_known() => tree[accept].ty,
            ExpressionKind::Conditional { reject, .. } => tree[reject].ty,
            ExpressionKind::Parenthesized(inner) => tree[inner].ty,
        }
    }

    /// Returns the type of the name at token position `at`, which may be a user's symbol, a built-in type or a built-in
    /// variable. The type of any other name is unknown.
    fn name_type(&self, at: usize) -> Type {
        if let Some(symbol) = self.symbol_at(at) {
            return self.symbol_type(symbol);
        }
        let name = self.text(at);
        if let Some(ty) = Type::from_name(name, self.language) {
            return ty;
        }
        predeclared::variable(name, self.language).map_or(Type::UNKNOWN, |variable| variable.ty)
    }

    /// Returns the type that the name at token position `name_at` denotes with WGSL template `arguments`, as in
    /// `array<f32, 4>` or `vec3<u32>`. There may be no arguments.
    fn templated_type(&self, name_at: usize, arguments: &[ExpressionId]) -> Type {
        let Some(&first) = arguments.first() else {
            return self.name_type(name_at);
        };
        let first_type = self.tree[first].ty;
        match self.text(name_at) {
            "array" => first_type.wrap_in_arrays(1),
            "ptr" => {
                let pointee = arguments.get(1).map_or(Type::UNKNOWN, |&second| self.tree[second].ty);
                Type {
                    is_pointer: true,
                    ..pointee
                }
            }
            "atomic" | "bitcast" => first_type,
            _ => match first_type.as_vector() {
                Some((scalar, _)) => self.name_type(name_at).with_scalar(scalar),
                None => self.name_type(name_at),
            },
        }
    }

    /// Returns the result type of a call of `callee` with `arguments` of these types. If the user declares functions of
    /// that name, it also records which overload is called, which may be a built-in one.
    fn resolve_call(&mut self, callee: ExpressionId, arguments: &[Type]) -> Type {
        let name_at = self.tree[callee].tokens.start;
        let callee_type = self.tree[callee].ty;
        let Some(symbol) = self.symbol_at(name_at) else {
            return self.built_in_call_type(callee, arguments);
        };
        if !matches!(self.tree[symbol].kind, SymbolKind::Function(_)) {
            // This is the constructor of a struct or of an alias.
            return callee_type;
        }

        if let Some(overload) = self.find_user_overload(name_at, arguments) {
            self.set_resolution(name_at, NameResolution::Symbol(overload));
            return self.symbol_type(overload);
        }
        if let Some(result) = self.built_in_function_result(self.text(name_at), arguments) {
            self.set_resolution(name_at, NameResolution::Predeclared);
            return result;
        }
        callee_type
    }

    /// Returns the result type of a call whose `callee` the user does not declare, so that it is a built-in constructor
    /// or function, or unknown.
    fn built_in_call_type(&self, callee: ExpressionId, arguments: &[Type]) -> Type {
        let callee = &self.tree[callee];
        let name = self.text(callee.tokens.start);
        let is_bare_name = callee.tokens.len() == 1;

        // Without a template, WGSL's `array`, `vec3` and `mat3x3` take their element type from their arguments.
        if is_bare_name && self.language == Language::Wgsl && name == "array" {
            let element = arguments.iter().copied().reduce(common_type).unwrap_or_default();
            return element.wrap_in_arrays(1);
        }
        if is_bare_name && callee.ty != callee.ty.concrete() {
            let scalars = arguments.iter().filter_map(|argument| argument.scalar());
            return callee.ty.with_scalar(scalars.fold(Scalar::AbstractInt, common_scalar));
        }

        // The size of a channel has two or three components, depending on what is bound to it.
        let is_size_query = matches!(name, "textureSize" | "textureDimensions");
        if is_size_query && arguments.first() == Some(&BaseType::Texture(Dimension::Any).into()) {
            return Type::UNKNOWN;
        }

        if callee.ty.is_known() {
            callee.ty
        } else {
            self.built_in_function_result(name, arguments).unwrap_or_default()
        }
    }

    /// Returns the result type of the built-in function `name`, if there is one that accepts `arguments`.
    fn built_in_function_result(&self, name: &str, arguments: &[Type]) -> Option<Type> {
        predeclared::function(name, self.language)?.result(arguments)
    }

    /// Returns the user's function that accepts `arguments` and has the name at token position `call_at`. It prefers
    /// the definition to a prototype.
    fn find_user_overload(&self, call_at: usize, arguments: &[Type]) -> Option<SymbolId> {
        let mut matching = self
            .overloads
            .get(self.text(call_at))?
            .iter()
            .take(MAX_OVERLOADS)
            .map(|&index| &self.tree.functions[index])
            .filter(|function| self.accepts(function, call_at, arguments))
            .peekable();
        let first_match = matching.peek()?.symbol;
        match matching.find(|function| function.body.is_some()) {
            // If the definition comes after the call, only the prototype may have a known return type so far.
            Some(definition) if self.symbol_type(definition.symbol).is_known() => Some(definition.symbol),
            _ => Some(first_match),
        }
    }

    /// Whether the user's `function` accepts the `arguments` of the call at token position `call_at`. An unnamed
    /// parameter accepts any type.
    fn accepts(&self, function: &Function, call_at: usize, arguments: &[Type]) -> bool {
        if function.parameters.len() != arguments.len() {
            return false;
        }
        function.parameters.iter().zip(arguments).all(|(parameter, argument)| {
            let Some(variable) = parameter.variables.first() else {
                return true;
            };
            let parameter_type = if variable.name < call_at {
                self.symbol_type(variable.symbol)
            } else {
                self.later_symbol_type(variable.symbol)
            };
            argument.converts_to(parameter_type)
        })
    }

    /// Returns the type of a symbol whose declaration this sweep has not reached yet. If the declared type is a single
    /// name, that name is looked up now. Otherwise the result is whatever earlier sweeps have inferred.
    fn later_symbol_type(&self, id: SymbolId) -> Type {
        let symbol = &self.tree[id];
        if let Some(declared_type) = symbol.declared_type
            && let declared_type = &self.tree[declared_type]
            && declared_type.tokens.len() == 1
            && matches!(declared_type.kind, ExpressionKind::Type { .. })
        {
            let ty = self.name_type(declared_type.tokens.start);
            return ty.wrap_in_arrays(symbol.array_lengths.len());
        }
        self.symbol_type(id)
    }

    /// Resolves the name after a dot, at token position `name_at`, on a value of type `base`. The name may be
    /// `length()`, a struct field or a swizzle. Records what it refers to, and returns the type of the member.
    fn resolve_member(&mut self, base: Type, name_at: usize) -> Type {
        let name = self.text(name_at);
        let is_called = self.tokens.get(name_at + 1).is_some_and(|next| next.is("("));
        if name == "length" && is_called {
            self.set_resolution(name_at, NameResolution::Predeclared);
            return Type::vector(Scalar::Int, 1);
        }

        if let BaseType::Struct(index) = base.base
            && base.array_depth == 0
            && let Some(&field) = self.fields.get(&(index, name))
        {
            self.set_resolution(name_at, NameResolution::Symbol(field));
            return self.symbol_type(field);
        }

        if let Some((scalar, width)) = base.as_vector()
            && let Some(components) = parse_swizzle(name)
            && components.iter().all(|&component| component < width.into())
        {
            self.set_resolution(name_at, NameResolution::Predeclared);
            return Type::vector(scalar, components.len() as u8);
        }

        self.set_resolution(name_at, NameResolution::Unknown);
        Type::UNKNOWN
    }
}

/// Returns the type of the numeric or boolean literal `text`. A number without a suffix is abstract in WGSL, and a
/// `float` or an `int` in GLSL.
fn literal_type(text: &str, language: Language) -> Scalar {
    if matches!(text, "true" | "false") {
        return Scalar::Bool;
    }
    let is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    let exponent_letters = if is_hexadecimal { ['p', 'P'] } else { ['e', 'E'] };
    let is_floating_point = text.contains('.') || text.contains(exponent_letters);
    let scalar = match text.chars().last() {
        Some('u' | 'U') => Scalar::Uint,
        Some('i') => Scalar::Int,
        Some('h') => Scalar::Half,
        // In a hexadecimal integer, `f` is a digit.
        Some('f' | 'F') if is_floating_point || !is_hexadecimal => Scalar::Float,
        _ if is_floating_point => Scalar::AbstractFloat,
        _ => Scalar::AbstractInt,
    };
    match language {
        Language::Glsl => scalar.concrete(),
        Language::Wgsl => scalar,
    }
}

/// Returns the scalar type that two operands are converted to when they are combined. That is `right` if `left`
/// converts to it, or if `right` is a float, because desktop GLSL converts integers to floats. Otherwise it is `left`.
fn common_scalar(left: Scalar, right: Scalar) -> Scalar {
    if left.converts_to(right) || right == Scalar::Float {
        right
    } else {
        left
    }
}

/// Returns the type of a component-wise operation on two values. Scalars and vectors give the greater width with their
/// common scalar type. Other types give `left`, or an unknown type if either is unknown.
fn common_type(left: Type, right: Type) -> Type {
    if let Some((left_scalar, left_width)) = left.as_vector()
        && let Some((right_scalar, right_width)) = right.as_vector()
    {
        Type::vector(common_scalar(left_scalar, right_scalar), left_width.max(right_width))
    } else if left.is_known() && right.is_known() {
        left
    } else {
        Type::UNKNOWN
    }
}

/// Returns the type of `left operator right`. A comparison of vectors gives a vector of booleans, as in WGSL.
fn binary_result_type(operator: &str, left: Type, right: Type) -> Type {
    match operator {
        "," => right,
        "<<" | ">>" => left,
        "&&" | "||" | "^^" => Type::vector(Scalar::Bool, 1),
        _ if is_assignment(operator) => left,
        _ if is_comparison(operator) => common_type(left, right).with_scalar(Scalar::Bool),
        _ => arithmetic_result_type(operator, left, right),
    }
}

/// Returns the type of `left operator right` for an arithmetic or bitwise operator. `*` between a matrix and a vector
/// or another matrix is the matrix product, and everything else is component-wise.
fn arithmetic_result_type(operator: &str, left: Type, right: Type) -> Type {
    let is_product = operator == "*";
    let is_known_non_scalar = |ty: Type| ty.is_known() && ty.component_count() != Some(1);
    let scalars = [left, right].into_iter().filter_map(Type::scalar);
    let scalar = scalars.fold(Scalar::AbstractFloat, common_scalar);
    match (left.base, right.base) {
        (BaseType::Matrix { rows, .. }, BaseType::Matrix { columns, .. }) if is_product => {
            Type::matrix(scalar, columns, rows)
        }
        (BaseType::Matrix { rows, .. }, _) if is_product && is_known_non_scalar(right) => Type::vector(scalar, rows),
        (BaseType::Matrix { .. }, _) => common_type(left, right),
        (_, BaseType::Matrix { columns, .. }) if is_product && is_known_non_scalar(left) => {
            Type::vector(scalar, columns)
        }
        (_, BaseType::Matrix { .. }) if left.is_known() => right,
        _ => common_type(left, right),
    }
}
