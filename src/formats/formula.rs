//! Parses the arithmetic that other viewers define: ISF's sizes, such as `max(floor($WIDTH / $shrink), 1)`, and
//! `#calcdefine` of compute.toys. In both, `^` is a power.

use crate::diagnostic::unknown_name_message;
use crate::plan::{Formula, Operation};

/// The maximum length of an expression, which also bounds the parser's recursion.
const MAX_CHARACTERS: usize = 1000;
/// The binary operators, from the lowest precedence to the highest.
const PRECEDENCE_LEVELS: [&[(&str, Operator)]; 4] = [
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

/// A binary operator. A formula has no shifts, so those are expressed with powers of two.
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

/// A callback that returns the value of a name, or a message that says why it has none.
pub type Names<'a> = &'a mut dyn FnMut(&str) -> Result<Formula, String>;

/// Parses the `WIDTH` or `HEIGHT` expression of an ISF pass. `$WIDTH` and `$HEIGHT` are the size of the canvas, and
/// `input` looks up the value of any other `$name`.
pub fn parse_isf_size(text: &str, input: &mut dyn FnMut(&str) -> Option<f64>) -> Result<Formula, String> {
    let mut names = |name: &str| {
        let formula = match name {
            "$WIDTH" => Some(Formula::Width),
            "$HEIGHT" => Some(Formula::Height),
            _ => name.strip_prefix('$').and_then(&mut *input).map(Formula::Number),
        };
        formula.ok_or(format!("`{name}` is not an input with a single number"))
    };
    parse_with(text, Arithmetic::Float, &mut names)
}

/// Parses an arithmetic expression into a formula. `names` resolves the identifiers in it. The error is a clause that
/// gives the cause, for use in a longer message.
pub fn parse_with(text: &str, arithmetic: Arithmetic, names: Names) -> Result<Formula, String> {
    if text.len() > MAX_CHARACTERS {
        return Err(format!("it is longer than the limit of {MAX_CHARACTERS} characters"));
    }
    let mut parser = Parser {
        rest: text,
        names,
        arithmetic,
    };
    let formula = parser.binary_expression(0)?;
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

/// A recursive-descent parser that works directly on the text.
struct Parser<'a> {
    /// The text that has not been parsed yet.
    rest: &'a str,
    names: Names<'a>,
    arithmetic: Arithmetic,
}

impl<'a> Parser<'a> {
    /// Consumes `symbol` if it comes next after any white space, and returns whether it did.
    fn eat(&mut self, symbol: &str) -> bool {
        let Some(rest) = self.rest.trim_start().strip_prefix(symbol) else {
            return false;
        };
        self.rest = rest;
        true
    }

    /// Consumes `symbol`, or fails if something else comes next.
    fn expect(&mut self, symbol: &str) -> Result<(), String> {
        if self.eat(symbol) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{symbol}`")))
        }
    }

    /// Returns the message that `what` is missing at the current position.
    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("{what} is missing at its end"),
            rest => format!("{what} is missing before `{rest}`"),
        }
    }

    /// Consumes and returns the next name or number, which is empty if a symbol comes next.
    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let length = text
            .find(|letter: char| !letter.is_alphanumeric() && !"._$".contains(letter))
            .unwrap_or(text.len());
        self.rest = &text[length..];
        &text[..length]
    }

    /// Builds the formula for an operation, and truncates its result if the arithmetic is integer.
    fn apply(&self, operation: Operation, operands: impl IntoIterator<Item = Formula>) -> Formula {
        let result = Formula::apply(operation, operands);
        match self.arithmetic {
            Arithmetic::Float => result,
            Arithmetic::Integer => Formula::apply(Operation::Truncate, [result]),
        }
    }

    /// Parses a left-associative chain of binary operators with the precedence `level` or higher.
    fn binary_expression(&mut self, level: usize) -> Result<Formula, String> {
        let Some(operators) = PRECEDENCE_LEVELS.get(level) else {
            return self.operand();
        };
        let power_of_two = |exponent| Formula::apply(Operation::Power, [Formula::Number(2.0), exponent]);
        let mut left = self.binary_expression(level + 1)?;
        while let Some(&(_, operator)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
            let right = self.binary_expression(level + 1)?;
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

    /// Parses an operand: a negation, an expression in parentheses, a number, a name or a call.
    fn operand(&mut self) -> Result<Formula, String> {
        if self.eat("-") {
            let operand = self.operand()?;
            return Ok(self.apply(Operation::Subtract, [Formula::Number(0.0), operand]));
        }
        if self.eat("(") {
            let inner = self.binary_expression(0)?;
            self.expect(")")?;
            return Ok(inner);
        }

        let word = self.word();
        if word.is_empty() {
            Err(self.expected("a number"))
        } else if let Some(number) = parse_literal(word) {
            Ok(Formula::Number(number))
        } else if self.rest.trim_start().starts_with('(') {
            self.call(word)
        } else {
            (self.names)(word)
        }
    }

    /// Parses the parenthesised arguments of the built-in function or the type conversion `name`.
    fn call(&mut self, name: &str) -> Result<Formula, String> {
        match name {
            "int" | "uint" | "i32" | "u32" => return Ok(Formula::apply(Operation::Truncate, [self.operand()?])),
            "float" | "f32" => return self.operand(),
            _ => {}
        }
        let Some((_, operation, count)) = FUNCTIONS.into_iter().find(|(known, ..)| *known == name) else {
            return Err(unknown_name_message(
                "function",
                name,
                FUNCTIONS.map(|(known, ..)| known),
            ));
        };

        let mut arguments = Vec::new();
        for index in 0..count {
            self.expect(if index == 0 { "(" } else { "," })?;
            arguments.push(self.binary_expression(0)?);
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
            ("$m", "`$m` is not an input"),
            ("min(1)", "`,` is missing"),
            ("2 *", "at its end"),
            ("flor(1)", "`floor`"),
        ] {
            assert!(pixels(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
