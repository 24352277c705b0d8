//! Packs a project's source into one file: includes are inlined, and what nothing uses is left out.

mod includes;
mod paths;
mod site;
mod text;
mod unused;

use std::path::PathBuf;

pub use self::site::{glsl, json};
use self::text::{Reader, Text};
pub use super::filtering::with_stock_inputs;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::project::{Pass, Project};
use crate::syntax::source::Origin;
use crate::syntax::{Language, encoding};

/// A WGSL shader as one file that halfshade runs. Its directives stay.
pub fn wgsl(project: &Project) -> Result<Vec<u8>> {
    let passes: Vec<_> = project
        .passes
        .iter()
        .filter(|pass| !is_generated(project, pass))
        .collect();
    let Some(&image) = passes.last() else {
        return Err(Error::new("this shader has no source of its own"));
    };
    require_own_form(project, "one file of it would not run")?;
    if image.language() != Language::Wgsl {
        let refusal = Diagnostic::error(format!("{} is GLSL", image.target));
        return Err(refusal.hint("add --standalone to translate it").into());
    } else if let Some(other) = passes.iter().find(|pass| pass.file != image.file) {
        let refusal = Diagnostic::error(format!("the pass `{}` needs a file of its own", other.name));
        return Err(refusal.hint("a .html page can hold all passes").into());
    }
    let unused = unused::in_one_file(project, &passes);
    Text::new(project, image, &unused, Reader::Halfshade).of_roots()
}

/// A pass's text for a compiler that is not ours. None if it was written for another viewer.
pub fn plain_text(project: &Project, pass: &Pass) -> Option<String> {
    if pass.is_adapted || is_generated(project, pass) {
        return None;
    }
    let unused = unused::in_one_file(project, &[pass]);
    let text = Text::new(project, pass, &unused, Reader::Other).of_roots().ok()?;
    Some(encoding::decode(&text).0)
}

/// Returns the source files on disk that anything in a bundle of `project` comes from.
pub fn contributing_files(project: &Project) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for pass in project.passes.iter().rev() {
        let unused = unused::in_one_file(project, &[pass]);
        for file in Text::new(project, pass, &unused, Reader::Halfshade).written_files()? {
            if let Origin::Disk(path) = &project.sources[file].origin
                && !paths.contains(path)
            {
                paths.push(path.clone());
            }
        }
    }
    Ok(paths)
}

/// Whether it is a pass of halfshade's own, such as the one that shows an entry which reads itself.
fn is_generated(project: &Project, pass: &Pass) -> bool {
    project.sources[pass.file].origin == Origin::Generated
}

fn require_own_form(project: &Project, consequence: &str) -> Result<()> {
    let Some(pass) = project.passes.iter().find(|pass| pass.is_adapted) else {
        return Ok(());
    };
    let refusal = Diagnostic::error(format!(
        "{} is written for another viewer, and {consequence}",
        pass.target
    ));
    Err(refusal.hint("a .html page and --standalone take it").into())
}
