//! Scalar arithmetic with the types, conversions and overflow of GLSL and WGSL, on values that may depend on the
//! canvas.

use crate::plan::{Formula, Operation};
use crate::syntax::Language;
use crate::syntax::types::Scalar;

/// The size from which an `f64` can no longer represent every integer.
const EXACT_INTEGER_LIMIT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// A typed scalar. A `bool` is 0 or 1.
///
/// A GLSL `float` that is known at compile time has the type `AbstractFloat`, because glslang folds constants in double
/// precision.
#[derive(Clone)]
pub struct Number {
    pub formula: Formula,
    pub scalar: Scalar,
}

fn is_integer(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::Int | Scalar::Uint | Scalar::AbstractInt)
}

impl Number {
    /// Creates a number of the type `scalar`, wrapping or rounding `formula` to fit it.
    pub fn new(formula: Formula, scalar: Scalar) -> Self {
        let scalar = if formula.depends_on_canvas() {
            scalar.concrete()
        } else {
            scalar
        };
        let formula = match scalar {
            Scalar::Int => Formula::apply(Operation::ToI32, [formula]),
            Scalar::Uint => Formula::apply(Operation::ToU32, [formula]),
            Scalar::Float | Scalar::Half => Formula::apply(Operation::ToF32, [formula]),
            Scalar::AbstractInt => Formula::apply(Operation::Truncate, [formula]),
            Scalar::AbstractFloat | Scalar::Bool => formula,
        };
        Self { formula, scalar }
    }

    pub fn constant(value: f64, scalar: Scalar) -> Self {
        Self::new(Formula::Number(value), scalar)
    }

    /// Parses the text of a literal whose type is `scalar`. Fails if the value is too large for that type.
    pub fn literal(text: &str, scalar: Scalar, language: Language) -> Result<Self, String> {
        let value = match scalar {
            Scalar::Bool => Some(f64::from(text == "true")),
            _ if is_integer(scalar) => integer_literal(text, language),
            _ => float_literal(text),
        };
        let value = value.ok_or_else(|| format!("`{text}` is not a valid number"))?;
        let largest = match (scalar, language) {
            (Scalar::Int, Language::Wgsl) => i32::MAX.into(),
            (Scalar::Int | Scalar::Uint, _) => u32::MAX.into(),
            _ => f64::MAX,
        };
        if value > largest {
            return Err(format!("`{text}` does not fit its type"));
        }
        Self::constant(value, scalar).checked()
    }

    /// Returns the value, unless it depends on the canvas.
    pub fn known(&self) -> Option<f64> {
        match self.formula {
            Formula::Number(value) => Some(value),
            _ => None,
        }
    }

    /// Converts the number to the type `scalar`, as that type's constructor does in a shader. A float saturates when it
    /// becomes an integer, and any number but zero becomes `true`.
    pub fn convert(self, scalar: Scalar) -> Self {
        if scalar == self.scalar {
            return self;
        }
        let is_float = !is_integer(self.scalar) && self.scalar != Scalar::Bool;
        let formula = match scalar {
            Scalar::Bool => not(not(self.formula)),
            Scalar::Int if is_float => clamp(self.formula, i32::MIN.into(), i32::MAX.into()),
            Scalar::Uint if is_float => clamp(self.formula, 0.0, u32::MAX.into()),
            _ => self.formula,
        };
        Self::new(formula, scalar)
    }

    /// Applies `+`, `-`, `~` or `!`. Formulas have no unary operators, so `-x` is `0 - x`, `~x` is `-1 - x`, and `!x`
    /// is `1 - x`.
    pub fn unary(self, operator: &str) -> Result<Self, String> {
        let subtract_from = |first: f64| {
            let difference = Formula::apply(Operation::Subtract, [Formula::Number(first), self.formula.clone()]);
            Self::new(difference, self.scalar)
        };
        match operator {
            "+" => Ok(self),
            "-" => Ok(subtract_from(0.0)),
            "~" if is_integer(self.scalar) => Ok(subtract_from(-1.0)),
            "!" if self.scalar == Scalar::Bool => Ok(subtract_from(1.0)),
            _ => Err(format!("`{operator}` cannot be applied to this value")),
        }
    }

