//! What an editor can ask of one file of a shader, and of a name across the workspace. Offsets are in bytes.

mod colors;
mod completion;
mod describing;
mod navigation;
mod rename;
mod uses;
pub mod vertex;

use std::ops::Range;
use std::path::Path;

pub use self::uses::{Failure, FileUses, Search, SearchScope};
use crate::disk;
use crate::formats::{LoadOptions, LoadResult};
use crate::project::{Pass, Project};
use crate::syntax::lexer::Token;
use crate::syntax::source::{FileId, SourceSpan, Sources};
use crate::syntax::{Code, Language, library};

pub struct Snapshot<'a> {
    project: &'a Project,
    /// The last pass that reads the file, or that pass's vertex shader.
    pass: &'a Pass,
    code: &'a Code,
    file: FileId,
    pub text: &'a str,
}

/// Something with a name.
#[derive(Clone, Debug)]
pub struct Item {
    pub label: String,
    pub kind: ItemKind,
    pub detail: String,
    pub summary: String,
    /// Lower ones are offered first.
    pub rank: u8,
    /// The line to add for it, and where.
    pub include: Option<(usize, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Function,
    Variable,
    Constant,
    Field,
    Type,
    Keyword,
    Module,
    File,
}

impl Item {
    fn new(label: impl Into<String>, kind: ItemKind, rank: u8) -> Self {
        Self {
            label: label.into(),
            kind,
            detail: String::new(),
            summary: String::new(),
            rank,
            include: None,
        }
    }
}

pub fn warm_up() {
    for language in [Language::Glsl, Language::Wgsl] {
        library::items(language);
        crate::syntax::predeclared::table(language)
            .functions
            .values()
            .for_each(|function| _ = function.signatures());
    }
}

/// Loads a shader as an editor sees it, where a file of functions with no entry point is no error.
pub fn load(entry: &Path, options: &LoadOptions) -> LoadResult {
    let mut loaded = LoadResult::load(entry, options);
    loaded.allow_library_file();
    loaded
}

/// Whether a file's name marks it as a shader of any stage.
pub fn is_source_file(path: &Path) -> bool {
    Language::is_shader_path(path) || disk::extension(path) == "isf" || vertex::has_vertex_name(path)
}

/// The passes that read `file`. Where a pass's vertex shader reads it, that stands in for the pass.
fn passes_reading(project: &Project, file: FileId) -> impl Iterator<Item = &Pass> {
    let passes = project.passes.iter().filter(move |pass| pass.reads_file(file));
    passes.map(move |pass| match pass.vertex_shader.as_deref() {
        Some(vertex) if vertex.reads_file(file) => vertex,
        _ => pass,
    })
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl<'a> Snapshot<'a> {
    /// None for a file that is not code, or could not be read.
    pub fn of(loaded: &'a LoadResult, path: &Path) -> Option<Self> {
        let (project, file) = (&loaded.project, loaded.file_at(path)?);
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

    /// The lines of each `#if` branch in the file that no pass takes.
    pub fn dead_branches(&self) -> Vec<Range<usize>> {
        let mut ranges = Vec::new();
        for branch in self
            .pass
            .survey
            .inactive_branches
            .iter()
            .filter(|branch| branch.file == self.file)
        {
            let is_dead =
                passes_reading(self.project, self.file).all(|pass| pass.survey.inactive_branches.contains(branch));
            let inside = &self.text[branch.range()];
            let first_line = inside.find('\n').map_or(inside.len(), |end| end + 1);
            let end = inside.trim_end().len();
            if is_dead && first_line < end {
                ranges.push(branch.start as usize + first_line..branch.start as usize + end);
            }
        }
        ranges
    }

    fn place(&self, range: Range<usize>) -> SourceSpan {
        SourceSpan {
            file: self.file,
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    /// It is empty where there is none.
    fn word_at(&self, offset: usize) -> Range<usize> {
        let (before, after) = self.text.split_at(offset);
        before.trim_end_matches(is_in_word).len()..self.text.len() - after.trim_start_matches(is_in_word).len()
    }

    /// The token that is written at `offset`.
    fn token_at(&self, offset: usize) -> Option<usize> {
        let place = self.place(self.word_at(offset));
        self.code
            .iter()
            .position(|token| token.span == place && !token.generated)
    }

    /// The position after the last of this file's tokens that starts before `offset`.
    fn tokens_before(&self, offset: usize) -> usize {
        let here = |token: &Token| Some(token.expanded_at.unwrap_or(token.span)).filter(|used| used.file == self.file);
        let first_after = self
            .code
            .iter()
            .position(|token| here(token).is_some_and(|used| used.start as usize >= offset));
        let end = if self.file == self.pass.file {
            Some(self.code.len())
        } else {
            self.code
                .iter()
                .rposition(|token| here(token).is_some())
                .map(|last| last + 1)
        };
        first_after.or(end).unwrap_or(0)
    }

    /// The name in the `#define` of the macro that is written at `offset`.
    fn macro_at(&self, offset: usize) -> Option<&'a Token> {
        let word = &self.text[self.word_at(offset)];
        let mut namesakes = self.pass.survey.macro_definitions.iter().filter(|name| name.is(word));
        let above = namesakes
            .clone()
            .rfind(|name| name.span.file != self.file || name.span.start as usize <= offset);
        above.or_else(|| namesakes.next())
    }
}
