//! The text of new shaders: the built-in starters, and copies of gallery scenes.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Error, Result};
use crate::project::Project;
use crate::syntax::source::Origin;
use crate::syntax::{Language, builtin};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Starter {
    /// A short shader that includes nothing.
    Plain,
    /// A raymarched scene that uses the shader library.
    Library,
}

impl Starter {
    pub fn source(self, language: Language) -> Result<String> {
        let name = match self {
            Self::Plain => "plain",
            Self::Library => "library",
        };
        let path = format!("starters/{name}.{}", language.extension());
        builtin::read(&path).ok_or_else(|| Error::new(format!("{path} is missing")))
    }
}

/// One source file of a gallery scene.
struct SceneFile<'a> {
    /// The file's name, without its folder.
    name: &'a str,
    text: &'a str,
}

/// Returns the path and the text of each file in a copy of the gallery scene `scene`.
///
/// The main file is at `main_file`. The other files get its stem as a prefix, so that several scenes
/// can share a folder, and the references to them in the code are updated.
pub fn copy_scene_files(scene: &Project, main_file: &Path) -> Vec<(PathBuf, String)> {
    let originals = gallery_files(scene);
    // The prefix goes into quoted file names in the code, so it must not contain anything that would end those.
    let stem = main_file.file_stem().unwrap_or_default().to_string_lossy();
    let prefix = stem.replace(['"', '\\', '\n', '\r'], "_");

    let mut copies = Vec::new();
    for (index, original) in originals.iter().enumerate() {
        let path = if index == 0 {
            main_file.to_owned()
        } else {
            main_file.with_file_name(format!("{prefix}-{}", original.name))
        };
        let mut text = original.text.to_owned();
        for SceneFile { name, .. } in &originals {
            text = text.replace(&format!("\"{name}\""), &format!("\"{prefix}-{name}\""));
        }
        copies.push((path, text));
    }
    copies
}

/// Returns the source files of a gallery scene, with the main file first. The shader library's files are left out.
fn gallery_files(scene: &Project) -> Vec<SceneFile<'_>> {
    let mut files = Vec::new();
    for (_, source) in scene.sources.iter() {
        if let Origin::BuiltIn(path) = &source.origin
            && path.starts_with("gallery/")
            && let Some((_, name)) = path.rsplit_once('/')
        {
            files.push(SceneFile {
                name,
                text: &source.text,
            });
        }
    }
    files
}
