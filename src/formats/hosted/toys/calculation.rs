//! `#calcdefine`, and the constants that follow from the canvas's size.

use crate::formats::formula::{self, Arithmetic};
use crate::plan::Formula;
use crate::syntax::Code;
use crate::syntax::lexer::{Token, TokenKind};

/// The functions that make the site evaluate a whole expression in floats.
const FLOAT_FUNCTIONS: [&str; 8] = ["floor", "ceil", "round", "sqrt", "log2", "pow", "float", "f32"];

/// A name that stands for a value which is known only once the canvas has a size.
struct CanvasConstant {
    name: String,
    formula: Formula,
    arithmetic: Arithmetic,
}

pub struct Calculator {
    constants: Vec<CanvasConstant>,
}

impl Calculator {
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

    /// Returns the value of a `#calcdefine` as a literal, or as the name of a new canvas constant.
    ///
    /// As on the site, one float anywhere in the expression makes every number in it a float.
    pub fn calculate(&mut self, tokens: &[Token]) -> Result<String, String> {
        let arithmetic = if tokens.iter().any(|token| self.is_float(token)) {
            Arithmetic::Float
        } else {
            Arithmetic::Integer
        };
        let mut value_of = |name: &str| match self.constant(name) {
            Some(constant) => Ok(constant.formula.clone()),
            None => Err(format!("`{name}` is no macro")),
        };
        match (
            formula::parse_with(&text_of(tokens), arithmetic, &mut value_of)?,
            arithmetic,
        ) {
            (Formula::Number(number), Arithmetic::Integer) => Ok(number.to_string()),
            (Formula::Number(number), Arithmetic::Float) => Ok(format!("{number:?}")),
            (formula, _) => {
                let name = format!("toy_constant_{}", self.constants.len());
                self.constants.push(CanvasConstant {
                    name: name.clone(),
                    formula,
                    arithmetic,
                });
                Ok(name)
            }
        }
    }

    /// Makes each use of a float constant a float, also at a canvas size for which its value is whole.
    pub fn keep_floats(&self, code: &Code) -> Code {
        code.edited(|edits| {
            for (at, token) in code.iter().enumerate() {
                if self.is_float_constant(&token.text) {
                    edits.insert(at, "(1.0 *").insert(at + 1, ")");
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

    fn is_float(&self, token: &Token) -> bool {
        let text = token.text.as_str();
        match token.kind {
            TokenKind::Number => !text.starts_with("0x") && text.contains(['.', 'e', 'f']),
            _ => FLOAT_FUNCTIONS.contains(&text) || self.is_float_constant(text),
        }
    }
}

/// Joins `tokens`, with a space only between two words or numbers, so that `* *` becomes the site's `**`.
fn text_of(tokens: &[Token]) -> String {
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
