//! Searches a file's raw tokens, so that a format can be detected without preprocessing or parsing.

use crate::syntax::lexer::Token;

/// Whether `tokens` contain consecutive tokens whose texts are `words`.
pub fn contains_sequence(tokens: &[Token], words: &[&str]) -> bool {
    tokens
        .windows(words.len())
        .any(|window| window.iter().zip(words).all(|(token, word)| token.is(word)))
}
