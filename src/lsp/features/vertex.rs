//! Vertex shaders, which editors hand over with the other files of their language.
//!
//! halfshade runs one only beside an ISF effect. Compiling any other as a fragment shader would give false errors.

use std::path::{Path, PathBuf};

use crate::disk;
use crate::formats::{LoadOptions, LoadResult};
use crate::syntax::Language;
use crate::syntax::lexer::tokenize;

/// The conventional extensions of the vertex, geometry and tessellation stages.
const EXTENSIONS: [&str; 8] = ["vert", "vs", "vsh", "geom", "gs", "gsh", "tesc", "tese"];
/// The extensions that an ISF effect's fragment shader can have.
const EFFECT_EXTENSIONS: [&str; 4] = ["fs", "isf", "frag", "glsl"];
/// Names that GLSL has only before the fragment stage.
const VERTEX_NAMES: [&str; 4] = ["gl_Position", "gl_PointSize", "gl_VertexID", "gl_VertexIndex"];
const FRAGMENT_NAMES: [&str; 4] = ["mainImage", "gl_FragCoord", "gl_FragColor", "gl_FragData"];

/// Whether the file's name marks it as a stage before the fragment shader, as `a.vert` and `a.vert.glsl` do.
pub fn has_vertex_name(path: &Path) -> bool {
    let stem = Path::new(path.file_stem().unwrap_or_default());
    [path, stem]
        .iter()
        .any(|name| EXTENSIONS.contains(&disk::extension(name).as_str()))
}

/// The ISF effect that runs the file at `path` as its vertex shader.
pub fn effect_beside(path: &Path, options: &LoadOptions) -> Option<PathBuf> {
    if !has_vertex_name(path) {
        return None;
    }
    EFFECT_EXTENSIONS
        .iter()
        .map(|extension| path.with_extension(extension))
        .find(|effect| effect != path && LoadResult::load(effect, options).file_at(path).is_some())
}

/// Whether the shader that was loaded from `entry` has a vertex stage and no fragment stage.
pub fn is_vertex_shader(entry: &Path, loaded: &LoadResult) -> bool {
    if has_vertex_name(entry) {
        return true;
    }
    let Some(file) = loaded.file_at(entry) else {
        return false;
    };
    let text = &loaded.project.sources[file].text;
    let has_pass_with = |names: &[&str]| {
        let mut passes = loaded.project.passes.iter().filter(|pass| pass.file == file);
        passes.any(|pass| {
            pass.original_code
                .iter()
                .any(|token| names.contains(&token.text.as_str()))
        })
    };
    match Language::from_path(entry) {
        // Only live code counts, since one file may hold both stages under `#ifdef`.
        Language::Glsl => has_pass_with(&VERTEX_NAMES) && !has_pass_with(&FRAGMENT_NAMES),
        Language::Wgsl if text.contains("vertex") => {
            let tokens = tokenize(text, Language::Wgsl, file);
            let has = |first: &str, second: &str| tokens.windows(2).any(|two| two[0].is(first) && two[1].is(second));
            has("@", "vertex") && !has("@", "fragment") && !has("fn", "mainImage")
        }
        Language::Wgsl => false,
    }
}
