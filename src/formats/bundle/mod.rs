//! Packs a project's source into one file, with its includes inlined and its unused code left out.
//!
//! The outputs are a WGSL file ([`wgsl`]), and GLSL or JSON for Shadertoy (`shadertoy.rs`). All of them get their text
//! from `text.rs`, which applies edits to the original files, so that comments and formatting are kept. `unused.rs` and
//! `includes.rs` decide what to remove.

mod common_tab;
mod edit;
mod includes;
mod paths;
mod portability;
mod shadertoy;
mod shadertoy_channels;
mod text;
mod unused;
mod wgsl_directives;

use std::path::PathBuf;

use self::portability::{is_generated, reject_adapted_passes};
pub use self::shadertoy::{glsl, json};
use self::text::{Consumer, SourceInliner};
pub use super::filtering::with_stock_inputs;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::project::{Pass, Project};
use crate::syntax::source::Origin;
use crate::syntax::{Language, encoding};

/// Bundles a WGSL shader as one file for halfshade, which keeps its directives. Fails if the shader is GLSL, was
/// written for another viewer, or has passes in several files.
pub fn wgsl(project: &Project) -> Result<Vec<u8>> {
    let passes: Vec<&Pass> = project
        .passes
        .iter()
        .filter(|pass| !is_generated(project, pass))
        .collect();
    let Some(&image) = passes.last() else {
        return Err(Error::new("this shader has no source of its own"));
    };
    reject_adapted_passes(project, "a bundled file would not run")?;
    if image.language() != Language::Wgsl {
        let error = Diagnostic::error(format!("{} is GLSL", image.target));
        return Err(error.hint("add --standalone to translate it").into());
    }
    if let Some(other) = passes.iter().find(|pass| pass.file != image.file) {
        let error = Diagnostic::error(format!("the pass `{}` needs a file of its own", other.name));
        return Err(error.hint("a .html page can hold all passes").into());
    }
    let unused = unused::find_in_one_file(project, &passes);
    SourceInliner::new(project, image, &unused, Consumer::Halfshade).inline_pass()
}

/// Returns the bundled source of one pass without halfshade's directives, for another compiler. Returns None if the
/// pass is generated, was written for another viewer, or cannot be bundled.
pub fn plain_text(project: &Project, pass: &Pass) -> Option<String> {
    if pass.is_adapted || is_generated(project, pass) {
        return None;
    }
    let unused = unused::find_in_one_file(project, &[pass]);
    let bytes = SourceInliner::new(project, pass, &unused, Consumer::Other)
        .inline_pass()
        .ok()?;
    let (text, _) = encoding::decode(&bytes);
    Some(text)
}

/// Returns the source files on disk that contribute any text to a bundle of `project`.
pub fn contributing_files(project: &Project) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for pass in project.passes.iter().rev() {
        let unused = unused::find_in_one_file(project, &[pass]);
        for file in SourceInliner::new(project, pass, &unused, Consumer::Halfshade).contributing_files()? {
            if let Origin::Disk(path) = &project.sources[file].origin
                && !paths.contains(path)
            {
                paths.push(path.clone());
            }
        }
    }
    Ok(paths)
}
