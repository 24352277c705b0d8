//! The scenes that are built into the binary.

use std::path::Path;

use crate::diagnostic::{Error, Result, unknown_name_message};
use crate::syntax::Language;
use crate::syntax::builtin::read;

/// A scene of the gallery. Each exists in GLSL and in WGSL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GalleryScene {
    /// What follows `gallery:` to open it in GLSL. With `.wgsl` or `.glsl` after it, it opens in that language.
    pub name: String,
    /// What it shows, on one line.
    pub description: String,
    pub(crate) language: Language,
    pub(crate) entry: String,
}

/// The built-in scenes, in teaching order.
pub fn gallery() -> Vec<GalleryScene> {
    let order = read("gallery/order.txt").unwrap_or_default();
    order
        .lines()
        .filter_map(|name| find_twin(name, Language::Glsl))
        .collect()
}

/// A scene is one file, or a folder whose entry is `image`.
fn find_twin(name: &str, language: Language) -> Option<GalleryScene> {
    ["", "/image"].into_iter().find_map(|inner| {
        let entry = format!("gallery/{name}{inner}.{}", language.extension());
        let description = read(&entry)?.lines().next()?.trim_start_matches('/').trim().to_owned();
        Some(GalleryScene {
            name: name.to_owned(),
            description,
            language,
            entry,
        })
    })
}

/// The scene that `NAME.glsl` or `NAME.wgsl` means. A bare `NAME` is GLSL.
pub fn scene(name: &str) -> Result<GalleryScene> {
    scene_in(name, Language::Glsl)
}

/// The same, with a bare `NAME` in the language `default`.
pub fn scene_in(name: &str, default: Language) -> Result<GalleryScene> {
    let (name, language) = match name.rsplit_once('.') {
        Some((stem, "glsl")) => (stem, Language::Glsl),
        Some((stem, "wgsl")) => (stem, Language::Wgsl),
        _ => (name, default),
    };
    let scenes = gallery();
    let listed = scenes.iter().find(|scene| scene.name == name);
    let twin = listed.and_then(|scene| find_twin(&scene.name, language));
    twin.ok_or_else(|| {
        Error::new(unknown_name_message(
            "gallery scene",
            name,
            scenes.iter().map(|scene| scene.name.as_str()),
        ))
    })
}

pub fn gallery_name(shader: &Path) -> Option<&str> {
    shader.to_str()?.strip_prefix("gallery:")
}
