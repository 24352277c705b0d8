//! The operations that can bring a NaN or an infinity into a pixel, and when each is undefined.

use naga::{BinaryOperator as Op, Expression, MathFunction as Math, ScalarKind};

/// The bits of an `f32` infinity. Without the sign bit, any larger pattern is a NaN.
pub const INFINITY_BITS: u32 = 0x7f80_0000;

/// How an operation is involved with non-finite values, which are NaNs and infinities.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The operation can produce a non-finite value.
    Produces,
    /// The operation can produce a non-finite value, and its result is also non-finite whenever an operand is. So in a
    /// chain of such operations on one line, only the last needs a check.
    ProducesAndPropagates,
    /// The operation only moves a non-finite value that was produced elsewhere.
    Propagates,
    /// Code may use the operation to make a non-finite value on purpose. It is reported only if the pixel's colour is
    /// non-finite and no other operation is to blame.
    MayBeDeliberate,
}

/// How to check one kind of operation for NaN and infinity.
#[derive(Clone, Copy)]
pub struct Rule {
    /// How a message names the operation, with `_` for each operand that is shown.
    pub template: &'static str,
    /// The WGSL condition under which the operation is undefined, in terms of the operands `a` and `b` of type `T`. It
    /// is empty if only the result is checked.
    pub undefined_when: &'static str,
    pub role: Role,
}

pub const LOOKUP: Rule = Rule::new("a NaN or infinity read from a texture", Role::Propagates);
pub const STORAGE_LOAD: Rule = Rule::new("a NaN or infinity read from storage", Role::Propagates);
pub const STORAGE_STORE: Rule = Rule::new("a NaN or infinity written to storage", Role::Propagates);
pub const COLOR: Rule = Rule::new("a NaN or infinity in the output colour", Role::Propagates);
pub const NAN_CONSTANT: Rule = Rule::new("a constant that is NaN", Role::Produces);
pub const INFINITE_CONSTANT: Rule = Rule::new("a constant that is infinite", Role::MayBeDeliberate);

impl Rule {
    const fn new(template: &'static str, role: Role) -> Self {
        Self {
            template,
            undefined_when: "",
            role,
        }
    }

    /// Returns the rule for an operation that is reported whenever its result is not finite, as after an overflow.
    const fn checked_by_result(template: &'static str) -> Self {
        Self::new(template, Role::Produces)
    }

    /// Returns the rule for an operation that can overflow, and that also passes on any non-finite operand.
    const fn propagating(template: &'static str) -> Self {
        Self::new(template, Role::ProducesAndPropagates)
    }

    /// Returns the rule for an operation that is also reported if its operands satisfy the WGSL condition
    /// `undefined_when`.
    const fn undefined_if(template: &'static str, undefined_when: &'static str) -> Self {
        Self {
            template,
            undefined_when,
            role: Role::Produces,
        }
    }

    /// Returns how to check an expression for NaN and infinity, or None if its result is finite whenever its operands
    /// are.
    pub fn for_expression(expression: &Expression) -> Option<Self> {
        Some(match *expression {
            Expression::Binary { op, .. } => match op {
                Op::Add => Self::propagating("_ + _"),
                Op::Subtract => Self::propagating("_ - _"),
                Op::Multiply => Self::propagating("_ * _"),
                Op::Divide => Self::undefined_if("_ / _", "b == T()"),
                Op::Modulo => Self::undefined_if("_ % _", "b == T()"),
                _ => return None,
            },
            Expression::Math { fun, .. } => Self::for_math_function(fun)?,
            Expression::As {
                kind: ScalarKind::Float,
                convert,
                ..
            } => match convert {
                None => Self::new("a float made from bits", Role::MayBeDeliberate),
                Some(2) => Self::checked_by_result("an overflow in a conversion to f16"),
                Some(_) => return None,
            },
            Expression::Derivative { .. } => Self::new("a derivative that is not finite", Role::Propagates),
            Expression::ImageSample { .. } | Expression::ImageLoad { .. } => LOOKUP,
            _ => return None,
        })
    }

