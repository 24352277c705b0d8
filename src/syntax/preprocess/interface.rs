//! The inputs and outputs of the preprocessor.

use std::collections::HashSet;
use std::path::PathBuf;

use smol_str::SmolStr;

use crate::diagnostic::Diagnostic;
use crate::syntax::files::Files;
use crate::syntax::lexer::Token;
use crate::syntax::source::{FileId, SourceSpan};
use crate::syntax::{Code, GlslProfile, Language};

/// Hooks that tag the tokens of shader parameters (`Token::parameter`) during preprocessing, so that a parameter's
/// value can be found wherever macro expansion puts it.
pub trait ParameterMarker {
    /// Called for each definition of a macro without arguments. If the macro `name` is a parameter, returns the tagged
    /// tokens that replace its `body`.
    fn mark_macro_body(
        &mut self,
        files: &mut Files,
        name: &Token,
        body: &[Token],
        language: Language,
    ) -> Option<Vec<Token>>;

    /// Called with the tokens of each file before they are preprocessed.
    fn mark_file(&mut self, _tokens: &mut Vec<Token>, _language: Language) {}

    /// Called when the preprocessor itself uses the value of the parameter with this index, as in an `#if`. Such a
    /// parameter must stay a compile-time constant.
    fn require_constant(&mut self, parameter: u16);
}

/// The marker for code in which no parameters are sought.
impl ParameterMarker for () {
    fn mark_macro_body(&mut self, _: &mut Files, _: &Token, _: &[Token], _: Language) -> Option<Vec<Token>> {
        None
    }

    fn require_constant(&mut self, _: u16) {}
}

/// Evaluates the expression of a compute.toys `#calcdefine`. It returns the number, or a name that stands for the
/// number, or else an error message.
pub type CalcDefineEvaluator<'a> = &'a dyn Fn(&[Token]) -> Result<String, String>;

/// What a shader viewer supplies in addition to the shader's own text.
#[derive(Default)]
pub struct PreprocessOptions<'a> {
    /// The further folders in which `#include` searches.
    pub include_folders: &'a [PathBuf],
    /// Predefined macros, each written as it would be after `#define`. The shader may redefine them.
    pub definitions: &'a [&'a str],
    /// Code to append to the shader, in which macros are expanded, and the span at which its errors are reported.
    pub epilogue: Option<(&'a str, SourceSpan)>,
    /// If this is set, the preprocessor follows the rules of compute.toys.
    pub compute_toys: Option<CalcDefineEvaluator<'a>>,
}

/// The result of preprocessing one pass. If there are errors, the other fields contain what was read before and around
/// them.
pub struct Preprocessed {
    /// The active code, with macros expanded and files included.
    pub code: Code,
    /// The directives that declare channels, passes and parameters. Each starts with the directive's name, without the
    /// `#`.
    pub directives: Vec<Vec<Token>>,
    pub includes: Vec<Include>,
    /// The profile that the `#version` line asks for.
    pub version: Option<GlslProfile>,
    /// The number in the `#version` line.
    pub version_number: Option<u32>,
    /// The names of the macros that are defined at the end of the code.
    pub macros: HashSet<SmolStr>,
    /// The names that occur in the `#if`, `#elif`, `#ifdef` and `#ifndef` conditions that were evaluated.
    pub names_in_conditions: Vec<Token>,
    pub record: PreprocessingRecord,
    pub errors: Vec<Diagnostic>,
}

impl Preprocessed {
    /// Returns the result for a pass with no code.
    pub(super) fn empty(language: Language) -> Self {
        Self {
            code: Code::new(Vec::new(), language),
            directives: Vec::new(),
            includes: Vec::new(),
            version: None,
            version_number: None,
            macros: HashSet::new(),
            names_in_conditions: Vec::new(),
            record: PreprocessingRecord::default(),
            errors: Vec::new(),
        }
    }
}

/// Facts about the source text that the preprocessed code no longer shows. The language server and the bundler need
/// them.
#[derive(Clone, Debug, Default)]
pub struct PreprocessingRecord {
    /// The name in each active `#define`.
    pub macro_definitions: Vec<Token>,
    /// The text of each `#if` branch that is not taken, without the directives around it.
    pub inactive_branches: Vec<SourceSpan>,
    /// The texts of the tokens that the `##` operator has produced.
    pub pasted_tokens: HashSet<SmolStr>,
}

/// An active `#include` line.
#[derive(Clone, Debug)]
pub struct Include {
    pub line: SourceSpan,
    /// The included file, or None if that file had been included already.
    pub file: Option<FileId>,
    /// Whether the line is inside the arguments of a macro invocation, which may discard them.
    pub is_in_macro_arguments: bool,
}
