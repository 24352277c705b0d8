//! The operations that can bring a NaN or an infinity into a pixel, and when each is undefined.

use naga::{BinaryOperator as Op, Expression, MathFunction as Math, ScalarKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Makes,
    /// The operation makes one, and its result is not finite if an operand is not. So in a chain of such operations on
    /// one line, only the last needs a check.
    MakesAndPassesOn,
    /// The operation only moves one that was made elsewhere.
    Carries,
    /// Code may make one on purpose in this way. It is blamed only if the pixel's colour has one, and nothing else is.
    Suspect,
}

#[derive(Clone, Copy)]
pub struct Rule {
    /// How a message names the operation, with `_` for each operand that is shown.
    pub form: &'static str,
    /// WGSL for when the operation is undefined, in the operands `a` and `b` of type `T`. It is empty if the result
    /// alone decides.
    pub undefined: &'static str,
    pub role: Role,
}

pub const LOOKUP: Rule = Rule::new("a lookup that holds one already", Role::Carries);
pub const STORAGE_LOAD: Rule = Rule::new("a read of storage that holds one already", Role::Carries);
pub const STORAGE_STORE: Rule = Rule::new("a write of one to storage", Role::Carries);
pub const COLOR: Rule = Rule::new("a colour that holds one", Role::Carries);
pub const NAN_CONSTANT: Rule = Rule::new("a constant that is NaN", Role::Makes);
pub const INFINITE_CONSTANT: Rule = Rule::new("a constant that is infinite", Role::Suspect);

impl Rule {
    const fn new(form: &'static str, role: Role) -> Self {
        Self {
            form,
            undefined: "",
            role,
        }
    }

    const fn overflows(form: &'static str) -> Self {
        Self::new(form, Role::Makes)
    }

    const fn passes_on(form: &'static str) -> Self {
        Self::new(form, Role::MakesAndPassesOn)
    }

    const fn undefined_if(form: &'static str, undefined: &'static str) -> Self {
        Self {
            form,
            undefined,
            role: Role::Makes,
        }
    }

    /// Returns None for an expression whose result is finite whenever its operands are.
    pub fn of(expression: &Expression) -> Option<Self> {
        Some(match *expression {
            Expression::Binary { op, .. } => match op {
                Op::Add => Self::passes_on("_ + _"),
                Op::Subtract => Self::passes_on("_ - _"),
                Op::Multiply => Self::passes_on("_ * _"),
                Op::Divide => Self::undefined_if("_ / _", "b == T()"),
                Op::Modulo => Self::undefined_if("_ % _", "b == T()"),
                _ => return None,
            },
            Expression::Math { fun, .. } => Self::of_built_in(fun)?,
            Expression::As {
                kind: ScalarKind::Float,
                convert,
                ..
            } => match convert {
                None => Self::new("a float made from bits", Role::Suspect),
                Some(2) => Self::overflows("an overflow in a conversion to f16"),
                Some(_) => return None,
            },
            Expression::Derivative { .. } => Self::new("a derivative that is not finite", Role::Carries),
            Expression::ImageSample { .. } | Expression::ImageLoad { .. } => LOOKUP,
            _ => return None,
        })
    }

    /// Returns the rule for a built-in function that we supply as a function of this name.
    pub fn of_supplied(name: &str) -> Self {
        match name {
            "hs_texelFetch" => LOOKUP,
            "hs_inverse" => Self::overflows("the inverse of a singular matrix"),
            _ => Self::overflows("an overflow in a built-in function"),
        }
    }

    fn of_built_in(function: Math) -> Option<Self> {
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
            Math::Exp => Self::overflows("exp(_)"),
            Math::Exp2 => Self::overflows("exp2(_)"),
            Math::Sinh => Self::overflows("sinh(_)"),
            Math::Cosh => Self::overflows("cosh(_)"),
            Math::Asinh => Self::overflows("asinh(_)"),
            Math::Tan => Self::overflows("tan(_)"),
            Math::Degrees => Self::overflows("degrees(_)"),
            Math::QuantizeToF16 => Self::overflows("quantizeToF16(_)"),
            Math::Ldexp => Self::overflows("an overflow in ldexp"),
            Math::Reflect => Self::overflows("an overflow in reflect"),
            Math::Refract => Self::overflows("an overflow in refract"),
            Math::Outer => Self::overflows("an overflow in outerProduct"),
            Math::Determinant => Self::overflows("an overflow in determinant"),
            Math::Inverse => Self::of_supplied("hs_inverse"),
            Math::Unpack2x16float => Self::overflows("an unpacked half float that is not finite"),
            // These make a NaN of an infinity that the code has named.
            Math::Sin => Self::overflows("sin(_)"),
            Math::Cos => Self::overflows("cos(_)"),
            Math::Fract => Self::overflows("fract(_)"),
            Math::Mix => Self::passes_on("mix(_, _, _)"),
            Math::Fma => Self::passes_on("fma(_, _, _)"),
            Math::Dot => Self::passes_on("an overflow in dot"),
            Math::Cross => Self::passes_on("an overflow in cross"),
            Math::Length => Self::passes_on("an overflow in length"),
            Math::Distance => Self::passes_on("an overflow in distance"),
            _ => return None,
        })
    }

    /// Returns the rule for the same operator where an operand is a matrix, which a message has no room for.
    pub fn with_matrix(self) -> Self {
        let form = if self.form == "_ * _" {
            "a product with a matrix"
        } else {
            "a sum of matrices"
        };
        Self::new(form, self.role)
    }
}
