//! What the preprocessor of compute.toys does besides C's.

use super::Preprocessor;
use crate::diagnostic::Result;
use crate::syntax::lexer::{Token, TokenKind, tokenize_generated};

/// The characters that every string is filled up to.
pub const STRING_LENGTH: usize = 20;

/// Gives the number that an expression comes to, or a name that stands for it.
pub type Calculator<'a> = &'a dyn Fn(&[Token]) -> Result<String, String>;

impl Preprocessor<'_> {
    /// Returns whether the directive is one of that site's. They act in dead branches too.
    pub(super) fn toy_directive(&mut self, name: &Token, rest: &[Token]) -> Result<bool> {
        let Some(calculate) = self.toys else { return Ok(false) };
        match name.text.as_str() {
            "define" => {
                // A macro has no arguments, and its body is expanded where it is defined.
                let defined = self.macro_name(name, rest)?.clone();
                let mut body = self.expand_tokens(rest[1..].iter().cloned(), false)?;
                body.iter_mut().take(1).for_each(|first| first.after_space = true);
                self.define_toy_macro(name, defined, body)?;
            }
            "calcdefine" => {
                let defined = self.macro_name(name, rest)?.clone();
                let expression = self.expand_tokens(rest[1..].iter().cloned(), false)?;
                self.fix_parameters(&expression);
                let value = calculate(&expression)
                    .map_err(|cause| self.error(name, format!("cannot work this out: {cause}")))?;
                self.macros.remove(&defined.text);
                let body = tokenize_generated(&value, self.language, defined.span);
                self.define_toy_macro(name, defined, body)?;
            }
            "storage" => self.pass_on_expanded(name, rest)?,
            "workgroup_count" | "dispatch_count" | "dispatch_once" => {
                // Only the start of each word counts.
                let mut line = vec![name.clone()];
                for word in rest.chunk_by(|_, next| !next.after_space) {
                    let expanded = self.expand_tokens(word.iter().cloned(), false)?;
                    self.fix_parameters(&expanded);
                    line.extend(
                        expanded
                            .chunk_by(|_, next| !next.after_space || word.len() > 1)
                            .map(|one| one[0].clone()),
                    );
                }
                self.output.directives.push(line);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn define_toy_macro(&mut self, directive: &Token, name: Token, body: Vec<Token>) -> Result<()> {
        self.output.record.macro_definitions.push(name.clone());
        self.define(directive, &[vec![name], body].concat())
    }

    /// Once `<string>` is included, quoted text is a length and its characters' codes.
    pub(super) fn spell_strings(&self, tokens: Vec<Token>) -> Result<Vec<Token>> {
        if self.toys.is_none() || !tokens.windows(2).any(|two| two[0].is("struct") && two[1].is("String")) {
            return Ok(tokens);
        }
        let mut spelt = Vec::with_capacity(tokens.len());
        for token in tokens {
            let text = (token.kind == TokenKind::Quoted)
                .then(|| serde_json::from_str::<String>(&token.text).ok())
                .flatten();
            let Some(mut codes) = text.map(|text| text.encode_utf16().collect::<Vec<_>>()) else {
                spelt.push(token);
                continue;
            };
            let length = codes.len();
            if length > STRING_LENGTH {
                return Err(self.error(&token, format!("a string has at most {STRING_LENGTH} characters")));
            }
            codes.resize(STRING_LENGTH, 0);
            let codes: Vec<_> = codes.iter().map(u16::to_string).collect();
            let code = format!("String({length}, array<u32, {STRING_LENGTH}>({}))", codes.join(", "));
            spelt.extend(tokenize_generated(&code, self.language, token.span));
        }
        Ok(spelt)
    }
}
