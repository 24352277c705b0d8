//! Recognises vertex shaders, which an editor sends to the server like any other GLSL or WGSL file.
//!
//! halfshade runs a vertex shader only as part of an ISF effect. Compiling any other as a fragment shader would report
//! false errors.

use std::path::{Path, PathBuf};

use crate::disk;
use crate::formats::{LoadOptions, LoadResult};
use crate::syntax::Language;
use crate::syntax::lexer::tokenize;

/// The conventional extensions of the vertex, geometry and tessellation stages.
const EXTENSIONS: [&str; 8] = ["vert", "vs", "vsh", "geom", "gs", "gsh", "tesc", "tese"];
/// The extensions that an ISF effect's fragment shader can have.
const EFFECT_EXTENSIONS: [&str; 4] = ["fs", "isf", "frag", "glsl"];
/// Built-in names that GLSL has only in the stages before the fragment shader.
const VERTEX_NAMES: [&str; 4] = ["gl_Position", "gl_PointSize", "gl_VertexID", "gl_VertexIndex"];
const FRAGMENT_NAMES: [&str; 4] = ["mainImage", "gl_FragCoord", "gl_FragColor", "gl_FragData"];

/// Returns whether the file's name marks it as a stage before the fragment shader, as in `a.vert` or `a.vert.glsl`.
pub fn has_vertex_extension(path: &Path) -> bool {
    let stem = Path::new(path.file_stem().unwrap_or_default());
    [path, stem]
        .iter()
        .any(|name| EXTENSIONS.contains(&disk::extension(name).as_str()))
}

/// Returns the path of the ISF effect that uses the file at `path` as its vertex shader, if there is one. The effect
/// has the same name with a fragment shader's extension.
pub fn find_isf_effect(path: &Path, options: &LoadOptions) -> Option<PathBuf> {
    if !has_vertex_extension(path) {
        return None;
    }
    EFFECT_EXTENSIONS
        .iter()
        .map(|extension| path.with_extension(extension))
        .find(|effect| effect != path && LoadResult::load(effect, options).file_at(path).is_some())
}

/// Returns whether the shader loaded from `entry` has a vertex stage and no fragment stage, judging by its file name,
/// or else by the built-in names (GLSL) or the entry points (WGSL) in its code.
pub fn is_vertex_shader(entry: &Path, loaded: &LoadResult) -> bool {
    if has_vertex_extension(entry) {
        return true;
    }
    let Some(file) = loaded.file_at(entry) else {
        return false;
    };
    let text = &loaded.project.sources[file].text;
    let uses_any_of = |names: &[&str]| {
        let mut passes = loaded.project.passes.iter().filter(|pass| pass.file == file);
        passes.any(|pass| {
            pass.original_code
                .iter()
                .any(|token| names.contains(&token.text.as_str()))
        })
    };
    match Language::from_path(entry) {
        // Only active code counts, since one file may contain both stages under `#ifdef`.
        Language::Glsl => uses_any_of(&VERTEX_NAMES) && !uses_any_of(&FRAGMENT_NAMES),
        Language::Wgsl if text.contains("vertex") => {
            let tokens = tokenize(text, Language::Wgsl, file);
            let has_pair =
                |first: &str, second: &str| tokens.windows(2).any(|pair| pair[0].is(first) && pair[1].is(second));
            has_pair("@", "vertex") && !has_pair("@", "fragment") && !has_pair("fn", "mainImage")
        }
        Language::Wgsl => false,
    }
}
