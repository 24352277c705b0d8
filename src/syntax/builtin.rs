//! The library, the gallery and the starters, which are built into the binary.

use std::path::PathBuf;

use include_dir::{Dir, include_dir};

use super::Language;
use super::source::Origin;
use crate::diagnostic::{Error, Result, unknown_name_message};

static SHADERS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/shaders");

/// A folder that stands in for the built-in one, so that contributors see their edits without a build.
pub fn override_folder() -> Option<PathBuf> {
    std::env::var_os("HALFSHADE_SHADERS").map(PathBuf::from)
}

pub fn read(path: &str) -> Option<String> {
    match override_folder() {
        Some(folder) => std::fs::read_to_string(folder.join(path)).ok(),
        None => SHADERS.get_file(path)?.contents_utf8().map(str::to_owned),
    }
}

/// The file that `#include <halfshade/NAME>` means.
pub fn library_module(name: &str, language: Language) -> Result<Origin> {
    let name = name.strip_suffix(&format!(".{}", language.extension())).unwrap_or(name);
    let path = format!("lib/{name}.{}", language.extension());
    if read(&path).is_some() {
        return Ok(Origin::BuiltIn(path));
    }
    Err(Error::new(unknown_name_message(
        "library module",
        name,
        library_modules(),
    )))
}

pub fn library_modules() -> Vec<&'static str> {
    let files = SHADERS.get_dir("lib").into_iter().flat_map(Dir::files);
    let mut names: Vec<_> = files.filter_map(|file| file.path().file_stem()?.to_str()).collect();
    names.dedup();
    names
}
