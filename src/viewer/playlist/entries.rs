//! Expands a folder on the command line into the shaders of a playlist.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Error, Result};
use crate::disk;

/// The extensions of the files in a folder that count as shaders.
pub const SHADER_EXTENSIONS: [&str; 8] = ["glsl", "wgsl", "frag", "fs", "fsh", "isf", "json", "zip"];

/// Returns the shaders in the folder `path`, sorted by name, or fails if it has none. Hidden files are skipped.
///
/// If `path` is not a folder, the result is `path` itself. A folder that holds one multi-pass shader counts as that
/// shader, also when it is a subfolder of `path`.
pub fn shaders_in(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    if let Some(image_pass) = image_pass_in(path) {
        return Ok(vec![image_pass]);
    }

    let listing = std::fs::read_dir(path).map_err(|cause| Error::file("read", path, cause))?;
    let mut entries = Vec::new();
    for entry in listing.flatten() {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !is_hidden {
            entries.push(entry.path());
        }
    }
    entries.sort();

    let mut shaders = Vec::new();
    for entry in entries {
        if entry.is_dir() {
            shaders.extend(image_pass_in(&entry));
        } else if is_shader_file(&entry) {
            shaders.push(entry);
        }
    }
    if shaders.is_empty() {
        return Err(Error::file("play", path, "it is a folder with no shader in it"));
    }
    Ok(shaders)
}

/// Whether a file's name is that of a shader.
fn is_shader_file(path: &Path) -> bool {
    let has_shader_extension = SHADER_EXTENSIONS.contains(&disk::extension(path).as_str());
    // compute.toys keeps a shader's settings beside it, in `NAME.wgsl.json`.
    let is_settings_file = disk::extension(&path.with_extension("")) == "wgsl";
    has_shader_extension && !is_settings_file
}

/// Returns the folder's `image.glsl` or `image.wgsl`, if it has one. Such a folder is a single shader as `import`
/// writes it, and its other files are that shader's passes.
fn image_pass_in(folder: &Path) -> Option<PathBuf> {
    ["image.glsl", "image.wgsl"]
        .into_iter()
        .map(|name| folder.join(name))
        .find(|path| path.is_file())
}
