//! `halfshade new` writes a starter shader, or a copy of a gallery scene.

use std::path::PathBuf;

use clap::Args;

use super::error::{CommandError, CommandResult};
use crate::diagnostic::Result;
use crate::export::output::create_all;
use crate::formats::starters::{Starter, copy_scene_files};
use crate::syntax::Language;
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
                copy_scene_files(&scene, &self.file)
            }
            None => {
                let starter = if self.plain { Starter::Plain } else { Starter::Library };
                vec![(self.file.clone(), starter.source(language)?)]
            }
        };

        interrupt::exit_on_signal(|| ());
        create_all(&files)?;
        for (path, _) in &files {
            terminal::print_written_path(path);
        }
        Ok(())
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
}
