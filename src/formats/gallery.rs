//! The scenes that are built into the binary.

use std::path::Path;

use crate::diagnostic::{Error, Result, unknown};
use crate::syntax::Language;
use crate::syntax::builtin::read;

/// A scene of the gallery.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GalleryScene {
    /// What follows `gallery:` to open it.
    pub name: String,
    /// What it shows, on one line.
    pub description: String,
    pub(crate) language: Language,
    pub(crate) entry: String,
}

/// The built-in scenes, in teaching order.
pub fn gallery() -> Vec<GalleryScene> {
    read("gallery/order.txt").unwrap_or_default().lines().filter_map(find_scene).collect()
}

fn find_scene(name: &str) -> Option<GalleryScene> {
    let forms =
        [Language::Glsl, Language::Wgsl].into_iter().flat_map(|language| [(language, ""), (language, "/image")]);
    forms.into_iter().find_map(|(language, inner)| {
        let entry = format!("gallery/{name}{inner}.{}", language.extension());
        let description = read(&entry)?.lines().next()?.trim_start_matches('/').trim().to_owned();
        Some(GalleryScene { name: name.to_owned(), description, language, entry })
    })
}

pub fn scene(name: &str) -> Result<GalleryScene> {
    let scenes = gallery();
    let found = scenes.iter().find(|scene| scene.name == name).cloned();
    found.ok_or_else(|| Error::new(unknown("gallery scene", name, scenes.iter().map(|scene| scene.name.as_str()))))
}

pub fn gallery_name(shader: &Path) -> Option<&str> {
    shader.to_str()?.strip_prefix("gallery:")
}
