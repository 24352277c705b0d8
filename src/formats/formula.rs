//! Reads a size or a count, such as `max(floor($WIDTH / $shrink), 1)` or `(COUNT + 63u) / 64u`.

use crate::diagnostic::unknown;
use crate::plan::{Formula, Operation};

/// It bounds the depth too.
const MOST_CHARACTERS: usize = 1000;
/// Loosest first. None is a shift to the left.
const LEVELS: [&[(&str, Option<Operation>)]; 4] = [
    &[("<<", None)],
    &[("+", Some(Operation::Add)), ("-", Some(Operation::Subtract))],
    &[
        ("*", Some(Operation::Multiply)),
        ("/", Some(Operation::Divide)),
        ("%", Some(Operation::Remainder)),
    ],
    &[("^", Some(Operation::Power)), ("**", Some(Operation::Power))],
];
/// With the number of their arguments.
const FUNCTIONS: [(&str, Operation, usize); 8] = [
    ("floor", Operation::Floor, 1),
    ("ceil", Operation::Ceil, 1),
    ("round", Operation::Round, 1),
    ("abs", Operation::Abs, 1),
    ("sqrt", Operation::Sqrt, 1),
    ("min", Operation::Min, 2),
    ("max", Operation::Max, 2),
    ("pow", Operation::Power, 2),
];

#[derive(Clone)]
pub struct Term {
    pub formula: Formula,
    /// It is an integer, and is divided as one.
    pub is_whole: bool,
}

/// Gives what a name means, or why it means nothing.
pub type Names<'a> = &'a mut dyn FnMut(&str) -> Result<Term, String>;

/// As ISF has it, where all is floats. `input` gives the value of a `$name`.
pub fn parse(text: &str, input: &mut dyn FnMut(&str) -> Option<f64>) -> Result<Formula, String> {
    let mut names = |name: &str| {
        let formula = match name {
            "$WIDTH" => Some(Formula::Width),
            "$HEIGHT" => Some(Formula::Height),
            _ => name.strip_prefix('$').and_then(&mut *input).map(Formula::Number),
        };
        formula
            .map(|formula| Term {
                formula,
                is_whole: false,
            })
            .ok_or(format!("`{name}` is no input that is one number"))
    };
    Parser {
        rest: text,
        names: &mut names,
        has_integers: false,
    }
    .whole_text()
    .map(|term| term.formula)
}

/// As code has it.
pub fn parse_code(text: &str, names: Names) -> Result<Term, String> {
    Parser {
        rest: text,
        names,
        has_integers: true,
    }
    .whole_text()
}

/// Whether it is an integer, and its value. It may have a suffix.
pub fn literal(word: &str) -> Option<(bool, f64)> {
    if let Some(digits) = word.strip_prefix("0x") {
        return u32::from_str_radix(digits.trim_end_matches(['u', 'U', 'i']), 16)
            .ok()
            .map(|number| (true, number.into()));
    }
    let digits =
        Some(word.trim_end_matches(['u', 'U', 'i', 'f'])).filter(|_| !word.starts_with(char::is_alphabetic))?;
    Some((!word.contains(['.', 'e', 'f']), digits.parse().ok()?))
}

/// What does not depend on the canvas is worked out at once, so that a formula does not grow with each use.
fn apply(operation: Operation, operands: Vec<Formula>) -> Formula {
    let formula = Formula::Apply(operation, operands);
    if formula.depends_on_canvas() {
        formula
    } else {
        Formula::Number(formula.value([0; 2]))
    }
}

impl Term {
    fn of(operation: Operation, operands: Vec<Self>) -> Self {
        let is_whole = operands.iter().all(|operand| operand.is_whole) && operation != Operation::Sqrt;
        let formula = apply(operation, operands.into_iter().map(|operand| operand.formula).collect());
        if is_whole {
            Self::whole(formula)
        } else {
            Self { formula, is_whole }
        }
    }

