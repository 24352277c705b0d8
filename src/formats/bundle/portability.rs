//! Checks whether a project's source can run outside its own folder, and on Shadertoy.

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::project::{Pass, Project, Size};
use crate::syntax::Language;
use crate::syntax::source::Origin;

/// Returns whether halfshade generated `pass`, like the display pass of a shader that reads its own output.
pub fn is_generated(project: &Project, pass: &Pass) -> bool {
    project.sources[pass.file].origin == Origin::Generated
}

/// Fails if a pass was written for another viewer, so that its source runs only after halfshade has adapted it.
/// `consequence` ends the error message.
pub fn reject_adapted_passes(project: &Project, consequence: &str) -> Result<()> {
    let Some(pass) = project.passes.iter().find(|pass| pass.is_adapted) else {
        return Ok(());
    };
    let message = format!("{} is written for another viewer, and {consequence}", pass.target);
    let hint = "bundle it to a .html page, or add --standalone";
    Err(Diagnostic::error(message).hint(hint).into())
}

/// Fails if the project uses something that Shadertoy lacks: storage buffers, compute passes, `#iSize`, another
/// viewer's dialect, or WGSL.
pub fn require_shadertoy_support(project: &Project) -> Result<()> {
    let passes = &project.passes;
    let storage = passes.iter().find_map(|pass| pass.storages.first());
    let dispatch = passes.iter().find_map(|pass| pass.dispatch.as_ref());
    let storage_location = storage.map(|storage| &storage.location);
    if let Some(location) = storage_location.or(dispatch.map(|dispatch| &dispatch.location)) {
        let message = "Shadertoy has no storage buffers and no compute passes";
        return Err(Error::new(message).with_default_location(location.clone()));
    }

    if let Some(pass) = passes.iter().find(|pass| pass.size != Size::Canvas && !pass.is_adapted) {
        let message = "on Shadertoy every buffer has the canvas's size; remove #iSize";
        return Err(Error::new(message).with_default_location(project.sources.file_location(pass.file)));
    }

    reject_adapted_passes(project, "shadertoy.com would not run it")?;

    let is_user_wgsl = |pass: &&Pass| pass.language() != Language::Glsl && !is_generated(project, pass);
    if let Some(pass) = passes.iter().find(is_user_wgsl) {
        let message = format!("{} is WGSL, and shadertoy.com runs only GLSL", pass.target);
        let hint = "bundle it to a .wgsl file or a .html page, or add --standalone";
        return Err(Diagnostic::error(message).hint(hint).into());
    }
    Ok(())
}
