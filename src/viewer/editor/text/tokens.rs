//! Keeps the tokens of a text up to date while it is edited, by reading only the lines around each edit again.

use super::Difference;
use crate::syntax::Language;
use crate::syntax::lexer::{Token, TokenKind, tokenize};
use crate::syntax::source::Sources;

pub struct Tokens {
    language: Language,
    /// The text that `list` was read from.
    text: String,
    list: Vec<Token>,
}

impl Tokens {
    /// Returns the tokens of an empty text.
    pub fn new(language: Language) -> Self {
        Self {
            language,
            text: String::new(),
            list: Vec::new(),
        }
    }

    pub fn language(&self) -> Language {
        self.language
    }

    /// Returns the tokens in order. What lies between them is space and comments.
    pub fn as_slice(&self) -> &[Token] {
        &self.list
    }

    /// Makes the tokens those of `new_text`.
    ///
    /// The lexer carries nothing over to a token that starts a line. So reading can begin at the last such token before
    /// the edit, and can end at the first one after the edit if that still starts a line. It does not if the edit has
    /// opened a block comment, and then the rest of the text is read too.
    pub fn update(&mut self, new_text: &str) {
        let Difference { replaced, inserted } = Difference::between(&self.text, new_text);
        let index_at = |offset: usize| self.list.partition_point(|token| (token.span.start as usize) < offset);
        let first = self.list[..index_at(replaced.start)]
            .iter()
            .rposition(|token| token.starts_line);
        let start = first.map_or(0, |index| self.list[index].span.start as usize);
        let first = first.unwrap_or(0);
        let growth = inserted.len() as i32 - replaced.len() as i32;

        let first_unchanged = (index_at(replaced.end)..self.list.len()).find(|&index| self.list[index].starts_line);
        self.text.replace_range(replaced, inserted);
        if let Some(first_unchanged) = first_unchanged {
            shift(&mut self.list[first_unchanged..], growth);
            let landmark = self.list[first_unchanged].span;
            let mut read = self.read(start, landmark.end as usize);
            let is_landmark = |token: &mut Token| {
                token.span == landmark && token.starts_line && token.kind != TokenKind::UnterminatedComment
            };
            if read.pop_if(is_landmark).is_some() {
                self.list.splice(first..first_unchanged, read);
                return;
            }
        }
        let read = self.read(start, self.text.len());
        self.list.splice(first.., read);
    }

    /// Returns the tokens between two offsets of the text.
    fn read(&self, start: usize, end: usize) -> Vec<Token> {
        let file = Sources::default().generated_file();
        let mut tokens = tokenize(&self.text[start..end], self.language, file);
        shift(&mut tokens, start as i32);
        tokens
    }
}

/// Moves each token by `distance` bytes.
fn shift(tokens: &mut [Token], distance: i32) {
    for token in tokens {
        token.span.start = token.span.start.wrapping_add_signed(distance);
        token.span.end = token.span.end.wrapping_add_signed(distance);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::viewer::editor::text::{Buffer, EditKind};

    const CODE: &str = r#"(/\*|\*/|//|\n|\n|\n|\\|#|"|'| |ab|1\.|雾|=){0,16}"#;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(3000))]
        #[test]
        fn updated_tokens_equal_those_of_the_whole_text(
            edits in prop::collection::vec((0..60_usize, 0..6_usize, CODE), 1..6),
            is_wgsl: bool,
        ) {
            let language = if is_wgsl { Language::Wgsl } else { Language::Glsl };
            let mut buffer = Buffer::new(String::new());
            let mut tokens = Tokens::new(language);
            for (start, length, inserted) in edits {
                let text = buffer.text();
                let range = text.floor_char_boundary(start)..text.floor_char_boundary(start + length);
                buffer.replace(range, &inserted, EditKind::Other);
                tokens.update(buffer.text());
                let describe = |tokens: &[Token]| -> Vec<_> {
                    tokens.iter().map(|token| (token.span, token.kind, token.starts_line)).collect()
                };
                prop_assert_eq!(describe(tokens.as_slice()), describe(&tokens.read(0, buffer.text().len())));
            }
        }
    }
}