    pub fn whole(formula: Formula) -> Self {
        Self {
            formula: apply(Operation::Truncate, vec![formula]),
            is_whole: true,
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
    names: Names<'a>,
    has_integers: bool,
}

impl<'a> Parser<'a> {
    fn whole_text(mut self) -> Result<Term, String> {
        if self.rest.len() > MOST_CHARACTERS {
            return Err(format!("it is longer than the limit of {MOST_CHARACTERS} characters"));
        }
        let term = self.operations(0)?;
        if !self.rest.trim().is_empty() {
            return Err(self.expected("an operator"));
        }
        if parts(&term.formula) > MOST_CHARACTERS {
            Err("it has too many parts".into())
        } else {
            Ok(term)
        }
    }

    fn eat(&mut self, mark: &str) -> bool {
        self.rest
            .trim_start()
            .strip_prefix(mark)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn expect(&mut self, mark: &str) -> Result<(), String> {
        if self.eat(mark) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{mark}`")))
        }
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("{what} is missing at its end"),
            rest => format!("{what} is missing before `{rest}`"),
        }
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let length = text
            .find(|letter: char| !letter.is_alphanumeric() && !"._$".contains(letter))
            .unwrap_or(text.len());
        self.rest = &text[length..];
        &text[..length]
    }

    fn number(&self, value: f64) -> Term {
        Term {
            formula: Formula::Number(value),
            is_whole: self.has_integers,
        }
    }

    fn operations(&mut self, level: usize) -> Result<Term, String> {
        let Some(operators) = LEVELS.get(level) else {
            return self.operand();
        };
        let mut term = self.operations(level + 1)?;
        while let Some(&(_, operation)) = operators.iter().find(|(mark, _)| self.eat(mark)) {
            let right = self.operations(level + 1)?;
            term = match operation {
                Some(operation) => Term::of(operation, vec![term, right]),
                None => Term::of(
                    Operation::Multiply,
                    vec![term, Term::of(Operation::Power, vec![self.number(2.0), right])],
                ),
            };
        }
        Ok(term)
    }

    fn operand(&mut self) -> Result<Term, String> {
        if self.eat("-") {
            return Ok(Term::of(Operation::Subtract, vec![self.number(0.0), self.operand()?]));
        } else if self.eat("(") {
            let inner = self.operations(0)?;
            return self.expect(")").map(|()| inner);
        }
        let word = self.word();
        if word.is_empty() {
            return Err(self.expected("a number"));
        } else if let Some((is_whole, number)) = literal(word) {
            return Ok(Term {
                formula: Formula::Number(number),
                is_whole: is_whole && self.has_integers,
            });
        } else if !self.rest.trim_start().starts_with('(') {
            return (self.names)(word);
        } else if ["int", "uint", "i32", "u32"].contains(&word) {
            return Ok(Term::whole(self.operand()?.formula));
        } else if ["float", "f32"].contains(&word) {
            return Ok(Term {
                is_whole: false,
                ..self.operand()?
            });
        }
        let function = FUNCTIONS.into_iter().find(|(name, ..)| *name == word);
        let (_, operation, count) =
            function.ok_or_else(|| unknown("function", word, FUNCTIONS.map(|(name, ..)| name)))?;
        let mut arguments = Vec::new();
        for index in 0..count {
            self.expect(if index == 0 { "(" } else { "," })?;
            arguments.push(self.operations(0)?);
        }
        self.expect(")").map(|()| Term::of(operation, arguments))
    }
}

fn parts(formula: &Formula) -> usize {
    if let Formula::Apply(_, operands) = formula {
        1 + operands.iter().map(parts).sum::<usize>()
    } else {
        1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_divides_integers_as_integers() {
        let width = &mut |_: &str| Ok(Term::whole(Formula::Width));
        for (text, value) in [
            ("7/2", 3.0),
            ("7/2.", 3.5),
            ("1u << 4", 16.0),
            ("2*3**2", 18.0),
            ("W/3*3", 99.0),
            ("u32(2.9)", 2.0),
        ] {
            assert_eq!(
                parse_code(text, width).map(|term| term.formula.value([100, 1])),
                Ok(value),
                "{text}"
            );
        }
    }

    #[test]
    fn a_formula_gives_whole_pixels_or_says_what_is_wrong() {
        let pixels =
            |text| parse(text, &mut |name| (name == "n").then_some(3.0)).map(|formula| formula.pixels([100, 50]));
        for (text, side) in [
            ("$WIDTH/$n", 33),
            ("2 + $HEIGHT * 2^2 - -1", 203),
            ("max(floor($WIDTH/1000.0), .2)", 1),
            ("10-4-3", 3),
        ] {
            assert_eq!(pixels(text), Ok(side), "{text}");
        }
        for (text, cause) in [
            ("$m", "`$m` is no input"),
            ("min(1)", "`,` is missing"),
            ("2 *", "at its end"),
            ("flor(1)", "`floor`"),
        ] {
            assert!(pixels(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
