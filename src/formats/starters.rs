//! The text of new shaders: the built-in starters, the tutorial's steps, and copies of gallery scenes.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use crate::diagnostic::{Error, Result};
use crate::project::Project;
use crate::syntax::source::Origin;
use crate::syntax::{Language, builtin};

static TUTORIAL_FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/docs/tutorial");
/// The tutorial's text, whose headings are the titles of its steps.
const TUTORIAL_PAGE: &str = include_str!("../../docs/tutorial.md");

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

/// The complete shader at the end of one step of the tutorial.
pub struct TutorialStep {
    /// The step's number, counted from 1.
    pub number: u32,
    /// The step's heading, such as "March to a surface".
    pub title: &'static str,
    /// The file's name without its extension, such as `3-march`.
    pub stem: &'static str,
    pub language: Language,
    pub source: &'static str,
}

/// Returns the tutorial's steps in order. Where a step exists in both languages, GLSL comes first.
pub fn tutorial_steps() -> Vec<TutorialStep> {
    let mut steps: Vec<_> = TUTORIAL_FILES.files().filter_map(tutorial_step).collect();
    steps.sort_by_key(|step| (step.number, step.language.extension()));
    steps
}

/// Returns the step that a file with a name such as `3-march.glsl` belongs to.
fn tutorial_step(file: &'static include_dir::File<'static>) -> Option<TutorialStep> {
    let stem = file.path().file_stem()?.to_str()?;
    let (number, _) = stem.split_once('-')?;
    let heading_start = format!("## {number}. ");
    Some(TutorialStep {
        number: number.parse().ok()?,
        title: TUTORIAL_PAGE
            .lines()
            .find_map(|line| line.strip_prefix(&heading_start))?,
        stem,
        language: Language::from_path(file.path()),
        source: file.contents_utf8()?,
    })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_of_the_tutorial_is_a_step_that_loads_by_itself() {
        let steps = tutorial_steps();
        assert_eq!(steps.len(), TUTORIAL_FILES.files().count());
        assert_eq!(steps[0].stem, "1-pixels");
        for step in steps {
            let file_name = format!("{}.{}", step.stem, step.language.extension());
            Project::from_source(&file_name, step.source).unwrap();
        }
    }
}
