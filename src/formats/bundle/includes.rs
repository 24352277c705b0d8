//! Decides what is left out of the files that a shader includes. A stranger's shader can include any of the user's
//! files, so a bundle must not carry text that the compiler never used.

use std::collections::HashSet;

use super::edit::{Edit, directive_name, lines};
use crate::project::Pass;
use crate::syntax::lexer::{Token, tokenize};
use crate::syntax::source::{FileId, SourceSpan, Sources};

/// Shadertoy sets this macro to another value on phones, so a file that tests it keeps all of its branches.
const PERFORMANCE_MACRO: &str = "HW_PERFORMANCE";

/// Returns whether `file` is one of the user's own that `pass` includes, rather than a root or a library module.
pub fn is_user_include(sources: &Sources, pass: &Pass, file: FileId) -> bool {
    !pass.roots.contains(&file) && !sources.is_library(file)
}

/// Returns the inactive `#if` branches of the user's included files, which a bundle removes. A file that mentions
/// Shadertoy's `HW_PERFORMANCE` macro keeps all of its branches.
pub fn inactive_branches(sources: &Sources, pass: &Pass) -> Vec<SourceSpan> {
    let mut branches = Vec::new();
    for &span in &pass.preprocessing.inactive_branches {
        let file = span.file;
        if !is_user_include(sources, pass, file) || file_mentions(sources, pass, file, PERFORMANCE_MACRO) {
            continue;
        }
        // The line that opens the branch keeps its line break.
        if let Some(line_end) = sources.text(span).find('\n') {
            let start = span.start + line_end as u32 + 1;
            branches.push(SourceSpan { start, ..span });
        }
    }
    branches
}

/// Returns whether `text`, which is what remains of the included `file`, can be dropped. That is so if it has only
/// comments, conditional directives, and macros that no other file mentions, such as an include guard.
pub fn contributes_nothing(sources: &Sources, pass: &Pass, file: FileId, text: &[u8]) -> bool {
    let is_named_elsewhere = |name: &Token| {
        let mut others = sources.iter().filter(|(other, _)| *other != file);
        pass.preprocessing.pasted_tokens.contains(&name.text)
            || others.any(|(other, _)| file_mentions(sources, pass, other, &name.text))
    };
    let tokens = tokenize(&String::from_utf8_lossy(text), pass.language(), file);
    lines(&tokens).all(|line| match (directive_name(line), line) {
        (Some("if" | "ifdef" | "ifndef" | "elif" | "else" | "endif"), _) => true,
        (Some("pragma"), [_, _, what]) => what.is("once"),
        (Some("define"), [_, _, name, ..]) => !is_named_elsewhere(name),
        _ => false,
    })
}

/// Returns the edits that remove the comments and the discarded tokens from a `file` that is included inside the
/// arguments of a macro. Commas and parentheses stay, because they separate the arguments. Any other file gets no
/// edits.
pub fn discarded_arguments(sources: &Sources, pass: &Pass, file: FileId) -> Vec<Edit> {
    let mut includes = pass.includes.iter();
    if !includes.any(|include| include.file == Some(file) && include.is_in_macro_arguments) {
        return Vec::new();
    }
    let used_spans: HashSet<SourceSpan> = pass.original_code.iter().map(|token| token.span).collect();
    let is_macro = |token: &Token| {
        pass.preprocessing
            .macro_definitions
            .iter()
            .any(|name| name.text == token.text)
    };
    let is_needed =
        |token: &Token| used_spans.contains(&token.span) || is_macro(token) || ["(", ")", ","].contains(&&*token.text);

    let text = &sources[file].text;
    let tokens = tokenize(text, pass.language(), file);
    let mut kept_ranges = Vec::new();
    for line in lines(&tokens) {
        if directive_name(line).is_some() {
            kept_ranges.push(line[0].span.start..line[line.len() - 1].span.end);
        } else {
            let needed = line.iter().filter(|token| is_needed(token));
            kept_ranges.extend(needed.map(|token| token.span.start..token.span.end));
        }
    }
    kept_ranges.push(text.len() as u32..text.len() as u32);

    let mut edits = Vec::new();
    let mut start = 0;
    for kept in kept_ranges {
        let gap = SourceSpan {
            file,
            start,
            end: kept.start,
        };
        if !text[gap.range()].trim().is_empty() {
            edits.push(Edit::replace(gap, "\n"));
        }
        start = kept.end;
    }
    edits
}

/// Returns whether `file` contains the token `name`, outside its comments.
fn file_mentions(sources: &Sources, pass: &Pass, file: FileId, name: &str) -> bool {
    let text = &sources[file].text;
    text.contains(name) && tokenize(text, pass.language(), file).iter().any(|token| token.is(name))
}
