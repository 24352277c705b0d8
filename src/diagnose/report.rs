//! Turns findings into diagnostics that stand in the user's own files, with the macros and includes that lead there.

use super::Finding;
use super::grammar::swallowed_by_comment;
use crate::diagnostic::{Diagnostic, ErrorKind, Fix};
use crate::project::Pass;
use crate::syntax::Code;
use crate::syntax::lexer::Token;
use crate::syntax::source::{FileId, SourceSpan, Sources};

/// The token that a compiler's diagnostic stands on.
pub fn token_of(diagnostic: &Diagnostic, code: &Code, sources: &Sources) -> Option<usize> {
    let location = diagnostic
        .location
        .as_ref()
        .filter(|location| !location.text.is_empty())?;
    let is_named = |file| {
        sources.locate(SourceSpan::start_of(file)).pass == location.pass
            && sources[file].origin.label() == location.file
    };
    let (file, _) = sources.iter().find(|(file, _)| is_named(*file))?;
    let line = *sources.lines(file).get(location.line - 1)?;
    let start = line.start
        + location
            .text
            .chars()
            .take(location.column - 1)
            .map(char::len_utf8)
            .sum::<usize>() as u32;
    let stands_there = |token: &Token| token.span.file == file && token.span.start == start;
    // A macro's token is there for each use, of which the diagnostic names one.
    let used = diagnostic.notes.first().map(|note| &note.location);
    code.iter().position(|token| {
        stands_there(token) && (used.is_none() || token.expanded_at.map(|at| sources.locate(at)).as_ref() == used)
    })
}

pub fn of_finding(finding: &Finding, pass: &Pass, sources: &Sources) -> Diagnostic {
    let code = &pass.code;
    let tokens = &code[finding.tokens.start.min(code.len() - 1)..finding.tokens.end.clamp(1, code.len())];
    let first = tokens.first().unwrap_or(&code[code.len() - 1]);
    let is_neighbour = |last: &&Token| {
        last.span.file == first.span.file && last.expanded_at == first.expanded_at && last.span.end >= first.span.end
    };
    let place = finding.span.unwrap_or(SourceSpan {
        end: tokens.last().filter(is_neighbour).unwrap_or(first).span.end,
        ..first.span
    });
    let mut diagnostic = Diagnostic::error(&finding.message).at(sources.locate(place));
    diagnostic.kind = ErrorKind::Shader;
    diagnostic.code = Some(finding.code);
    diagnostic.hints = finding.hints.clone();
    if let Some(used) = first
        .expanded_at
        .filter(|&used| sources.line_containing(used) != sources.line_containing(place))
    {
        diagnostic = diagnostic.note("in the macro used", sources.locate(used));
    }
    for (label, place) in &finding.notes {
        diagnostic = diagnostic.note(label, sources.locate(*place));
    }
    diagnostic.fix = finding
        .fix
        .clone()
        .filter(|(_, edits)| edits.iter().all(|(place, _)| !sources.is_library(place.file)))
        .map(|(title, edits)| Fix {
            title,
            edits: edits
                .into_iter()
                .map(|(place, text)| (sources.locate(place), text))
                .collect(),
        });
    in_users_file(diagnostic, place, finding.tokens.start, pass, sources)
}

/// `at` is the token that it stands on.
pub fn of_refusal(mut refusal: Diagnostic, at: Option<usize>, pass: &Pass, sources: &Sources) -> Diagnostic {
    let Some(at) = at else { return refusal };
    let code = &pass.code;
    let function = code
        .tree()
        .functions
        .iter()
        .rfind(|function| function.tokens.contains(&at));
    let lacks_return = refusal.message.contains("does not return a value");
    let comment = function
        .filter(|_| lacks_return)
        .and_then(|function| swallowed_by_comment(code, sources, function.tokens.clone(), "return"));
    if let Some(finding) = comment {
        return of_finding(&finding, pass, sources);
    }
    let prototype = code
        .tree()
        .functions
        .iter()
        .find(|function| code[function.name].text == code[at].text);
    if let Some(prototype) = prototype.filter(|_| refusal.message.contains("never defined")) {
        refusal.code = Some("undefined-function");
        refusal = refusal.hint(format!(
            "write a function `{}`",
            code.format_signature(code.text(at), &code.signature(prototype))
        ));
    }
    in_users_file(refusal, code[at].span, at, pass, sources)
}

/// A fault that shows in the library is the user's: in a macro of theirs in that statement, or else in how it is used.
fn in_users_file(
    mut diagnostic: Diagnostic,
    mut place: SourceSpan,
    at: usize,
    pass: &Pass,
    sources: &Sources,
) -> Diagnostic {
    if sources.is_library(place.file) {
        let statement = &pass.code[super::statement_around(&pass.code, at.min(pass.code.len() - 1))];
        let own = statement
            .iter()
            .map(|token| token.span)
            .find(|place| !sources.is_library(place.file));
        if let Some(own) = own.or_else(|| includes_of(place.file, pass).find(|line| !sources.is_library(line.file))) {
            diagnostic.notes.retain(|note| note.label != "in the macro used");
            diagnostic = diagnostic
                .note("the library needs it", sources.locate(place))
                .at(sources.locate(own));
            place = own;
        }
    }
    includes_of(place.file, pass).fold(diagnostic, |diagnostic, line| {
        diagnostic.note("this file is included", sources.locate(line))
    })
}

/// The `#include` lines that lead to a file, the nearest first.
fn includes_of(file: FileId, pass: &Pass) -> impl Iterator<Item = SourceSpan> {
    let include_of = |file: FileId| {
        pass.includes
            .iter()
            .find(|include| include.file == Some(file))
            .map(|include| include.line)
    };
    std::iter::successors(include_of(file), move |line| include_of(line.file))
}
