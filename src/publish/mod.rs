//! Takes a shader out of halfshade: as a web page that plays it, or as code for another engine.

mod media;
mod outside_files;
mod page;
mod pictures;
mod player;
mod script;
mod streams;

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};

pub use self::outside_files::reject_outside_files;
pub use self::page::build_page;
pub use crate::compile::portable::standalone::Format;
use crate::compile::{self, portable};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::formats::{bundle, credit};
use crate::project::{Pass, Project, Role};

/// A bundled file, and what its user should know about it.
pub struct Bundled {
    pub bytes: Vec<u8>,
    pub warnings: Vec<Diagnostic>,
    /// The media files whose contents it holds.
    pub media_files: Vec<PathBuf>,
}

/// The picture of a one-pass shader as a whole shader, and what its user should know.
pub fn build_standalone(project: &Project, format: Format) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
    let project = &bundle::with_stock_inputs(project);
    let (sounds, pictures): (Vec<_>, Vec<_>) = project.passes.iter().partition(|pass| pass.role == Role::Sound);
    let [pass] = pictures[..] else {
        return Err(too_many_passes(project, pictures[0]));
    };
    let (text, credit) = (bundle::plain_text(project, pass), credit::as_comment(&notices(project)));
    let write = || portable::standalone::write(pass, &project.sources, format, text.as_deref(), &credit);
    let warning = |_| Diagnostic::warning("a standalone shader is only the picture, so mainSound is left out");
    Ok((
        compile::run_on_compiler_thread(pass, &project.sources, write)?,
        sounds.into_iter().map(warning).collect(),
    ))
}

fn too_many_passes(project: &Project, first: &Pass) -> Error {
    let refusal = match &first.dispatch {
        _ if first.name.starts_with(Pass::INTERNAL_PREFIX) => {
            Diagnostic::error("a standalone shader is one pass, and this one needs another to make its input")
        }
        Some(dispatch) => Diagnostic::error(format!(
            "a standalone shader is one pass, and `{}` is a compute pass",
            first.name
        ))
        .at(dispatch.location.clone()),
        None => Diagnostic::error(format!(
            "a standalone shader is one pass, and this one also has the buffer `{}`",
            first.name
        ))
        .at(project.sources.file_location(first.file))
        .hint("a .html page can hold all passes"),
    };
    refusal.into()
}

/// The author's credit, and the library's licence if any of that is used.
fn notices(project: &Project) -> String {
    let text = credit::collect(project).text_or_title().to_owned();
    let uses_library = project
        .source_files()
        .into_iter()
        .any(|file| project.sources.is_library(file));
    if uses_library {
        format!("{text}\n\n{}", credit::LIBRARY_LICENCE)
    } else {
        text
    }
}

fn base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}
