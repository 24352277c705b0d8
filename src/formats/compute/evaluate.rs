//! Evaluates a directive's expression on the syntax tree. It may use the shader's global constants and `iResolution`.

use std::collections::HashMap;

use super::number::{Number, common_type};
use crate::limits;
use crate::plan::Formula;
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::preprocess::ParameterMarker;
use crate::syntax::tree::{ExpressionId, ExpressionKind, Symbol, SymbolKind};
use crate::syntax::types::{BaseType, Scalar, Type, parse_swizzle};
use crate::syntax::{Code, Language};

/// The longest allowed chain of constants that are defined in terms of one another. The limit also stops a cycle.
const MAX_CONSTANT_DEPTH: usize = 64;
/// The most nodes that one evaluation visits. A constant counts again each time it is used.
const MAX_NODES: usize = 20_000;

/// The value of a constant expression. Its numbers may be formulas of the canvas size.
#[derive(Clone)]
enum Value {
    Scalar(Number),
    Vector(Vec<Number>),
    Array(Vec<Value>),
    Struct(HashMap<String, Value>),
}

/// Evaluates the non-empty expression `tokens` to a number, in the global scope of `shader`. The error is a clause that
/// gives the cause. Each parameter that the result depends on is reported to `parameters`.
pub fn evaluate(tokens: &[Token], shader: &Code, parameters: &mut dyn ParameterMarker) -> Result<Number, String> {
    // The parser reads only declarations, so the expression is wrapped in one.
    let language = shader.language();
    let head = match language {
        Language::Glsl => "const int hs_count =",
        Language::Wgsl => "const hs_count =",
    };
    let head = tokenize_generated(head, language, tokens[0].span);
    let end = tokenize_generated(";", language, tokens[0].span);
    let declaration = Code::new([&head, tokens, &end].concat(), language);
    let tree = declaration.tree();
    let root = tree.symbols.first().and_then(|symbol| symbol.initializer);
    let is_complete = |root: &ExpressionId| tree.errors.is_empty() && tree[*root].tokens.len() == tokens.len();
    let root = root.filter(is_complete).ok_or("it is not a valid expression")?;

    let symbols = shader.tree().symbols.iter();
    let globals = symbols.filter(|symbol| symbol.is_global && symbol.kind != SymbolKind::Field);
    let mut evaluator = Evaluator {
        shader,
        globals: globals.map(|symbol| (shader.text(symbol.name), symbol)).collect(),
        parameters,
        depth: 0,
        constant_depth: 0,
        nodes: 0,
    };
    evaluator.evaluate(&declaration, root)?.into_scalar()
}

/// Evaluates constant expressions by walking their syntax trees.
struct Evaluator<'a> {
    shader: &'a Code,
    /// The shader's global symbols by name.
    globals: HashMap<&'a str, &'a Symbol>,
    parameters: &'a mut dyn ParameterMarker,
    /// The nesting depth of the current expression.
    depth: usize,
    /// The number of constants whose initialisers are being evaluated.
    constant_depth: usize,
    /// The number of expression nodes that have been visited.
    nodes: usize,
}

