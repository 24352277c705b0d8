//! Evaluates scalar and vector expressions that consist of literals, constants, arithmetic and constructors.

use std::collections::HashMap;

use super::built_ins::built_in_name;
use crate::syntax::Code;
use crate::syntax::tree::{Expression, ExpressionId, ExpressionKind, SymbolKind};
use crate::syntax::types::{Scalar, Type};

/// The components of each expression whose value is known at compile time.
pub struct Constants(HashMap<ExpressionId, Vec<f64>>);

impl Constants {
    /// Evaluates every expression in `code` that has a constant value.
    pub fn evaluate_all(code: &Code) -> Self {
        let tree = code.tree();
        let mut constants = Self(HashMap::new());
        // An expression comes after its operands.
        for id in tree.expression_ids() {
            let components = constants.evaluate(&tree[id], code);
            if let Some(components) = components
                && let Some(value) = round_to_type(tree[id].ty, components)
            {
                constants.0.insert(id, value);
            }
        }
        constants
    }

    /// Returns the components of `expression`, if it is a constant.
    pub fn get(&self, expression: ExpressionId) -> Option<&[f64]> {
        self.0.get(&expression).map(Vec::as_slice)
    }

    /// Whether `expression` is a constant whose components are all zero.
    pub fn is_zero(&self, expression: ExpressionId) -> bool {
        self.get(expression)
            .is_some_and(|components| components.iter().all(|&component| component == 0.0))
    }

    /// Computes the components of `expression` from the known values of its operands, without rounding. Returns None
    /// unless it is a decimal literal, a named constant, a sign, one of `+ - * /`, or a scalar or vector constructor.
    fn evaluate(&self, expression: &Expression, code: &Code) -> Option<Vec<f64>> {
        let first = expression.tokens.start;
        match expression.kind {
            ExpressionKind::Literal => Some(vec![parse_decimal_literal(code.text(first))?]),
            ExpressionKind::Name => {
                let symbol = code.symbol_at(first)?;
                if symbol.kind != SymbolKind::Constant {
                    return None;
                }
                Some(self.get(symbol.initializer?)?.to_vec())
            }
            ExpressionKind::Parenthesized(inner) => Some(self.get(inner)?.to_vec()),
            ExpressionKind::Unary { operator, operand } => {
                let sign = match code.text(operator) {
                    "+" => 1.0,
                    "-" => -1.0,
                    _ => return None,
                };
                Some(self.get(operand)?.iter().map(|number| sign * number).collect())
            }
            ExpressionKind::Binary { operator, left, right } => {
                let operation: fn(f64, f64) -> f64 = match code.text(operator) {
                    "+" => |a, b| a + b,
                    "-" => |a, b| a - b,
                    "*" => |a, b| a * b,
                    "/" => |a, b| a / b,
                    _ => return None,
                };
                let operands = component_pairs(self.get(left)?, self.get(right)?);
                Some(operands.map(|(a, b)| operation(a, b)).collect())
            }
            ExpressionKind::Call { callee, ref arguments } => {
                let (_, width) = Type::from_name(built_in_name(code, callee)?, code.language())?.as_vector()?;
                let mut components = Vec::new();
                for &argument in arguments {
                    components.extend(self.get(argument)?);
                }
                // A single scalar fills the vector, and unused components of the last argument are dropped.
                components.resize(width.into(), *components.first()?);
                Some(components)
            }
            _ => None,
        }
    }
}

/// Returns the corresponding components of two values. A scalar is paired with each component of a vector.
pub fn component_pairs<'a>(left: &'a [f64], right: &'a [f64]) -> impl Iterator<Item = (f64, f64)> + 'a {
    let lefts = left.iter().copied().cycle();
    let rights = right.iter().copied().cycle();
    lefts.zip(rights).take(left.len().max(right.len()))
}

/// Parses a decimal literal with an optional type suffix. Returns None for a boolean, hexadecimal or octal literal.
fn parse_decimal_literal(text: &str) -> Option<f64> {
    let digits = text.trim_end_matches(['f', 'F', 'h', 'i', 'u', 'U']);
    let is_octal = digits.len() > 1 && digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit());
    if is_octal { None } else { digits.parse().ok() }
}

/// Rounds `components` to the precision of the scalar or vector type `ty`, truncating for integers. Returns None if one
/// is out of that type's range, or if `ty` is not made of `float`, `int` or `uint`.
fn round_to_type(ty: Type, components: Vec<f64>) -> Option<Vec<f64>> {
    let (scalar, _) = ty.as_vector()?;
    let store = |number: f64| {
        let (stored, min, max) = match scalar.concrete() {
            Scalar::Float => (f64::from(number as f32), f32::MIN.into(), f32::MAX.into()),
            Scalar::Int => (number.trunc(), i32::MIN.into(), i32::MAX.into()),
            Scalar::Uint => (number.trunc(), 0.0, u32::MAX.into()),
            _ => return None,
        };
        (min..=max).contains(&stored).then_some(stored)
    };
    components.into_iter().map(store).collect()
}
