//! The forms that other viewers read. Each is recognised from a pass's live tokens, and ends as a `mainImage`.

mod blocks;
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
pub(super) use self::recognise::DialectReader;
use self::recognise::Host;
pub use self::recognise::{Dialect, VsCodeMatch};
use super::LoadContext;
use super::parameters::ParameterCollector;
use crate::diagnostic::Result;
use crate::formats::directives::Directives;
use crate::limits;
use crate::project::{Channel, Input, Pass, Sampling};
use crate::syntax::Code;
use crate::syntax::Language;
use crate::syntax::files::Files;
use crate::syntax::lexer::{Token, tokenize_generated};
use crate::syntax::source::SourceSpan;
use crate::syntax::tree::NameRole;

/// What a pass's viewer makes of its alpha when it shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AlphaMode {
    Ignored,
    /// The colour is multiplied by it.
    OverBlack,
}

/// Puts a pass into Shadertoy's form.
pub(super) fn adapt(
    loading: &mut LoadContext,
    pass: &mut Pass,
    directives: &mut Directives,
    dialect: Dialect,
) -> Result<AlphaMode> {
    let mut adapter = Adapter::new(loading, pass, directives, dialect);
    if dialect.has_main {
        blocks::fill(&mut adapter)?;
        webgl1::free_later_names(&mut adapter);
    }
    vscode::adapt(&mut adapter)?;
    match adapter.pass.language() {
        Language::Glsl => {
            if dialect.has_main {
                sampler_arrays::split(&mut adapter);
            }
            uniforms::supply(&mut adapter)?;
            if dialect.is_like_glsl_viewer() {
                glsl_viewer::fly_camera(&mut adapter);
            }
            if dialect.has_main {
                return Ok(main_function::call_main(&mut adapter));
            } else if dialect.vscode == VsCodeMatch::Certain {
                vscode::clear_discarded_pixels(&mut adapter);
            }
        }
        Language::Wgsl if adapter.pass.code.defines("mainImage") => {}
        Language::Wgsl if adapter.pass.code.defines("shader_main") => wgpu_shadertoy::adapt(&mut adapter),
        Language::Wgsl => wgsl_fragment::adapt(&mut adapter),
    }
    Ok(AlphaMode::Ignored)
}

/// The same for a `main()` whose uniforms have all been given their values.
pub(super) fn adapt_main(loading: &mut LoadContext, pass: &mut Pass) {
    let mut directives = Directives::default();
    let mut adapter = Adapter::new(loading, pass, &mut directives, Dialect::after_prelude());
    webgl1::free_later_names(&mut adapter);
    main_function::call_main(&mut adapter);
}

fn number_after(prefix: &str, name: &str) -> Option<usize> {
    name.strip_prefix(prefix)?.parse().ok()
}

/// A pass on its way into Shadertoy's form.
struct Adapter<'a> {
    files: &'a mut Files,
    parameters: &'a mut ParameterCollector,
    pass: &'a mut Pass,
    directives: &'a mut Directives,
    dialect: Dialect,
    /// The channels that a sampler stands for, with or without a file.
    reserved: [bool; limits::CHANNELS],
    /// Whether pictures will be put on channels that are still empty.
    has_inputs: bool,
}

impl<'a> Adapter<'a> {
    fn new(loading: &'a mut LoadContext, pass: &'a mut Pass, directives: &'a mut Directives, dialect: Dialect) -> Self {
        let LoadContext {
            files,
            parameters,
            input_count,
            ..
        } = loading;
        Self {
            files,
            parameters,
            pass,
            directives,
            dialect,
            reserved: [false; limits::CHANNELS],
            has_inputs: *input_count > 0,
        }
    }
    fn first_mention(&self, name: &str) -> Option<SourceSpan> {
        let code = &self.pass.code;
        code.global_names()
            .map(|(at, _)| &code[at])
            .find(|token| token.is(name))
            .map(|token| token.span)
    }

    /// Code of ours, whose faults are shown at `place`.
    fn code(&self, text: &str, place: SourceSpan) -> Vec<Token> {
        tokenize_generated(text, self.pass.language(), place)
    }

    /// Adds code that the site would lack after the user's.
    fn append(&mut self, text: &str, place: SourceSpan) {
        self.append_tokens(&self.code(text, place));
    }

    fn append_tokens(&mut self, tokens: &[Token]) {
        self.apply(Some([&self.pass.code[..], tokens].concat()));
    }

    /// Takes what `Edits::apply` gave.
    fn apply(&mut self, edited: Option<Vec<Token>>) {
        if let Some(tokens) = edited {
            self.pass.code = Code::new(tokens, self.pass.language());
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

    /// `new` is given each of the user's names that is no field and no local, and whether it is called.
    fn replace_names<'n>(&mut self, new: impl Fn(&str, bool) -> Option<&'n str>) {
        let code = &self.pass.code;
        let mut edits = code.edits();
        for (at, mention) in code.global_names().filter(|(at, _)| !code[*at].generated) {
            if let Some(new) = new(code.text(at), mention.role == NameRole::Call) {
                edits.replace(at, new);
            }
        }
        let edited = edits.apply();
        self.apply(edited);
    }

    /// Puts `input` on a channel that the user has left free, and returns that channel's number.
    fn connect(&mut self, input: Input, sampling: Sampling, place: SourceSpan) -> Result<usize> {
        let channels = &self.pass.channels;
        if let Some(index) = channels
            .iter()
            .position(|slot| slot.as_ref().is_some_and(|other| other.input == input))
        {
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
        self.pass.channels[index] = Some(Channel {
            input,
            sampling,
            location: Some(self.files.sources.locate(place)),
        });
        Ok(index)
    }
}
