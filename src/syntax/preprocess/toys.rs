//! The preprocessor features of compute.toys that differ from C's: its own directives, and string literals.

use super::Preprocessor;
use crate::diagnostic::Result;
use crate::syntax::lexer::{Token, TokenKind, tokenize_generated};

/// The number of characters to which compute.toys pads every string.
pub const STRING_LENGTH: usize = 20;

impl Preprocessor<'_> {
    /// Executes the directive `name` if this is a compute.toys shader and that site has its own rule for the directive.
    /// Returns whether it did. As on that site, these directives take effect in inactive `#if` branches too.
    pub(super) fn execute_compute_toys_directive(&mut self, name: &Token, arguments: &[Token]) -> Result<bool> {
        let Some(evaluate) = self.compute_toys else {
            return Ok(false);
        };
        match name.text.as_str() {
            "define" => {
                // A compute.toys macro has no parameters, and its body is expanded where the macro is defined.
                let macro_name = self.expect_macro_name(name, arguments)?;
                let mut body = self.expand_tokens(&arguments[1..])?;
                // The space keeps a leading `(` from being read as a parameter list.
                if let Some(first) = body.first_mut() {
                    first.after_space = true;
                }
                self.define_compute_toys_macro(name, macro_name, body)?;
            }
            "calcdefine" => {
                let macro_name = self.expect_macro_name(name, arguments)?;
                let expression = self.expand_tokens(&arguments[1..])?;
                self.require_constant_parameters(&expression);
                let value = evaluate(&expression)
                    .map_err(|cause| self.error(name, format!("cannot evaluate this expression: {cause}")))?;
                self.macros.remove(&macro_name.text);
                let body = tokenize_generated(&value, self.language, macro_name.span);
                self.define_compute_toys_macro(name, macro_name, body)?;
            }
            "storage" => self.collect_expanded_directive(name, arguments)?,
            "workgroup_count" | "dispatch_count" | "dispatch_once" => {
                self.collect_dispatch_directive(name, arguments)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Defines the macro `name` with `body` for a compute.toys `#define` or `#calcdefine`, and records the definition.
    fn define_compute_toys_macro(&mut self, directive: &Token, name: &Token, body: Vec<Token>) -> Result<()> {
        self.output.record.macro_definitions.push(name.clone());
        self.define(directive, &[vec![name.clone()], body].concat())
    }

    /// Adds a compute.toys directive such as `#workgroup_count main 8 8 1` to the output, with its macros expanded.
    ///
    /// compute.toys splits the `arguments` at spaces and reads only the start of each word, so `8*2` means 8. One token
    /// is therefore kept for each word. A macro that is a whole word may expand to several words.
    fn collect_dispatch_directive(&mut self, name: &Token, arguments: &[Token]) -> Result<()> {
        let mut line = vec![name.clone()];
        for word in arguments.chunk_by(|_, next| !next.after_space) {
            let expanded = self.expand_tokens(word)?;
            self.require_constant_parameters(&expanded);
            for expanded_word in expanded.chunk_by(|_, next| !next.after_space || word.len() > 1) {
                line.push(expanded_word[0].clone());
            }
        }
        self.output.directives.push(line);
        Ok(())
    }

    /// In a compute.toys shader that declares `struct String`, as `#include <string>` does, replaces each string
    /// literal with a `String(length, array(...))` of its character codes. Other code is returned unchanged.
    pub(super) fn lower_string_literals(&self, tokens: Vec<Token>) -> Result<Vec<Token>> {
        let declares_string = |pair: &[Token]| pair[0].is("struct") && pair[1].is("String");
        if self.compute_toys.is_none() || !tokens.windows(2).any(declares_string) {
            return Ok(tokens);
        }
        let mut lowered = Vec::with_capacity(tokens.len());
        for token in tokens {
            if token.kind == TokenKind::Quoted
                && let Ok(text) = serde_json::from_str::<String>(&token.text)
            {
                lowered.extend(self.string_constructor(&text, &token)?);
            } else {
                lowered.push(token);
            }
        }
        Ok(lowered)
    }

    /// Returns the WGSL tokens that construct a compute.toys `String` containing `text`, padded with zeros. `literal`
    /// is the token that they replace. Fails if the text is longer than [`STRING_LENGTH`].
    fn string_constructor(&self, text: &str, literal: &Token) -> Result<Vec<Token>> {
        let mut codes: Vec<u16> = text.encode_utf16().collect();
        let length = codes.len();
        if length > STRING_LENGTH {
            return Err(self.error(literal, format!("a string has at most {STRING_LENGTH} characters")));
        }
        codes.resize(STRING_LENGTH, 0);
        let codes: Vec<_> = codes.iter().map(u16::to_string).collect();
        let code = format!("String({length}, array<u32, {STRING_LENGTH}>({}))", codes.join(", "));
        Ok(tokenize_generated(&code, self.language, literal.span))
    }
}
