//! Lists the uniforms and varyings that a GLSL file declares, which are the variables that a viewer would set.

use std::collections::HashSet;

use super::glsl_viewer;
use crate::syntax::Code;
use crate::syntax::lexer::Token;
use crate::syntax::source::Sources;
use crate::syntax::tree::{Declaration, NameRole, Variable};

/// The uniforms and varyings of a GLSL file, and the global names that its code uses.
pub struct Declarations<'a> {
    /// The uniforms and varyings, in source order.
    pub inputs: Vec<InputVariable<'a>>,
    /// Every global name that appears in the code, even if only in its declaration.
    global_names: HashSet<&'a str>,
    /// The global names that the code uses as values.
    used_names: HashSet<&'a str>,
}

/// One uniform or varying.
pub struct InputVariable<'a> {
    /// The variable's declaration, which may declare other variables too.
    pub declaration: &'a Declaration,
    pub variable: &'a Variable,
    pub name: &'a Token,
    /// The tokens of the declared type.
    pub ty: &'a [Token],
    pub is_varying: bool,
    /// The semicolon that ends the declaration.
    pub semicolon: &'a Token,
}

impl<'a> Declarations<'a> {
    /// Collects the uniforms in `code`. Varyings are collected only if the entry point is `main()`, since a `mainImage`
    /// shader has none.
    pub fn collect(code: &'a Code, has_main: bool) -> Self {
        let mut inputs = Vec::new();
        for declaration in &code.tree().globals {
            let has_qualifier = |word| declaration.has_qualifier(code, word);
            let is_varying = has_main && (has_qualifier("in") || has_qualifier("varying"));
            if declaration.ty.is_empty() || !(is_varying || has_qualifier("uniform")) {
                continue;
            }
            let Some(semicolon) = code.get(declaration.end).filter(|token| token.is(";")) else {
                continue;
            };
            for variable in &declaration.variables {
                inputs.push(InputVariable {
                    declaration,
                    variable,
                    name: &code[variable.name],
                    ty: &code[declaration.ty.clone()],
                    is_varying,
                    semicolon,
                });
            }
        }

        let global_names = code.global_names().map(|(at, _)| code.text(at)).collect();
        let used_names = code
            .global_names()
            .filter(|(_, identifier)| identifier.role == NameRole::Value)
            .map(|(at, _)| code.text(at))
            .collect();
        Self {
            inputs,
            global_names,
            used_names,
        }
    }

    /// Whether the code declares or uses a global called `name`.
    pub fn contains_name(&self, name: &str) -> bool {
        self.global_names.contains(name)
    }

    /// Whether the code uses the global `name` as a value, and does not merely declare it.
    pub fn is_used(&self, name: &str) -> bool {
        self.used_names.contains(name)
    }

    /// Whether the code uses `sampler`, or a uniform that describes the sampler's file, such as `u_tex0Resolution`.
    pub fn is_sampler_used(&self, sampler: &InputVariable) -> bool {
        let name = &sampler.name.text;
        self.is_used(name)
            || glsl_viewer::SAMPLER_SUFFIXES
                .iter()
                .any(|suffix| self.is_used(&format!("{name}{suffix}")))
    }
}

impl InputVariable<'_> {
    pub fn is_sampler(&self) -> bool {
        self.ty[0].text.starts_with("sampler")
    }

    pub fn is_sampler_2d(&self) -> bool {
        self.ty[0].is("sampler2D")
    }

    /// Whether the variable is an array, with the brackets after either its type or its name.
    pub fn is_array(&self) -> bool {
        self.ty.len() > 1 || !self.variable.brackets.is_empty()
    }

    /// Returns the text of the `//` comment that follows the variable's declaration on the same line. Returns None if
    /// the declaration has several variables, since the comment could then refer to any of them.
    pub fn trailing_comment<'s>(&self, sources: &'s Sources) -> Option<&'s str> {
        if self.declaration.variables.len() != 1 {
            return None;
        }
        let span = self.semicolon.span;
        let rest = &sources[span.file].text[span.end as usize..];
        let comment = rest.trim_start_matches([' ', '\t', '\u{a0}']).strip_prefix("//")?;
        comment.split(['\n', '\r']).next().map(str::trim)
    }
}
