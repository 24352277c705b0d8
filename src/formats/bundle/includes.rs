//! Decides what is left out of the files that a shader includes. A stranger's shader can include any of the user's
//! files, so a bundle must not carry text that the compiler never used.

use std::collections::HashSet;

use super::text::{Edit, directive, lines};
use crate::project::Pass;
use crate::syntax::lexer::{Token, tokenize};
use crate::syntax::source::{FileId, SourceSpan, Sources};

/// The site sets this macro to another value on phones, so a file that tests it keeps all of its branches.
const SITE_PERFORMANCE_MACRO: &str = "HW_PERFORMANCE";

/// Returns whether `file` is one of the user's own that `pass` includes, rather than a root or a library module.
pub fn is_user_include(sources: &Sources, pass: &Pass, file: FileId) -> bool {
    !pass.roots.contains(&file) && !sources.is_library(file)
}

/// Returns the `#if` branches of the user's included files that are not taken.
pub fn dead_branches(sources: &Sources, pass: &Pass) -> Vec<SourceSpan> {
    let mut branches = Vec::new();
    for &place in &pass.survey.inactive_branches {
        let text = &sources[place.file].text;
        if !is_user_include(sources, pass, place.file) || names(sources, pass, place.file, SITE_PERFORMANCE_MACRO) {
            continue;
        }
        // The line that opens the branch keeps its line end.
        if let Some(line_end) = text[place.range()].find('\n') {
            let start = place.start + line_end as u32 + 1;
            branches.push(SourceSpan { start, ..place });
        }
    }
    branches
}

/// Returns whether `text`, which is what remains of the included `file`, has only comments, conditions and
/// macros that no other file names, such as an include guard.
pub fn contributes_nothing(sources: &Sources, pass: &Pass, file: FileId, text: &[u8]) -> bool {
    let is_named_elsewhere = |name: &Token| {
        let mut others = sources.iter().filter(|(other, _)| *other != file);
        pass.survey.pasted_tokens.contains(&name.text)
            || others.any(|(other, _)| names(sources, pass, other, &name.text))
    };
    let tokens = tokenize(&String::from_utf8_lossy(text), pass.language(), file);
    lines(&tokens).all(|line| match (directive(line), line) {
        (Some("if" | "ifdef" | "ifndef" | "elif" | "else" | "endif"), _) => true,
        (Some("pragma"), [_, _, what]) => what.is("once"),
        (Some("define"), [_, _, name, ..]) => !is_named_elsewhere(name),
        _ => false,
    })
}

/// For a file that is included among the arguments of a macro, returns the edits that remove its comments and the
/// tokens that the macro discards. Commas and parentheses stay, because they separate the arguments.
pub fn discarded_arguments(sources: &Sources, pass: &Pass, file: FileId) -> Vec<Edit> {
    let mut includes = pass.includes.iter();
    if !includes.any(|include| include.file == Some(file) && include.is_in_macro_arguments) {
        return Vec::new();
    }
    let used_places: HashSet<SourceSpan> = pass.original_code.iter().map(|token| token.span).collect();
    let is_macro = |token: &Token| pass.survey.macro_definitions.iter().any(|name| name.text == token.text);
    let is_needed =
        |token: &Token| used_places.contains(&token.span) || is_macro(token) || ["(", ")", ","].contains(&&*token.text);

    let text = &sources[file].text;
    let tokens = tokenize(text, pass.language(), file);
    let mut kept_ranges = Vec::new();
    for line in lines(&tokens) {
        if directive(line).is_some() {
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
            edits.push((gap, b"\n".to_vec()));
        }
        start = kept.end;
    }
    edits
}

/// Returns whether `file` has the token `name`, outside its comments.
fn names(sources: &Sources, pass: &Pass, file: FileId, name: &str) -> bool {
    let text = &sources[file].text;
    text.contains(name) && tokenize(text, pass.language(), file).iter().any(|token| token.is(name))
}
