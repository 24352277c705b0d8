//! The forms that other viewers read. Each is recognised from a pass's live tokens, and ends as a `mainImage`.

mod declared;
mod discard;
mod glsl_canvas;
pub mod glsl_viewer;
mod main_function;
mod recognise;
mod sampler_arrays;
mod samplers;
mod sandbox;
mod uniforms;
pub mod vscode;
mod webgl1;
mod wgpu_shadertoy;
mod wgsl_fragment;

use std::collections::BTreeMap;

pub use self::main_function::blend_over_black;
use self::recognise::Host;
pub use self::recognise::{Dialect, Reader, VsCode};
use super::directives::Directives;
use super::files::Files;
use super::lexer::{Token, generate};
use super::source::Place;
use super::{Channel, Input, Language, Pass, Sampling};
use crate::diagnostic::Result;
use crate::limits;

/// What a pass's viewer makes of its alpha when it shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alpha {
    Ignored,
    /// The colour is multiplied by it.
    OverBlack,
}

/// Puts a pass into Shadertoy's form.
pub fn adapt(files: &mut Files, pass: &mut Pass, directives: &mut Directives, dialect: Dialect) -> Result<Alpha> {
    let mut adapter = Adapter { files, pass, directives, dialect, reserved: [false; limits::CHANNELS] };
    if dialect.has_main {
        main_function::refuse_blocks(&adapter)?;
        webgl1::free_later_names(&mut adapter);
    }
    vscode::adapt(&mut adapter)?;
    match adapter.pass.language {
        Language::Glsl => {
            if dialect.has_main {
                sampler_arrays::split(&mut adapter);
            }
            uniforms::supply(&mut adapter)?;
            if dialect.has_main {
                return Ok(main_function::call_main(&mut adapter));
            } else if dialect.vscode == VsCode::Surely {
                vscode::clear_discarded_pixels(&mut adapter);
            }
        }
        Language::Wgsl if adapter.pass.defines("mainImage") => {}
        Language::Wgsl if adapter.pass.defines("shader_main") => wgpu_shadertoy::adapt(&mut adapter),
        Language::Wgsl => wgsl_fragment::adapt(&mut adapter),
    }
    Ok(Alpha::Ignored)
}

fn number_after(prefix: &str, name: &str) -> Option<usize> {
    name.strip_prefix(prefix)?.parse().ok()
}

/// A pass on its way into Shadertoy's form.
struct Adapter<'a> {
    files: &'a mut Files,
    pass: &'a mut Pass,
    directives: &'a mut Directives,
    dialect: Dialect,
    /// The channels that a sampler stands for, with or without a file.
    reserved: [bool; limits::CHANNELS],
}

impl Adapter<'_> {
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

    /// Takes what `Edits::apply` gave.
    fn apply(&mut self, edited: Option<Vec<Token>>) {
        if let Some(tokens) = edited {
            self.pass.tokens = tokens;
            self.pass.is_adapted = true;
        }
    }

    /// Puts the code `new` in the place of the user's name `old`.
    fn rename(&mut self, old: &str, new: &str) {
        self.replace_names(|name, _| (name == old).then_some(new));
    }

    /// The same for several variables. One may have the name of a function, as a sampler called `texture` does.
    fn rename_variables(&mut self, renames: &BTreeMap<String, String>) {
        self.replace_names(|name, is_called| renames.get(name).filter(|_| !is_called).map(String::as_str));
    }

    /// `new` is given each of the user's names, other than a field's, and whether it is called.
    fn replace_names<'n>(&mut self, new: impl Fn(&str, bool) -> Option<&'n str>) {
        let mut renamed: Vec<Token> = Vec::with_capacity(self.pass.tokens.len());
        let mut tokens = std::mem::take(&mut self.pass.tokens).into_iter().peekable();
        let mut is_in_struct = false;
        while let Some(token) = tokens.next() {
            is_in_struct = token.is("struct") || is_in_struct && !token.is("}");
            let next = tokens.peek().map_or("", |next| next.text.as_str());
            let is_field =
                renamed.last().is_some_and(|last| last.is(".")) || is_in_struct && [";", ",", "[", ":"].contains(&next);
            match new(&token.text, next == "(").filter(|_| !token.generated && !is_field) {
                Some(code) => {
                    renamed.extend(self.code(code, token.place));
                    self.pass.is_adapted = true;
                }
                None => renamed.push(token),
            }
        }
        self.pass.tokens = renamed;
    }

    /// Puts `input` on a channel that the user has left free, and returns that channel's number.
    fn connect(&mut self, input: Input, sampling: Sampling, place: Place) -> Result<usize> {
        let channels = &self.pass.channels;
        if let Some(index) = channels.iter().position(|slot| slot.as_ref().is_some_and(|other| other.input == input)) {
            return Ok(index);
        }
        let is_free = |&index: &usize| {
            channels[index].is_none() && self.directives.channels[index].is_none() && !self.reserved[index]
        };
        let Some(index) = (0..limits::CHANNELS).rev().find(is_free) else {
            let message = format!("this is one channel more than the limit of {} a pass", limits::CHANNELS);
            return Err(self.files.sources.error(place, message));
        };
        let sampling = sampling.as_applied_to(&input);
        self.pass.channels[index] = Some(Channel { input, sampling, location: Some(self.files.sources.locate(place)) });
        Ok(index)
    }
}
