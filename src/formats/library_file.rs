//! Lets a file that has no entry point be compiled by itself, so that its own errors can be reported.

use super::LoadResult;
use crate::project::Pass;
use crate::syntax::Language;
use crate::syntax::lexer::{Token, tokenize, tokenize_generated};
use crate::syntax::source::{Origin, SourceSpan, Sources};

const GLSL_ENTRY_POINT: &str = "void mainImage(out vec4 hs_result, vec2 hs_pixel) {}";
const WGSL_ENTRY_POINT: &str = "fn mainImage(hs_pixel: vec2f) -> vec4f { return vec4f(); }";
/// A name within this many edits of `mainImage` was meant to be that.
const TYPO_DISTANCE: usize = 2;

impl LoadResult {
    /// If the file is a library that lacks only an entry point, gives it an empty one in the place of that error.
    pub fn allow_library_file(&mut self) {
        let sources = &self.project.sources;
        let ([error], Some(pass)) = (&self.errors[..], self.project.passes.last_mut()) else {
            return;
        };
        let is_of_this_pass = error.location == Some(sources.file_location(pass.file));
        if error.code == Some(Pass::NO_ENTRY_POINT) && is_of_this_pass && is_library_file(pass, sources) {
            add_entry_point(pass);
            self.errors.clear();
        }
    }
}

/// An empty file is no library, and neither is one whose entry point is misspelt or in a branch that is not compiled.
fn is_library_file(pass: &Pass, sources: &Sources) -> bool {
    let source = &sources[pass.file];
    let tokens = tokenize(&source.text, pass.language(), pass.file);
    let is_entry_point = |name: &Token| {
        let name = name.text.to_lowercase();
        name == "main" || strsim::osa_distance(&name, "mainimage") <= TYPO_DISTANCE
    };
    let names_entry_point = tokens
        .windows(2)
        .any(|pair| pair[1].is("(") && is_entry_point(&pair[0]));
    matches!(source.origin, Origin::Disk(_)) && !tokens.is_empty() && !names_entry_point
}

/// The entry point goes before the file's declarations, where a brace that they leave open cannot swallow it.
fn add_entry_point(pass: &mut Pass) {
    let text = match pass.language() {
        Language::Glsl => GLSL_ENTRY_POINT,
        Language::Wgsl => WGSL_ENTRY_POINT,
    };
    // WGSL's `enable` and its like have to stay first.
    let mut start = 0;
    for setting in &pass.code.tree().global_directives {
        if setting.start == start {
            start = setting.end;
        }
    }
    let entry_point = tokenize_generated(text, pass.language(), SourceSpan::start_of(pass.file));
    pass.code = pass.code.edited(|edits| {
        edits.insert_tokens(start, entry_point);
    });
}
