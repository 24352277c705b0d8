//! `halfshade new`

use std::path::PathBuf;

use clap::Args;

use super::{Failure, Outcome};
use crate::diagnostic::Error;
use crate::export::output::create_all;
use crate::syntax::source::Origin;
use crate::syntax::{Language, builtin};
use crate::{LoadOptions, Project, interrupt, terminal};

#[derive(Args)]
pub struct New {
    /// The .glsl or .wgsl file to write; it must not exist
    file: PathBuf,
    /// Writes a starter that does not use the built-in library
    #[arg(long)]
    plain: bool,
    /// Copies this scene of the gallery, with its passes, in the language of FILE
    #[arg(long, value_name = "NAME", conflicts_with = "plain")]
    from: Option<String>,
}

impl New {
    pub(super) fn run(self) -> Outcome {
        if !Language::is_shader_path(&self.file) {
            return Err(Failure::Usage(format!(
                "end the name {} in .glsl or .wgsl, to pick the language",
                self.file.display()
            )));
        }
        let language = Language::from_path(&self.file);
        let files = match &self.from {
            Some(name) => self.copy_of(name.trim_start_matches("gallery:"), language)?,
            None => {
                let path = format!(
                    "starters/{}.{}",
                    if self.plain { "plain" } else { "library" },
                    language.extension()
                );
                vec![(
                    self.file.clone(),
                    builtin::read(&path).ok_or_else(|| Error::new(format!("{path} is missing")))?,
                )]
            }
        };
        interrupt::exit_on_signal(|| ());
        create_all(&files)?;
        files.iter().for_each(|(path, _)| terminal::print_written_path(path));
        Ok(())
    }

    /// The scene's other files are named after FILE, so that several scenes can share a folder.
    fn copy_of(&self, name: &str, language: Language) -> Result<Vec<(PathBuf, String)>, Failure> {
        let scene = crate::formats::gallery::scene_in(name, language)?;
        if scene.language != language {
            let right = self.file.with_extension(scene.language.extension());
            return Err(Failure::Usage(format!(
                "{name} is in the other language; copy it to {}, or use --from {}",
                right.display(),
                scene.name
            )));
        }
        let twin = format!("gallery:{}.{}", scene.name, language.extension());
        let project = Project::load(twin, &LoadOptions::default())?;
        let own_files = project.sources.iter().filter_map(|(_, source)| match &source.origin {
            Origin::BuiltIn(path) if path.starts_with("gallery/") => Some((path.rsplit('/').next()?, &source.text)),
            _ => None,
        });
        let own_files: Vec<_> = own_files.collect();
        let stem = self
            .file
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .replace(['"', '\\', '\n', '\r'], "_");
        let renamed = |old: &str| format!("{stem}-{old}");
        let copy = |(index, &(name, text)): (usize, &(&str, &String))| {
            let rename = |text: String, (old, _): &(&str, _)| {
                text.replace(&format!("\"{old}\""), &format!("\"{}\"", renamed(old)))
            };
            let path = if index == 0 {
                self.file.clone()
            } else {
                self.file.with_file_name(renamed(name))
            };
            (path, own_files.iter().fold(text.clone(), rename))
        };
        Ok(own_files.iter().enumerate().map(copy).collect())
    }
}
