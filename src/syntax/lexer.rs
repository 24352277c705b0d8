//! Splits GLSL or WGSL text into tokens.
//!
//! The lexer never fails. Invalid text becomes a token too, and is reported later only if no `#if` has disabled it.

use smol_str::SmolStr;

use super::Language;
use super::source::{FileId, SourceSpan};

/// The operators of more than one character. The longest come first, so that the first match is the right one.
const OPERATORS: [&str; 23] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", "##", "->",
];
const PUNCTUATION: &str = "+-*/%<>=!&|^~?:;,.()[]{}#";
/// A backslash followed by each kind of line break.
const LINE_CONTINUATIONS: [&str; 3] = ["\\\r\n", "\\\n", "\\\r"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Word,
    Number,
    Punctuation,
    /// `"text"` or, in a directive, `'text'`, including the quotes. Only directives accept these tokens.
    Quoted,
    /// A character that is not part of the language.
    InvalidCharacter,
    /// A `/*` with no matching `*/`.
    UnterminatedComment,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub text: SmolStr,
    pub kind: TokenKind,
    /// Where the token is written. For a token from a macro's body, this is inside the `#define`.
    pub span: SourceSpan,
    /// If the token comes from a macro's body, where the outermost macro was invoked.
    pub expanded_at: Option<SourceSpan>,
    /// Whether whitespace or a comment comes directly before the token.
    pub after_space: bool,
    /// Whether the token is the first on its line.
    pub starts_line: bool,
    /// Whether halfshade wrote the token and not the user. Generated names are never renamed.
    pub generated: bool,
    /// If the token is part of the value of a shader parameter, the index of that parameter.
    pub parameter: Option<u16>,
}

impl Token {
    /// Whether the token's text is exactly `text`.
    #[inline]
    pub fn is(&self, text: &str) -> bool {
        self.text.as_str() == text
    }

    /// Whether the token is an identifier or a keyword.
    pub fn is_word(&self) -> bool {
        self.kind == TokenKind::Word
    }

    /// Returns where the token enters the code: the macro invocation that produced it, or else its own span.
    pub fn call_site(&self) -> SourceSpan {
        self.expanded_at.unwrap_or(self.span)
    }
}

/// Tokenizes code that halfshade generated. Every token gets `span`, so errors in the code are reported there.
pub fn tokenize_generated(text: &str, language: Language, span: SourceSpan) -> Vec<Token> {
    let mut tokens = tokenize(text, language, span.file);
    for token in &mut tokens {
        token.span = span;
        token.generated = true;
    }
    tokens
}

