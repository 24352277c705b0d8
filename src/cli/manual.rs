//! `halfshade completions` and `halfshade man`

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, CommandFactory};

use super::{Arguments, Outcome};
use crate::diagnostic::Error;
use crate::terminal;

#[derive(Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

#[derive(Args)]
pub struct Man {
    /// The folder for halfshade.1, halfshade-render.1 and the rest
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

impl Completions {
    pub(super) fn run(self) -> Outcome {
        // The generator would panic on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "halfshade", &mut script);
        let _ = std::io::stdout().write_all(&script);
        Ok(())
    }
}

impl Man {
    pub(super) fn run(self) -> Outcome {
        let Some(folder) = &self.output else {
            let page = clap_mangen::Man::new(Arguments::command());
            return Ok(page
                .render(&mut std::io::stdout())
                .map_err(|cause| Error::file("write to", Path::new("stdout"), cause))?);
        };
        std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(Arguments::command(), folder))
            .map_err(|cause| Error::file("write into", folder, cause))?;
        terminal::print_written_path(folder);
        Ok(())
    }
}
