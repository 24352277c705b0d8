//! The translation units of a shader: each text that the preprocessor read as a whole.

use std::cell::OnceCell;

use super::occurrences::{self, Occurrence};
use crate::project::{Pass, Project};
use crate::syntax::Code;
use crate::syntax::lexer::{Token, tokenize};
use crate::syntax::source::{FileId, Origin, SourceSpan, Sources};

/// A pass's own code, or that of its vertex shader.
pub struct Unit<'a> {
    pub pass: &'a Pass,
    pub sources: &'a Sources,
    /// The files that it was read from.
    files: Vec<FileId>,
    /// The tokens of each of `files` before preprocessing.
    raw: Vec<OnceCell<Vec<Token>>>,
}

impl<'a> Unit<'a> {
    /// The units of a project, without halfshade's own passes. The compute passes of one file are one unit.
    pub fn all(project: &'a Project) -> Vec<Self> {
        let mut units: Vec<Self> = Vec::new();
        for whole in &project.passes {
            for pass in [Some(whole), whole.vertex_shader.as_deref()].into_iter().flatten() {
                let is_known = |unit: &Self| std::ptr::eq(&unit.pass.original_code[..], &pass.original_code[..]);
                if project.sources[pass.file].origin != Origin::Generated && !units.iter().any(is_known) {
                    units.push(Self::of(pass, &project.sources));
                }
            }
        }
        units
    }

    fn of(pass: &'a Pass, sources: &'a Sources) -> Self {
        let mut files = files_read(pass);
        // A pass lists its vertex shader's files as well as its own.
        for file in pass.vertex_shader.iter().flat_map(|vertex| files_read(vertex)) {
            if let Some(index) = files.iter().position(|&other| other == file) {
                files.remove(index);
            }
        }
        let raw = files.iter().map(|_| OnceCell::new()).collect();
        Self {
            pass,
            sources,
            files,
            raw,
        }
    }

    /// The live code, as the user wrote it.
    pub fn written_code(&self) -> &'a Code {
        &self.pass.original_code
    }

    fn raw_tokens(&self, index: usize) -> &[Token] {
        let file = self.files[index];
        self.raw[index].get_or_init(|| tokenize(&self.sources[file].text, self.written_code().language(), file))
    }

    /// Every occurrence of `name` in the unit's files.
    pub fn occurrences(&self, name: &str) -> Vec<Occurrence> {
        (0..self.files.len())
            .filter(|&index| self.sources[self.files[index]].text.contains(name))
            .flat_map(|index| occurrences::find(self.raw_tokens(index), name))
            .collect()
    }

    /// The live code with the user's dead `#if` branches put back in. It need not compile, but its tree shows what the
    /// names in those branches would mean.
    pub fn with_dead_branches(&self) -> Code {
        let code = self.written_code();
        code.edited(|edits| {
            for &branch in &self.pass.survey.inactive_branches {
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
                edits.insert_tokens(self.position_of(branch), lines.flatten().cloned().collect());
            }
        })
    }

    /// The position in the live code at which the tokens of a dead branch belong, next to the nearest token of its
    /// file.
    fn position_of(&self, branch: SourceSpan) -> usize {
        let code = self.written_code();
        let offset_of = |at: usize| {
            let place = code[at].expanded_at.unwrap_or(code[at].span);
            (place.file == branch.file && !code[at].generated).then_some(place.start)
        };
        let written = (0..code.len()).filter_map(|at| Some((offset_of(at)?, at)));
        let next = written.clone().filter(|&(offset, _)| offset >= branch.start).min();
        let previous = written.filter(|&(offset, _)| offset < branch.start).max();
        match (next, previous) {
            (Some((_, at)), _) => at,
            (None, Some((_, at))) => at + 1,
            (None, None) => code.len(),
        }
    }
}

fn files_read(pass: &Pass) -> Vec<FileId> {
    let included = pass.includes.iter().filter_map(|include| include.file);
    pass.roots.iter().copied().chain(included).collect()
}
