//! Turns findings and compiler errors into diagnostics that point into the user's own files, with notes for the macros
//! and includes that lead there.

use super::finding::Finding;
use super::hidden_causes::find_commented_out_code;
use super::statements::statement_containing;
use crate::diagnostic::{Diagnostic, ErrorKind, Fix, Location};
use crate::project::Pass;
use crate::syntax::Code;
use crate::syntax::source::{FileId, SourceSpan, Sources};

/// The label of the note that points at a macro invocation. The compiler front ends use the same text.
const MACRO_NOTE: &str = "in the macro used";

/// Returns the position in `code` of the token that a compiler's `diagnostic` points at. Returns None if the diagnostic
/// has no location within a line, or if no token starts there.
pub fn token_position(diagnostic: &Diagnostic, code: &Code, sources: &Sources) -> Option<usize> {
    let location = diagnostic.location.as_ref()?;
    if location.text.is_empty() {
        return None;
    }
    let target = location_to_span(location, sources)?;
    // A token in a macro's body occurs once for each invocation. The diagnostic's first note says which one is meant.
    let invocation = diagnostic.notes.first().map(|note| &note.location);
    code.iter().position(|token| {
        token.span.file == target.file
            && token.span.start == target.start
            && (invocation.is_none() || token.expanded_at.map(|span| sources.locate(span)).as_ref() == invocation)
    })
}

/// Converts a file name, line and column back to an empty span at that byte offset. Returns None if there is no such
/// line.
fn location_to_span(location: &Location, sources: &Sources) -> Option<SourceSpan> {
    let (file, _) = sources.iter().find(|(file, source)| {
        sources.locate(SourceSpan::start_of(*file)).pass == location.pass && source.origin.label() == location.file
    })?;
    let line = *sources.lines(file).get(location.line - 1)?;
    let characters_before = location.text.chars().take(location.column - 1);
    let bytes_before: usize = characters_before.map(char::len_utf8).sum();
    let start = line.start + bytes_before as u32;
    Some(SourceSpan {
        file,
        start,
        end: start,
    })
}

/// Converts a `finding` in `pass` to an error diagnostic, with notes for the macro invocation and the includes that
/// lead to it. A fix that would edit the built-in library is dropped.
pub fn finding_to_diagnostic(finding: &Finding, pass: &Pass, sources: &Sources) -> Diagnostic {
    let code = &pass.code;
    // A finding at the end of the file marks the last token.
    let tokens = &code[finding.tokens.start.min(code.len() - 1)..finding.tokens.end.clamp(1, code.len())];
    let first = tokens.first().unwrap_or(&code[code.len() - 1]);
    let mut token_span = first.span;
    // The mark extends to the last token only if both tokens are in the same piece of source text.
    if let Some(last) = tokens.last()
        && last.span.file == first.span.file
        && last.expanded_at == first.expanded_at
    {
        token_span.end = token_span.end.max(last.span.end);
    }
    let span = finding.span.unwrap_or(token_span);

    let mut diagnostic = Diagnostic::error(&finding.message).at(sources.locate(span));
    diagnostic.kind = ErrorKind::Shader;
    diagnostic.code = Some(finding.code);
    diagnostic.hints = finding.hints.clone();
    if let Some(invocation) = first.expanded_at
        && sources.line_containing(invocation) != sources.line_containing(span)
    {
        diagnostic = diagnostic.note(MACRO_NOTE, sources.locate(invocation));
    }
    for note in &finding.notes {
        diagnostic = diagnostic.note(&note.label, sources.locate(note.span));
    }
    if let Some(fix) = &finding.fix
        && !sources.is_library(fix.span.file)
    {
        diagnostic.fix = Some(Fix {
            title: fix.title.clone(),
            edits: vec![(sources.locate(fix.span), fix.text.clone())],
        });
    }
    point_at_user_code(diagnostic, span, finding.tokens.start, pass, sources)
}

/// Improves a compiler's `error` that the checker does not explain. `position` is the token that it points at, if
/// known.
///
/// A missing `return` is traced to a comment that hides it, a function without a body gets a hint with its signature,
/// and an error inside the library is moved to the user's code.
pub fn improve_compiler_error(
    mut error: Diagnostic,
    position: Option<usize>,
    pass: &Pass,
    sources: &Sources,
) -> Diagnostic {
    let Some(at) = position else { return error };
    let code = &pass.code;
    let functions = &code.tree().functions;

    if error.message.contains("does not return a value")
        && let Some(function) = functions.iter().rfind(|function| function.tokens.contains(&at))
        && let Some(finding) = find_commented_out_code(code, sources, function.tokens.clone(), "return")
    {
        return finding_to_diagnostic(&finding, pass, sources);
    }

    let name = code.text(at);
    if error.message.contains("never defined")
        && let Some(prototype) = functions.iter().find(|function| code[function.name].is(name))
    {
        let signature = code.format_signature(name, &code.signature(prototype));
        error.code = Some("undefined-function");
        error = error.hint(format!("write a function `{signature}`"));
    }
    point_at_user_code(error, code[at].span, at, pass, sources)
}

/// Adds a note to `diagnostic` for each `#include` that leads to its location, which is `span` and token position `at`.
///
/// An error inside the built-in library is caused by the way in which the user uses it. So it is first moved to a token
/// from one of the user's macros in the same statement, or else to the user's `#include` of the library.
fn point_at_user_code(
    mut diagnostic: Diagnostic,
    mut span: SourceSpan,
    at: usize,
    pass: &Pass,
    sources: &Sources,
) -> Diagnostic {
    if sources.is_library(span.file) {
        let statement = statement_containing(&pass.code, at.min(pass.code.len() - 1));
        let token_spans = pass.code[statement].iter().map(|token| token.span);
        let user_span = token_spans
            .chain(include_chain(span.file, pass))
            .find(|candidate| !sources.is_library(candidate.file));
        if let Some(user_span) = user_span {
            diagnostic.notes.retain(|note| note.label != MACRO_NOTE);
            diagnostic = diagnostic
                .note("required by the library", sources.locate(span))
                .at(sources.locate(user_span));
            span = user_span;
        }
    }
    for line in include_chain(span.file, pass) {
        diagnostic = diagnostic.note("this file is included", sources.locate(line));
    }
    diagnostic
}

/// Returns the `#include` lines through which `pass` includes `file`, starting with the line that names `file` itself.
fn include_chain(file: FileId, pass: &Pass) -> impl Iterator<Item = SourceSpan> {
    let line_including = |file: FileId| {
        pass.includes
            .iter()
            .find(|include| include.file == Some(file))
            .map(|include| include.line)
    };
    std::iter::successors(line_including(file), move |line| line_including(line.file))
}
