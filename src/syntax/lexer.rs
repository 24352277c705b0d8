//! Cuts GLSL or WGSL into tokens. It never fails: what it cannot read is a token too, and only a fault if live.

use smol_str::SmolStr;

use super::Language;
use super::source::{FileId, SourceSpan};

/// Longest first, so that the first match is the right one.
const OPERATORS: [&str; 23] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", "##", "->",
];
const PUNCTUATION: &str = "+-*/%<>=!&|^~?:;,.()[]{}#";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Number,
    Punctuation,
    /// `"text"` or, in a directive, `'text'`, quotes included. Only directives take these.
    Quoted,
    /// A character that the language has no use for.
    InvalidCharacter,
    /// A `/*` with no end.
    UnterminatedComment,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub text: SmolStr,
    pub kind: TokenKind,
    /// Where the text was written: for a macro's body, in its definition.
    pub span: SourceSpan,
    /// Where the outermost macro that gave this token was used.
    pub expanded_at: Option<SourceSpan>,
    pub after_space: bool,
    pub starts_line: bool,
    /// Written by halfshade and not by the user, so its name is taken as it is.
    pub generated: bool,
    /// The number of the parameter whose value it is part of.
    pub parameter: Option<u16>,
}

impl Token {
    #[inline]
    pub fn is(&self, text: &str) -> bool {
        self.text.as_str() == text
    }

    pub fn is_word(&self) -> bool {
        self.kind == TokenKind::Word
    }
}

/// Tokens of halfshade's own making. Errors in them are shown at `place`.
pub fn tokenize_generated(text: &str, language: Language, place: SourceSpan) -> Vec<Token> {
    let mut tokens = tokenize(text, language, place.file);
    for token in &mut tokens {
        (token.span, token.generated) = (place, true);
    }
    tokens
}

pub fn tokenize(text: &str, language: Language, file: FileId) -> Vec<Token> {
    let mut cursor = Cursor {
        text,
        at: 0,
        in_directive: false,
        language,
    };
    let mut tokens = Vec::new();
    let (mut after_space, mut starts_line) = (true, true);
    let mut spelling = String::new();
    while let Some(first) = cursor.peek() {
        let start = cursor.at;
        spelling.clear();
        let kind = if matches!(first, '\n' | '\r') {
            cursor.next();
            cursor.in_directive = false;
            starts_line = true;
            None
        } else if is_space(first) {
            cursor.next();
            None
        } else if first == '/' && cursor.eat("//") {
            while cursor.next_if(|c| !matches!(c, '\n' | '\r')).is_some() {}
            None
        } else if first == '/' && cursor.eat("/*") {
            (!cursor.skip_block_comment()).then_some(TokenKind::UnterminatedComment)
        } else {
            cursor.in_directive |= starts_line && first == '#';
            Some(cursor.token(first, &mut spelling))
        };
        if let Some(kind) = kind {
            let place = SourceSpan {
                file,
                start: start as u32,
                end: cursor.at as u32,
            };
            let text = SmolStr::new(&spelling);
            tokens.push(Token {
                text,
                kind,
                span: place,
                expanded_at: None,
                after_space,
                starts_line,
                generated: false,
                parameter: None,
            });
            starts_line = false;
        }
        after_space = kind.is_none();
    }
    tokens
}

/// Web pages put no-break and zero-width spaces into listings, and some editors end a file with Ctrl+Z.
fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\x1a')
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    text: &'a str,
    at: usize,
    in_directive: bool,
    language: Language,
}

