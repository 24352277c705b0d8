//! Rejects media that a shader refers to outside the folders that the user has chosen. Someone else's shader can name
//! any of the user's files, and a page would publish them.

use std::fs::canonicalize;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};
use crate::formats::LoadOptions;
use crate::project::Project;

/// Fails, with an error for each file, if `project` names media outside the folder of `shader`, those of the `--then`
/// shaders and the media folders. Links are followed. Files that were named on the command line are allowed.
pub fn reject_outside_files(project: &Project, shader: &Path, options: &LoadOptions) -> Result<()> {
    let allowed = allowed_paths(shader, options);
    let mut reported = Vec::new();
    let mut errors = Vec::new();
    for channel in project.channels() {
        for (path, _) in channel.input.media().iter().flat_map(|media| &media.files) {
            let real_path = canonicalize(path).unwrap_or_else(|_| path.clone());
            if allowed.iter().any(|root| real_path.starts_with(root)) || reported.contains(&real_path) {
                continue;
            }
            let message = format!(
                "the shader names {}, which is outside its own folder and the --media folders",
                real_path.display()
            );
            errors.push(Diagnostic::error(message).at(channel.location.clone()));
            reported.push(real_path);
        }
    }
    let Some(last) = errors.pop() else {
        return Ok(());
    };
    errors.push(last.hint("if you mean to publish these files, add --allow outside-files"));
    Err(errors.into_iter().collect())
}

/// Returns the canonical paths of the folders and files that a page may embed media from: those on the command line,
/// and the folders of `shader` and of the `--then` shaders.
fn allowed_paths(shader: &Path, options: &LoadOptions) -> Vec<PathBuf> {
    let mut allowed: Vec<PathBuf> = options.media_folders.iter().chain(&options.textures).cloned().collect();
    let inputs = options.filtering.inputs.iter().flat_map(|input| input.files());
    allowed.extend(inputs.map(|(path, _)| path.clone()));
    let shaders = options.filtering.then.iter().map(PathBuf::as_path).chain([shader]);
    allowed.extend(shaders.filter_map(shader_folder));
    allowed.iter().filter_map(|path| canonicalize(path).ok()).collect()
}

/// Returns the folder of a shader, which may itself be a folder. A gallery scene has none.
fn shader_folder(shader: &Path) -> Option<PathBuf> {
    if shader.is_dir() {
        return Some(shader.to_owned());
    }
    if !shader.is_file() {
        return None;
    }
    Some(Path::new(".").join(shader.parent()?))
}