impl Evaluator<'_> {
    /// Evaluates an expression of `code`, which is either the directive or the shader, within the limits on nesting and
    /// on the number of nodes.
    fn evaluate(&mut self, code: &Code, id: ExpressionId) -> Result<Value, String> {
        self.nodes += 1;
        if self.nodes > MAX_NODES || self.depth == limits::NESTING {
            return Err("it has too many parts".into());
        }
        self.depth += 1;
        let value = self.evaluate_node(code, id);
        self.depth -= 1;
        value
    }

    /// Evaluates one expression node according to its kind. If the node is part of a parameter's value, that parameter
    /// is marked as having to stay constant.
    fn evaluate_node(&mut self, code: &Code, id: ExpressionId) -> Result<Value, String> {
        let expression = &code.tree()[id];
        let first = &code[expression.tokens.start.min(code.len() - 1)];
        if let Some(parameter) = first.parameter {
            self.parameters.require_constant(parameter);
        }
        match expression.kind {
            ExpressionKind::Literal => self.literal(first, expression.ty),
            ExpressionKind::Name => self.constant(&first.text),
            ExpressionKind::Parenthesized(inner) => self.evaluate(code, inner),
            ExpressionKind::Member { base, name } => self.evaluate(code, base)?.member(code.text(name)),
            ExpressionKind::Index { base, index } => self.evaluate(code, base)?.element(self.evaluate(code, index)?),
            ExpressionKind::Unary { operator, operand } => {
                let operand = self.evaluate(code, operand)?;
                componentwise(&[operand], |numbers| numbers[0].clone().unary(code.text(operator)))
            }
            ExpressionKind::Binary { operator, left, right } => self.binary(code, code.text(operator), left, right),
            ExpressionKind::Conditional {
                condition,
                accept,
                reject,
            } if code.language() == Language::Glsl => self.conditional(code, condition, accept, reject),
            ExpressionKind::Call { callee, ref arguments } => self.call(code, callee, arguments),
            _ => Err(format!(
                "`{}` is not a constant expression",
                code.spaced_text(expression.tokens.clone())
            )),
        }
    }

    /// Evaluates a literal token whose type is `ty`.
    fn literal(&self, token: &Token, ty: Type) -> Result<Value, String> {
        let scalar = ty.as_vector().map_or(Scalar::AbstractFloat, |(scalar, _)| scalar);
        Number::literal(&token.text, self.folded_as(scalar), self.shader.language()).map(Value::Scalar)
    }

    /// Returns the type in which the compiler folds constants of the type `scalar`. glslang folds floats as doubles.
    fn folded_as(&self, scalar: Scalar) -> Scalar {
        match (scalar, self.shader.language()) {
            (Scalar::Float, Language::Glsl) => Scalar::AbstractFloat,
            _ => scalar,
        }
    }

    /// Evaluates a name: `iResolution`, which becomes a formula of the canvas size, or a global constant of the shader.
    fn constant(&mut self, name: &str) -> Result<Value, String> {
        if name == "iResolution" {
            let components = [Formula::Width, Formula::Height, Formula::Number(1.0)];
            let components = components.map(|formula| Number::new(formula, Scalar::Float));
            return Ok(Value::Vector(components.into()));
        }
        let Some(&&Symbol {
            kind: SymbolKind::Constant,
            initializer: Some(initializer),
            declared_type: written_type,
            ty,
            ..
        }) = self.globals.get(name)
        else {
            return Err(format!("`{name}` is neither a macro nor a global constant"));
        };
        if self.constant_depth == MAX_CONSTANT_DEPTH {
            return Err(format!("it goes through more than {MAX_CONSTANT_DEPTH} constants"));
        }
        self.constant_depth += 1;
        let value = self.evaluate(self.shader, initializer)?;
        self.constant_depth -= 1;
        match written_type {
            Some(_) => Ok(self.convert(value, ty)),
            None => Ok(value),
        }
    }

    /// Converts each number of a scalar, a vector or an array to the component type of `ty`.
    fn convert(&self, value: Value, ty: Type) -> Value {
        match ty.base {
            BaseType::Vector { scalar, .. } => value.convert(self.folded_as(scalar)),
            _ => value,
        }
    }

    /// Evaluates a binary operator on scalars or vectors. `&&` and `||` short-circuit if their left side is known.
    fn binary(
        &mut self,
        code: &Code,
        operator: &str,
        left: ExpressionId,
        right: ExpressionId,
    ) -> Result<Value, String> {
        let left = self.evaluate(code, left)?;
        let deciding_value = match operator {
            "&&" => Some(0.0),
            "||" => Some(1.0),
            _ => None,
        };
        if deciding_value.is_some() && left.known_bool() == deciding_value {
            return Ok(left);
        }
        let operands = [left, self.evaluate(code, right)?];
        let result = componentwise(&operands, |pair| pair[0].clone().binary(operator, pair[1].clone()))?;
        // GLSL compares whole vectors, and WGSL their components.
        match (operator, code.language()) {
            ("==", Language::Glsl) => result.reduce("&&"),
            ("!=", Language::Glsl) => result.reduce("||"),
            _ => Ok(result),
        }
    }

    /// Evaluates GLSL's `condition ? accept : reject`. If the condition depends on the canvas size, both branches are
    /// evaluated, and the formula selects between them.
    fn conditional(
        &mut self,
        code: &Code,
        condition: ExpressionId,
        accept: ExpressionId,
        reject: ExpressionId,
    ) -> Result<Value, String> {
        let condition = self.evaluate(code, condition)?;
        if let Some(known) = condition.known_bool() {
            return self.evaluate(code, if known == 0.0 { reject } else { accept });
        }
        let operands = [condition, self.evaluate(code, accept)?, self.evaluate(code, reject)?];
        componentwise(&operands, |parts| {
            Number::select(parts[0].clone(), parts[1].clone(), parts[2].clone())
        })
    }

    /// Evaluates a call of a constructor or a built-in function. The shader's own functions cannot be called.
    fn call(&mut self, code: &Code, callee: ExpressionId, arguments: &[ExpressionId]) -> Result<Value, String> {
        let mut values = Vec::new();
        for &argument in arguments {
            values.push(self.evaluate(code, argument)?);
        }
        let callee = &code.tree()[callee];
        let name = code.text(callee.tokens.start);
        let ty = match self.globals.get(name) {
            Some(symbol) if matches!(symbol.kind, SymbolKind::Function(_)) => {
                return Err(format!("a count cannot call the shader's function `{name}`"));
            }
            Some(symbol) if callee.ty.array_depth == 0 => symbol.ty,
            _ => callee.ty,
        };
        if ty.array_depth > 0 || name == "array" {
            return Ok(self.convert(Value::Array(values), ty));
        }
        match ty.base {
            BaseType::Vector { scalar, width } if name != "bitcast" => construct(self.folded_as(scalar), width, values),
            BaseType::Struct(index) => Ok(self.construct_struct(index, values)),
            _ => componentwise(&values, |numbers| Number::call(name, numbers, code.language())),
        }
    }

    /// Constructs the shader's struct number `index`, converting each argument to the type of its field.
    fn construct_struct(&self, index: usize, arguments: Vec<Value>) -> Value {
        let tree = self.shader.tree();
        let declared = tree.structs[index].fields.iter().flat_map(|field| &field.variables);
        let mut fields = HashMap::new();
        for (field, argument) in declared.zip(arguments) {
            let name = self.shader.text(field.name).to_owned();
            fields.insert(name, self.convert(argument, tree[field.symbol].ty));
        }
        Value::Struct(fields)
    }
}

