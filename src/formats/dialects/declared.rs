//! The uniforms and varyings that a GLSL file declares, which a viewer would set.

use std::collections::HashSet;

use super::glsl_viewer;
use crate::syntax::Code;
use crate::syntax::lexer::Token;
use crate::syntax::source::Sources;
use crate::syntax::tree::{Declaration, NameRole, Variable};

pub struct Declared<'a> {
    /// In the file's order.
    pub inputs: Vec<Input<'a>>,
    /// The global names that the code has, and those of them that it uses.
    mentioned: HashSet<&'a str>,
    read: HashSet<&'a str>,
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
    pub fn of(tokens: &'a Code, has_main: bool) -> Self {
        let mut inputs = Vec::new();
        for declaration in tokens
            .tree()
            .globals
            .iter()
            .filter(|declaration| !declaration.ty.is_empty())
        {
            let is = |word| declaration.find_qualifier(tokens, word).is_some();
            let is_varying = has_main && (is("in") || is("varying"));
            let end = tokens.get(declaration.end).filter(|end| end.is(";"));
            let Some(end) = end.filter(|_| is_varying || is("uniform")) else {
                continue;
            };
            for variable in &declaration.variables {
                let (name, ty) = (&tokens[variable.name], &tokens[declaration.ty.clone()]);
                inputs.push(Input {
                    declaration,
                    variable,
                    name,
                    ty,
                    is_varying,
                    end,
                });
            }
        }
        let mentioned = tokens.global_names().map(|(at, _)| tokens.text(at)).collect();
        let uses = tokens
            .global_names()
            .filter(|(_, mention)| mention.role == NameRole::Value);
        Self {
            inputs,
            mentioned,
            read: uses.map(|(at, _)| tokens.text(at)).collect(),
        }
    }

    pub fn is_mentioned(&self, name: &str) -> bool {
        self.mentioned.contains(name)
    }

    pub fn is_read(&self, name: &str) -> bool {
        self.read.contains(name)
    }

    /// Whether the code reads the sampler, or a uniform that describes its file.
    pub fn is_sampler_used(&self, sampler: &Input) -> bool {
        let suffixes = glsl_viewer::SAMPLER_SUFFIXES.into_iter().chain([""]);
        suffixes
            .map(|suffix| format!("{}{suffix}", sampler.name.text))
            .any(|name| self.is_read(&name))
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
        let rest = &sources[self.end.span.file].text[self.end.span.end as usize..];
        let comment = rest.trim_start_matches([' ', '\t', '\u{a0}']).strip_prefix("//")?;
        comment
            .split(['\n', '\r'])
            .next()
            .filter(|_| self.declaration.variables.len() == 1)
            .map(str::trim)
    }
}
