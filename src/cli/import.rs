//! `halfshade import`

use std::path::PathBuf;

use clap::Args;

use super::options::Loading;
use super::{Failure, Outcome};
use crate::export::output::create_all;
use crate::formats::shadertoy;
use crate::{Project, interrupt, terminal};

#[derive(Args)]
pub struct Import {
    /// A .json export from shadertoy.com or its API, or the browser plugin's .zip
    json: PathBuf,
    /// The folder to write; no file in it is overwritten
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    loading: Loading,
}

impl Import {
    pub(super) fn run(self) -> Outcome {
        if !shadertoy::is_json_or_zip(&self.json) {
            return Err(Failure::Usage(format!(
                "import takes a .json or .zip file, not {}",
                self.json.display()
            )));
        }
        let options = self.loading.options()?;
        self.loading
            .inputs(&Project::load_watched(&self.json, &options).1)
            .protect_from_stdout()?;
        let files = shadertoy::import::unpack(&self.json, &options)?;
        let files: Vec<_> = files
            .into_iter()
            .map(|(name, text)| (self.output.join(name), text))
            .collect();
        interrupt::exit_on_signal(|| ());
        create_all(&files)?;
        files.iter().for_each(|(path, _)| terminal::print_written_path(path));
        Ok(())
    }
}
