//! What an editor can ask of one file of a shader. Offsets are in bytes.

mod colors;
mod completion;
mod describing;
mod navigation;

use std::ops::Range;
use std::path::Path;

use crate::formats::Loaded;
use crate::project::{Pass, Project};
use crate::syntax::lexer::Token;
use crate::syntax::source::{FileId, Place};
use crate::syntax::{Code, Language, library};

pub struct Snapshot<'a> {
    project: &'a Project,
    /// The last that reads the file.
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
        library::entries(language);
        crate::syntax::predeclared::table(language)
            .functions
            .values()
            .for_each(|function| _ = function.signatures());
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl<'a> Snapshot<'a> {
    /// None for a file that is not code, or could not be read.
    pub fn of(loaded: &'a Loaded, path: &Path) -> Option<Self> {
        let (project, file) = (&loaded.project, loaded.file_at(path)?);
        let pass = project.passes.iter().rfind(|pass| pass.reads(file))?;
        Some(Self {
            project,
            pass,
            code: &pass.written,
            file,
            text: &project.sources[file].text,
        })
    }

    pub fn language(&self) -> Language {
        self.code.language()
    }

    fn place(&self, range: Range<usize>) -> Place {
        Place {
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
            .position(|token| token.place == place && !token.generated)
    }

    /// The position after the last of this file's tokens that starts before `offset`.
    fn tokens_before(&self, offset: usize) -> usize {
        let here = |token: &Token| Some(token.expanded_at.unwrap_or(token.place)).filter(|used| used.file == self.file);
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
        let mut namesakes = self.pass.survey.macros.iter().filter(|name| name.is(word));
        let above = namesakes
            .clone()
            .rfind(|name| name.place.file != self.file || name.place.start as usize <= offset);
        above.or_else(|| namesakes.next())
    }
}
