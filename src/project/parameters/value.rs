//! A parameter's value, and how it is written in shader code and on the command line.

use std::fmt;

use crate::syntax::Language;
use crate::syntax::lexer::{Token, TokenKind};
use crate::syntax::source::SourceSpan;

/// The type of each component of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Float,
    Int,
    Uint,
    Bool,
}

/// A scalar, or a vector of up to four components.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub scalar: Scalar,
    /// The components. A bool is 0 or 1.
    pub numbers: Vec<f64>,
}

impl Scalar {
    const ALL: [Self; 4] = [Self::Float, Self::Int, Self::Uint, Self::Bool];

    /// Returns whether `number` is a valid value of this 32-bit type.
    fn can_represent(self, number: f64) -> bool {
        let is_integer_in = |min: f64, max: f64| number.fract() == 0.0 && (min..=max).contains(&number);
        match self {
            Self::Float => (number as f32).is_finite(),
            Self::Int => is_integer_in(i32::MIN.into(), i32::MAX.into()),
            Self::Uint => is_integer_in(0.0, u32::MAX.into()),
            Self::Bool => is_integer_in(0.0, 1.0),
        }
    }

    /// Formats `number` as a literal of this type that is valid in both GLSL and WGSL, such as `2.0` or `2u`.
    pub fn literal(self, number: f64) -> String {
        match self {
            Self::Float if number.fract() == 0.0 => format!("{number:.1}"),
            Self::Float | Self::Int => number.to_string(),
            Self::Uint => format!("{number}u"),
            Self::Bool => (number != 0.0).to_string(),
        }
    }
}

impl Value {
    /// Returns the zero value of the type that `tokens` name. The type may be written in GLSL, in WGSL, or like
    /// `color3` as in an `#iUniform`. Returns None for anything but a scalar or a vector.
    pub fn zero_of_type(tokens: &[Token]) -> Option<Self> {
        let name: String = tokens.iter().map(|token| token.text.as_str()).collect();
        let name = name
            .replace("color", "vec")
            .replace("<f32>", "f")
            .replace("<i32>", "i")
            .replace("<u32>", "u");
        for scalar in Scalar::ALL {
            for size in 1..=4 {
                let zero = Self {
                    scalar,
                    numbers: vec![0.0; size],
                };
                if zero.type_name(Language::Glsl) == name || zero.type_name(Language::Wgsl) == name {
                    return Some(zero);
                }
            }
        }
        None
    }

    /// Parses a value that consists only of literals, such as `-0.5`, `(2)` or `vec3(1, 0, 0)`. Also returns the span
    /// of each literal.
    pub fn from_tokens(tokens: &[Token]) -> Option<(Self, Vec<SourceSpan>)> {
        let mut constructor: &[Token] = &[];
        let mut arguments = tokens;
        if let Some(open) = tokens.iter().position(|token| token.is("("))
            && tokens.last()?.is(")")
        {
            constructor = &tokens[..open];
            arguments = &tokens[open + 1..tokens.len() - 1];
        }

        let literals = arguments.split(|token| token.is(",")).map(Literal::parse);
        let literals: Vec<Literal> = literals.collect::<Option<_>>()?;
        let zero = if constructor.is_empty() {
            Self {
                scalar: literals[0].scalar,
                numbers: vec![0.0],
            }
        } else {
            Self::zero_of_type(constructor)?
        };

        let numbers: Vec<f64> = literals.iter().map(|literal| literal.number).collect();
        let spans = literals.iter().map(|literal| literal.span).collect();
        Some((zero.with_numbers(&numbers)?, spans))
    }

    /// Parses literals like [`Self::from_tokens`], and converts the result to the type of `self`. So for a `vec2`, the
    /// token `1` gives `vec2(1.0, 1.0)`.
    pub fn parse_tokens_as_same_type(&self, tokens: &[Token]) -> Option<(Self, Vec<SourceSpan>)> {
        let (value, spans) = Self::from_tokens(tokens)?;
        Some((self.with_numbers(&value.numbers)?, spans))
    }