impl Cursor<'_> {
    #[inline]
    fn peek(&mut self) -> Option<char> {
        match self.text.as_bytes().get(self.at) {
            Some(&byte) if byte.is_ascii() && byte != b'\\' => Some(byte.into()),
            _ => self.peek_past_splices(),
        }
    }

    #[cold]
    fn peek_past_splices(&mut self) -> Option<char> {
        // WGSL has no line continuation, but our directives have it in both languages.
        let splices = self.language == Language::Glsl || self.in_directive;
        while splices && self.text[self.at..].starts_with('\\') {
            match ["\\\r\n", "\\\n", "\\\r"]
                .iter()
                .find(|splice| self.text[self.at..].starts_with(**splice))
            {
                Some(splice) => self.at += splice.len(),
                None if self.at + 1 == self.text.len() => self.at += 1,
                None => break,
            }
        }
        self.text[self.at..].chars().next()
    }

    fn next_if(&mut self, wanted: impl FnOnce(char) -> bool) -> Option<char> {
        let mut ahead = *self;
        let character = ahead.peek().filter(|&character| wanted(character))?;
        self.at = ahead.at + character.len_utf8();
        Some(character)
    }

    fn next(&mut self) -> Option<char> {
        self.next_if(|_| true)
    }

    fn eat(&mut self, text: &str) -> bool {
        let mut ahead = *self;
        let found = text.chars().all(|character| ahead.next() == Some(character));
        if found {
            *self = ahead;
        }
        found
    }

    /// Returns whether the comment ends. WGSL's comments nest, and GLSL's do not.
    fn skip_block_comment(&mut self) -> bool {
        let mut depth = 1;
        while depth > 0 {
            if self.eat("*/") {
                depth -= 1;
            } else if self.language == Language::Wgsl && self.eat("/*") {
                depth += 1;
            } else if self.next().is_none() {
                return false;
            }
        }
        true
    }

    fn token(&mut self, first: char, spelling: &mut String) -> TokenKind {
        let wgsl = self.language == Language::Wgsl;
        let in_word = |c: char| c == '_' || c.is_ascii_alphanumeric() || (wgsl && c.is_alphanumeric());
        let mut ahead = *self;
        ahead.next();
        if first.is_ascii_digit() || (first == '.' && ahead.peek().is_some_and(|c| c.is_ascii_digit())) {
            self.number(spelling);
            TokenKind::Number
        } else if in_word(first) {
            spelling.extend(std::iter::from_fn(|| self.next_if(in_word)));
            TokenKind::Word
        } else if (first == '"' || first == '\'' && self.in_directive) && self.quoted(first, spelling) {
            TokenKind::Quoted
        } else if let Some(operator) = OPERATORS
            .iter()
            .find(|op| op.starts_with(first) && (wgsl || **op != "->") && self.eat(op))
        {
            spelling.push_str(operator);
            TokenKind::Punctuation
        } else {
            *self = ahead;
            spelling.push(first);
            if PUNCTUATION.contains(first) || (wgsl && first == '@') {
                TokenKind::Punctuation
            } else {
                TokenKind::InvalidCharacter
            }
        }
    }

    fn number(&mut self, spelling: &mut String) {
        loop {
            let hexadecimal = spelling.starts_with("0x") || spelling.starts_with("0X");
            let in_exponent = spelling.ends_with(if hexadecimal { ['p', 'P'] } else { ['e', 'E'] });
            let belongs = |c: char| c.is_ascii_alphanumeric() || "._".contains(c) || (in_exponent && "+-".contains(c));
            match self.next_if(belongs) {
                Some(character) => spelling.push(character),
                None => return,
            }
        }
    }

    fn quoted(&mut self, quote: char, spelling: &mut String) -> bool {
        let rest = &self.text[self.at + 1..];
        // In a directive it is a path, which may have backslashes of its own.
        let mut is_escaped = false;
        let is_end = |character| {
            let was_escaped = std::mem::replace(&mut is_escaped, false);
            is_escaped = character == '\\' && !was_escaped && !self.in_directive;
            matches!(character, '\n' | '\r') || character == quote && !was_escaped
        };
        let Some(length) = rest.find(is_end).filter(|&end| rest[end..].starts_with(quote)) else {
            return false;
        };
        spelling.push_str(&self.text[self.at..self.at + length + 2]);
        self.at += length + 2;
        true
    }
}
