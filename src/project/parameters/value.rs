//! A parameter's value, and its spellings in code and on the command line.

use std::fmt;

use crate::syntax::Language;
use crate::syntax::lexer::{Token, TokenKind};
use crate::syntax::source::SourceSpan;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Float,
    Int,
    Uint,
    Bool,
}

/// A scalar or a vector.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub scalar: Scalar,
    pub numbers: Vec<f64>,
}

/// Each scalar's name in GLSL and in WGSL, and the letter that its vectors have in each.
const NAMES: [(Scalar, [&str; 2], [&str; 2]); 4] = [
    (Scalar::Float, ["float", "f32"], ["", "f"]),
    (Scalar::Int, ["int", "i32"], ["i", "i"]),
    (Scalar::Uint, ["uint", "u32"], ["u", "u"]),
    (Scalar::Bool, ["bool", "bool"], ["b", "<bool>"]),
];

impl Scalar {
    fn holds(self, number: f64) -> bool {
        let is_whole_in = |least: f64, most: f64| number.fract() == 0.0 && (least..=most).contains(&number);
        match self {
            Self::Float => (number as f32).is_finite(),
            Self::Int => is_whole_in(i32::MIN.into(), i32::MAX.into()),
            Self::Uint => is_whole_in(0.0, u32::MAX.into()),
            Self::Bool => is_whole_in(0.0, 1.0),
        }
    }

    /// As both languages write it.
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
    /// The zero of the type that `tokens` spell, in either language or as `color3`.
    pub fn zero_of_type(tokens: &[Token]) -> Option<Self> {
        let name: String = tokens.iter().map(|token| token.text.as_str()).collect();
        let name = name
            .replace("color", "vec")
            .replace("<f32>", "f")
            .replace("<i32>", "i")
            .replace("<u32>", "u");
        let mut zeros = NAMES.iter().flat_map(|row| {
            (1..=4).map(|size| Self {
                scalar: row.0,
                numbers: vec![0.0; size],
            })
        });
        zeros.find(|zero| {
            [Language::Glsl, Language::Wgsl]
                .iter()
                .any(|&language| zero.type_name(language) == name)
        })
    }

    /// Reads `-0.5`, `(2)` or `vec3(1, 0, 0)`, and also returns where each number is written.
    pub fn from_tokens(tokens: &[Token]) -> Option<(Self, Vec<SourceSpan>)> {
        let (ty, inside) = match tokens.iter().position(|token| token.is("(")) {
            Some(open) if tokens.last()?.is(")") => (&tokens[..open], &tokens[open + 1..tokens.len() - 1]),
            _ => (&[][..], tokens),
        };
        let literals = inside
            .split(|token| token.is(","))
            .map(literal)
            .collect::<Option<Vec<_>>>()?;
        let written = Self {
            scalar: literals[0].0,
            numbers: literals.iter().map(|literal| literal.1).collect(),
        };
        let like = if ty.is_empty() {
            Self {
                numbers: vec![0.0],
                ..written
            }
        } else {
            Self::zero_of_type(ty)?
        };
        Some((
            like.with_numbers(&written.numbers)?,
            literals.into_iter().map(|literal| literal.2).collect(),
        ))
    }

    /// A value of the same type. One number stands for all components.
    pub fn with_numbers(&self, numbers: &[f64]) -> Option<Self> {
        let numbers = if let [one] = numbers {
            vec![*one; self.numbers.len()]
        } else {
            numbers.to_vec()
        };
        let fits = numbers.len() == self.numbers.len() && numbers.iter().all(|&number| self.scalar.holds(number));
        fits.then_some(Self {
            scalar: self.scalar,
            numbers,
        })
    }

    /// Reads what `Display` writes, as a value of the same type.
    pub fn parse_same_type(&self, text: &str) -> Option<Self> {
        if let Some(digits) = text.trim().strip_prefix('#') {
            return self.with_hex(digits);
        }
        let number = |part: &str| match part.trim() {
            "true" => Some(1.0),
            "false" => Some(0.0),
            digits => digits.parse().ok(),
        };
        self.with_numbers(&text.split(',').map(number).collect::<Option<Vec<_>>>()?)
    }