    /// Returns a value of the same type as `self` with the components `numbers`. A single number fills all components.
    /// Returns None if the count is wrong, or if the type cannot represent a number.
    pub fn with_numbers(&self, numbers: &[f64]) -> Option<Self> {
        let numbers = match numbers {
            [single] => vec![*single; self.numbers.len()],
            _ => numbers.to_vec(),
        };
        let are_representable = numbers.iter().all(|&number| self.scalar.can_represent(number));
        if numbers.len() != self.numbers.len() || !are_representable {
            return None;
        }
        Some(Self {
            scalar: self.scalar,
            numbers,
        })
    }

    /// Returns the same numbers as a value with float components.
    pub(super) fn to_float_type(&self) -> Self {
        Self {
            scalar: Scalar::Float,
            numbers: self.numbers.clone(),
        }
    }

    /// Parses `text` as a value of the same type as `self`. It accepts the syntax of `--set`: comma-separated numbers
    /// or bools, or a hexadecimal colour such as `#ff8800`.
    pub fn parse_same_type(&self, text: &str) -> Option<Self> {
        if let Some(digits) = text.trim().strip_prefix('#') {
            return self.parse_hex_color(digits);
        }
        let numbers: Vec<f64> = text.split(',').map(parse_number).collect::<Option<_>>()?;
        self.with_numbers(&numbers)
    }

    /// Parses `text` like [`Self::parse_same_type`], but rounds fractions where the type needs integers. This serves
    /// senders that have only floats, such as OSC controllers.
    pub fn parse_rounding(&self, text: &str) -> Option<Self> {
        if let Some(exact) = self.parse_same_type(text) {
            return Some(exact);
        }
        if text.contains('#') {
            return None;
        }
        let floats = self.to_float_type().parse_same_type(text)?;
        let rounded: Vec<f64> = floats.numbers.iter().map(|number| number.round()).collect();
        self.with_numbers(&rounded)
    }

    /// Parses the digits of a CSS colour, `RGB`, `RGBA`, `RRGGBB` or `RRGGBBAA`, as a float vector of the same size as
    /// `self`. If the colour has no alpha, the alpha of `self` is kept.
    fn parse_hex_color(&self, text: &str) -> Option<Self> {
        if self.scalar != Scalar::Float {
            return None;
        }
        let digits: Vec<u32> = text.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
        let digits_per_component = match digits.len() {
            3 | 4 => 1,
            6 | 8 => 2,
            _ => return None,
        };

        let mut numbers = Vec::new();
        for component in digits.chunks(digits_per_component) {
            let byte = 16 * component[0] + component[digits_per_component - 1];
            // Four decimals distinguish all 256 values, and are short enough to read in the source.
            numbers.push((f64::from(byte) / 255.0 * 1e4).round() / 1e4);
        }
        let parsed_count = numbers.len();
        numbers.extend(self.numbers.iter().skip(parsed_count));
        self.with_numbers(&numbers)
    }

    /// Converts the contents of a `vec4` uniform to a value of the same type as `self`. The conversion goes through
    /// decimal text, so that the `f32` 0.1 becomes 0.1 and not 0.10000000149.
    pub fn with_floats(&self, floats: [f32; 4]) -> Option<Self> {
        let decimals = floats.map(|float| float.to_string());
        self.parse_same_type(&decimals[..self.numbers.len()].join(","))
    }

    /// Returns the name of the value's type, such as `ivec2` in GLSL or `vec2i` in WGSL.
    pub fn type_name(&self, language: Language) -> String {
        let size = self.numbers.len();
        let (scalar_name, vector_affix) = match (language, self.scalar) {
            (Language::Glsl, Scalar::Float) => ("float", ""),
            (Language::Glsl, Scalar::Int) => ("int", "i"),
            (Language::Glsl, Scalar::Uint) => ("uint", "u"),
            (Language::Glsl, Scalar::Bool) => ("bool", "b"),
            (Language::Wgsl, Scalar::Float) => ("f32", "f"),
            (Language::Wgsl, Scalar::Int) => ("i32", "i"),
            (Language::Wgsl, Scalar::Uint) => ("u32", "u"),
            (Language::Wgsl, Scalar::Bool) => ("bool", "<bool>"),
        };
        match language {
            _ if size == 1 => scalar_name.into(),
            Language::Glsl => format!("{vector_affix}vec{size}"),
            Language::Wgsl => format!("vec{size}{vector_affix}"),
        }
    }

