//! Evaluates the numbers and vectors that are made of literals, constants and arithmetic.

use std::collections::HashMap;

use super::built_in_name;
use crate::syntax::Code;
use crate::syntax::tree::{Expression, ExpressionId, ExpressionKind, SymbolKind};
use crate::syntax::types::{Scalar, Type};

/// The components of each expression whose value is known.
pub struct Constants(HashMap<ExpressionId, Vec<f64>>);

impl Constants {
    pub fn of(code: &Code) -> Self {
        let tree = code.tree();
        let mut constants = Self(HashMap::new());
        // An expression comes after its operands.
        for id in tree.expression_ids() {
            let components = constants.evaluate(&tree[id], code);
            if let Some(value) = components.and_then(|components| stored_as(tree[id].ty, components)) {
                constants.0.insert(id, value);
            }
        }
        constants
    }

    pub fn get(&self, expression: ExpressionId) -> Option<&[f64]> {
        self.0.get(&expression).map(Vec::as_slice)
    }

    fn evaluate(&self, expression: &Expression, code: &Code) -> Option<Vec<f64>> {
        let first = expression.tokens.start;
        match expression.kind {
            ExpressionKind::Literal => Some(vec![decimal_literal(code.text(first))?]),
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
                let operands = pairs(self.get(left)?, self.get(right)?);
                Some(operands.map(|(a, b)| operation(a, b)).collect())
            }
            ExpressionKind::Call { callee, ref arguments } => {
                let (_, width) = Type::from_name(built_in_name(code, callee)?, code.language())?.as_vector()?;
                let mut components = Vec::new();
                for &argument in arguments {
                    components.extend(self.get(argument)?);
                }
                // One number fills the vector, and what is left over of the last argument is dropped.
                components.resize(width.into(), *components.first()?);
                Some(components)
            }
            _ => None,
        }
    }
}

/// Pairs the components of two values. A scalar goes with each component of a vector.
pub fn pairs<'a>(left: &'a [f64], right: &'a [f64]) -> impl Iterator<Item = (f64, f64)> + 'a {
    let lefts = left.iter().copied().cycle();
    let rights = right.iter().copied().cycle();
    lefts.zip(rights).take(left.len().max(right.len()))
}

/// Returns None for a bool, and for a hexadecimal or an octal number.
fn decimal_literal(text: &str) -> Option<f64> {
    let digits = text.trim_end_matches(['f', 'F', 'h', 'i', 'u', 'U']);
    let is_octal = digits.len() > 1 && digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit());
    if is_octal { None } else { digits.parse().ok() }
}

/// Rounds `components` as a value of the type `ty` would hold them. None if they overflow it.
fn stored_as(ty: Type, components: Vec<f64>) -> Option<Vec<f64>> {
    let (scalar, _) = ty.as_vector()?;
    let store = |number: f64| {
        let (stored, least, most) = match scalar.concrete() {
            Scalar::Float => (f64::from(number as f32), f32::MIN.into(), f32::MAX.into()),
            Scalar::Int => (number.trunc(), i32::MIN.into(), i32::MAX.into()),
            Scalar::Uint => (number.trunc(), 0.0, u32::MAX.into()),
            _ => return None,
        };
        (least..=most).contains(&stored).then_some(stored)
    };
    components.into_iter().map(store).collect()
}
