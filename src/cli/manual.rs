//! `halfshade completions` and `halfshade man` generate their output from clap's definition of the command line.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use super::error::CommandResult;
use crate::diagnostic::Error;
use crate::terminal;

#[derive(Args)]
pub struct Completions {
    /// The shell to generate the script for
    shell: clap_complete::Shell,
}

#[derive(Args)]
pub struct Man {
    /// Write halfshade.1, and a page for each command such as halfshade-render.1, to this folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

impl Completions {
    /// Prints the shell's completion script for the command line that `program` defines.
    pub(super) fn run(self, mut program: clap::Command) -> CommandResult {
        // The script is buffered, because the generator would panic if it wrote to a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "halfshade", &mut script);
        let _ = std::io::stdout().write_all(&script);
        Ok(())
    }
}

impl Man {
    /// Prints the man page of `program`. With `--output`, writes that page and one for each subcommand to the folder.
    pub(super) fn run(self, program: clap::Command) -> CommandResult {
        let Some(folder) = &self.output else {
            clap_mangen::Man::new(program)
                .render(&mut std::io::stdout())
                .map_err(|cause| Error::file("write to", Path::new("stdout"), cause))?;
            return Ok(());
        };

        let write_error = |cause| Error::file("write into", folder, cause);
        std::fs::create_dir_all(folder).map_err(write_error)?;
        clap_mangen::generate_to(program, folder).map_err(write_error)?;
        terminal::print_written_path(folder);
        Ok(())
    }
}
