//! The integer expressions of `#if`, after their macros are expanded.

use crate::limits;
use crate::syntax::lexer::{Token, TokenKind};

/// Binary operators, loosest first.
const PRECEDENCE: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

type Outcome<'a, T> = Result<T, (&'a Token, String)>;

pub fn evaluate<'a>(directive: &'a Token, tokens: &'a [Token]) -> Outcome<'a, bool> {
    let mut parser = Parser {
        directive,
        rest: tokens,
    };
    let value = parser.binary(0, 0)?;
    if let Some(extra) = parser.rest.first() {
        return Err((extra, format!("unexpected `{}` in #{}", extra.text, directive.text)));
    }
    value
        .map(|value| value != 0)
        .ok_or((directive, "this condition divides by zero".into()))
}

struct Parser<'a> {
    directive: &'a Token,
    rest: &'a [Token],
}

/// None is the result of a division by zero, which `&&` and `||` may yet skip.
type Value = Option<i32>;

impl<'a> Parser<'a> {
    fn next(&mut self) -> Outcome<'a, &'a Token> {
        self.rest
            .split_off_first()
            .ok_or((self.directive, "this condition is incomplete".into()))
    }

    fn binary(&mut self, loosest: usize, depth: usize) -> Outcome<'a, Value> {
        let mut left = self.unary(depth)?;
        while let Some(operator) = self.rest.first() {
            match PRECEDENCE
                .iter()
                .position(|level| level.contains(&operator.text.as_str()))
            {
                Some(level) if level >= loosest => {
                    self.next()?;
                    left = apply(&operator.text, left, self.binary(level + 1, depth)?);
                }
                _ => break,
            }
        }
        Ok(left)
    }

    fn unary(&mut self, depth: usize) -> Outcome<'a, Value> {
        let token = self.next()?;
        if depth == limits::NESTING {
            return Err((
                token,
                format!("this condition nests past the limit of {}", limits::NESTING),
            ));
        }
        Ok(match token.text.as_str() {
            "+" => self.unary(depth + 1)?,
            "-" => self.unary(depth + 1)?.map(i32::wrapping_neg),
            "~" => self.unary(depth + 1)?.map(|value| !value),
            "!" => self.unary(depth + 1)?.map(|value| (value == 0).into()),
            "(" => {
                let value = self.binary(0, depth + 1)?;
                if !self.next()?.is(")") {
                    return Err((token, "this `(` is never closed".into()));
                }
                value
            }
            // As in C, a name that is no macro counts as 0.
            word if token.is_word() => Some((word == "true").into()),
            text if token.kind == TokenKind::Number => {
                Some(integer(text).ok_or_else(|| (token, format!("#if takes whole numbers only, not `{text}`")))?)
            }
            text => return Err((token, format!("unexpected `{text}` in #{}", self.directive.text))),
        })
    }
}

fn integer(text: &str) -> Option<i32> {
    let digits = text.trim_end_matches(['u', 'U']).to_ascii_lowercase();
    let value = match digits.strip_prefix("0x") {
        Some(hexadecimal) => u32::from_str_radix(hexadecimal, 16),
        None => u32::from_str_radix(&digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    value.ok().map(u32::cast_signed)
}

fn apply(operator: &str, left: Value, right: Value) -> Value {
    let a = left?;
    Some(match operator {
        "||" => (a != 0 || right? != 0).into(),
        "&&" => (a != 0 && right? != 0).into(),
        "|" => a | right?,
        "^" => a ^ right?,
        "&" => a & right?,
        "==" => (a == right?).into(),
        "!=" => (a != right?).into(),
        "<" => (a < right?).into(),
        ">" => (a > right?).into(),
        "<=" => (a <= right?).into(),
        ">=" => (a >= right?).into(),
        "<<" => a.wrapping_shl(right?.cast_unsigned()),
        ">>" => a.wrapping_shr(right?.cast_unsigned()),
        "+" => a.wrapping_add(right?),
        "-" => a.wrapping_sub(right?),
        "*" => a.wrapping_mul(right?),
        "/" => a.checked_div(right?)?,
        _ => a.checked_rem(right?)?,
    })
}
