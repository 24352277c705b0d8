//! The uniforms and varyings that a GLSL file declares, which a viewer would set.

use std::collections::HashMap;

use super::glsl_viewer;
use crate::project::lexer::Token;
use crate::project::outline::{Declaration, Outline, Variable};
use crate::project::source::Sources;

pub struct Declared<'a> {
    /// In the file's order.
    pub inputs: Vec<Input<'a>>,
    mentions: HashMap<&'a str, usize>,
}

pub struct Input<'a> {
    pub declaration: &'a Declaration,
    pub variable: &'a Variable,
    pub name: &'a Token,
    pub ty: &'a [Token],
    pub is_varying: bool,
    /// The declaration's semicolon.
    pub end: &'a Token,
}

impl<'a> Declared<'a> {
    /// Beside `mainImage`, there are no varyings.
    pub fn of(tokens: &'a [Token], outline: &'a Outline, has_main: bool) -> Self {
        let mut inputs = Vec::new();
        for declaration in &outline.globals {
            let is = |word| declaration.qualifier(tokens, word).is_some();
            let is_varying = has_main && (is("in") || is("varying"));
            let end = tokens.get(declaration.end).filter(|end| end.is(";"));
            let Some(end) = end.filter(|_| is_varying || is("uniform")) else { continue };
            for variable in &declaration.variables {
                let (name, ty) = (&tokens[variable.name], &tokens[declaration.ty.clone()]);
                inputs.push(Input { declaration, variable, name, ty, is_varying, end });
            }
        }
        let mut mentions = HashMap::new();
        for token in tokens.iter().filter(|token| token.is_word()) {
            *mentions.entry(token.text.as_str()).or_default() += 1;
        }
        Self { inputs, mentions }
    }

    pub fn is_mentioned(&self, name: &str) -> bool {
        self.mentions.contains_key(name)
    }

    /// Whether the name is found outside its declaration.
    pub fn is_read(&self, name: &str) -> bool {
        self.mentions.get(name).is_some_and(|&count| count > 1)
    }

    /// Whether the code reads the sampler, or a uniform that describes its file.
    pub fn is_sampler_used(&self, sampler: &Input) -> bool {
        let suffixes = glsl_viewer::SAMPLER_SUFFIXES.into_iter().chain([""]);
        suffixes.map(|suffix| format!("{}{suffix}", sampler.name.text)).any(|name| self.is_read(&name))
    }
}

impl Input<'_> {
    pub fn is_sampler(&self) -> bool {
        self.ty[0].text.starts_with("sampler")
    }

    pub fn is_flat(&self) -> bool {
        self.ty[0].is("sampler2D")
    }

    pub fn is_array(&self) -> bool {
        self.ty.len() > 1 || !self.variable.brackets.is_empty()
    }

    /// What follows the `//` after its declaration, if that declares nothing else.
    pub fn comment<'s>(&self, sources: &'s Sources) -> Option<&'s str> {
        let rest = &sources[self.end.place.file].text[self.end.place.end as usize..];
        let comment = rest.trim_start_matches([' ', '\t', '\u{a0}']).strip_prefix("//")?;
        comment.split(['\n', '\r']).next().filter(|_| self.declaration.variables.len() == 1).map(str::trim)
    }
}
