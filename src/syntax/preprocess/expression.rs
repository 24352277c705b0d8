//! Evaluates the integer expression of an `#if` or an `#elif`, after its macros have been expanded.

use crate::diagnostic::{Error, Result};
use crate::limits;
use crate::syntax::lexer::{Token, TokenKind};
use crate::syntax::source::Sources;

/// The binary operators, grouped by precedence level. The loosest come first.
const PRECEDENCE_LEVELS: [&[&str]; 10] = [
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

/// The value of a subexpression, or None after a division by zero. That is an error only if no `&&` or `||` skips it.
type Value = Option<i32>;

/// Evaluates `tokens`, the macro-expanded condition of the `#if` or `#elif` called `directive`, and returns whether the
/// result is non-zero. `sources` is used to locate errors.
pub fn evaluate(directive: &Token, tokens: &[Token], sources: &Sources) -> Result<bool> {
    let mut evaluator = Evaluator {
        directive,
        remaining: tokens,
        sources,
    };
    let value = evaluator.evaluate_binary(0, 0)?;
    if let Some(extra) = evaluator.remaining.first() {
        return Err(evaluator.unexpected_token_error(extra));
    }
    match value {
        Some(value) => Ok(value != 0),
        None => Err(sources.error(directive.span, "this condition divides by zero")),
    }
}

/// A recursive-descent parser that computes the value of a condition as it reads it.
struct Evaluator<'a> {
    directive: &'a Token,
    remaining: &'a [Token],
    sources: &'a Sources,
}

impl<'a> Evaluator<'a> {
    /// Consumes the next token. Fails if the condition has ended.
    fn next_token(&mut self) -> Result<&'a Token> {
        match self.remaining.split_off_first() {
            Some(token) => Ok(token),
            None => Err(self.sources.error(self.directive.span, "this condition is incomplete")),
        }
    }

    fn unexpected_token_error(&self, token: &Token) -> Error {
        let message = format!("unexpected `{}` in #{}", token.text, self.directive.text);
        self.sources.error(token.span, message)
    }

    /// Evaluates operands joined by binary operators whose precedence level is at least `min_level`. `depth` is the
    /// number of parentheses and prefix operators around them.
    fn evaluate_binary(&mut self, min_level: usize, depth: usize) -> Result<Value> {
        let mut left = self.evaluate_unary(depth)?;
        while let Some(operator) = self.remaining.first()
            && let Some(level) = precedence_level(&operator.text)
            && level >= min_level
        {
            self.next_token()?;
            let right = self.evaluate_binary(level + 1, depth)?;
            left = apply_binary(&operator.text, left, right);
        }
        Ok(left)
    }

    /// Evaluates a number, a name or a parenthesized expression, with any prefix operators before it. `depth` is the
    /// number of parentheses and prefix operators around it, which is limited to protect the stack.
    fn evaluate_unary(&mut self, depth: usize) -> Result<Value> {
        let token = self.next_token()?;
        if depth == limits::NESTING {
            let message = format!("this condition nests past the limit of {}", limits::NESTING);
            return Err(self.sources.error(token.span, message));
        }
        Ok(match token.text.as_str() {
            "+" => self.evaluate_unary(depth + 1)?,
            "-" => self.evaluate_unary(depth + 1)?.map(i32::wrapping_neg),
            "~" => self.evaluate_unary(depth + 1)?.map(|value| !value),
            "!" => self.evaluate_unary(depth + 1)?.map(|value| (value == 0).into()),
            "(" => {
                let value = self.evaluate_binary(0, depth + 1)?;
                if !self.next_token()?.is(")") {
                    return Err(self.sources.error(token.span, "this `(` is never closed"));
                }
                value
            }
            // As in C, a name that is not a macro counts as 0.
            word if token.is_word() => Some((word == "true").into()),
            text if token.kind == TokenKind::Number => {
                let Some(value) = parse_integer(text) else {
                    let message = format!("#if takes only integers, not `{text}`");
                    return Err(self.sources.error(token.span, message));
                };
                Some(value)
            }
            _ => return Err(self.unexpected_token_error(token)),
        })
    }
}

/// Returns the index of the binary `operator` in [`PRECEDENCE_LEVELS`], or None if it is not a binary operator.
fn precedence_level(operator: &str) -> Option<usize> {
    PRECEDENCE_LEVELS.iter().position(|level| level.contains(&operator))
}

/// Parses a decimal, octal or hexadecimal literal with an optional `u` suffix. Values from 2^31 to 2^32 - 1 wrap to
/// negative.
fn parse_integer(text: &str) -> Option<i32> {
    let digits = text.trim_end_matches(['u', 'U']).to_ascii_lowercase();
    let value = match digits.strip_prefix("0x") {
        Some(hexadecimal) => u32::from_str_radix(hexadecimal, 16),
        None if digits.starts_with('0') => u32::from_str_radix(&digits, 8),
        None => digits.parse(),
    };
    value.ok().map(u32::cast_signed)
}

/// Applies a binary `operator` with wrapping 32-bit arithmetic. The result is None after a division by zero, here or in
/// an operand, except that `&&` and `||` ignore a right operand that they do not need.
fn apply_binary(operator: &str, left: Value, right: Value) -> Value {
    let left = left?;
    Some(match operator {
        "||" => (left != 0 || right? != 0).into(),
        "&&" => (left != 0 && right? != 0).into(),
        "|" => left | right?,
        "^" => left ^ right?,
        "&" => left & right?,
        "==" => (left == right?).into(),
        "!=" => (left != right?).into(),
        "<" => (left < right?).into(),
        ">" => (left > right?).into(),
        "<=" => (left <= right?).into(),
        ">=" => (left >= right?).into(),
        "<<" => left.wrapping_shl(right?.cast_unsigned()),
        ">>" => left.wrapping_shr(right?.cast_unsigned()),
        "+" => left.wrapping_add(right?),
        "-" => left.wrapping_sub(right?),
        "*" => left.wrapping_mul(right?),
        "/" => left.checked_div(right?)?,
        _ => left.checked_rem(right?)?,
    })
}
