//! The translation units of a shader. Each is a main file and its includes, which are preprocessed together.

use std::cell::OnceCell;

use super::occurrences::{self, Occurrence};
use crate::project::{Pass, Project};
use crate::syntax::Code;
use crate::syntax::lexer::{Token, tokenize};
use crate::syntax::source::{FileId, Origin, SourceSpan, Sources};

/// The code of one pass, or of its vertex shader.
pub struct TranslationUnit<'a> {
    pub pass: &'a Pass,
    pub sources: &'a Sources,
    /// The files that the unit was read from.
    files: Vec<FileId>,
    /// The tokens of each of `files` before preprocessing, computed on first use.
    raw_tokens: Vec<OnceCell<Vec<Token>>>,
}

impl<'a> TranslationUnit<'a> {
    /// Returns the translation units of a project, without the passes that halfshade generates. Passes that share their
    /// code, such as the compute passes of one file, are one unit.
    pub fn all(project: &'a Project) -> Vec<Self> {
        let mut units: Vec<Self> = Vec::new();
        for main_pass in &project.passes {
            let mut stages = vec![main_pass];
            if let Some(vertex_shader) = main_pass.vertex_shader.as_deref() {
                stages.push(vertex_shader);
            }
            for pass in stages {
                let is_known = |unit: &Self| std::ptr::eq(&unit.pass.original_code[..], &pass.original_code[..]);
                if project.sources[pass.file].origin != Origin::Generated && !units.iter().any(is_known) {
                    units.push(Self::new(pass, &project.sources));
                }
            }
        }
        units
    }

    fn new(pass: &'a Pass, sources: &'a Sources) -> Self {
        let mut files = files_read(pass);
        // A pass lists its vertex shader's files as well as its own, but those belong to another unit.
        if let Some(vertex_shader) = &pass.vertex_shader {
            for file in files_read(vertex_shader) {
                if let Some(index) = files.iter().position(|&other| other == file) {
                    files.remove(index);
                }
            }
        }
        let raw_tokens = files.iter().map(|_| OnceCell::new()).collect();
        Self {
            pass,
            sources,
            files,
            raw_tokens,
        }
    }

    /// Returns the preprocessed code, without inactive `#if` branches and before halfshade's rewrites.
    pub fn active_code(&self) -> &'a Code {
        &self.pass.original_code
    }

    /// Returns the tokens of `files[index]` before preprocessing.
    fn raw_tokens(&self, index: usize) -> &[Token] {
        let file = self.files[index];
        self.raw_tokens[index].get_or_init(|| tokenize(&self.sources[file].text, self.active_code().language(), file))
    }

    /// Returns every occurrence of `name` in the unit's files, including directives and inactive branches.
    pub fn occurrences(&self, name: &str) -> Vec<Occurrence> {
        (0..self.files.len())
            .filter(|&index| self.sources[self.files[index]].text.contains(name))
            .flat_map(|index| occurrences::find(self.raw_tokens(index), name))
            .collect()
    }

    /// Returns the active code with the inactive `#if` branches of the user's files inserted again, without their
    /// directives. The result need not compile, but its syntax tree shows what the names in those branches would refer
    /// to.
    pub fn with_inactive_branches(&self) -> Code {
        let code = self.active_code();
        code.edited(|edits| {
            for &branch in &self.pass.preprocessing.inactive_branches {
                let Some(index) = self.files.iter().position(|&file| file == branch.file) else {
                    continue;
                };
                if self.sources.is_library(branch.file) {
                    continue;
                }
                let raw = self.raw_tokens(index);
                let start = raw.partition_point(|token| token.span.start < branch.start);
                let end = raw.partition_point(|token| token.span.start < branch.end);
                let lines = occurrences::lines(&raw[start..end]).filter(|line| !line[0].is("#"));
                edits.insert_tokens(self.insertion_index(branch), lines.flatten().cloned().collect());
            }
        })
    }

    /// Returns the token index in the active code at which an inactive branch belongs: before the next token of the
    /// same file, or else after the previous one, or else at the end.
    fn insertion_index(&self, branch: SourceSpan) -> usize {
        let code = self.active_code();
        let offset_of = |index: usize| {
            let span = code[index].expanded_at.unwrap_or(code[index].span);
            (span.file == branch.file && !code[index].generated).then_some(span.start)
        };
        let written = (0..code.len()).filter_map(|index| Some((offset_of(index)?, index)));
        let next = written.clone().filter(|&(offset, _)| offset >= branch.start).min();
        let previous = written.filter(|&(offset, _)| offset < branch.start).max();
        match (next, previous) {
            (Some((_, index)), _) => index,
            (None, Some((_, index))) => index + 1,
            (None, None) => code.len(),
        }
    }
}

/// Returns the main files of a pass, followed by the files that they include.
fn files_read(pass: &Pass) -> Vec<FileId> {
    let included = pass.includes.iter().filter_map(|include| include.file);
    pass.roots.iter().copied().chain(included).collect()
}