    /// The same for a sender that has only floats: where whole numbers are needed, they are rounded.
    pub fn parse_rounding(&self, text: &str) -> Option<Self> {
        self.parse_same_type(text).or_else(|| {
            let floats = Self {
                scalar: Scalar::Float,
                ..self.clone()
            }
            .parse_same_type(text)
            .filter(|_| !text.contains('#'))?;
            self.with_numbers(&floats.numbers.iter().map(|number| number.round()).collect::<Vec<_>>())
        })
    }

    /// A colour of three, four, six or eight digits. One with no alpha leaves that as it is.
    fn with_hex(&self, digits: &str) -> Option<Self> {
        let digits: Vec<_> = digits.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
        let each = [3, 4, 6, 8]
            .contains(&digits.len())
            .then_some(if digits.len() > 4 { 2 } else { 1 })?;
        // Four decimals tell all bytes apart, and read well in the source.
        let bytes = digits
            .chunks(each)
            .map(|byte| (f64::from(16 * byte[0] + byte[each - 1]) / 255.0 * 1e4).round() / 1e4);
        let numbers: Vec<_> = bytes
            .chain(self.numbers.iter().skip(digits.len() / each).copied())
            .collect();
        self.with_numbers(&numbers).filter(|_| self.scalar == Scalar::Float)
    }

    /// The same, from what the GPU takes.
    pub fn with_floats(&self, floats: [f32; 4]) -> Option<Self> {
        self.parse_same_type(&floats.map(|float| float.to_string())[..self.numbers.len()].join(","))
    }

    pub fn type_name(&self, language: Language) -> String {
        let (_, scalars, letters) = NAMES[self.scalar as usize];
        match (self.numbers.len(), language) {
            (1, _) => scalars[language as usize].into(),
            (size, Language::Glsl) => format!("{}vec{size}", letters[0]),
            (size, Language::Wgsl) => format!("vec{size}{}", letters[1]),
        }
    }

    pub fn literals(&self) -> Vec<String> {
        self.numbers.iter().map(|&number| self.scalar.literal(number)).collect()
    }

    pub fn to_code(&self, language: Language) -> String {
        match self.literals().as_slice() {
            [scalar] => scalar.clone(),
            components => format!("{}({})", self.type_name(language), components.join(", ")),
        }
    }

    /// What `--set` takes for it.
    pub fn describe_type(&self) -> String {
        let [one, several] = match self.scalar {
            Scalar::Float => ["a number", "numbers"],
            Scalar::Int => ["a whole number", "whole numbers"],
            Scalar::Uint => ["a whole number from 0 up", "whole numbers from 0 up"],
            Scalar::Bool => ["true or false", "of true or false"],
        };
        match self.numbers.len() {
            1 => one.into(),
            size => format!("{size} {several} between commas"),
        }
    }

    /// As the GPU takes it.
    pub fn to_floats(&self) -> [f32; 4] {
        std::array::from_fn(|index| self.numbers.get(index).map_or(0.0, |&number| number as f32))
    }
}

/// As `--set` takes it.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |&number: &f64| {
            if self.scalar == Scalar::Bool {
                self.scalar.literal(number)
            } else {
                number.to_string()
            }
        };
        out.write_str(&self.numbers.iter().map(part).collect::<Vec<_>>().join(","))
    }
}

/// A number with an optional sign, as the user wrote it and not as a macro gave it.
fn literal(tokens: &[Token]) -> Option<(Scalar, f64, SourceSpan)> {
    let (sign, token) = match tokens {
        [sign, token] if sign.is("-") || sign.is("+") => (if sign.is("-") { -1.0 } else { 1.0 }, token),
        [token] => (1.0, token),
        _ => return None,
    };
    let text = token.text.to_ascii_lowercase();
    let digits = text.trim_end_matches(['f', 'u', 'i']);
    let is_float = text.contains(['.', 'e', 'f']);
    let (scalar, number) = match token.kind {
        _ if token.expanded_at.is_some() || token.span.file != tokens[0].span.file => return None,
        TokenKind::Word => (Scalar::Bool, f64::from(token.text.parse::<bool>().ok()?)),
        TokenKind::Number if is_float => (Scalar::Float, digits.parse().ok()?),
        // A leading zero makes it octal.
        TokenKind::Number if digits.len() > 1 && digits.starts_with('0') => return None,
        TokenKind::Number => (
            if text.ends_with('u') { Scalar::Uint } else { Scalar::Int },
            digits.parse().ok()?,
        ),
        _ => return None,
    };
    Some((
        scalar,
        sign * number,
        SourceSpan {
            end: token.span.end,
            ..tokens[0].span
        },
    ))
}
