//! Evaluates the counts in directives and in `@workgroup_size`, and checks them against their limits.

use super::evaluate::evaluate;
use crate::diagnostic::{Error, Result};
use crate::formats::LoadContext;
use crate::plan::Formula;
use crate::syntax::Code;
use crate::syntax::lexer::Token;

/// Evaluates counts in the global scope of `code`.
pub struct CountEvaluator<'a> {
    pub loading: &'a mut LoadContext,
    pub code: &'a Code,
}

/// Splits an argument list at the commas that are outside parentheses and brackets. Empty arguments are dropped.
pub fn split_arguments(tokens: &[Token]) -> Vec<&[Token]> {
    let mut depth = 0;
    let is_separator = |token: &Token| {
        match token.text.as_str() {
            "(" | "[" => depth += 1,
            ")" | "]" => depth -= 1,
            _ => {}
        }
        depth == 0 && token.is(",")
    };
    tokens.split(is_separator).filter(|part| !part.is_empty()).collect()
}

impl CountEvaluator<'_> {
    /// Evaluates an expression to a number, or to a formula if it depends on the canvas size. `tokens` must not be
    /// empty.
    pub fn number(&mut self, tokens: &[Token]) -> Result<Formula> {
        match evaluate(tokens, self.code, &mut self.loading.parameters) {
            Ok(number) => Ok(number.formula),
            Err(cause) => Err(self.error(tokens, format!("cannot evaluate this count: {cause}"))),
        }
    }

    /// Evaluates an expression as a count. Fails if the result is a constant below 1.
    pub fn count(&mut self, tokens: &[Token]) -> Result<Formula> {
        match self.number(tokens)? {
            Formula::Number(number) if number.is_nan() || number < 1.0 => {
                let message = format!("cannot evaluate this count: it is {number}, and must be at least 1");
                Err(self.error(tokens, message))
            }
            formula => Ok(formula),
        }
    }

    /// Evaluates a count from 1 to `limit` that must not depend on the canvas size. `what` names the things that are
    /// counted, for the error message.
    pub fn constant_count(&mut self, tokens: &[Token], what: &str, limit: u32) -> Result<u32> {
        let message = match self.count(tokens)? {
            Formula::Number(number) if number <= f64::from(limit) => return Ok(number as u32),
            Formula::Number(number) => format!("{number} is past the limit of {limit} {what}"),
            _ => "this count cannot depend on the canvas's size".into(),
        };
        Err(self.error(tokens, message))
    }

    /// Creates an error at the start of the expression `tokens`, or at the macro use that produced it.
    fn error(&self, tokens: &[Token], message: String) -> Error {
        let span = tokens[0].expanded_at.unwrap_or(tokens[0].span);
        self.loading.files.sources.error(span, message)
    }
}
