//! `halfshade new` writes a starter shader, or a copy of a gallery scene.

use std::path::PathBuf;

use clap::Args;

use super::error::{CommandError, CommandResult};
use crate::diagnostic::{Error, Result};
use crate::export::output::create_all;
use crate::syntax::source::Origin;
use crate::syntax::{Language, builtin};
use crate::{LoadOptions, Project, interrupt, terminal};

#[derive(Args)]
pub struct New {
    /// The file to create. Its extension, .glsl or .wgsl, selects the language. It must not exist yet
    file: PathBuf,
    /// Write a starter shader that does not use the built-in shader library
    #[arg(long)]
    plain: bool,
    /// Copy this scene from the gallery, with all its passes, in the language of FILE
    #[arg(long, value_name = "NAME", conflicts_with = "plain")]
    from: Option<String>,
}

/// One source file of a gallery scene.
struct SceneFile<'a> {
    /// The file's name, without its folder.
    name: &'a str,
    text: &'a str,
}

impl New {
    /// Writes the new shader's files and prints their paths. Either all files are written or none.
    pub(super) fn run(self) -> CommandResult {
        if !Language::is_shader_path(&self.file) {
            return Err(CommandError::Usage(format!(
                "end the name {} in .glsl or .wgsl, to pick the language",
                self.file.display()
            )));
        }
        let language = Language::from_path(&self.file);
        let files = match &self.from {
            Some(name) => {
                let scene = self.load_scene(name.trim_start_matches("gallery:"), language)?;
                self.copy_scene_files(&scene)
            }
            None => vec![(self.file.clone(), self.starter_source(language)?)],
        };

        interrupt::exit_on_signal(|| ());
        create_all(&files)?;
        for (path, _) in &files {
            terminal::print_written_path(path);
        }
        Ok(())
    }

    /// Returns the source of the built-in starter shader in `language`. `--plain` selects the one without includes.
    fn starter_source(&self, language: Language) -> Result<String> {
        let name = if self.plain { "plain" } else { "library" };
        let path = format!("starters/{name}.{}", language.extension());
        builtin::read(&path).ok_or_else(|| Error::new(format!("{path} is missing")))
    }

    /// Loads the version of the gallery scene `name` that is written in `language`. It is a usage error if `name` has
    /// the extension of the other language.
    fn load_scene(&self, name: &str, language: Language) -> Result<Project, CommandError> {
        let scene = crate::formats::gallery::scene_in(name, language)?;
        if scene.language != language {
            let suggested_file = self.file.with_extension(scene.language.extension());
            return Err(CommandError::Usage(format!(
                "{name} is in the other language; copy it to {}, or use --from {}",
                suggested_file.display(),
                scene.name
            )));
        }
        let shader = format!("gallery:{}.{}", scene.name, language.extension());
        Ok(Project::load(shader, &LoadOptions::default())?)
    }

    /// Returns the path and the text of each file in a copy of the gallery scene `scene`.
    ///
    /// The main file gets the name that the user gave. The other files get its stem as a prefix, so that several scenes
    /// can share a folder, and the references to them in the code are updated.
    fn copy_scene_files(&self, scene: &Project) -> Vec<(PathBuf, String)> {
        let originals = gallery_files(scene);
        // The prefix goes into quoted file names in the code, so it must not contain anything that would end those.
        let stem = self.file.file_stem().unwrap_or_default().to_string_lossy();
        let prefix = stem.replace(['"', '\\', '\n', '\r'], "_");

        let mut copies = Vec::new();
        for (index, original) in originals.iter().enumerate() {
            let path = if index == 0 {
                self.file.clone()
            } else {
                self.file.with_file_name(format!("{prefix}-{}", original.name))
            };
            let mut text = original.text.to_owned();
            for SceneFile { name, .. } in &originals {
                text = text.replace(&format!("\"{name}\""), &format!("\"{prefix}-{name}\""));
            }
            copies.push((path, text));
        }
        copies
    }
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
