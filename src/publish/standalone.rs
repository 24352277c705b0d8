//! Writes a one-pass shader as a complete shader, with entry points and uniforms, for another engine.

use crate::compile::portable::standalone::Format;
use crate::compile::{self, portable};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::formats::{bundle, credit};
use crate::project::{Pass, Project, Role};

/// Returns the contents of a standalone shader file in `format`, and the warnings to show.
///
/// Fails unless the project renders its image in one pass. Sound passes are left out, with a warning.
pub fn build_standalone(project: &Project, format: Format) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
    let project = &bundle::with_stock_inputs(project);
    let (sound_passes, image_passes): (Vec<_>, Vec<_>) =
        project.passes.iter().partition(|pass| pass.role == Role::Sound);
    let [pass] = image_passes[..] else {
        return Err(too_many_passes_error(project, image_passes[0]));
    };

    let text = bundle::plain_text(project, pass);
    let header = credit::as_comment(&credit_and_licence(project));
    let write = || portable::standalone::write(pass, &project.sources, format, text.as_deref(), &header);
    let bytes = compile::run_on_compiler_thread(pass, &project.sources, write)?;

    let warning = Diagnostic::warning("a standalone shader renders only the image, so mainSound is left out");
    Ok((bytes, vec![warning; sound_passes.len()]))
}

/// Returns the error for a project with more than one pass. The message describes `first`, the first of those passes.
fn too_many_passes_error(project: &Project, first: &Pass) -> Error {
    let name = &first.name;
    let error = if name.starts_with(Pass::INTERNAL_PREFIX) {
        Diagnostic::error("a standalone shader is one pass, and this one needs another to make its input")
    } else if let Some(dispatch) = &first.dispatch {
        let message = format!("a standalone shader is one pass, and `{name}` is a compute pass");
        Diagnostic::error(message).at(dispatch.location.clone())
    } else {
        let message = format!("a standalone shader is one pass, and this one also has the buffer `{name}`");
        Diagnostic::error(message)
            .at(project.sources.file_location(first.file))
            .hint("a .html page can hold all passes")
    };
    error.into()
}

/// Returns the author credit, followed by the shader library's licence if the project includes any of the library.
fn credit_and_licence(project: &Project) -> String {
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
