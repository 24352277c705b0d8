//! The shaders that a folder stands for.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Error, Result};
use crate::disk;

const EXTENSIONS: [&str; 8] = ["glsl", "wgsl", "frag", "fs", "fsh", "isf", "json", "zip"];

/// By their names. Any other path stands for itself.
pub fn shaders_in(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    } else if let Some(image) = image_in(path) {
        return Ok(vec![image]);
    }
    let listing = std::fs::read_dir(path).map_err(|cause| Error::file("read", path, cause))?;
    let visible = listing
        .flatten()
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<_> = visible.map(|entry| entry.path()).collect();
    paths.sort();
    // compute.toys keeps a shader's settings in `NAME.wgsl.json`.
    let is_settings = |path: &Path| disk::extension(&path.with_extension("")) == "wgsl";
    let shader = |path: PathBuf| match path.is_dir() {
        true => image_in(&path),
        false => (EXTENSIONS.contains(&disk::extension(&path).as_str()) && !is_settings(&path)).then_some(path),
    };
    let shaders: Vec<_> = paths.into_iter().filter_map(shader).collect();
    if shaders.is_empty() {
        return Err(Error::file("play", path, "it is a folder with no shader in it"));
    }
    Ok(shaders)
}

/// A folder as `import` writes it is one shader, and its other files are passes.
fn image_in(folder: &Path) -> Option<PathBuf> {
    ["image.glsl", "image.wgsl"]
        .into_iter()
        .map(|name| folder.join(name))
        .find(|image| image.is_file())
}
