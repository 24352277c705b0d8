//! Works out the counts in directives, which may name the code's constants and the canvas's size.

use crate::diagnostic::Result;
use crate::formats::Loading;
use crate::formats::formula::{self, Term};
use crate::plan::Formula;
use crate::syntax::Code;
use crate::syntax::lexer::{Kind, Token};
use crate::syntax::preprocess::Marker;
use crate::syntax::types::Scalar;

/// How many constants one count may go through. It also ends a cycle.
const MOST_CONSTANTS: usize = 64;

pub struct Counter<'a> {
    pub loading: &'a mut Loading,
    pub code: &'a Code,
}

/// The tokens as `formula` reads them.
pub fn text_of(tokens: &[Token]) -> String {
    let is_apart = |at: usize| {
        at > 0
            && [&tokens[at - 1], &tokens[at]]
                .iter()
                .all(|one| one.kind != Kind::Punctuation)
    };
    (0..tokens.len())
        .flat_map(|at| [if is_apart(at) { " " } else { "" }, &tokens[at].text])
        .collect()
}

/// The parts between the commas that are in no bracket.
pub fn list(tokens: &[Token]) -> Vec<&[Token]> {
    let mut depth = 0;
    let is_comma = |token: &Token| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth == 0 && token.is(",")
    };
    tokens.split(is_comma).filter(|part| !part.is_empty()).collect()
}

impl Counter<'_> {
    /// `tokens` are not empty.
    pub fn count(&mut self, tokens: &[Token]) -> Result<Formula> {
        let term = self
            .term(tokens, &mut 0)
            .and_then(|Term { formula, .. }| match formula {
                Formula::Number(number) if number.is_nan() || number < 1.0 => {
                    Err(format!("it is {number}, and must be at least 1"))
                }
                formula => Ok(formula),
            });
        let place = tokens[0].expanded_at.unwrap_or(tokens[0].place);
        term.map_err(|cause| {
            self.loading
                .files
                .sources
                .error(place, format!("cannot work out this count: {cause}"))
        })
    }

    /// One that does not depend on the canvas, and is at most `most`.
    pub fn fixed(&mut self, tokens: &[Token], what: &str, most: u32) -> Result<u32> {
        let message = match self.count(tokens)? {
            Formula::Number(number) if number <= f64::from(most) => return Ok(number as u32),
            Formula::Number(number) => format!("{number} is past the limit of {most} {what}"),
            _ => "this count cannot depend on the canvas's size".into(),
        };
        Err(self
            .loading
            .files
            .sources
            .error(tokens[0].expanded_at.unwrap_or(tokens[0].place), message))
    }

    fn term(&mut self, tokens: &[Token], constants: &mut usize) -> Result<Term, String> {
        tokens
            .iter()
            .filter_map(|token| token.parameter)
            .for_each(|mark| self.loading.parameters.note_dependence(mark));
        formula::parse_code(&text_of(tokens), &mut |name| self.named(name, constants))
    }

    fn named(&mut self, name: &str, constants: &mut usize) -> Result<Term, String> {
        match name {
            "iResolution.x" => {
                return Ok(Term {
                    formula: Formula::Width,
                    is_whole: false,
                });
            }
            "iResolution.y" => {
                return Ok(Term {
                    formula: Formula::Height,
                    is_whole: false,
                });
            }
            _ if *constants == MOST_CONSTANTS => return Err(format!("it names more than {MOST_CONSTANTS} constants")),
            _ => *constants += 1,
        }
        let code = self.code;
        let all = code
            .tree()
            .globals
            .iter()
            .filter(|global| global.has(code, "const"))
            .flat_map(|one| &one.variables);
        let found = all
            .filter(|one| code[one.name].is(name))
            .find_map(|one| Some((one.symbol, one.value.clone()?)));
        let (symbol, value) = found.ok_or(format!("`{name}` is no macro and no global constant"))?;
        let term = self.term(&code[value], constants)?;
        let is_float = matches!(code.tree()[symbol].ty.as_vector(), Some((Scalar::Float, _)));
        Ok(Term {
            is_whole: term.is_whole && !is_float,
            ..term
        })
    }
}
