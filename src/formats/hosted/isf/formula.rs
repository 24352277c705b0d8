//! Reads a size such as `max(floor($WIDTH / $shrink), 1)`.

use crate::diagnostic::unknown;
use crate::plan::{Formula, Operation};

/// It bounds the depth too.
const MOST_CHARACTERS: usize = 400;
const LEVELS: [&[(char, Operation)]; 3] = [
    &[('+', Operation::Add), ('-', Operation::Subtract)],
    &[('*', Operation::Multiply), ('/', Operation::Divide), ('%', Operation::Remainder)],
    &[('^', Operation::Power)],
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

/// `input` gives the value of a `$name`.
pub fn parse(text: &str, input: &mut dyn FnMut(&str) -> Option<f64>) -> Result<Formula, String> {
    if text.len() > MOST_CHARACTERS {
        return Err(format!("it is longer than the limit of {MOST_CHARACTERS} characters"));
    }
    let mut parser = Parser { rest: text, input };
    let formula = parser.operations(0)?;
    if parser.rest.trim().is_empty() { Ok(formula) } else { Err(parser.expected("an operator")) }
}

struct Parser<'a> {
    rest: &'a str,
    input: &'a mut dyn FnMut(&str) -> Option<f64>,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, mark: char) -> bool {
        self.rest.trim_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, mark: char) -> Result<(), String> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("{what} is missing at its end"),
            rest => format!("{what} is missing before `{rest}`"),
        }
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let length =
            text.find(|letter: char| !letter.is_alphanumeric() && !"._".contains(letter)).unwrap_or(text.len());
        self.rest = &text[length..];
        &text[..length]
    }

    fn operations(&mut self, level: usize) -> Result<Formula, String> {
        let Some(operators) = LEVELS.get(level) else { return self.operand() };
        let mut formula = self.operations(level + 1)?;
        while let Some(&(_, operation)) = operators.iter().find(|(mark, _)| self.eat(*mark)) {
            formula = Formula::Apply(operation, vec![formula, self.operations(level + 1)?]);
        }
        Ok(formula)
    }

    fn operand(&mut self) -> Result<Formula, String> {
        if self.eat('-') {
            return Ok(Formula::Apply(Operation::Subtract, vec![Formula::Number(0.0), self.operand()?]));
        } else if self.eat('(') {
            let inner = self.operations(0)?;
            return self.expect(')').map(|()| inner);
        } else if self.eat('$') {
            return match self.word() {
                "WIDTH" => Ok(Formula::Width),
                "HEIGHT" => Ok(Formula::Height),
                name => {
                    (self.input)(name).map(Formula::Number).ok_or(format!("`${name}` is no input that is one number"))
                }
            };
        }
        let word = self.word();
        if word.is_empty() {
            return Err(self.expected("a number"));
        } else if let Ok(number) = word.parse() {
            return Ok(Formula::Number(number));
        }
        let function = FUNCTIONS.into_iter().find(|(name, ..)| *name == word);
        let (_, operation, count) =
            function.ok_or_else(|| unknown("function", word, FUNCTIONS.map(|(name, ..)| name)))?;
        let mut arguments = Vec::new();
        for index in 0..count {
            self.expect(if index == 0 { '(' } else { ',' })?;
            arguments.push(self.operations(0)?);
        }
        self.expect(')').map(|()| Formula::Apply(operation, arguments))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_gives_whole_pixels_or_says_what_is_wrong() {
        let pixels =
            |text| parse(text, &mut |name| (name == "n").then_some(3.0)).map(|formula| formula.pixels([100, 50]));
        for (text, side) in
            [("$WIDTH/$n", 33), ("2 + $HEIGHT * 2^2 - -1", 203), ("max(floor($WIDTH/1000.0), .2)", 1), ("10-4-3", 3)]
        {
            assert_eq!(pixels(text), Ok(side), "{text}");
        }
        for (text, cause) in
            [("$m", "`$m` is no input"), ("min(1)", "`,` is missing"), ("2 *", "at its end"), ("flor(1)", "`floor`")]
        {
            assert!(pixels(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