/// Constructs a scalar or a vector of `width` components from `arguments`. No arguments give zeros, and one number
/// fills all components. For WGSL's `vec2(..)` without a type, `scalar` is `AbstractInt`, and the arguments decide the
/// type.
fn construct(scalar: Scalar, width: u8, arguments: Vec<Value>) -> Result<Value, String> {
    let width = usize::from(width);
    let mut numbers = Vec::new();
    for argument in &arguments {
        numbers.extend_from_slice(argument.components()?);
    }
    if numbers.is_empty() {
        numbers.push(Number::constant(0.0, scalar));
    }
    if numbers.len() == 1 {
        numbers.resize(width, numbers[0].clone());
    }
    if numbers.len() < width {
        return Err("a vector in it has too few components".into());
    }
    numbers.truncate(width);
    let scalar = match scalar {
        Scalar::AbstractInt => common_type(&numbers),
        written => written,
    };
    Ok(Value::from_numbers(numbers).convert(scalar))
}

/// Applies `operation` to each component of `operands`. A scalar among vectors is used for every component.
fn componentwise(operands: &[Value], operation: impl Fn(&[Number]) -> Result<Number, String>) -> Result<Value, String> {
    let operands: Vec<_> = operands.iter().map(Value::components).collect::<Result<_, _>>()?;
    let width = operands.iter().map(|operand| operand.len()).max().unwrap_or(1);
    if operands.iter().any(|operand| ![1, width].contains(&operand.len())) {
        return Err("its vectors differ in size".into());
    }
    let mut results = Vec::new();
    for index in 0..width {
        let component = |operand: &&[Number]| operand[index % operand.len()].clone();
        results.push(operation(&operands.iter().map(component).collect::<Vec<_>>())?);
    }
    Ok(Value::from_numbers(results))
}

