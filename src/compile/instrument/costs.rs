//! What each operation costs, in multiply-adds. The figures follow a desktop GPU, on which sines, roots, reciprocals
//! and rounding share a unit that runs at an eighth of that rate.

use naga::{BinaryOperator as Op, Expression, Function, Handle, MathFunction as Math, ScalarKind, TypeInner};

use super::{Instrumenter, scalar_and_width};

pub const BRANCH: f32 = 2.0;
/// A product and a sum often become one instruction.
const ARITHMETIC: f32 = 0.7;
const COMPARISON: f32 = 1.5;
const SPECIAL: f32 = 6.0;
const LOOKUP: f32 = 32.0;

/// `is_steady` tells whether an operand is the same for every pixel.
pub(super) fn of(
    shop: &Instrumenter,
    function: Handle<Function>,
    expression: (Handle<Expression>, &Expression),
    is_steady: impl Fn(Handle<Expression>) -> bool,
) -> f32 {
    let size = |value| match shop.type_of(function, value) {
        TypeInner::Matrix { columns, rows, .. } => f32::from(columns as u8 * rows as u8),
        other => scalar_and_width(&other).map_or(1.0, |(_, width)| width as f32),
    };
    let is_float = |value| shop.type_of(function, value).scalar_kind() == Some(ScalarKind::Float);
    let (result, width) = (expression.0, size(expression.0));
    match *expression.1 {
        Expression::Binary { op, left, right } => match op {
            Op::Multiply if is_float(result) => match (shop.type_of(function, left), shop.type_of(function, right)) {
                (TypeInner::Matrix { columns, .. }, TypeInner::Matrix { .. }) => width * f32::from(columns as u8),
                _ => ARITHMETIC * size(left).max(size(right)),
            },
            Op::Add | Op::Subtract if is_float(result) => ARITHMETIC * width,
            Op::Divide if is_float(result) && is_steady(right) => ARITHMETIC * width,
            Op::Divide if is_float(result) => SPECIAL * size(right) + ARITHMETIC * width,
            Op::Divide | Op::Modulo if is_steady(right) => SPECIAL * width,
            Op::Divide | Op::Modulo => 4.0 * SPECIAL * width,
            _ => COMPARISON * width,
        },
        Expression::Math { fun, arg, .. } => of_function(fun, width, size(arg)),
        Expression::Select { .. } | Expression::Relational { .. } => COMPARISON * width,
        Expression::As {
            expr, convert: Some(_), ..
        } if is_float(expr) != is_float(result) => 0.5 * SPECIAL * width,
        Expression::Access { index, .. } if !is_steady(index) => 0.5 * SPECIAL,
        Expression::Derivative { .. } => 0.5 * SPECIAL * width,
        Expression::ImageSample { .. } | Expression::ImageLoad { .. } => LOOKUP,
        _ => 0.0,
    }
}

/// `width` is that of its result, and `given` that of its first argument.
fn of_function(function: Math, width: f32, given: f32) -> f32 {
    match function {
        // These are only marks on another instruction.
        Math::Abs | Math::Saturate | Math::Transpose => 0.0,
        Math::Fma | Math::Radians | Math::Degrees => width,
        Math::Min | Math::Max | Math::Clamp | Math::Step | Math::Mix => COMPARISON * width,
        Math::Floor | Math::Ceil | Math::Round | Math::Trunc | Math::Fract | Math::Sign => 0.75 * SPECIAL * width,
        Math::Sqrt | Math::InverseSqrt | Math::Exp2 | Math::Log2 | Math::SmoothStep => SPECIAL * width,
        Math::Sin | Math::Cos | Math::Exp | Math::Log => (SPECIAL + 1.0) * width,
        Math::Pow => (2.0 * SPECIAL + 1.0) * width,
        Math::Tan | Math::Sinh | Math::Cosh | Math::Tanh | Math::Asin | Math::Acos => 3.0 * SPECIAL * width,
        Math::Atan | Math::Atan2 | Math::Asinh | Math::Acosh | Math::Atanh => 5.0 * SPECIAL * width,
        Math::Dot => given,
        Math::Length => given + SPECIAL,
        Math::Distance | Math::Normalize => 2.0 * given + SPECIAL,
        Math::Refract => 3.0 * given + 2.0 * SPECIAL,
        Math::Inverse => 6.0 * given,
        _ => 2.0 * given,
    }
}
