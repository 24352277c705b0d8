//! Evaluates compute.toys's `#calcdefine` directive, which defines a macro as the value of an arithmetic expression.

use crate::formats::formula::{self, Arithmetic};
use crate::plan::Formula;
use crate::syntax::Code;
use crate::syntax::lexer::{Token, TokenKind};

/// The functions that make compute.toys evaluate a whole expression in floats.
const FLOAT_FUNCTIONS: [&str; 8] = ["floor", "ceil", "round", "sqrt", "log2", "pow", "float", "f32"];

/// A named constant whose value depends on the size of the canvas, and so is not known until the shader is compiled.
struct CanvasConstant {
    name: String,
    formula: Formula,
    arithmetic: Arithmetic,
}

/// Evaluates `#calcdefine` expressions, and collects the constants that depend on the size of the canvas.
pub struct Calculator {
    constants: Vec<CanvasConstant>,
}

impl Calculator {
    /// Creates a calculator that knows the built-in constants `SCREEN_WIDTH` and `SCREEN_HEIGHT`.
    pub fn new() -> Self {
        let side = |name: &str, formula| CanvasConstant {
            name: name.into(),
            formula,
            arithmetic: Arithmetic::Integer,
        };
        Self {
            constants: vec![
                side("SCREEN_WIDTH", Formula::Width),
                side("SCREEN_HEIGHT", Formula::Height),
            ],
        }
    }

    /// Evaluates the expression of a `#calcdefine`, and returns the text that the macro expands to. That text is a
    /// literal, or the name of a new constant if the value depends on the size of the canvas.
    ///
    /// As on compute.toys, one float anywhere in the expression makes every number in it a float.
    pub fn calculate(&mut self, tokens: &[Token]) -> Result<String, String> {
        let arithmetic = if tokens.iter().any(|token| self.is_float(token)) {
            Arithmetic::Float
        } else {
            Arithmetic::Integer
        };
        let mut resolve_name = |name: &str| match self.constant(name) {
            Some(constant) => Ok(constant.formula.clone()),
            None => Err(format!("`{name}` is not a macro")),
        };
        let formula = formula::parse_with(&join_tokens(tokens), arithmetic, &mut resolve_name)?;

        if let Formula::Number(number) = formula {
            return Ok(match arithmetic {
                Arithmetic::Integer => number.to_string(),
                // The debug format keeps the decimal point of a whole number.
                Arithmetic::Float => format!("{number:?}"),
            });
        }
        let name = format!("toy_constant_{}", self.constants.len());
        self.constants.push(CanvasConstant {
            name: name.clone(),
            formula,
            arithmetic,
        });
        Ok(name)
    }

    /// Multiplies each use of a float canvas constant in `code` by 1.0. The constant is later replaced with a literal,
    /// which would be an integer at any canvas size where its value is whole.
    pub fn force_float_constants(&self, code: &Code) -> Code {
        code.edited(|edits| {
            for (at, token) in code.iter().enumerate() {
                if self.is_float_constant(&token.text) {
                    edits.insert(at, "(1.0 *");
                    edits.insert(at + 1, ")");
                }
            }
        })
    }

    /// Returns the name and the formula of each canvas constant.
    pub fn into_constants(self) -> Vec<(String, Formula)> {
        let constants = self.constants.into_iter();
        constants.map(|constant| (constant.name, constant.formula)).collect()
    }

    fn constant(&self, name: &str) -> Option<&CanvasConstant> {
        self.constants.iter().find(|constant| constant.name == name)
    }

    fn is_float_constant(&self, name: &str) -> bool {
        self.constant(name)
            .is_some_and(|constant| constant.arithmetic == Arithmetic::Float)
    }

    /// Whether `token` makes its expression a float one: it is a float literal, a float function or a float constant.
    fn is_float(&self, token: &Token) -> bool {
        let text = token.text.as_str();
        match token.kind {
            TokenKind::Number => !text.starts_with("0x") && text.contains(['.', 'e', 'f']),
            _ => FLOAT_FUNCTIONS.contains(&text) || self.is_float_constant(text),
        }
    }
}

/// Joins `tokens`, with a space only between two words or numbers, so that `* *` becomes compute.toys's power
/// operator `**`.
fn join_tokens(tokens: &[Token]) -> String {
    let mut text = String::new();
    let mut follows_word = false;
    for token in tokens {
        let is_word = token.kind != TokenKind::Punctuation;
        if follows_word && is_word {
            text.push(' ');
        }
        text += &token.text;
        follows_word = is_word;
    }
    text
}