    /// Applies a binary operator, after converting both operands to their common type.
    pub fn binary(self, operator: &str, right: Self) -> Result<Self, String> {
        if matches!(operator, "<<" | ">>") {
            return self.shift(operator, right);
        }
        let scalar = common_type([&self, &right]);
        if matches!(operator, "/" | "%") && right.known() == Some(0.0) {
            return Err("it divides by zero".into());
        }
        let left = self.convert(scalar).formula;
        let right = right.convert(scalar).formula;
        if let Some(comparison) = compare(operator, &left, &right) {
            return Self::new(comparison, Scalar::Bool).checked();
        }
        let is_bool = scalar == Scalar::Bool;
        let has_bits = is_bool || is_integer(scalar);
        let operation = match operator {
            "+" => Operation::Add,
            "-" => Operation::Subtract,
            "*" if matches!(scalar, Scalar::Int | Scalar::Uint) => Operation::MultiplyI32,
            "*" => Operation::Multiply,
            "/" => Operation::Divide,
            "%" => Operation::Remainder,
            "&" if has_bits => Operation::And,
            "|" if has_bits => Operation::Or,
            "^" if has_bits => Operation::Xor,
            "&&" if is_bool => Operation::And,
            "||" if is_bool => Operation::Or,
            "^^" if is_bool => Operation::Xor,
            _ => return Err(format!("`{operator}` cannot be applied to these values")),
        };
        Self::new(Formula::apply(operation, [left, right]), scalar).checked()
    }

    /// Applies `<<` or `>>`, as a multiplication or a floor division by a power of two. Fails if the shift count is
    /// known to be out of range.
    fn shift(self, operator: &str, bits: Self) -> Result<Self, String> {
        if !is_integer(self.scalar) || !is_integer(bits.scalar) {
            return Err(format!("`{operator}` takes integers"));
        }
        let width = if self.scalar == Scalar::AbstractInt { 64.0 } else { 32.0 };
        if let Some(bits) = bits.known()
            && !(0.0..width).contains(&bits)
        {
            return Err(format!("it shifts by {bits} bits"));
        }
        let factor = Formula::apply(Operation::Power, [Formula::Number(2.0), bits.formula]);
        if operator == "<<" {
            let factor = Self::new(factor, self.scalar);
            return self.binary("*", factor);
        }
        let quotient = Formula::apply(Operation::Divide, [self.formula, factor]);
        Self::new(Formula::apply(Operation::Floor, [quotient]), self.scalar).checked()
    }

    /// Returns `accept` if `condition` is true, and `reject` otherwise, converted to their common type.
    pub fn select(condition: Self, accept: Self, reject: Self) -> Result<Self, String> {
        if condition.scalar != Scalar::Bool {
            return Err("a condition must be a `bool`".into());
        }
        let scalar = common_type([&accept, &reject]);
        let operands = [condition, accept.convert(scalar), reject.convert(scalar)].map(|operand| operand.formula);
        Self::new(Formula::apply(Operation::Select, operands), scalar).checked()
    }

    /// Calls the built-in function `name`, such as `min` or `floor`, on scalar `arguments`. Fails for a function that
    /// counts do not support.
    pub fn call(name: &str, arguments: &[Self], language: Language) -> Result<Self, String> {
        let operation = match (name, arguments) {
            ("select", [reject, accept, condition]) => {
                return Self::select(condition.clone(), accept.clone(), reject.clone());
            }
            ("clamp", [value, low, high]) => {
                let raised = Self::call("max", &[value.clone(), low.clone()], language)?;
                return Self::call("min", &[raised, high.clone()], language);
            }
            ("exp2", [exponent]) => {
                let base = Self::constant(2.0, Scalar::AbstractFloat);
                return Self::call("pow", &[base, exponent.clone()], language);
            }
            ("mod", [value, modulus]) => {
                let quotient = Self::call("floor", &[value.clone().binary("/", modulus.clone())?], language)?;
                return value.clone().binary("-", modulus.clone().binary("*", quotient)?);
            }
            ("abs", [_]) => Operation::Abs,
            ("min", [_, _]) => Operation::Min,
            ("max", [_, _]) => Operation::Max,
            ("floor", [_]) => Operation::Floor,
            ("ceil", [_]) => Operation::Ceil,
            ("trunc", [_]) => Operation::Truncate,
            ("round", [constant]) if language == Language::Glsl && constant.known().is_some() => Operation::Round,
            ("round" | "roundEven", [_]) => Operation::RoundEven,
            ("sqrt", [_]) => Operation::Sqrt,
            ("log2", [_]) => Operation::Log2,
            ("pow", [_, _]) => Operation::Power,
            _ => return Err(format!("a count cannot call `{name}` with these arguments")),
        };
        let mut scalar = common_type(arguments);
        if is_integer(scalar) && !matches!(operation, Operation::Abs | Operation::Min | Operation::Max) {
            scalar = Scalar::AbstractFloat;
        }
        let operands = arguments
            .iter()
            .map(|argument| argument.clone().convert(scalar).formula);
        Self::new(Formula::apply(operation, operands), scalar).checked()
    }