    /// Returns the NaN check for a GLSL built-in function that halfshade implements as a function with this name.
    pub fn for_supplied_function(name: &str) -> Self {
        match name {
            "hs_texelFetch" => LOOKUP,
            "hs_inverse" => Self::checked_by_result("the inverse of a singular matrix"),
            _ => Self::checked_by_result("an overflow in a built-in function"),
        }
    }

    /// Returns the NaN check for a built-in math function, or None if the function needs no check.
    fn for_math_function(function: Math) -> Option<Self> {
        Some(match function {
            Math::Pow => Self::undefined_if("pow(_, _)", "(a < T()) | ((a == T()) & (b <= T()))"),
            Math::Sqrt => Self::undefined_if("sqrt(_)", "a < T()"),
            Math::InverseSqrt => Self::undefined_if("inversesqrt(_)", "a <= T()"),
            Math::Log => Self::undefined_if("log(_)", "a <= T()"),
            Math::Log2 => Self::undefined_if("log2(_)", "a <= T()"),
            Math::Asin => Self::undefined_if("asin(_)", "abs(a) > T(1)"),
            Math::Acos => Self::undefined_if("acos(_)", "abs(a) > T(1)"),
            Math::Acosh => Self::undefined_if("acosh(_)", "a < T(1)"),
            Math::Atanh => Self::undefined_if("atanh(_)", "abs(a) >= T(1)"),
            Math::Atan2 => Self::undefined_if("atan(_, _)", "(a == T()) & (b == T())"),
            Math::SmoothStep => Self::undefined_if("smoothstep(_, _, _)", "a == b"),
            Math::Normalize => Self::undefined_if("normalize of a length of _", "T(dot(a, a)) == T()"),
            Math::Exp => Self::checked_by_result("exp(_)"),
            Math::Exp2 => Self::checked_by_result("exp2(_)"),
            Math::Sinh => Self::checked_by_result("sinh(_)"),
            Math::Cosh => Self::checked_by_result("cosh(_)"),
            Math::Asinh => Self::checked_by_result("asinh(_)"),
            Math::Tan => Self::checked_by_result("tan(_)"),
            Math::Degrees => Self::checked_by_result("degrees(_)"),
            Math::QuantizeToF16 => Self::checked_by_result("quantizeToF16(_)"),
            Math::Ldexp => Self::checked_by_result("an overflow in ldexp"),
            Math::Reflect => Self::checked_by_result("an overflow in reflect"),
            Math::Refract => Self::checked_by_result("an overflow in refract"),
            Math::Outer => Self::checked_by_result("an overflow in outerProduct"),
            Math::Determinant => Self::checked_by_result("an overflow in determinant"),
            Math::Inverse => Self::for_supplied_function("hs_inverse"),
            Math::Unpack2x16float => Self::checked_by_result("an unpacked half float that is not finite"),
            // These turn an infinity, which a pass with an infinite constant is allowed to have, into a NaN.
            Math::Sin => Self::checked_by_result("sin(_)"),
            Math::Cos => Self::checked_by_result("cos(_)"),
            Math::Fract => Self::checked_by_result("fract(_)"),
            Math::Mix => Self::propagating("mix(_, _, _)"),
            Math::Fma => Self::propagating("fma(_, _, _)"),
            Math::Dot => Self::propagating("an overflow in dot"),
            Math::Cross => Self::propagating("an overflow in cross"),
            Math::Length => Self::propagating("an overflow in length"),
            Math::Distance => Self::propagating("an overflow in distance"),
            _ => return None,
        })
    }

    /// Returns the rule for the same operator when an operand is a matrix. A message has no room to show a matrix, so
    /// the template names the operation without its operands.
    pub fn for_matrix_operands(self) -> Self {
        let template = if self.template == "_ * _" {
            "a product with a matrix"
        } else {
            "a sum of matrices"
        };
        Self::new(template, self.role)
    }
}
