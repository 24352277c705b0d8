//! Loads shaders, and the tables of built-in names, for the language features.

use std::path::Path;

use super::vertex;
use crate::disk;
use crate::formats::{LoadOptions, LoadResult};
use crate::syntax::{Language, library, predeclared};

/// Fills the lazily parsed tables of library items and built-in functions, so that the first completion is fast.
pub fn warm_up() {
    for language in [Language::Glsl, Language::Wgsl] {
        library::items(language);
        for function in predeclared::table(language).functions.values() {
            let _ = function.signatures();
        }
    }
}

/// Loads a shader for editing. Unlike elsewhere, a file of functions with no entry point is not an error.
pub fn load(entry: &Path, options: &LoadOptions) -> LoadResult {
    let mut loaded = LoadResult::load(entry, options);
    loaded.allow_library_file();
    loaded
}

/// Returns whether a file's name marks it as a shader of any stage.
pub fn is_source_file(path: &Path) -> bool {
    Language::is_shader_path(path) || disk::extension(path) == "isf" || vertex::has_vertex_extension(path)
}
