//! The state and the editing operations that all the steps of a dialect's conversion share.

use std::collections::BTreeMap;

use super::dialect::Dialect;
use crate::diagnostic::Result;
use crate::formats::LoadContext;
use crate::formats::directives::Directives;
use crate::formats::parameters::ParameterCollector;
use crate::limits;
use crate::project::{Channel, Input, Pass, Sampling};
use crate::syntax::Code;
use crate::syntax::files::Files;
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::source::SourceSpan;
use crate::syntax::tree::NameRole;

/// A pass that is being converted from its dialect into Shadertoy's form.
pub(super) struct Adapter<'a> {
    pub files: &'a mut Files,
    pub parameters: &'a mut ParameterCollector,
    pub pass: &'a mut Pass,
    pub directives: &'a mut Directives,
    pub dialect: Dialect,
    /// For each channel, whether one of the file's samplers is assigned to it, with or without a media file.
    pub reserved_channels: [bool; limits::CHANNELS],
    /// Whether the shader runs as a filter, whose input images will later be put on the channels that are still empty.
    pub has_filter_inputs: bool,
}

impl<'a> Adapter<'a> {
    pub fn new(
        loading: &'a mut LoadContext,
        pass: &'a mut Pass,
        directives: &'a mut Directives,
        dialect: Dialect,
    ) -> Self {
        Self {
            has_filter_inputs: loading.input_count > 0,
            files: &mut loading.files,
            parameters: &mut loading.parameters,
            pass,
            directives,
            dialect,
            reserved_channels: [false; limits::CHANNELS],
        }
    }

    /// Returns the source location where the pass's code first declares or uses the global `name`.
    pub fn first_occurrence(&self, name: &str) -> Option<SourceSpan> {
        let code = &self.pass.code;
        code.global_names()
            .map(|(at, _)| &code[at])
            .find(|token| token.is(name))
            .map(|token| token.span)
    }

    /// Tokenizes generated code in the language of the pass. Errors in that code are reported at `span`.
    pub fn tokenize(&self, text: &str, span: SourceSpan) -> Vec<Token> {
        tokenize_generated(text, self.pass.language(), span)
    }

    /// Adds generated code to the end of the pass's code. Errors in the added code are reported at `span`.
    pub fn append(&mut self, text: &str, span: SourceSpan) {
        self.append_tokens(&self.tokenize(text, span));
    }

    /// Adds `tokens` to the end of the pass's code.
    pub fn append_tokens(&mut self, tokens: &[Token]) {
        self.set_code([&self.pass.code[..], tokens].concat());
    }

    /// Replaces the pass's code, and marks the pass as adapted, which means that its source would not run on Shadertoy.
    pub fn set_code(&mut self, tokens: Vec<Token>) {
        self.pass.code = Code::new(tokens, self.pass.language());
        self.pass.is_adapted = true;
    }

    /// Replaces the pass's code with the result of `Edits::apply`, which is None if nothing was edited.
    pub fn set_code_if_edited(&mut self, edited: Option<Vec<Token>>) {
        if let Some(tokens) = edited {
            self.set_code(tokens);
        }
    }

    /// Replaces each occurrence of the global name `old` in the user's code with the code `new`.
    pub fn rename(&mut self, old: &str, new: &str) {
        self.replace_global_names(|name, _| (name == old).then_some(new));
    }

    /// Renames global variables in the user's code, by a map from old names to new ones.
    ///
    /// Calls are left alone, because a variable may have the same name as a function, as a sampler called `texture`
    /// does.
    pub fn rename_variables(&mut self, renames: &BTreeMap<String, String>) {
        self.replace_global_names(|name, role| match role {
            NameRole::Call => None,
            _ => renames.get(name).map(String::as_str),
        });
    }

    /// Replaces each global name in the user's code for which `replacement` returns code. Fields, local names and
    /// generated tokens are left alone.
    fn replace_global_names<'n>(&mut self, replacement: impl Fn(&str, NameRole) -> Option<&'n str>) {
        let code = &self.pass.code;
        let mut edits = code.edits();
        for (at, identifier) in code.global_names() {
            if !code[at].generated
                && let Some(new) = replacement(code.text(at), identifier.role)
            {
                edits.replace(at, new);
            }
        }
        let edited = edits.apply();
        self.set_code_if_edited(edited);
    }

    /// Returns the number of the channel that reads `input`. If no channel does yet, `input` is put on the highest free
    /// channel, and it is an error at `span` if none is free.
    pub fn connect_channel(&mut self, input: Input, sampling: Sampling, span: SourceSpan) -> Result<usize> {
        let channels = &self.pass.channels;
        let existing = channels
            .iter()
            .position(|slot| slot.as_ref().is_some_and(|channel| channel.input == input));
        if let Some(index) = existing {
            return Ok(index);
        }

        let is_free = |&index: &usize| {
            channels[index].is_none() && self.directives.channels[index].is_none() && !self.reserved_channels[index]
        };
        let Some(index) = (0..limits::CHANNELS).rev().find(is_free) else {
            let message = format!(
                "this needs one more channel than the limit of {} per pass",
                limits::CHANNELS
            );
            return Err(self.files.sources.error(span, message));
        };
        let sampling = sampling.as_applied_to(&input);
        self.pass.channels[index] = Some(Channel {
            input,
            sampling,
            location: Some(self.files.sources.locate(span)),
        });
        Ok(index)
    }
}
