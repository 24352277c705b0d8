//! The preprocessor for both GLSL and WGSL: conditionals, macros and includes. Every token keeps its source span.
//!
//! Start reading at [`preprocess`]. `macros` expands the tokens that this file reads from the open files, and each
//! directive on the way goes to `directives`, which calls `conditionals`, `include`, `toys` and `foreign`. `validate`
//! checks the result.

mod conditionals;
mod directives;
mod expression;
mod foreign;
mod include;
mod interface;
mod macros;
#[cfg(test)]
mod tests;
pub mod toys;
mod validate;

use std::collections::HashMap;
use std::path::PathBuf;

use smol_str::SmolStr;

use self::conditionals::Conditional;
pub use self::directives::is_declaration_directive;
use self::interface::CalcDefineEvaluator;
pub use self::interface::{Include, ParameterMarker, PreprocessOptions, Preprocessed, PreprocessingRecord};
use self::macros::Macro;
use super::files::Files;
use super::lexer::{Token, TokenKind, tokenize, tokenize_generated};
use super::source::{FileId, SourceSpan};
use super::{Code, Language};
use crate::diagnostic::{Error, Result};
use crate::limits;

/// Preprocessing stops when it has found this many errors.
const MAX_ERRORS: usize = 20;

/// Preprocesses the files `roots` as if they were one file, in the way that Shadertoy puts its Common tab before a
/// pass. Errors are returned inside the result, together with the code that could be read.
pub fn preprocess(
    files: &mut Files,
    marker: &mut dyn ParameterMarker,
    roots: &[FileId],
    language: Language,
    options: &PreprocessOptions,
) -> Preprocessed {
    let mut preprocessor = Preprocessor {
        files,
        marker,
        language,
        include_folders: options.include_folders,
        compute_toys: options.compute_toys,
        pending_roots: roots.iter().rev().copied().collect(),
        open_files: Vec::new(),
        included_files: roots.to_vec(),
        conditionals: Vec::new(),
        macros: HashMap::new(),
        tokens_spent: 0,
        output: Preprocessed::empty(language),
    };
    if let Err(error) = preprocessor.run(options, SourceSpan::start_of(roots[0])) {
        preprocessor.record_error(&error);
    }
    preprocessor.output.macros = preprocessor.macros.into_keys().collect();
    preprocessor.output
}

struct Preprocessor<'a> {
    files: &'a mut Files,
    marker: &'a mut dyn ParameterMarker,
    language: Language,
    include_folders: &'a [PathBuf],
    compute_toys: Option<CalcDefineEvaluator<'a>>,
    /// The root files that have not been opened yet, with the next one last.
    pending_roots: Vec<FileId>,
    /// The include stack. The file that is being read is last.
    open_files: Vec<OpenFile>,
    /// The roots and every file that has been included. No file is included twice.
    included_files: Vec<FileId>,
    /// The `#if` blocks that have not ended yet, innermost last.
    conditionals: Vec<Conditional>,
    macros: HashMap<SmolStr, Macro>,
    /// The work done so far, which may not exceed [`limits::TOKENS`].
    tokens_spent: usize,
    output: Preprocessed,
}

/// A file on the include stack.
struct OpenFile {
    file: FileId,
    /// Whether the file starts with `#ifndef` or `#pragma`. Its author then expects it to be included again, so an
    /// include cycle through it is not an error.
    has_include_guard: bool,
    /// The tokens that have not been read yet.
    tokens: std::iter::Peekable<std::vec::IntoIter<Token>>,
}