    /// Fails if the number has grown too large to be exact, or its formula too large to keep.
    fn checked(self) -> Result<Self, String> {
        let is_inexact = self.known().is_some_and(|value| value.abs() >= EXACT_INTEGER_LIMIT);
        if self.scalar == Scalar::AbstractInt && is_inexact {
            return Err("an integer in it is too large".into());
        }
        self.formula.check_size()?;
        Ok(self)
    }
}

/// Returns the type that `numbers` are converted to as the operands of one operation. The type stays abstract only if
/// none of them depends on the canvas size.
pub fn common_type<'a>(numbers: impl IntoIterator<Item = &'a Number>) -> Scalar {
    let rank = |scalar: Scalar| match scalar {
        Scalar::Bool => 0,
        Scalar::AbstractInt => 1,
        Scalar::Int => 2,
        Scalar::Uint => 3,
        Scalar::AbstractFloat => 4,
        Scalar::Half | Scalar::Float => 5,
    };
    let mut common = Scalar::Bool;
    let mut is_constant = true;
    for number in numbers {
        common = std::cmp::max_by_key(common, number.scalar, |&scalar| rank(scalar));
        is_constant &= number.known().is_some();
    }
    if is_constant { common } else { common.concrete() }
}

/// Returns a formula that is 1 where `value` is 0, and 0 elsewhere.
fn not(value: Formula) -> Formula {
    Formula::apply(Operation::Equal, [value, Formula::Number(0.0)])
}

fn clamp(value: Formula, low: f64, high: f64) -> Formula {
    let raised = Formula::apply(Operation::Max, [value, Formula::Number(low)]);
    Formula::apply(Operation::Min, [raised, Formula::Number(high)])
}

/// Returns a formula that is 1 if the comparison `left operator right` is true, and 0 otherwise. Returns None if
/// `operator` is not a comparison.
fn compare(operator: &str, left: &Formula, right: &Formula) -> Option<Formula> {
    let test =
        |operation, first: &Formula, second: &Formula| Formula::apply(operation, [first.clone(), second.clone()]);
    Some(match operator {
        "==" => test(Operation::Equal, left, right),
        "!=" => not(test(Operation::Equal, left, right)),
        "<" => test(Operation::Less, left, right),
        ">" => test(Operation::Less, right, left),
        "<=" => not(test(Operation::Less, right, left)),
        ">=" => not(test(Operation::Less, left, right)),
        _ => return None,
    })
}

/// Parses a decimal or hexadecimal integer literal with an optional suffix. A leading zero means octal in GLSL, and is
/// invalid in WGSL.
fn integer_literal(text: &str, language: Language) -> Option<f64> {
    let lowercase = text.to_ascii_lowercase();
    let suffixes: &[char] = match language {
        Language::Glsl => &['u'],
        Language::Wgsl => &['u', 'i'],
    };
    let digits = lowercase.strip_suffix(suffixes).unwrap_or(&lowercase);
    let has_leading_zero = digits.len() > 1 && digits.starts_with('0');
    let value = match (digits.strip_prefix("0x"), language) {
        (Some(hexadecimal), _) => u64::from_str_radix(hexadecimal, 16),
        (None, Language::Glsl) if has_leading_zero => u64::from_str_radix(digits, 8),
        (None, Language::Wgsl) if has_leading_zero => return None,
        (None, _) => digits.parse(),
    };
    value.ok().map(|value| value as f64)
}

/// Parses a decimal float literal, or a hexadecimal one such as `0x1.8p3`, with an optional `f` or `h` suffix.
fn float_literal(text: &str) -> Option<f64> {
    let lowercase = text.to_ascii_lowercase();
    let Some(hexadecimal) = lowercase.strip_prefix("0x") else {
        return lowercase.strip_suffix(['f', 'h']).unwrap_or(&lowercase).parse().ok();
    };
    let (mantissa, exponent) = hexadecimal.split_once('p').unwrap_or((hexadecimal, "0"));
    let exponent: i16 = exponent.strip_suffix(['f', 'h']).unwrap_or(exponent).parse().ok()?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u64::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    Some(digits as f64 * (f64::from(exponent) - 4.0 * fraction.len() as f64).exp2())
}
