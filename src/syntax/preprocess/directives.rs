//! Dispatches each preprocessor directive by its name, and executes those that have no file of their own.

use super::Preprocessor;
use crate::diagnostic::{Diagnostic, Result, unknown_name_message};
use crate::syntax::GlslProfile;
use crate::syntax::lexer::Token;
use crate::syntax::source::SourceSpan;

/// The directives of the GLSL preprocessor, and `#include`.
const STANDARD_DIRECTIVES: [&str; 14] = [
    "define",
    "undef",
    "if",
    "ifdef",
    "ifndef",
    "elif",
    "else",
    "endif",
    "include",
    "error",
    "pragma",
    "extension",
    "version",
    "line",
];

/// The directives that declare something to halfshade. The preprocessor only collects them.
const DECLARATION_DIRECTIVES: [&str; 10] = [
    "iChannel0",
    "iPass",
    "iUniform",
    "iStorage",
    "iCompute",
    "iSize",
    "iRestart",
    "iKeyboard",
    "iFirstPersonControls",
    "StrictCompatibility",
];

/// Whether the directive called `name` declares something to halfshade, such as a channel or a pass. Shadertoy does not
/// understand these directives.
pub fn is_declaration_directive(name: &Token) -> bool {
    name.text.starts_with("iChannel") || DECLARATION_DIRECTIVES.contains(&name.text.as_str())
}

impl Preprocessor<'_> {
    /// Executes one directive. `line` has its tokens after the `#`, and `line_span` covers its whole text. In an
    /// inactive branch only conditional directives have an effect, and those of compute.toys.
    pub(super) fn execute_directive(&mut self, line_span: SourceSpan, line: Vec<Token>) -> Result<()> {
        let Some((name, arguments)) = line.split_first() else {
            return Ok(());
        };
        if self.execute_compute_toys_directive(name, arguments)? {
            return Ok(());
        }
        self.reject_foreign_directive(name, arguments)?;

        match name.text.as_str() {
            "if" | "ifdef" | "ifndef" => self.open_conditional(name, arguments)?,
            "elif" | "else" | "endif" => self.continue_conditional(name, arguments)?,
            _ if !self.is_active() => {}
            "define" => {
                let macro_name = self.expect_macro_name(name, arguments)?;
                self.reject_late_library_setting(macro_name)?;
                self.output.record.macro_definitions.push(macro_name.clone());
                self.define(name, arguments)?;
            }
            "undef" => {
                let macro_name = self.expect_macro_name(name, arguments)?;
                self.macros.remove(&macro_name.text);
            }
            "include" => self.include(line_span, name, arguments)?,
            "error" => return Err(self.error(name, self.files.sources.text(line_span))),
            // `#line` is ignored so that messages always give the line number that the editor shows.
            "line" | "extension" => {}
            "pragma" if arguments.first().is_some_and(|word| word.is("include")) => {
                self.pragma_include(line_span, name, &arguments[1..])?
            }
            "pragma" => {}
            "version" => self.set_version(name, arguments)?,
            "iStorage" | "iCompute" | "iSize" => self.collect_expanded_directive(name, arguments)?,
            _ if is_declaration_directive(name) => self.output.directives.push(line),
            other => {
                let known = STANDARD_DIRECTIVES.into_iter().chain(DECLARATION_DIRECTIVES);
                return Err(self.error(name, unknown_name_message("directive", other, known)));
            }
        }
        Ok(())
    }

    /// Adds the directive `name` to the output, with the macros in its `arguments` expanded. This is for directives
    /// that contain sizes, which users like to write as macros.
    pub(super) fn collect_expanded_directive(&mut self, name: &Token, arguments: &[Token]) -> Result<()> {
        let expanded = self.expand_tokens(arguments)?;
        self.require_constant_parameters(&expanded);
        self.output.directives.push([vec![name.clone()], expanded].concat());
        Ok(())
    }

    /// Returns the macro name with which the `arguments` of `directive` must start, or an error if it is missing.
    pub(super) fn expect_macro_name<'t>(&self, directive: &Token, arguments: &'t [Token]) -> Result<&'t Token> {
        match arguments.first() {
            Some(name) if name.is_word() => Ok(name),
            _ => Err(self.error(directive, format!("#{} needs the name of a macro", directive.text))),
        }
    }

    /// Executes `#version`: records the version and the profile, redefines `__VERSION__`, and undefines `GL_ES` for
    /// desktop GLSL.
    fn set_version(&mut self, directive: &Token, arguments: &[Token]) -> Result<()> {
        let Some(number) = arguments.first().and_then(|number| number.text.parse::<u32>().ok()) else {
            return Err(self.error(directive, "write #version 330, or leave the line out"));
        };
        let is_es = number == 100 || arguments.get(1).is_some_and(|profile| profile.is("es"));
        if !is_es {
            self.macros.remove("GL_ES");
        }
        self.output.version_number = Some(number);
        self.output.version = Some(if is_es { GlslProfile::Es } else { GlslProfile::Desktop });
        self.predefine(&format!("__VERSION__ {number}"), directive.span)
    }

    /// Fails if the user defines the macro `name` to configure the shader library, but only after the library has been
    /// included and has tested that macro. The definition would silently have no effect.
    fn reject_late_library_setting(&self, name: &Token) -> Result<()> {
        if !self.is_late_library_setting(name) {
            return Ok(());
        }
        let sources = &self.files.sources;
        let message = format!("`{}` is defined too late: the library has read it already", name.text);
        let mut error = Diagnostic::error(message)
            .at(sources.locate(name.span))
            .hint("move this line above the #include");
        error.code = Some("late-setting");

        let library_include = self
            .output
            .includes
            .iter()
            .find(|include| include.file.is_some_and(|file| sources.is_library(file)));
        if let Some(include) = library_include {
            error = error.note("the library is included", sources.locate(include.line));
        }
        Err(error.into())
    }

    /// Whether `name` is in the user's first definition of an `HS_` macro that the shader library has already tested.
    fn is_late_library_setting(&self, name: &Token) -> bool {
        let is_in_library = |token: &Token| self.files.sources.is_library(token.span.file);
        if !name.text.starts_with("HS_") || name.generated || is_in_library(name) {
            return false;
        }
        let mut tested_names = self.output.names_in_conditions.iter();
        let was_tested = tested_names.any(|tested| tested.text == name.text && is_in_library(tested));
        let mut defined_names = self.output.record.macro_definitions.iter();
        was_tested && !defined_names.any(|earlier| earlier.text == name.text && !is_in_library(earlier))
    }
}
