//! `halfshade import` unpacks a Shadertoy export into source files.

use std::path::PathBuf;

use clap::Args;

use super::error::{CommandError, CommandResult};
use super::help::heading;
use super::options::LoadArguments;
use crate::export::output::create_all;
use crate::formats::shadertoy;
use crate::{interrupt, terminal};

#[derive(Args)]
pub struct Import {
    /// A .json export from shadertoy.com or its API, or a .zip from the Shadertoy browser plugin
    json: PathBuf,
    /// The folder to write the files to. Existing files are never overwritten
    #[arg(short, long, value_name = "DIR", help_heading = heading::OUTPUT)]
    output: PathBuf,
    #[command(flatten)]
    loading: LoadArguments,
}

impl Import {
    /// Writes the passes of a Shadertoy export to the output folder, and prints the paths. Either all files are written
    /// or none.
    pub(super) fn run(self) -> CommandResult {
        if !shadertoy::is_json_or_zip(&self.json) {
            let message = format!("import takes a .json or .zip file, not {}", self.json.display());
            return Err(CommandError::Usage(message));
        }
        let options = self.loading.load_options()?;
        self.loading.protect_shader_from_stdout(&self.json, &options)?;
        let files: Vec<_> = shadertoy::import::unpack(&self.json, &options)?
            .into_iter()
            .map(|(name, text)| (self.output.join(name), text))
            .collect();

        interrupt::exit_on_signal(|| ());
        create_all(&files)?;
        for (path, _) in &files {
            terminal::print_written_path(path);
        }
        Ok(())
    }
}