impl Value {
    /// Returns a scalar if there is one number, and a vector otherwise.
    fn from_numbers(mut numbers: Vec<Number>) -> Self {
        if numbers.len() == 1 {
            Self::Scalar(numbers.remove(0))
        } else {
            Self::Vector(numbers)
        }
    }

    /// Returns the numbers of a scalar or a vector. Fails for an array or a struct.
    fn components(&self) -> Result<&[Number], String> {
        match self {
            Self::Scalar(number) => Ok(std::slice::from_ref(number)),
            Self::Vector(numbers) => Ok(numbers),
            Self::Array(_) | Self::Struct(_) => Err("an array or a struct is used where a number is needed".into()),
        }
    }

    /// Returns the number, if the value is a scalar other than a `bool`.
    fn into_scalar(self) -> Result<Number, String> {
        match self {
            Self::Scalar(number) if number.scalar != Scalar::Bool => Ok(number),
            _ => Err("it is not a single number".into()),
        }
    }

    /// Returns 0 or 1 for a `bool` that does not depend on the canvas.
    fn known_bool(&self) -> Option<f64> {
        match self {
            Self::Scalar(number) if number.scalar == Scalar::Bool => number.known(),
            _ => None,
        }
    }

    /// Converts every number of a scalar, a vector or an array to the type `scalar`. A struct is returned unchanged.
    fn convert(self, scalar: Scalar) -> Self {
        match self {
            Self::Scalar(number) => Self::Scalar(number.convert(scalar)),
            Self::Vector(numbers) => Self::Vector(numbers.into_iter().map(|part| part.convert(scalar)).collect()),
            Self::Array(elements) => Self::Array(elements.into_iter().map(|part| part.convert(scalar)).collect()),
            Self::Struct(_) => self,
        }
    }

    /// Folds the components into one scalar with the binary `operator`.
    fn reduce(self, operator: &str) -> Result<Self, String> {
        let components = self.components()?;
        let mut result = components[0].clone();
        for next in &components[1..] {
            result = result.binary(operator, next.clone())?;
        }
        Ok(Self::Scalar(result))
    }

    /// Evaluates `value.name`: a struct's field, a vector's swizzle, or the `length` of an array or a vector.
    fn member(self, name: &str) -> Result<Self, String> {
        let length = |length: usize| Self::Scalar(Number::constant(length as f64, Scalar::Int));
        let member = match self {
            Self::Struct(mut fields) => fields.remove(name),
            Self::Array(elements) if name == "length" => Some(length(elements.len())),
            Self::Vector(numbers) if name == "length" => Some(length(numbers.len())),
            Self::Vector(numbers) => parse_swizzle(name)
                .and_then(|picks| picks.iter().map(|&pick| numbers.get(pick).cloned()).collect())
                .map(Self::from_numbers),
            Self::Scalar(_) | Self::Array(_) => None,
        };
        member.ok_or_else(|| format!("there is no field `{name}`"))
    }

    /// Evaluates `value[index]` on an array or a vector. The index must be a constant within bounds.
    fn element(self, index: Self) -> Result<Self, String> {
        let index = index.into_scalar()?.known();
        let index = index.ok_or("an index cannot depend on the canvas's size")?;
        let element = match self {
            _ if index < 0.0 => None,
            Self::Array(elements) => elements.into_iter().nth(index as usize),
            Self::Vector(numbers) => numbers.into_iter().nth(index as usize).map(Self::Scalar),
            Self::Scalar(_) | Self::Struct(_) => None,
        };
        element.ok_or_else(|| format!("there is no element {index}"))
    }
}
