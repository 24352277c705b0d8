//! The library, the gallery and the starters, which are built into the binary.

use std::path::PathBuf;

use include_dir::{Dir, include_dir};

use super::Language;
use super::source::Origin;
use crate::diagnostic::{Error, Result, unknown};

static SHADERS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/shaders");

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

/// A folder that stands in for the built-in one, so that contributors see their edits without a build.
pub fn working_copy() -> Option<PathBuf> {
    std::env::var_os("HALFSHADE_SHADERS").map(PathBuf::from)
}

pub fn read(path: &str) -> Option<String> {
    match working_copy() {
        Some(folder) => std::fs::read_to_string(folder.join(path)).ok(),
        None => SHADERS.get_file(path)?.contents_utf8().map(str::to_owned),
    }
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

/// The file that `#include <halfshade/NAME>` means.
pub fn library_module(name: &str, language: Language) -> Result<Origin> {
    let name = name.strip_suffix(&format!(".{}", language.extension())).unwrap_or(name);
    let path = format!("lib/{name}.{}", language.extension());
    if read(&path).is_some() {
        return Ok(Origin::BuiltIn(path));
    }
    let files = SHADERS.get_dir("lib").into_iter().flat_map(Dir::files);
    let mut names: Vec<_> = files.filter_map(|file| file.path().file_stem()?.to_str()).collect();
    names.dedup();
    Err(Error::new(unknown("library module", name, names)))
}
