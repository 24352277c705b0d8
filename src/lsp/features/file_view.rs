//! One file of a loaded shader, and the look-ups from a byte offset in it to words, tokens and macros.

use std::ops::Range;
use std::path::Path;

use crate::formats::LoadResult;
use crate::project::{Pass, Project};
use crate::syntax::lexer::Token;
use crate::syntax::source::{FileId, SourceSpan, Sources};
use crate::syntax::{Code, Language};

/// One source file, seen as part of a pass that reads it.
pub struct FileView<'a> {
    pub(super) project: &'a Project,
    /// The last pass that reads the file, or that pass's vertex shader.
    pub(super) pass: &'a Pass,
    /// The preprocessed tokens and syntax tree of the whole pass, including its other files.
    pub(super) code: &'a Code,
    pub(super) file: FileId,
    pub text: &'a str,
}

impl<'a> FileView<'a> {
    /// Returns a view of the file at `path`, or `None` if it could not be read or no pass has it as source code.
    pub fn new(loaded: &'a LoadResult, path: &Path) -> Option<Self> {
        Self::of_file(&loaded.project, loaded.file_at(path)?)
    }

    /// Returns a view of one of the sources of `project`, or `None` if no pass has it as source code.
    pub fn of_file(project: &'a Project, file: FileId) -> Option<Self> {
        let pass = passes_reading(project, file).last()?;
        Some(Self {
            project,
            pass,
            code: &pass.original_code,
            file,
            text: &project.sources[file].text,
        })
    }

    pub fn language(&self) -> Language {
        self.code.language()
    }

    pub fn sources(&self) -> &'a Sources {
        &self.project.sources
    }

    /// Returns the byte range of each `#if` branch in the file that is inactive in every pass that reads the file. A
    /// range excludes the directive's own line and trailing white space, and empty branches are left out.
    pub fn inactive_branches(&self) -> Vec<Range<usize>> {
        let mut ranges = Vec::new();
        for branch in &self.pass.preprocessing.inactive_branches {
            if branch.file != self.file {
                continue;
            }
            let mut passes = passes_reading(self.project, self.file);
            let is_always_inactive = passes.all(|pass| pass.preprocessing.inactive_branches.contains(branch));
            let text = &self.text[branch.range()];
            let body_start = text.find('\n').map_or(text.len(), |newline| newline + 1);
            let body_end = text.trim_end().len();
            if is_always_inactive && body_start < body_end {
                let start = branch.start as usize;
                ranges.push(start + body_start..start + body_end);
            }
        }
        ranges
    }

    /// Converts a byte range in this file to a source span.
    pub(super) fn span(&self, range: Range<usize>) -> SourceSpan {
        SourceSpan {
            file: self.file,
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    /// Returns the byte range of the word that touches `offset`. The range is empty if there is no word there.
    pub(super) fn word_at(&self, offset: usize) -> Range<usize> {
        let (before, after) = self.text.split_at(offset);
        let start = before.trim_end_matches(is_word_character).len();
        let end = self.text.len() - after.trim_start_matches(is_word_character).len();
        start..end
    }

    /// Returns the index in the pass's code of the token for the word at `offset`. Returns `None` if that word is not
    /// in the preprocessed code, as in a comment or an inactive branch.
    pub(super) fn token_at(&self, offset: usize) -> Option<usize> {
        let span = self.span(self.word_at(offset));
        self.code
            .iter()
            .position(|token| token.span == span && !token.generated)
    }

    /// Converts a cursor's byte offset to a token index in the pass's code: that of this file's first token at or after
    /// `offset`. A token from a macro counts as being where the macro is used.
    ///
    /// Past the last token, the result is the end of the code for the pass's main file, and the end of the file's own
    /// tokens for an included file.
    pub(super) fn cursor_token_index(&self, offset: usize) -> usize {
        let use_site = |token: &Token| token.expanded_at.unwrap_or(token.span);
        let is_in_file = |token: &Token| use_site(token).file == self.file;
        let is_after_cursor = |token: &Token| is_in_file(token) && use_site(token).start as usize >= offset;
        if let Some(index) = self.code.iter().position(is_after_cursor) {
            return index;
        }
        if self.file == self.pass.file {
            return self.code.len();
        }
        self.code.iter().rposition(is_in_file).map_or(0, |last| last + 1)
    }

    /// If the word at `offset` is a macro, returns the name token of its `#define`. Among several definitions, this is
    /// the last that is above the offset or in another file, or else the first.
    pub(super) fn macro_at(&self, offset: usize) -> Option<&'a Token> {
        let word = &self.text[self.word_at(offset)];
        let mut definitions = self
            .pass
            .preprocessing
            .macro_definitions
            .iter()
            .filter(|name| name.is(word));
        let preceding = definitions
            .clone()
            .rfind(|name| name.span.file != self.file || name.span.start as usize <= offset);
        preceding.or_else(|| definitions.next())
    }
}

/// Returns the passes that read `file`. If it is a pass's vertex shader that reads the file, the vertex shader is
/// returned instead of the pass.
fn passes_reading(project: &Project, file: FileId) -> impl Iterator<Item = &Pass> {
    let passes = project.passes.iter().filter(move |pass| pass.reads_file(file));
    passes.map(move |pass| match pass.vertex_shader.as_deref() {
        Some(vertex) if vertex.reads_file(file) => vertex,
        _ => pass,
    })
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
