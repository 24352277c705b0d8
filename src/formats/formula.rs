//! Parses the arithmetic that other viewers define: ISF's sizes, such as `max(floor($WIDTH / $shrink), 1)`, and
//! `#calcdefine` of compute.toys. In both, `^` is a power.

use crate::diagnostic::unknown_name_message;
use crate::plan::{Formula, Operation};

/// The longest text. It also bounds the depth of recursion.
const MAX_CHARACTERS: usize = 1000;
/// The binary operators, from the lowest precedence to the highest.
const LEVELS: [&[(&str, Operator)]; 4] = [
    &[("<<", Operator::ShiftLeft), (">>", Operator::ShiftRight)],
    &[
        ("+", Operator::Plain(Operation::Add)),
        ("-", Operator::Plain(Operation::Subtract)),
    ],
    &[
        ("*", Operator::Plain(Operation::Multiply)),
        ("/", Operator::Plain(Operation::Divide)),
        ("%", Operator::Plain(Operation::Remainder)),
    ],
    &[
        ("^", Operator::Plain(Operation::Power)),
        ("**", Operator::Plain(Operation::Power)),
    ],
];
/// Each function's name, operation and number of arguments.
const FUNCTIONS: [(&str, Operation, usize); 9] = [
    ("floor", Operation::Floor, 1),
    ("ceil", Operation::Ceil, 1),
    ("round", Operation::Round, 1),
    ("abs", Operation::Abs, 1),
    ("sqrt", Operation::Sqrt, 1),
    ("log2", Operation::Log2, 1),
    ("min", Operation::Min, 2),
    ("max", Operation::Max, 2),
    ("pow", Operation::Power, 2),
];

#[derive(Clone, Copy)]
enum Operator {
    Plain(Operation),
    ShiftLeft,
    ShiftRight,
}

/// The type of every number in an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Float,
    /// Every result is truncated.
    Integer,
}

/// Returns the value of a name, or why it has none.
pub type Names<'a> = &'a mut dyn FnMut(&str) -> Result<Formula, String>;

/// Parses one of ISF's sizes. `input` gives the value of a `$name`.
pub fn parse_isf_size(text: &str, input: &mut dyn FnMut(&str) -> Option<f64>) -> Result<Formula, String> {
    let mut names = |name: &str| {
        let formula = match name {
            "$WIDTH" => Some(Formula::Width),
            "$HEIGHT" => Some(Formula::Height),
            _ => name.strip_prefix('$').and_then(&mut *input).map(Formula::Number),
        };
        formula.ok_or(format!("`{name}` is no input that is one number"))
    };
    parse_with(text, Arithmetic::Float, &mut names)
}

pub fn parse_with(text: &str, arithmetic: Arithmetic, names: Names) -> Result<Formula, String> {
    if text.len() > MAX_CHARACTERS {
        return Err(format!("it is longer than the limit of {MAX_CHARACTERS} characters"));
    }
    let mut parser = Parser {
        rest: text,
        names,
        arithmetic,
    };
    let formula = parser.operations(0)?;
    if !parser.rest.trim().is_empty() {
        return Err(parser.expected("an operator"));
    }
    formula.check_size()?;
    Ok(formula)
}

/// Parses a decimal or hexadecimal number, which may have one of WGSL's suffixes.
pub fn parse_literal(word: &str) -> Option<f64> {
    if let Some(digits) = word.strip_prefix("0x") {
        let number = u32::from_str_radix(digits.trim_end_matches(['u', 'U', 'i']), 16);
        return number.ok().map(f64::from);
    }
    if word.starts_with(char::is_alphabetic) {
        return None;
    }
    word.trim_end_matches(['u', 'U', 'i', 'f']).parse().ok()
}

struct Parser<'a> {
    rest: &'a str,
    names: Names<'a>,
    arithmetic: Arithmetic,
}

impl<'a> Parser<'a> {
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

    fn apply(&self, operation: Operation, operands: impl IntoIterator<Item = Formula>) -> Formula {
        let result = Formula::apply(operation, operands);
        match self.arithmetic {
            Arithmetic::Float => result,
            Arithmetic::Integer => Formula::apply(Operation::Truncate, [result]),
        }
    }

    fn operations(&mut self, level: usize) -> Result<Formula, String> {
        let Some(operators) = LEVELS.get(level) else {
            return self.operand();
        };
        let power_of_two = |exponent| Formula::apply(Operation::Power, [Formula::Number(2.0), exponent]);
        let mut left = self.operations(level + 1)?;
        while let Some(&(_, operator)) = operators.iter().find(|(mark, _)| self.eat(mark)) {
            let right = self.operations(level + 1)?;
            left = match operator {
                Operator::Plain(operation) => self.apply(operation, [left, right]),
                Operator::ShiftLeft => self.apply(Operation::Multiply, [left, power_of_two(right)]),
                Operator::ShiftRight => {
                    let quotient = Formula::apply(Operation::Divide, [left, power_of_two(right)]);
                    Formula::apply(Operation::Floor, [quotient])
                }
            };
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Formula, String> {
        if self.eat("-") {
            let operand = self.operand()?;
            return Ok(self.apply(Operation::Subtract, [Formula::Number(0.0), operand]));
        } else if self.eat("(") {
            let inner = self.operations(0)?;
            return self.expect(")").map(|()| inner);
        }
        let word = self.word();
        if word.is_empty() {
            return Err(self.expected("a number"));
        } else if let Some(number) = parse_literal(word) {
            return Ok(Formula::Number(number));
        } else if !self.rest.trim_start().starts_with('(') {
            return (self.names)(word);
        } else if ["int", "uint", "i32", "u32"].contains(&word) {
            return Ok(Formula::apply(Operation::Truncate, [self.operand()?]));
        } else if ["float", "f32"].contains(&word) {
            return self.operand();
        }
        let function = FUNCTIONS.into_iter().find(|(name, ..)| *name == word);
        let (_, operation, count) =
            function.ok_or_else(|| unknown_name_message("function", word, FUNCTIONS.map(|(name, ..)| name)))?;
        let mut arguments = Vec::new();
        for index in 0..count {
            self.expect(if index == 0 { "(" } else { "," })?;
            arguments.push(self.operations(0)?);
        }
        self.expect(")")?;
        Ok(self.apply(operation, arguments))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_gives_whole_pixels_or_says_what_is_wrong() {
        let pixels = |text| {
            parse_isf_size(text, &mut |name| (name == "n").then_some(3.0))
                .map(|formula| formula.evaluate_size([100, 50]))
        };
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
