//! One preprocessor for both languages: conditionals, macros and includes. Every token keeps its place.

mod condition;
mod foreign;
mod include;
mod macros;
mod shape;
#[cfg(test)]
mod tests;
pub mod toys;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use smol_str::SmolStr;

use self::macros::Macro;
use super::files::Files;
use super::lexer::{Token, TokenKind, tokenize, tokenize_generated};
use super::source::{FileId, SourceSpan};
use super::{Code, GlslProfile, Language};
use crate::diagnostic::{Diagnostic, Error, Result, unknown_name_message};
use crate::limits;

const DIRECTIVES: [&str; 24] = [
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
/// Those from here on are not the preprocessor's own.
const FIRST_DECLARATION: usize = 14;

/// With this many, reading ends.
const MOST_ERRORS: usize = 20;

/// Has a say in the bodies of macros that take no arguments, so that their tokens can be followed through the code.
pub trait ParameterMarker {
    /// The body that the macro gets in place of `body`, if it is to be followed.
    fn mark_macro_body(
        &mut self,
        files: &mut Files,
        name: &Token,
        body: &[Token],
        language: Language,
    ) -> Option<Vec<Token>>;

    /// Is shown the tokens of each file before they are read.
    fn mark_file(&mut self, _tokens: &mut Vec<Token>, _language: Language) {}

    /// The preprocessor has looked at the value of a token with this mark.
    fn require_constant(&mut self, mark: u16);
}

/// Marks nothing.
impl ParameterMarker for () {
    fn mark_macro_body(&mut self, _: &mut Files, _: &Token, _: &[Token], _: Language) -> Option<Vec<Token>> {
        None
    }

    fn require_constant(&mut self, _: u16) {}
}

/// The live code of one pass, as far as it could be read.
pub struct Preprocessed {
    pub code: Code,
    /// The lines that declare channels, passes and parameters, each starting with the directive's name.
    pub directives: Vec<Vec<Token>>,
    pub includes: Vec<Include>,
    pub version: Option<GlslProfile>,
    /// The number in the `#version` line.
    pub version_number: Option<u32>,
    /// The macros that are defined at the end.
    pub macros: HashSet<SmolStr>,
    /// The names that conditions asked about.
    pub names_in_conditions: Vec<Token>,
    pub record: PreprocessingRecord,
    pub errors: Vec<Diagnostic>,
}

/// What an editor and a bundle need to know besides the code.
#[derive(Clone, Debug, Default)]
pub struct PreprocessingRecord {
    /// The name in each live `#define`.
    pub macro_definitions: Vec<Token>,
    /// The text between the directives of each arm that is not taken.
    pub inactive_branches: Vec<SourceSpan>,
    /// The tokens that `##` has made.
    pub pasted_tokens: HashSet<SmolStr>,
}

/// A live `#include` line.
#[derive(Clone, Debug)]
pub struct Include {
    pub line: SourceSpan,
    /// None where the file had been included already.
    pub file: Option<FileId>,
    /// Whether the line stands among the arguments of a macro, which may discard them.
    pub is_in_macro_arguments: bool,
}

/// What a viewer puts around a shader's own text.
#[derive(Default)]
pub struct PreprocessOptions<'a> {
    pub include_folders: &'a [PathBuf],
    /// Macros, each as it would stand after `#define`. The text may define them again.
    pub definitions: &'a [&'a str],
    /// Code for after the text, in which macros are expanded, and the place to show its faults at.
    pub epilogue: Option<(&'a str, SourceSpan)>,
    /// With one, the rules are those of compute.toys.
    pub compute_toys: Option<toys::Calculator<'a>>,
}

/// Reads `roots` as if they were one file, as the site reads Common and then a pass.
pub fn preprocess(
    files: &mut Files,
    marker: &mut dyn ParameterMarker,
    roots: &[FileId],
    language: Language,
    setup: &PreprocessOptions,
) -> Preprocessed {
    let mut state = Preprocessor {
        files,
        marker,
        language,
        search: setup.include_folders,
        toys: setup.compute_toys,
        roots: roots.iter().rev().copied().collect(),
        open: Vec::new(),
        seen: roots.to_vec(),
        branches: Vec::new(),
        macros: HashMap::new(),
        spent: 0,
        output: Preprocessed {
            code: Code::new(Vec::new(), language),
            directives: Vec::new(),
            includes: Vec::new(),
            version: None,
            version_number: None,
            macros: HashSet::new(),
            names_in_conditions: Vec::new(),
            record: PreprocessingRecord::default(),
            errors: Vec::new(),
        },
    };
    if let Err(error) = state.run(setup, SourceSpan::start_of(roots[0])) {
        state.note(&error);
    }
    state.output.macros = state.macros.into_keys().collect();
    state.output
}

