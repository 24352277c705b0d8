//! Finds the value that a line of a function assigns. Positions are indices into the pass's tokens.

use std::ops::Range;

use crate::project::lexer::Token;
use crate::project::outline::skip;
use crate::project::source::Place;
use crate::project::{Language, Pass};

const OPERATORS: [&str; 11] = ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];

#[derive(Clone, Debug)]
pub enum Assignment {
    /// `target = value`, `target += value` or `target++`, which may be written `++target`. It ends before `end`.
    Stores {
        target: Range<usize>,
        operator: usize,
        end: usize,
    },
    Returns(Range<usize>),
    /// A `for` loop's variable at the start of each round.
    Counts {
        variable: usize,
        condition: Range<usize>,
        body: usize,
    },
}

impl Assignment {
    /// The first one on `line`.
    pub fn on(pass: &Pass, line: Place) -> Option<Self> {
        let (tokens, mut depth) = (&pass.tokens, 0);
        let is_on_line = |token: &Token| {
            let place = token.expanded_at.unwrap_or(token.place);
            !token.generated && place.file == line.file && line.range().contains(&(place.start as usize))
        };
        tokens.iter().enumerate().find_map(|(at, token)| {
            depth += i32::from(token.is("{")) - i32::from(token.is("}"));
            (depth > 0 && is_on_line(token)).then(|| Self::at(tokens, at, pass.language))?
        })
    }

    fn at(tokens: &[Token], at: usize, language: Language) -> Option<Self> {
        match tokens[at].text.as_str() {
            "return" => Some(at + 1..(at..tokens.len()).find(|&end| tokens[end].is(";"))?)
                .filter(|value| !value.is_empty())
                .map(Self::Returns),
            "for" => {
                let body = skip(tokens, at + 1);
                let mut semicolons = (at..body).filter(|&at| tokens[at].is(";"));
                let condition = semicolons.next()? + 1..semicolons.next()?;
                let operator = (at..condition.start).find(|&at| tokens[at].is("="))?;
                Some(Self::Counts { variable: target(tokens, operator, language)?.start, condition, body })
            }
            "++" | "--" if tokens.get(at + 1)?.is(";") => {
                let target = target(tokens, at, language)?;
                let is_statement = [";", "{", "}", ")", "else"].contains(&tokens[target.start - 1].text.as_str());
                is_statement.then_some(Self::Stores { target, operator: at, end: at + 1 })
            }
            "++" | "--" if [";", "{", "}"].contains(&tokens[at - 1].text.as_str()) => {
                let end = expression_end(tokens, at + 1);
                Some(Self::Stores { target: at + 1..end, operator: at, end })
            }
            operator if OPERATORS.contains(&operator) => Some(Self::Stores {
                target: target(tokens, at, language)?,
                operator: at,
                end: expression_end(tokens, at + 1),
            }),
            _ => None,
        }
    }
}

/// What stands before an operator: a name, with its fields and indices.
fn target(tokens: &[Token], operator: usize, language: Language) -> Option<Range<usize>> {
    if language == Language::Wgsl {
        let ends_statement =
            |at: &usize| [";", "{", "}"].contains(&tokens[*at].text.as_str()) || tokens[at - 1].is("for");
        let start = (1..operator).rfind(ends_statement)? + 1;
        return match tokens[start].text.as_str() {
            "var" if tokens[start + 1].is("<") => Some(start + 4..start + 5),
            "let" | "var" | "const" => Some(start + 1..start + 2),
            "_" => None,
            _ => Some(start..operator),
        };
    }
    let mut depth = 0;
    let start = (1..operator).rfind(|&at| {
        depth += i32::from(tokens[at].is("]")) - i32::from(tokens[at].is("["));
        depth == 0 && tokens[at].is_word() && !tokens[at - 1].is(".")
    });
    start.map(|start| start..operator)
}

fn expression_end(tokens: &[Token], mut at: usize) -> usize {
    let mut open_choices = 0;
    while let Some(token) = tokens.get(at) {
        open_choices += i32::from(token.is("?")) - i32::from(token.is(":"));
        let is_in_template = token.is(",") && tokens[at - 2].is("<") && tokens[at - 3].is("array");
        if open_choices < 0 || [",", ";", ")", "]", "}"].contains(&token.text.as_str()) && !is_in_template {
            break;
        }
        at = skip(tokens, at);
    }
    at
}