/// Splits `text`, which is the content of `file`, into tokens. Whitespace and complete comments are dropped.
pub fn tokenize(text: &str, language: Language, file: FileId) -> Vec<Token> {
    let mut cursor = Cursor {
        text,
        offset: 0,
        in_directive: false,
        language,
    };
    let mut tokens = Vec::new();
    let mut after_space = true;
    let mut starts_line = true;
    let mut token_text = String::new();

    while let Some(first) = cursor.peek() {
        let start = cursor.offset;
        token_text.clear();
        // `kind` is None for whitespace and comments.
        let kind = if is_line_break(first) {
            cursor.next();
            cursor.in_directive = false;
            starts_line = true;
            None
        } else if is_space(first) {
            cursor.next();
            None
        } else if first == '/' && cursor.eat("//") {
            while cursor.next_if(|c| !is_line_break(c)).is_some() {}
            None
        } else if first == '/' && cursor.eat("/*") {
            if cursor.skip_block_comment() {
                None
            } else {
                Some(TokenKind::UnterminatedComment)
            }
        } else {
            cursor.in_directive |= starts_line && first == '#';
            Some(cursor.read_token(first, &mut token_text))
        };

        if let Some(kind) = kind {
            tokens.push(Token {
                text: SmolStr::new(&token_text),
                kind,
                span: SourceSpan {
                    file,
                    start: start as u32,
                    end: cursor.offset as u32,
                },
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

fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

/// Whether the lexer skips `character` as whitespace. That includes no-break and zero-width spaces, which come with
/// code that is copied from web pages, and the Ctrl+Z with which some editors end a file.
fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\x1a')
}

/// A reading position in source text, which skips line continuations. The lexer looks ahead by copying it.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    text: &'a str,
    /// The byte offset of the next character.
    offset: usize,
    /// Whether the current line is a preprocessor directive.
    in_directive: bool,
    language: Language,
}

impl Cursor<'_> {
    /// Returns the next character without consuming it. Line continuations before it are skipped.
    #[inline]
    fn peek(&mut self) -> Option<char> {
        match self.text.as_bytes().get(self.offset) {
            Some(&byte) if byte.is_ascii() && byte != b'\\' => Some(byte.into()),
            _ => self.peek_past_continuations(),
        }
    }

    /// The slow path of [`Self::peek`]: skips any line continuations (a backslash before a line break or the end of the
    /// text), and returns the next character.
    #[cold]
    fn peek_past_continuations(&mut self) -> Option<char> {
        // WGSL has no line continuations, but our directives have them in both languages.
        let allows_continuations = self.language == Language::Glsl || self.in_directive;
        while allows_continuations && self.text[self.offset..].starts_with('\\') {
            let rest = &self.text[self.offset..];
            match LINE_CONTINUATIONS.into_iter().find(|&prefix| rest.starts_with(prefix)) {
                Some(continuation) => self.offset += continuation.len(),
                None if rest.len() == 1 => self.offset += 1,
                None => break,
            }
        }
        self.text[self.offset..].chars().next()
    }

    /// Consumes and returns the next character if it satisfies `predicate`.
    fn next_if(&mut self, predicate: impl FnOnce(char) -> bool) -> Option<char> {
        let mut lookahead = *self;
        let character = lookahead.peek()?;
        if !predicate(character) {
            return None;
        }
        self.offset = lookahead.offset + character.len_utf8();
        Some(character)
    }

    /// Consumes and returns the next character.
    fn next(&mut self) -> Option<char> {
        self.next_if(|_| true)
    }

    /// Consumes `text` if it comes next, and returns whether it did.
    fn eat(&mut self, text: &str) -> bool {
        let mut lookahead = *self;
        let found = text.chars().all(|character| lookahead.next() == Some(character));
        if found {
            *self = lookahead;
        }
        found
    }

    /// Skips the rest of a block comment whose `/*` has been consumed. Returns false if the comment never ends.
    /// WGSL's comments nest, and GLSL's do not.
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

    /// Consumes the token whose first character is `first`, appends its text to `output`, and returns its kind.
    fn read_token(&mut self, first: char, output: &mut String) -> TokenKind {
        let is_wgsl = self.language == Language::Wgsl;
        let is_word_character = |c: char| c == '_' || c.is_ascii_alphanumeric() || (is_wgsl && c.is_alphanumeric());
        let mut after_first = *self;
        after_first.next();

        if first.is_ascii_digit() || (first == '.' && after_first.peek().is_some_and(|c| c.is_ascii_digit())) {
            self.read_number(output);
            return TokenKind::Number;
        }
        if is_word_character(first) {
            while let Some(character) = self.next_if(is_word_character) {
                output.push(character);
            }
            return TokenKind::Word;
        }
        let is_quote = first == '"' || (first == '\'' && self.in_directive);
        if is_quote && self.read_quoted(first, output) {
            return TokenKind::Quoted;
        }
        for operator in OPERATORS {
            if operator.starts_with(first) && (is_wgsl || operator != "->") && self.eat(operator) {
                output.push_str(operator);
                return TokenKind::Punctuation;
            }
        }

        *self = after_first;
        output.push(first);
        if PUNCTUATION.contains(first) || (is_wgsl && first == '@') {
            TokenKind::Punctuation
        } else {
            TokenKind::InvalidCharacter
        }
    }

    /// Consumes a numeric literal with any exponent and suffix, and appends it to `output`. It is not validated.
    fn read_number(&mut self, output: &mut String) {
        loop {
            let is_hexadecimal = output.starts_with("0x") || output.starts_with("0X");
            let exponent_letters = if is_hexadecimal { ['p', 'P'] } else { ['e', 'E'] };
            let allows_sign = output.ends_with(exponent_letters);
            let continues_number =
                |c: char| c.is_ascii_alphanumeric() || "._".contains(c) || (allows_sign && "+-".contains(c));
            match self.next_if(continues_number) {
                Some(character) => output.push(character),
                None => return,
            }
        }
    }

    /// Consumes the quoted string that starts at the cursor, and appends it to `output` with its quotes.
    /// Returns false, and consumes nothing, if the line has no closing `quote`.
    fn read_quoted(&mut self, quote: char, output: &mut String) -> bool {
        let content_start = self.offset + 1;
        let mut is_escaped = false;
        for (index, character) in self.text[content_start..].char_indices() {
            if is_line_break(character) {
                break;
            }
            if character == quote && !is_escaped {
                let end = content_start + index + 1;
                output.push_str(&self.text[self.offset..end]);
                self.offset = end;
                return true;
            }
            // A string in a directive is a path, in which a backslash is a separator and not an escape.
            is_escaped = character == '\\' && !is_escaped && !self.in_directive;
        }
        false
    }
}
