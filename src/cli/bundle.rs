//! `halfshade bundle`

use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::options::Loading;
use super::{Failure, Outcome};
use crate::diagnostic::{Diagnostic, Result};
use crate::disk::extension;
use crate::export::output::Output;
use crate::formats::bundle;
use crate::publish::{self, Format};
use crate::{Project, interrupt, terminal};

#[derive(Args)]
pub struct Bundle {
    /// A shader, or gallery:NAME
    shader: PathBuf,
    /// A .html page that plays it; its source as one .glsl or .wgsl file; or .json, as shadertoy.com exports
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Writes a whole shader for another engine, as .glsl, .wgsl, .hlsl, .metal or .spv
    #[arg(long)]
    standalone: bool,
    #[command(flatten)]
    loading: Loading,
}

/// The kind of file that a shader is bundled into.
#[derive(Clone, Copy)]
enum Form {
    Page,
    Glsl,
    Wgsl,
    Json,
    Standalone(Format),
}

impl Bundle {
    pub(super) fn run(self) -> Outcome {
        let form = self.form().map_err(Failure::Usage)?;
        let options = self.loading.options()?;
        let (project, inputs) = self.loading.load_quietly(&self.shader, &options)?;

        interrupt::exit_on_signal(|| ());
        let mut output = Output::create(&self.output)?;
        inputs.protect_from(&self.output)?;
        let (bytes, warnings) = form.build(&project)?;
        output.write(|file| file.write_all(&bytes))?;
        output.replace()?;

        for warning in warnings {
            terminal::notice(warning);
        }
        terminal::written(&self.output);
        Ok(())
    }

    /// Returns the form that the output's extension and `--standalone` select, or a usage error.
    fn form(&self) -> Result<Form, String> {
        let name = self.output.display();
        let extension = extension(&self.output);
        match (self.standalone, extension.as_str(), Format::of_extension(&extension)) {
            (true, _, Some(format)) => Ok(Form::Standalone(format)),
            (true, _, None) => Err(format!(
                "with --standalone, end the name {name} in .glsl, .wgsl, .hlsl, .metal or .spv"
            )),
            (false, "html" | "htm", _) => Ok(Form::Page),
            (false, "glsl", _) => Ok(Form::Glsl),
            (false, "wgsl", _) => Ok(Form::Wgsl),
            (false, "json", _) => Ok(Form::Json),
            (false, _, Some(_)) => Err(format!("{name} would be a translation; add --standalone")),
            (false, _, None) => Err(format!("end the name {name} in .html, .glsl, .wgsl or .json")),
        }
    }
}

impl Form {
    /// Returns the contents of the bundled file, and warnings about what it could not hold.
    fn build(self, project: &Project) -> Result<(Vec<u8>, Vec<Diagnostic>)> {
        let checked = || project.check().map(|()| project);
        match self {
            Self::Page => publish::page(project),
            Self::Standalone(format) => publish::standalone(project, format),
            Self::Glsl => bundle::glsl(checked()?),
            Self::Wgsl => Ok((bundle::wgsl(checked()?)?, Vec::new())),
            Self::Json => {
                let (json, warnings) = bundle::json(checked()?)?;
                Ok((
                    terminal::printable_json(&String::from_utf8_lossy(&json)).into_bytes(),
                    warnings,
                ))
            }
        }
    }
}
