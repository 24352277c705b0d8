//! Lets a file that has no entry point be compiled by itself, so that its own errors can be reported.

use super::LoadResult;
use crate::project::Pass;
use crate::syntax::Language;
use crate::syntax::lexer::{Token, tokenize, tokenize_generated};
use crate::syntax::source::{Origin, SourceSpan, Sources};

const GLSL_ENTRY_POINT: &str = "void mainImage(out vec4 hs_result, vec2 hs_pixel) {}";
const WGSL_ENTRY_POINT: &str = "fn mainImage(hs_pixel: vec2f) -> vec4f { return vec4f(); }";
/// A function name within this edit distance of `mainImage` counts as a misspelt entry point.
const TYPO_DISTANCE: usize = 2;

impl LoadResult {
    /// If the only error is that the loaded file has no entry point, and the file looks like a library of functions,
    /// clears that error and adds an empty entry point. The file can then be compiled, to check the rest of its code.
    pub fn allow_library_file(&mut self) {
        let sources = &self.project.sources;
        let ([error], Some(pass)) = (&self.errors[..], self.project.passes.last_mut()) else {
            return;
        };
        let is_in_this_pass = error.location == Some(sources.file_location(pass.file));
        if error.code == Some(Pass::NO_ENTRY_POINT) && is_in_this_pass && is_library_file(pass, sources) {
            add_entry_point(pass);
            self.errors.clear();
        }
    }
}

/// Returns whether the pass's file looks like a library: a file on disk that has code but nothing like an entry point.
/// A misspelt entry point, or one in an inactive `#if` branch, shows that the file was meant as a shader.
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

/// Adds an empty entry point to the pass. It goes before the file's declarations, so that it cannot end up inside a
/// brace that they leave unclosed.
fn add_entry_point(pass: &mut Pass) {
    let text = match pass.language() {
        Language::Glsl => GLSL_ENTRY_POINT,
        Language::Wgsl => WGSL_ENTRY_POINT,
    };
    // WGSL's global directives, such as `enable`, must stay at the top.
    let mut start = 0;
    for directive in &pass.code.tree().global_directives {
        if directive.start == start {
            start = directive.end;
        }
    }
    let entry_point = tokenize_generated(text, pass.language(), SourceSpan::start_of(pass.file));
    pass.code = pass.code.edited(|edits| {
        edits.insert_tokens(start, entry_point);
    });
}
