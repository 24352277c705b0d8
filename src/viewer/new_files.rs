//! Creates the files of new shaders, under names that are not taken yet.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Error, Result};
use crate::export::output::create_all;
use crate::formats::{shadertoy, starters};
use crate::syntax::Language;
use crate::{LoadOptions, Project, terminal};

/// Writes `text` into `folder` under a name such as `STEM.glsl`, or `STEM-2.glsl` if that is taken. Returns the path.
pub fn create(folder: &Path, stem: &str, language: Language, text: &str) -> Result<PathBuf> {
    let extension = format!(".{}", language.extension());
    create_under_free_name(folder, stem, &extension, |path| {
        vec![(path.to_owned(), text.to_owned())]
    })
}

/// Copies a shader that cannot be edited where it is into `folder`, and returns the path of the copy's entry file. A
/// gallery scene becomes a file for each pass, and Shadertoy JSON becomes a folder of them.
pub fn copy_shader(shader: &Path, load: &LoadOptions, folder: &Path) -> Result<PathBuf> {
    if shadertoy::is_json_or_zip(shader) {
        let unpacked = shadertoy::import::unpack(shader, load)?;
        let stem = shader.file_stem().unwrap_or_default().to_string_lossy();
        let copy = create_under_free_name(folder, &stem, "", |copy| {
            let files = unpacked.iter().map(|(name, text)| (copy.join(name), text.clone()));
            files.collect()
        })?;
        return Ok(copy.join("image.glsl"));
    }
    let scene = Project::load(shader, &LoadOptions::default())?;
    let language = scene.passes.last().map_or(Language::Glsl, |pass| pass.language());
    let extension = format!(".{}", language.extension());
    create_under_free_name(folder, scene.name(), &extension, |path| {
        starters::copy_scene_files(&scene, path)
    })
}

/// Tries the names `STEM`, `STEM-2` and so on, each followed by `suffix`, until neither that path nor any of the files
/// that `files_for` lists for it exists. Creates those files, prints their paths, and returns the chosen path.
fn create_under_free_name(
    folder: &Path,
    stem: &str,
    suffix: &str,
    files_for: impl Fn(&Path) -> Vec<(PathBuf, String)>,
) -> Result<PathBuf> {
    std::fs::create_dir_all(folder).map_err(|cause| Error::file("create", folder, cause))?;
    let is_free = |path: &Path| path.symlink_metadata().is_err();
    let mut path = folder.join(format!("{stem}{suffix}"));
    for number in 2.. {
        if is_free(&path) && files_for(&path).iter().all(|(file, _)| is_free(file)) {
            break;
        }
        path = folder.join(format!("{stem}-{number}{suffix}"));
    }
    let files = files_for(&path);
    create_all(&files)?;
    for (file, _) in &files {
        terminal::print_written_path(file);
    }
    Ok(path)
}
