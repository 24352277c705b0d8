//! The profiler's cost model: what each operation costs, in multiply-adds.
//!
//! The figures are modelled on a desktop GPU, where sines, roots, reciprocals and rounding share a special function
//! unit that runs at an eighth of the multiply-add rate.

use naga::{BinaryOperator as Op, Expression, Function, Handle, MathFunction as Math, ScalarKind, TypeInner};

use super::instrumenter::Instrumenter;
use super::queries::scalar_and_width;

pub const BRANCH: f32 = 2.0;
/// One float addition or multiplication. It is below 1, because the two are often fused into one instruction.
const ARITHMETIC: f32 = 0.7;
/// One comparison, selection or integer operation.
const COMPARISON: f32 = 1.5;
/// One operation of the special function unit.
const SPECIAL: f32 = 6.0;
/// One texture lookup.
const LOOKUP: f32 = 32.0;

/// Returns the estimated cost in multiply-adds of evaluating `expression`, not counting its operands. `result` is its
/// handle in `function`. `is_invariant` says whether an operand is the same for every pixel, which makes a division or
/// an index cheaper.
pub(super) fn expression_cost(
    instrumenter: &Instrumenter,
    function: Handle<Function>,
    result: Handle<Expression>,
    expression: &Expression,
    is_invariant: impl Fn(Handle<Expression>) -> bool,
) -> f32 {
    let component_count = |value| match instrumenter.type_of(function, value) {
        TypeInner::Matrix { columns, rows, .. } => f32::from(columns as u8 * rows as u8),
        other => scalar_and_width(&other).map_or(1.0, |(_, width)| width as f32),
    };
    let is_float = |value| instrumenter.type_of(function, value).scalar_kind() == Some(ScalarKind::Float);
    let width = component_count(result);
    match *expression {
        Expression::Binary { op, left, right } => match op {
            Op::Multiply if is_float(result) => match (
                instrumenter.type_of(function, left),
                instrumenter.type_of(function, right),
            ) {
                (TypeInner::Matrix { columns, .. }, TypeInner::Matrix { .. }) => width * f32::from(columns as u8),
                _ => ARITHMETIC * component_count(left).max(component_count(right)),
            },
            Op::Add | Op::Subtract if is_float(result) => ARITHMETIC * width,
            Op::Divide if is_float(result) && is_invariant(right) => ARITHMETIC * width,
            Op::Divide if is_float(result) => SPECIAL * component_count(right) + ARITHMETIC * width,
            Op::Divide | Op::Modulo if is_invariant(right) => SPECIAL * width,
            Op::Divide | Op::Modulo => 4.0 * SPECIAL * width,
            _ => COMPARISON * width,
        },
        Expression::Math { fun, arg, .. } => math_function_cost(fun, width, component_count(arg)),
        Expression::Select { .. } | Expression::Relational { .. } => COMPARISON * width,
        Expression::As {
            expr, convert: Some(_), ..
        } if is_float(expr) != is_float(result) => 0.5 * SPECIAL * width,
        Expression::Access { index, .. } if !is_invariant(index) => 0.5 * SPECIAL,
        Expression::Derivative { .. } => 0.5 * SPECIAL * width,
        Expression::ImageSample { .. } | Expression::ImageLoad { .. } => LOOKUP,
        _ => 0.0,
    }
}

/// Returns the estimated cost in multiply-adds of a built-in function. `width` is the number of components of its
/// result, and `argument_width` that of its first argument.
fn math_function_cost(function: Math, width: f32, argument_width: f32) -> f32 {
    match function {
        // These are free, because they become modifiers on another instruction.
        Math::Abs | Math::Saturate | Math::Transpose => 0.0,
        Math::Fma | Math::Radians | Math::Degrees => width,
        Math::Min | Math::Max | Math::Clamp | Math::Step | Math::Mix => COMPARISON * width,
        Math::Floor | Math::Ceil | Math::Round | Math::Trunc | Math::Fract | Math::Sign => 0.75 * SPECIAL * width,
        Math::Sqrt | Math::InverseSqrt | Math::Exp2 | Math::Log2 | Math::SmoothStep => SPECIAL * width,
        Math::Sin | Math::Cos | Math::Exp | Math::Log => (SPECIAL + 1.0) * width,
        Math::Pow => (2.0 * SPECIAL + 1.0) * width,
        Math::Tan | Math::Sinh | Math::Cosh | Math::Tanh | Math::Asin | Math::Acos => 3.0 * SPECIAL * width,
        Math::Atan | Math::Atan2 | Math::Asinh | Math::Acosh | Math::Atanh => 5.0 * SPECIAL * width,
        Math::Dot => argument_width,
        Math::Length => argument_width + SPECIAL,
        Math::Distance | Math::Normalize => 2.0 * argument_width + SPECIAL,
        Math::Refract => 3.0 * argument_width + 2.0 * SPECIAL,
        Math::Inverse => 6.0 * argument_width,
        _ => 2.0 * argument_width,
    }
}
