//! The tokens of the text that is shown, and what follows from them: colours, matching brackets and colour literals.

use std::ops::Range;

use egui::Color32;

use crate::syntax::lexer::{Token, TokenKind};
use crate::syntax::types::Type;
use crate::syntax::{Language, predeclared};
use crate::viewer::editor::Document;
use crate::viewer::editor::text::{TAB_WIDTH, Tokens};
use crate::viewer::theme::{self, COMMENT, TEXT};

const KEYWORDS: &str = "if else for while do loop continuing switch case default break continue return discard struct \
    const uniform in out inout fn let var override alias true false";
const BRACKETS: [(&str, &str); 3] = [("(", ")"), ("[", "]"), ("{", "}")];
const COLOR_CONSTRUCTORS: [&str; 5] = ["vec3", "vec4", "vec3f", "vec4f", "color3"];

/// The result of reading one revision of a document.
pub struct Syntax {
    revision: u64,
    tokens: Tokens,
    /// An upper bound on the number of columns in the longest line.
    pub longest_line: usize,
}

/// The first three numbers of a vector such as `vec3(1, .5, 0)`.
pub struct ColorLiteral {
    pub ranges: [Range<usize>; 3],
    pub values: [f64; 3],
}

impl Syntax {
    pub fn new() -> Self {
        Self {
            revision: 0,
            tokens: Tokens::new(Language::Glsl),
            longest_line: 0,
        }
    }

    /// Follows the edits of `document`, or changes to it from another document.
    pub fn update(&mut self, document: &Document) {
        let buffer = &document.buffer;
        if self.tokens.language() != document.tab.language {
            self.tokens = Tokens::new(document.tab.language);
        } else if self.revision == buffer.revision() {
            return;
        }
        self.revision = buffer.revision();
        self.tokens.update(buffer.text());
        self.longest_line = (0..buffer.line_count())
            .map(|line| max_columns(buffer.line(line)))
            .max()
            .unwrap_or(0);
    }

    /// Divides `range` into consecutive parts of one colour each.
    pub fn colors(&self, range: Range<usize>) -> Vec<(Range<usize>, Color32)> {
        let mut parts = Vec::new();
        let mut position = range.start;
        for index in self.tokens_in(range.clone()) {
            let token = self.tokens.as_slice()[index].span.range();
            let start = token.start.max(position);
            let end = token.end.min(range.end);
            parts.push((position..start, COMMENT));
            parts.push((start..end, self.color_of(index)));
            position = end;
        }
        parts.push((position..range.end, COMMENT));
        parts.retain(|(part, _)| !part.is_empty());
        parts
    }

    /// Returns the offsets of the bracket that touches `caret` and of its partner. The one before the caret wins.
    pub fn matching_brackets(&self, caret: usize) -> Option<[usize; 2]> {
        let mut touching = self.tokens_in(caret.saturating_sub(1)..caret + 1);
        let pair = touching.find_map(|index| Some([index, self.partner_of(index)?]))?;
        Some(pair.map(|index| self.tokens.as_slice()[index].span.start as usize))
    }

    /// Returns the vectors in `range` that start with three plain numbers.
    pub fn color_literals(&self, range: Range<usize>) -> Vec<ColorLiteral> {
        let mut literals = Vec::new();
        for window in self.tokens.as_slice()[self.tokens_in(range)].windows(8) {
            let [name, open, red, first_comma, green, second_comma, blue, end] = window else {
                continue;
            };
            let has_shape = COLOR_CONSTRUCTORS.contains(&name.text.as_str())
                && open.is("(")
                && first_comma.is(",")
                && second_comma.is(",")
                && (end.is(",") || end.is(")"));
            let numbers = [red, green, blue];
            if has_shape && let [Some(red), Some(green), Some(blue)] = numbers.map(value_of) {
                literals.push(ColorLiteral {
                    ranges: numbers.map(|number| number.span.range()),
                    values: [red, green, blue],
                });
            }
        }
        literals
    }

    /// Returns the indices of the tokens that overlap `range`.
    fn tokens_in(&self, range: Range<usize>) -> Range<usize> {
        let first = self
            .tokens
            .as_slice()
            .partition_point(|token| token.span.end as usize <= range.start);
        let end = self
            .tokens
            .as_slice()
            .partition_point(|token| (token.span.start as usize) < range.end);
        first..end.max(first)
    }

    /// Returns the index of the bracket that pairs with the token at `index`, if that is a bracket.
    fn partner_of(&self, index: usize) -> Option<usize> {
        let token = &self.tokens.as_slice()[index];
        let (open, close) = BRACKETS
            .into_iter()
            .find(|(open, close)| token.is(open) || token.is(close))?;
        let mut depth = 0;
        let balances = |candidate: &usize| {
            let other = &self.tokens.as_slice()[*candidate];
            depth += i32::from(other.is(open)) - i32::from(other.is(close));
            depth == 0
        };
        if token.is(open) {
            (index..self.tokens.as_slice().len()).find(balances)
        } else {
            (0..=index).rev().find(balances)
        }
    }

    /// Returns the colour of the token at `index`, which can depend on its neighbours.
    fn color_of(&self, index: usize) -> Color32 {
        let token = &self.tokens.as_slice()[index];
        let with_previous = &self.tokens.as_slice()[index.saturating_sub(1)..=index];
        if with_previous.iter().any(|token| token.starts_line && token.is("#")) {
            return theme::DIRECTIVE;
        }
        match token.kind {
            TokenKind::Number | TokenKind::Quoted => theme::NUMBER,
            TokenKind::UnterminatedComment => COMMENT,
            TokenKind::Word if KEYWORDS.split_whitespace().any(|word| token.is(word)) => theme::KEYWORD,
            TokenKind::Word if Type::from_name(&token.text, self.tokens.language()).is_some() => theme::TYPE,
            TokenKind::Word if self.tokens.as_slice().get(index + 1).is_some_and(|next| next.is("(")) => {
                theme::FUNCTION
            }
            TokenKind::Word if predeclared::variable(&token.text, self.tokens.language()).is_some() => theme::DIRECTIVE,
            _ => TEXT,
        }
    }
}

/// Returns an upper bound on the columns that a line takes. Only a tab takes more columns than it has bytes.
fn max_columns(line: &str) -> usize {
    line.len() + (TAB_WIDTH - 1) * line.matches('\t').count()
}

fn value_of(token: &Token) -> Option<f64> {
    if token.kind != TokenKind::Number {
        return None;
    }
    token.text.trim_end_matches('f').parse().ok()
}
