//! Reads the `shaders` folder that is built into the binary: the shader library, the gallery and the starter files.

use std::path::PathBuf;

use include_dir::{Dir, include_dir};

use super::Language;
use super::source::Origin;
use crate::diagnostic::{Error, Result, unknown_name_message};

static SHADERS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/shaders");

/// Returns the folder that `HALFSHADE_SHADERS` names, if that variable is set. It replaces the built-in `shaders`
/// folder, so that contributors see their edits without rebuilding halfshade.
pub fn override_folder() -> Option<PathBuf> {
    std::env::var_os("HALFSHADE_SHADERS").map(PathBuf::from)
}

/// Returns the text of a built-in shader file such as `lib/math.glsl`, or None if there is no such file. The file is
/// read from the disk instead if `HALFSHADE_SHADERS` names a folder.
pub fn read(path: &str) -> Option<String> {
    match override_folder() {
        Some(folder) => std::fs::read_to_string(folder.join(path)).ok(),
        None => SHADERS.get_file(path)?.contents_utf8().map(str::to_owned),
    }
}

/// Returns a hash of all built-in shader files, which tells whether something that was made from them is out of date.
#[cfg(feature = "app")]
pub fn fingerprint() -> u64 {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    let mut folders = vec![&SHADERS];
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        for file in folder.files() {
            hasher.update(file.contents());
        }
    }
    hasher.digest()
}

/// Returns the file that `#include <halfshade/NAME>` refers to in `language`. `name` may have that language's
/// extension.
pub fn library_module(name: &str, language: Language) -> Result<Origin> {
    let name = name.strip_suffix(&format!(".{}", language.extension())).unwrap_or(name);
    let path = format!("lib/{name}.{}", language.extension());
    if read(&path).is_none() {
        let message = unknown_name_message("library module", name, library_modules());
        return Err(Error::new(message));
    }
    Ok(Origin::BuiltIn(path))
}

/// Returns the names of the shader library's modules, without extensions.
pub fn library_modules() -> Vec<&'static str> {
    let Some(folder) = SHADERS.get_dir("lib") else {
        return Vec::new();
    };
    let mut names: Vec<_> = folder
        .files()
        .filter_map(|file| file.path().file_stem()?.to_str())
        .collect();
    // Each module has a GLSL file and a WGSL file.
    names.dedup();
    names
}