/// Whether a directive of this name declares something to halfshade, and would mean nothing to the site.
pub fn is_declaration_directive(name: &Token) -> bool {
    name.text.starts_with("iChannel") || DIRECTIVES[FIRST_DECLARATION..].contains(&name.text.as_str())
}

struct Preprocessor<'a> {
    files: &'a mut Files,
    marker: &'a mut dyn ParameterMarker,
    language: Language,
    search: &'a [PathBuf],
    toys: Option<toys::Calculator<'a>>,
    /// Files still to read, last one first.
    roots: Vec<FileId>,
    /// The file being read, after those that include it.
    open: Vec<OpenFile>,
    seen: Vec<FileId>,
    branches: Vec<Branch>,
    macros: HashMap<SmolStr, Macro>,
    spent: usize,
    output: Preprocessed,
}

struct OpenFile {
    file: FileId,
    /// Starts with `#ifndef` or `#pragma once`, so its author expects it to be included again.
    guarded: bool,
    tokens: std::iter::Peekable<std::vec::IntoIter<Token>>,
}

/// An `#if` that has not ended yet.
struct Branch {
    opened_by: Token,
    live: bool,
    /// An earlier arm was live, or the whole `#if` is dead.
    settled: bool,
    in_else: bool,
}

impl Preprocessor<'_> {
    fn run(&mut self, setup: &PreprocessOptions, start: SourceSpan) -> Result<()> {
        let mut predefined = vec!["HW_PERFORMANCE 1"];
        if self.language == Language::Glsl {
            predefined.extend([
                "GL_ES 1",
                "__VERSION__ 300",
                "GL_FRAGMENT_PRECISION_HIGH 1",
                "__FILE__ 0",
            ]);
        }
        for definition in predefined.iter().chain(setup.definitions) {
            self.predefine(definition, start)?;
        }
        let tokens = self.expand_files();
        self.output.code = Code::new(self.spell_strings(tokens)?, self.language);
        if let Some(branch) = self.branches.last() {
            return Err(self.error(
                &branch.opened_by,
                format!("this #{} has no #endif", branch.opened_by.text),
            ));
        } else if !self.output.errors.is_empty() {
            // What is wrong with the code's shape may only follow from those.
            return Ok(());
        }
        if let Some((code, place)) = setup.epilogue {
            // Its names are the user's, since a macro may mention them.
            let code = tokenize_generated(code, self.language, place)
                .into_iter()
                .map(|token| Token {
                    generated: false,
                    ..token
                });
            let expanded = self.expand_tokens(code, false)?;
            self.output.code = Code::new([&self.output.code[..], &expanded].concat(), self.language);
        }
        shape::check(&self.output.code).map_err(|(token, message)| self.error(token, message))
    }

    fn note(&mut self, error: &Error) {
        self.output.errors.extend_from_slice(error.diagnostics());
    }

    /// Notes a directive's fault, and lets reading go on at the next line.
    fn survive<T: Default>(&mut self, outcome: Result<T>) -> Result<T> {
        match outcome {
            Err(error) if self.spent <= limits::TOKENS && self.output.errors.len() + 1 < MOST_ERRORS => {
                self.note(&error);
                Ok(T::default())
            }
            other => other,
        }
    }
    fn error(&self, token: &Token, message: impl Into<String>) -> Error {
        self.files.sources.error(token.span, message)
    }

    fn spend(&mut self, tokens: usize, place: SourceSpan) -> Result<()> {
        self.spent += tokens;
        if self.spent > limits::TOKENS {
            let message = format!(
                "the code and its macros expand past the limit of {} tokens",
                limits::TOKENS
            );
            return Err(self.files.sources.error(place, message));
        }
        Ok(())
    }

    fn enter(&mut self, file: FileId) -> Result<()> {
        let mut tokens = tokenize(&self.files.sources[file].text, self.language, file);
        self.marker.mark_file(&mut tokens, self.language);
        self.spend(tokens.len(), SourceSpan::start_of(file))?;
        let guarded = tokens.iter().take(1).all(|first| first.is("#"))
            && tokens.get(1).is_some_and(|name| name.is("ifndef") || name.is("pragma"));
        self.open.push(OpenFile {
            file,
            guarded,
            tokens: tokens.into_iter().peekable(),
        });
        Ok(())
    }

    fn predefine(&mut self, definition: &str, place: SourceSpan) -> Result<()> {
        let line = tokenize_generated(definition, self.language, place);
        self.define(&line[0], &line)
    }

    fn set_version(&mut self, directive: &Token, rest: &[Token]) -> Result<()> {
        let number = rest.first().and_then(|number| number.text.parse::<u32>().ok());
        let number = number.ok_or_else(|| self.error(directive, "write #version 330, or leave the line out"))?;
        let is_es = number == 100 || rest.get(1).is_some_and(|profile| profile.is("es"));
        if !is_es {
            self.macros.remove("GL_ES");
        }
        self.output.version_number = Some(number);
        self.output.version = Some(if is_es { GlslProfile::Es } else { GlslProfile::Desktop });
        self.predefine(&format!("__VERSION__ {number}"), directive.span)
    }

    /// The code depends on the parameters among `tokens` in a way that no uniform can stand for.
    fn fix_parameters<'t>(&mut self, tokens: impl IntoIterator<Item = &'t Token>) {
        for index in tokens.into_iter().filter_map(|token| token.parameter) {
            self.marker.require_constant(index);
        }
    }

    fn note_dead(&mut self, directive: SourceSpan, was_live: bool) {
        let is_live = self.is_live();
        let dead = &mut self.output.record.inactive_branches;
        match dead.last_mut() {
            Some(last) if !was_live && last.file == directive.file => last.end = directive.start.max(last.start),
            _ if was_live && !is_live => dead.push(SourceSpan {
                start: directive.end,
                ..directive
            }),
            _ => {}
        }
    }

    /// The library has looked at its setting already, so a value that comes now would be lost.
    fn refuse_late_setting(&self, name: &Token) -> Result<()> {
        let sources = &self.files.sources;
        let is_library = |file| sources.is_library(file);
        let is_setting = name.text.starts_with("HS_") && !name.generated && !is_library(name.span.file);
        let was_read = || {
            self.output
                .names_in_conditions
                .iter()
                .any(|tested| tested.text == name.text && is_library(tested.span.file))
        };
        let is_set = || {
            self.output
                .record
                .macro_definitions
                .iter()
                .any(|old| old.text == name.text && !is_library(old.span.file))
        };
        if !(is_setting && was_read() && !is_set()) {
            return Ok(());
        }
        let mut error = Diagnostic::error(format!(
            "`{}` is defined too late: the library has read it already",
            name.text
        ));
        error.code = Some("late-setting");
        let include = self
            .output
            .includes
            .iter()
            .find(|include| include.file.is_some_and(is_library));
        if let Some(include) = include {
            error = error.note("the library is included", sources.locate(include.line));
        }
        Err(error
            .at(sources.locate(name.span))
            .hint("move this line above the #include")
            .into())
    }

    fn is_live(&self) -> bool {
        self.branches.last().is_none_or(|branch| branch.live)
    }

    /// The next live token of the files, unexpanded. Directives on the way are carried out.
    fn next_in_files(&mut self) -> Result<Option<Token>> {
        loop {
            let Some(open) = self.open.last_mut() else {
                match self.roots.pop() {
                    Some(root) => self.enter(root)?,
                    None => return Ok(None),
                }
                continue;
            };
            let Some(token) = open.tokens.next() else {
                self.open.pop();
                continue;
            };
            let is_directive = token.starts_line && token.is("#");
            let line: Vec<_> =
                std::iter::from_fn(|| open.tokens.next_if(|next| is_directive && !next.starts_line)).collect();
            let last = line.last().unwrap_or(&token);
            if last.kind == TokenKind::UnterminatedComment {
                let opening = SourceSpan {
                    end: last.span.start + 2,
                    ..last.span
                };
                return Err(self.files.sources.error(opening, "this comment has no closing */"));
            } else if is_directive {
                let (whole, was_live) = (
                    SourceSpan {
                        end: last.span.end,
                        ..token.span
                    },
                    self.is_live(),
                );
                let outcome = self.directive(whole, line);
                self.note_dead(whole, was_live);
                self.survive(outcome)?;
            } else if self.is_live() {
                return Ok(Some(token));
            }
        }
    }

    fn directive(&mut self, whole: SourceSpan, line: Vec<Token>) -> Result<()> {
        let Some((name, rest)) = line.split_first() else {
            return Ok(());
        };
        if self.toy_directive(name, rest)? {
            return Ok(());
        }
        self.refuse_foreign_directive(name, rest)?;
        match name.text.as_str() {
            "if" | "ifdef" | "ifndef" => {
                let live = self.is_live() && self.test(name, rest)?;
                let settled = live || !self.is_live();
                self.branches.push(Branch {
                    opened_by: name.clone(),
                    live,
                    settled,
                    in_else: false,
                });
            }
            "elif" | "else" | "endif" => self.next_arm(name, rest)?,
            _ if !self.is_live() => {}
            "define" => {
                let defined = self.macro_name(name, rest)?;
                self.refuse_late_setting(defined)?;
                self.output.record.macro_definitions.push(defined.clone());
                self.define(name, rest)?;
            }
            "undef" => drop(self.macros.remove(&self.macro_name(name, rest)?.text)),
            "include" => self.include(whole, name, rest)?,
            "error" => return Err(self.error(name, &self.files.sources[whole.file].text[whole.range()])),
            // `#line` is ignored so that messages always name the line as the editor shows it.
            "line" | "extension" => {}
            "pragma" if rest.first().is_some_and(|word| word.is("include")) => {
                self.pragma_include(whole, name, &rest[1..])?
            }
            "pragma" => {}
            "version" => self.set_version(name, rest)?,
            "iStorage" | "iCompute" | "iSize" => self.pass_on_expanded(name, rest)?,
            _ if is_declaration_directive(name) => self.output.directives.push(line),
            other => return Err(self.error(name, unknown_name_message("directive", other, DIRECTIVES))),
        }
        Ok(())
    }

    /// For a directive that has sizes, which may be macros.
    fn pass_on_expanded(&mut self, name: &Token, rest: &[Token]) -> Result<()> {
        let expanded = self.expand_tokens(rest.iter().cloned(), false)?;
        self.fix_parameters(&expanded);
        self.output.directives.push([vec![name.clone()], expanded].concat());
        Ok(())
    }

    fn next_arm(&mut self, name: &Token, rest: &[Token]) -> Result<()> {
        if self.branches.last().is_some_and(|branch| branch.in_else) && !name.is("endif") {
            return Err(self.error(name, format!("this #{} comes after the #else", name.text)));
        }
        let Some(mut branch) = self.branches.pop() else {
            return Err(self.error(name, format!("this #{} has no #if", name.text)));
        };
        if name.is("endif") {
            return Ok(());
        }
        branch.in_else = name.is("else");
        branch.live = !branch.settled && (branch.in_else || self.test(name, rest)?);
        branch.settled |= branch.live;
        self.branches.push(branch);
        Ok(())
    }

    /// A condition that cannot be read is false.
    fn test(&mut self, name: &Token, rest: &[Token]) -> Result<bool> {
        let outcome = self.evaluate(name, rest);
        self.survive(outcome)
    }

    fn evaluate(&mut self, name: &Token, rest: &[Token]) -> Result<bool> {
        self.output
            .names_in_conditions
            .extend(rest.iter().filter(|token| token.is_word()).cloned());
        if name.is("ifdef") || name.is("ifndef") {
            return Ok(self.is_defined(&self.macro_name(name, rest)?.text) == name.is("ifdef"));
        }
        let tokens = self.expand_tokens(rest.iter().cloned(), true)?;
        self.fix_parameters(&tokens);
        condition::evaluate(name, &tokens).map_err(|(token, message)| self.error(token, message))
    }

    fn macro_name<'t>(&self, directive: &Token, rest: &'t [Token]) -> Result<&'t Token> {
        let name = rest.first().filter(|name| name.is_word());
        name.ok_or_else(|| self.error(directive, format!("#{} needs the name of a macro", directive.text)))
    }
}
