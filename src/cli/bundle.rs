//! `halfshade bundle`

use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::options::Loading;
use super::{Failure, Outcome};
use crate::disk::extension;
use crate::export::output::Output;
use crate::formats::bundle;
use crate::{Project, terminal};

#[derive(Args)]
pub struct Bundle {
    /// A GLSL shader, or gallery:NAME
    shader: PathBuf,
    /// A .glsl file to paste into the site, or a .json file in the form that it exports
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    loading: Loading,
}

impl Bundle {
    pub(super) fn run(self) -> Outcome {
        let format = extension(&self.output);
        if !["glsl", "json"].contains(&format.as_str()) {
            return Err(Failure::Usage(format!("end the name {} in .glsl or .json", self.output.display())));
        }
        let (project, read) = Project::load_watched(&self.shader, &self.loading.options()?);
        let inputs = self.loading.inputs(&read);
        inputs.protect_from_stdout()?;
        let project = project?;
        project.check()?;
        let (text, to_do) = if format == "json" {
            let (json, to_do) = bundle::json(&project)?;
            (terminal::printable_json(&String::from_utf8_lossy(&json)).into_bytes(), to_do)
        } else {
            bundle::glsl(&project)?
        };
        let mut output = Output::create(&self.output)?;
        inputs.protect_from(&self.output)?;
        output.write(|file| file.write_all(&text))?;
        output.replace()?;
        to_do.into_iter().for_each(terminal::notice);
        terminal::written(&self.output);
        Ok(())
    }
}