impl Preprocessor<'_> {
    /// Preprocesses all root files into `self.output`, appends the epilogue and validates the code. `start` is the span
    /// that predefined macros get. Returns the error that ended preprocessing, if it has not been recorded already.
    fn run(&mut self, options: &PreprocessOptions, start: SourceSpan) -> Result<()> {
        let mut predefined = vec!["HW_PERFORMANCE 1"];
        if self.language == Language::Glsl {
            predefined.extend([
                "GL_ES 1",
                "__VERSION__ 300",
                "GL_FRAGMENT_PRECISION_HIGH 1",
                "__FILE__ 0",
            ]);
        }
        for definition in predefined.iter().chain(options.definitions) {
            self.predefine(definition, start)?;
        }

        let tokens = self.expand_files();
        self.output.code = Code::new(self.lower_string_literals(tokens)?, self.language);
        self.check_conditionals_closed()?;
        if !self.output.errors.is_empty() {
            // Whatever validation would find may only be a consequence of these errors.
            return Ok(());
        }

        if let Some((code, span)) = options.epilogue {
            self.append_epilogue(code, span)?;
        }
        validate::validate_tokens(&self.output.code, &self.files.sources)
    }

    /// Expands the macros in `code`, and appends it to the output. Errors in it are reported at `span`.
    fn append_epilogue(&mut self, code: &str, span: SourceSpan) -> Result<()> {
        let mut tokens = tokenize_generated(code, self.language, span);
        // The epilogue's names count as the user's, because the user's macros may refer to them.
        for token in &mut tokens {
            token.generated = false;
        }
        let expanded = self.expand_tokens(&tokens)?;
        self.output.code = Code::new([&self.output.code[..], &expanded].concat(), self.language);
        Ok(())
    }

    /// Defines a macro that halfshade supplies, such as `GL_ES 1`. Its tokens get `span`.
    fn predefine(&mut self, definition: &str, span: SourceSpan) -> Result<()> {
        let tokens = tokenize_generated(definition, self.language, span);
        self.define(&tokens[0], &tokens)
    }

    /// Returns an error with `message` that points at `token`.
    fn error(&self, token: &Token, message: impl Into<String>) -> Error {
        self.files.sources.error(token.span, message)
    }

    /// Adds `error` to the errors in the output.
    fn record_error(&mut self, error: &Error) {
        self.output.errors.extend_from_slice(error.diagnostics());
    }

    /// Records the error in the `result` of a directive and returns a default value, so that preprocessing continues at
    /// the next line. The error is returned instead if the token budget is used up or there are too many errors.
    fn recover<T: Default>(&mut self, result: Result<T>) -> Result<T> {
        let can_continue = self.tokens_spent <= limits::TOKENS && self.output.errors.len() + 1 < MAX_ERRORS;
        match result {
            Err(error) if can_continue => {
                self.record_error(&error);
                Ok(T::default())
            }
            other => other,
        }
    }

    /// Charges `count` tokens to the budget that bounds the preprocessor's time and memory. Fails with an error at
    /// `span` once the budget is exceeded.
    fn spend_tokens(&mut self, count: usize, span: SourceSpan) -> Result<()> {
        self.tokens_spent += count;
        if self.tokens_spent > limits::TOKENS {
            let message = format!(
                "the code and its macros expand past the limit of {} tokens",
                limits::TOKENS
            );
            return Err(self.files.sources.error(span, message));
        }
        Ok(())
    }

    /// Reports that the preprocessor has used the values of any shader parameters among `tokens`. Those parameters
    /// cannot become uniforms, because another value could change the preprocessed code.
    fn require_constant_parameters<'t>(&mut self, tokens: impl IntoIterator<Item = &'t Token>) {
        for index in tokens.into_iter().filter_map(|token| token.parameter) {
            self.marker.require_constant(index);
        }
    }

    /// Tokenizes `file` and pushes it onto the include stack, so that its tokens are read next.
    fn enter_file(&mut self, file: FileId) -> Result<()> {
        let mut tokens = tokenize(&self.files.sources[file].text, self.language, file);
        self.marker.mark_file(&mut tokens, self.language);
        self.spend_tokens(tokens.len(), SourceSpan::start_of(file))?;
        let has_include_guard = match tokens.as_slice() {
            [hash, name, ..] => hash.is("#") && (name.is("ifndef") || name.is("pragma")),
            _ => false,
        };
        self.open_files.push(OpenFile {
            file,
            has_include_guard,
            tokens: tokens.into_iter().peekable(),
        });
        Ok(())
    }

    /// Returns the next active token of the source files without expanding it, or None after the last root file.
    /// Directives before that token are executed, and tokens in inactive `#if` branches are skipped.
    fn next_source_token(&mut self) -> Result<Option<Token>> {
        loop {
            let Some(open_file) = self.open_files.last_mut() else {
                match self.pending_roots.pop() {
                    Some(root) => self.enter_file(root)?,
                    None => return Ok(None),
                }
                continue;
            };
            let Some(token) = open_file.tokens.next() else {
                self.open_files.pop();
                continue;
            };

            if token.starts_line && token.is("#") {
                let mut line = Vec::new();
                while let Some(next) = open_file.tokens.next_if(|next| !next.starts_line) {
                    line.push(next);
                }
                self.process_directive_line(&token, line)?;
            } else {
                self.reject_unterminated_comment(&token)?;
                if self.is_active() {
                    return Ok(Some(token));
                }
            }
        }
    }

    /// Executes the directive that consists of the `#` token `hash` and the tokens in `line`, and tracks which text is
    /// inactive. Most errors in the directive are recorded and not returned, so that preprocessing continues.
    fn process_directive_line(&mut self, hash: &Token, line: Vec<Token>) -> Result<()> {
        let last = line.last().unwrap_or(hash);
        self.reject_unterminated_comment(last)?;
        let line_span = SourceSpan {
            end: last.span.end,
            ..hash.span
        };
        let was_active = self.is_active();
        let result = self.execute_directive(line_span, line);
        self.record_inactive_text(line_span, was_active);
        self.recover(result)
    }

    /// Fails if `token` is a block comment that never ends. The error points at its `/*`.
    fn reject_unterminated_comment(&self, token: &Token) -> Result<()> {
        if token.kind != TokenKind::UnterminatedComment {
            return Ok(());
        }
        let opening = SourceSpan {
            end: token.span.start + 2,
            ..token.span
        };
        Err(self.files.sources.error(opening, "this comment has no closing */"))
    }
}