    /// Returns each component as a literal of shader code.
    pub fn literals(&self) -> Vec<String> {
        self.numbers.iter().map(|&number| self.scalar.literal(number)).collect()
    }

    /// Returns the value as a shader expression, such as `0.5` or `vec2(1.0, 2.0)`.
    pub fn to_code(&self, language: Language) -> String {
        match self.literals().as_slice() {
            [scalar] => scalar.clone(),
            components => format!("{}({})", self.type_name(language), components.join(", ")),
        }
    }

    /// Describes what `--set` accepts for a value of this type, as a phrase for error messages.
    pub fn describe_type(&self) -> String {
        let (singular, plural) = match self.scalar {
            Scalar::Float => ("a number", "numbers"),
            Scalar::Int => ("a whole number", "whole numbers"),
            Scalar::Uint => ("a whole number from 0 up", "whole numbers from 0 up"),
            Scalar::Bool => ("true or false", "of true or false"),
        };
        match self.numbers.len() {
            1 => singular.into(),
            size => format!("{size} {plural} separated by commas"),
        }
    }

    /// Returns the value as the contents of a `vec4` uniform, padded with zeros.
    pub fn to_floats(&self) -> [f32; 4] {
        std::array::from_fn(|index| self.numbers.get(index).map_or(0.0, |&number| number as f32))
    }
}

/// Writes the value in the syntax of `--set`, such as `1,0.5,0` or `true`.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let components: Vec<String> = match self.scalar {
            Scalar::Bool => self.literals(),
            _ => self.numbers.iter().map(f64::to_string).collect(),
        };
        out.write_str(&components.join(","))
    }
}

/// Parses a number, where `false` is 0 and `true` is 1.
pub(super) fn parse_number(text: &str) -> Option<f64> {
    match text.trim() {
        "false" => Some(0.0),
        "true" => Some(1.0),
        digits => digits.parse().ok(),
    }
}

/// A number or a bool in the source.
struct Literal {
    scalar: Scalar,
    number: f64,
    /// The literal's text, including its sign.
    span: SourceSpan,
}

impl Literal {
    /// Parses a decimal number or a bool, with an optional sign. Returns None for any other tokens, and for a literal
    /// that a macro produced, because a new value could not be written back there.
    fn parse(tokens: &[Token]) -> Option<Self> {
        let (sign, token) = match tokens {
            [sign, token] if sign.is("-") => (-1.0, token),
            [sign, token] if sign.is("+") => (1.0, token),
            [token] => (1.0, token),
            _ => return None,
        };
        if token.expanded_at.is_some() || token.span.file != tokens[0].span.file {
            return None;
        }

        let text = token.text.to_ascii_lowercase();
        let digits = text.trim_end_matches(['f', 'u', 'i']);
        let is_octal = digits.len() > 1 && digits.starts_with('0');
        let scalar = match token.kind {
            TokenKind::Word => Scalar::Bool,
            TokenKind::Number if text.contains(['.', 'e', 'f']) => Scalar::Float,
            TokenKind::Number if is_octal => return None,
            TokenKind::Number if text.ends_with('u') => Scalar::Uint,
            TokenKind::Number => Scalar::Int,
            _ => return None,
        };
        let magnitude: f64 = match scalar {
            Scalar::Bool => f64::from(token.text.parse::<bool>().ok()?),
            _ => digits.parse().ok()?,
        };
        Some(Self {
            scalar,
            number: sign * magnitude,
            span: SourceSpan {
                end: token.span.end,
                ..tokens[0].span
            },
        })
    }
}
