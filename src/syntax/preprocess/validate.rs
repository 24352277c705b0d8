//! Checks preprocessed code before a compiler sees it: its characters, its brackets, and the limits on its size and
//! depth.

use crate::diagnostic::Result;
use crate::limits;
use crate::syntax::lexer::{Token, TokenKind};
use crate::syntax::source::Sources;

/// The distance from an ASCII character to its full-width form, which Chinese and Japanese input methods type.
const FULL_WIDTH_OFFSET: u32 = 0xfee0;

/// Rejects preprocessed `tokens` that neither compiler could parse, or that would take them too long: invalid
/// characters, unbalanced brackets, and code beyond the size limits. `sources` is used to locate the error.
pub fn validate_tokens(tokens: &[Token], sources: &Sources) -> Result<()> {
    let invalid = tokens
        .iter()
        .find(|token| matches!(token.kind, TokenKind::InvalidCharacter | TokenKind::Quoted));
    if let Some(token) = invalid {
        let character = token.text.chars().next().unwrap_or_default();
        return Err(sources.error(token.span, invalid_character_message(character)));
    }
    check_brackets(tokens, sources)?;
    check_chain_lengths(tokens, sources)?;
    if let Some(first_excess) = tokens.get(limits::CODE_TOKENS) {
        let limit = limits::CODE_TOKENS;
        let message = format!("this pass exceeds the code size limit of {limit} tokens");
        return Err(sources.error(first_excess.span, message));
    }
    Ok(())
}

/// Rejects an expression with too many operators, and an `else if` chain with too many branches. The compilers recurse
/// once for each operator or branch, so a longer chain could overflow their stack.
fn check_chain_lengths(tokens: &[Token], sources: &Sources) -> Result<()> {
    let mut operator_count = 0;
    let mut else_if_count = 0;
    // The length of the current chain in each enclosing block.
    let mut outer_else_if_counts = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match token.text.as_str() {
            ";" | "," => operator_count = 0,
            "{" => outer_else_if_counts.push(else_if_count),
            "}" => else_if_count = outer_else_if_counts.pop().unwrap_or(0),
            "if" if at > 0 && tokens[at - 1].is("else") => else_if_count += 1,
            "if" => else_if_count = 0,
            "(" | ")" | "]" => {}
            _ if token.kind == TokenKind::Punctuation => operator_count += 1,
            _ => {}
        }
        if operator_count > limits::OPERATORS {
            let limit = limits::OPERATORS;
            let message = format!("this exceeds the expression length limit of {limit} operators");
            return Err(sources.error(token.span, message));
        }
        if else_if_count > limits::ELSE_IF_BRANCHES {
            let limit = limits::ELSE_IF_BRANCHES;
            let message = format!("this `else if` exceeds the limit of {limit} branches");
            return Err(sources.error(token.span, message));
        }
    }
    Ok(())
}

/// Rejects unbalanced or too deeply nested brackets, and a `#` in the middle of a line. The compilers would report an
/// unbalanced bracket far from its cause.
fn check_brackets(tokens: &[Token], sources: &Sources) -> Result<()> {
    let unclosed_error = |opener: &Token| sources.error(opener.span, format!("this `{}` is never closed", opener.text));
    let mut open_brackets: Vec<&Token> = Vec::new();
    for token in tokens {
        let expected_opener = match token.text.as_str() {
            "#" | "##" => return Err(sources.error(token.span, "a directive must be at the start of its line")),
            "(" | "[" | "{" if open_brackets.len() == limits::NESTING => {
                let message = format!("brackets nest past the limit of {}", limits::NESTING);
                return Err(sources.error(token.span, message));
            }
            "(" | "[" | "{" => {
                open_brackets.push(token);
                continue;
            }
            ")" => "(",
            "]" => "[",
            "}" => "{",
            _ => continue,
        };
        match open_brackets.pop() {
            Some(opener) if opener.is(expected_opener) => {}
            Some(opener) if !opener.is("{") => return Err(unclosed_error(opener)),
            _ => {
                let message = format!("this `{}` has no `{expected_opener}` before it", token.text);
                return Err(sources.error(token.span, message));
            }
        }
    }
    match open_brackets.pop() {
        Some(opener) => Err(unclosed_error(opener)),
        None => Ok(()),
    }
}

/// Returns the error message for a `character` that is not allowed in code. If it looks like an ASCII character, as a
/// full-width semicolon does, the message says which character to type instead.
fn invalid_character_message(character: char) -> String {
    let code = u32::from(character);
    let look_alike = match character {
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(code - FULL_WIDTH_OFFSET).map(|ascii| ("full-width", ascii)),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some(("typographic", '-')),
        '×' | '∗' => Some(("typographic", '*')),
        '\u{37e}' => Some(("Greek look-alike of", ';')),
        _ => None,
    };
    match look_alike {
        Some((style, ascii)) => format!("`{character}` (U+{code:04X}) is a {style} `{ascii}`; type a plain `{ascii}`"),
        None => format!("the character `{character}` (U+{code:04X}) is not allowed outside a comment"),
    }
}
