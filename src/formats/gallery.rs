//! The scenes that are built into the binary.

use std::path::Path;

use crate::diagnostic::{Error, Result, unknown_name_message};
use crate::syntax::Language;
use crate::syntax::builtin::read;

/// A scene of the gallery. Each exists in GLSL and in WGSL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GalleryScene {
    /// The scene's name. `gallery:NAME` opens it in GLSL, and `gallery:NAME.wgsl` or `gallery:NAME.glsl` in that
    /// language.
    pub name: String,
    /// A one-line description of the scene.
    pub description: String,
    pub(crate) language: Language,
    /// The path of the scene's entry file among the built-in files.
    pub(crate) entry: String,
}

/// Returns the built-in scenes, in teaching order.
pub fn gallery() -> Vec<GalleryScene> {
    let order = read("gallery/order.txt").unwrap_or_default();
    order
        .lines()
        .filter_map(|name| find_scene(name, Language::Glsl))
        .collect()
}

/// Finds the version of a built-in scene in `language`. A scene is either one file, or a folder whose entry file is
/// named `image`. The comment on the entry file's first line is the description.
fn find_scene(name: &str, language: Language) -> Option<GalleryScene> {
    for suffix in ["", "/image"] {
        let entry = format!("gallery/{name}{suffix}.{}", language.extension());
        if let Some(text) = read(&entry)
            && let Some(first_line) = text.lines().next()
        {
            return Some(GalleryScene {
                name: name.to_owned(),
                description: first_line.trim_start_matches('/').trim().to_owned(),
                language,
                entry,
            });
        }
    }
    None
}

/// Looks up a built-in scene as `NAME.glsl` or `NAME.wgsl`. A `NAME` without an extension means the GLSL version.
pub fn scene(name: &str) -> Result<GalleryScene> {
    scene_in(name, Language::Glsl)
}

/// Looks up a built-in scene as `NAME.glsl` or `NAME.wgsl`. A `NAME` without an extension means the version in the
/// language `default`.
pub fn scene_in(name: &str, default: Language) -> Result<GalleryScene> {
    let (name, language) = match name.rsplit_once('.') {
        Some((stem, "glsl")) => (stem, Language::Glsl),
        Some((stem, "wgsl")) => (stem, Language::Wgsl),
        _ => (name, default),
    };
    let scenes = gallery();
    if scenes.iter().any(|scene| scene.name == name)
        && let Some(scene) = find_scene(name, language)
    {
        return Ok(scene);
    }
    let names = scenes.iter().map(|scene| scene.name.as_str());
    Err(Error::new(unknown_name_message("gallery scene", name, names)))
}

/// Returns the `NAME` in a path of the form `gallery:NAME`, or None for any other path.
pub fn gallery_name(shader: &Path) -> Option<&str> {
    shader.to_str()?.strip_prefix("gallery:")
}
