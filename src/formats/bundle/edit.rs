//! Edits to the bytes of a source file, and helpers for finding the directive lines that they apply to.

use crate::syntax::lexer::Token;
use crate::syntax::preprocess::is_declaration_directive;
use crate::syntax::source::{FileId, SourceSpan, Sources};

/// A span of a source file, and the bytes that replace it.
pub struct Edit {
    pub span: SourceSpan,
    pub replacement: Vec<u8>,
}

impl Edit {
    pub fn replace(span: SourceSpan, replacement: impl Into<Vec<u8>>) -> Self {
        Self {
            span,
            replacement: replacement.into(),
        }
    }

    pub fn remove(span: SourceSpan) -> Self {
        Self::replace(span, Vec::new())
    }

    /// Removes the tokens of `line` from the file whose contents are `text`. The line break is removed too, if it
    /// directly follows the last token, so a trailing comment keeps its line.
    pub fn remove_line(line: &[Token], text: &str) -> Self {
        let mut end = line[line.len() - 1].span.end;
        let rest = &text[end as usize..];
        if rest.starts_with("\r\n") {
            end += 2;
        } else if rest.starts_with('\n') {
            end += 1;
        }
        Self::remove(SourceSpan { end, ..line[0].span })
    }
}

/// Returns the original bytes of `file` with `edits` applied.
///
/// Overlapping removals are merged. In any other overlap the edit that starts first wins, or the earlier one in
/// `edits`. So an active `#iUniform` line is replaced by its constant, and is not also removed as a directive.
pub fn apply_edits(sources: &Sources, file: FileId, mut edits: Vec<Edit>) -> Vec<u8> {
    let original_bytes = |start: u32, end: u32| sources.original_bytes(SourceSpan { file, start, end });
    edits.sort_by_key(|edit| edit.span.start);

    let mut output = Vec::new();
    let mut position = 0;
    let mut last_was_removal = false;
    for Edit { span, replacement } in edits {
        if span.start >= position {
            output.extend(original_bytes(position, span.start));
            position = span.end;
            last_was_removal = replacement.is_empty();
            output.extend(replacement);
        } else if last_was_removal && replacement.is_empty() {
            position = position.max(span.end);
        }
    }
    output.extend(original_bytes(position, sources[file].text.len() as u32));
    output
}

/// Splits `tokens` into source lines.
pub fn lines(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.chunk_by(|_, next| !next.starts_line)
}

/// Returns the name after the `#` of a directive line, or None if `line` is not a directive.
pub fn directive_name(line: &[Token]) -> Option<&str> {
    match line {
        [hash, name, ..] if hash.is("#") => Some(&name.text),
        _ => None,
    }
}

/// Returns whether `line` is a directive that halfshade accepts and Shadertoy rejects, such as `#iChannel0` or
/// `#version`.
pub fn is_halfshade_directive(line: &[Token]) -> bool {
    directive_name(line).is_some_and(|name| name == "version" || is_declaration_directive(&line[1]))
}
