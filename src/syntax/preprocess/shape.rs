//! Checks the shape of preprocessed code: its characters, its brackets, and the limits on its size and depth.

use crate::limits;
use crate::syntax::lexer::{Token, TokenKind};

type Fault<'a> = (&'a Token, String);

/// Refuses what neither compiler could read, or not in good time.
pub fn check(tokens: &[Token]) -> Result<(), Fault<'_>> {
    if let Some(stray) = tokens
        .iter()
        .find(|token| matches!(token.kind, TokenKind::InvalidCharacter | TokenKind::Quoted))
    {
        return Err((stray, describe_stray(stray.text.chars().next().unwrap_or_default())));
    }
    check_brackets(tokens)?;
    check_chains(tokens)?;
    match tokens.get(limits::CODE_TOKENS) {
        Some(extra) => Err((
            extra,
            format!(
                "here the pass goes past the code size limit of {} tokens",
                limits::CODE_TOKENS
            ),
        )),
        None => Ok(()),
    }
}

/// Compilers recurse once for each link of `a + b + c` or of `else if`.
fn check_chains(tokens: &[Token]) -> Result<(), Fault<'_>> {
    let (mut operators, mut branches, mut outer_branches) = (0, 0, Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        match token.text.as_str() {
            ";" | "," => operators = 0,
            "{" => outer_branches.push(branches),
            "}" => branches = outer_branches.pop().unwrap_or(0),
            "if" => {
                branches = if at > 0 && tokens[at - 1].is("else") {
                    branches + 1
                } else {
                    0
                }
            }
            "(" | ")" | "]" => {}
            _ => operators += usize::from(token.kind == TokenKind::Punctuation),
        }
        if operators > limits::OPERATORS {
            return Err((
                token,
                format!(
                    "this passes the expression length limit of {} operators",
                    limits::OPERATORS
                ),
            ));
        } else if branches > limits::ELSE_IF_BRANCHES {
            return Err((
                token,
                format!(
                    "this `else if` passes the limit of {} branches",
                    limits::ELSE_IF_BRANCHES
                ),
            ));
        }
    }
    Ok(())
}

/// Compilers report a bracket with no partner far from the cause.
fn check_brackets(tokens: &[Token]) -> Result<(), Fault<'_>> {
    let mut open: Vec<&Token> = Vec::new();
    for token in tokens {
        let opener = match token.text.as_str() {
            "#" | "##" => return Err((token, "a directive must stand at the start of its line".into())),
            "(" | "[" | "{" if open.len() == limits::NESTING => {
                return Err((token, format!("brackets nest past the limit of {}", limits::NESTING)));
            }
            "(" | "[" | "{" => {
                open.push(token);
                continue;
            }
            ")" => "(",
            "]" => "[",
            "}" => "{",
            _ => continue,
        };
        match open.pop() {
            Some(last) if last.is(opener) => {}
            Some(last) if !last.is("{") => return Err((last, format!("this `{}` is never closed", last.text))),
            _ => return Err((token, format!("this `{}` has no `{opener}` before it", token.text))),
        }
    }
    open.pop().map_or(Ok(()), |last| {
        Err((last, format!("this `{}` is never closed", last.text)))
    })
}

fn describe_stray(character: char) -> String {
    let code = u32::from(character);
    let plain = match character {
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(code - 0xfee0).map(|plain| ("full-width", plain)),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some(("typographic", '-')),
        '×' | '∗' => Some(("typographic", '*')),
        '\u{37e}' => Some(("Greek look-alike of", ';')),
        _ => None,
    };
    match plain {
        Some((style, plain)) => format!("`{character}` (U+{code:04X}) is a {style} `{plain}`; type a plain `{plain}`"),
        None => format!("the character `{character}` (U+{code:04X}) cannot stand outside a comment"),
    }
}
