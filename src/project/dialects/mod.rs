//! The forms that other viewers read. Each is recognised from a pass's live tokens, and ends as a `mainImage`.

pub mod glsl_viewer;
mod main_function;
mod sandbox;
mod vscode;
mod wgpu_shadertoy;
mod wgsl_fragment;

use super::directives::Directives;
use super::files::Files;
use super::lexer::{Token, generate};
use super::source::Place;
use super::{Channel, Filter, Input, Language, Pass, Sampling, Wrap};
use crate::diagnostic::{Error, Result};

/// A pass on its way into Shadertoy's form.
pub struct Adapter<'a> {
    pub files: &'a mut Files,
    pub pass: &'a mut Pass,
    pub directives: &'a mut Directives,
}

impl Adapter<'_> {
    pub fn run(mut self) -> Result<()> {
        vscode::adapt(&mut self)?;
        match self.pass.language {
            Language::Glsl => main_function::adapt(&mut self)?,
            Language::Wgsl if self.pass.defines("mainImage") => {}
            Language::Wgsl if self.pass.defines("shader_main") => wgpu_shadertoy::adapt(&mut self),
            Language::Wgsl => wgsl_fragment::adapt(&mut self),
        }
        Ok(())
    }

    fn first_mention(&self, name: &str) -> Option<Place> {
        self.pass.tokens.iter().find(|token| token.is(name)).map(|token| token.place)
    }

    /// Code of ours, whose faults are shown at `place`.
    fn code(&self, text: &str, place: Place) -> Vec<Token> {
        generate(text, self.pass.language, place)
    }

    /// Adds code that the site would lack after the user's.
    fn append(&mut self, text: &str, place: Place) {
        let code = self.code(text, place);
        self.pass.tokens.extend(code);
        self.pass.is_adapted = true;
    }

    /// Puts `new` in the place of the user's name `old`, but not of a field of that name.
    fn rename(&mut self, old: &str, new: &str) {
        let mut renamed: Vec<Token> = Vec::with_capacity(self.pass.tokens.len());
        for token in std::mem::take(&mut self.pass.tokens) {
            if token.is(old) && !token.generated && !renamed.last().is_some_and(|last| last.is(".")) {
                renamed.extend(self.code(new, token.place));
            } else {
                renamed.push(token);
            }
        }
        self.pass.tokens = renamed;
    }

    /// Puts `input` on a channel that the user has left free, and returns that channel's name.
    fn connect(&mut self, input: Input, wrap: Wrap, place: Place) -> Result<String> {
        let is_free = |&index: &usize| self.pass.channels[index].is_none() && self.directives.channels[index].is_none();
        let location = self.files.sources.locate(place);
        let Some(index) = (0..self.pass.channels.len()).rev().find(is_free) else {
            return Err(Error::new("this is one channel more than the limit of 10 a pass").or_at(location));
        };
        let sampling = Sampling::plain(Filter::Linear, wrap).as_applied_to(&input);
        self.pass.channels[index] = Some(Channel { input, sampling, location: Some(location) });
        Ok(format!("iChannel{index}"))
    }
}
