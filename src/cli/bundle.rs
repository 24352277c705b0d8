//! `halfshade bundle`

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::options::Loading;
use super::{Failure, Outcome};
use crate::diagnostic::{Result, printable};
use crate::disk::extension;
use crate::export::output::Output;
use crate::formats::{bundle, credit};
use crate::publish::{self, Bundled, Format};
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
    /// Lets a page embed media that the shader names outside its own folder and the --media folders
    #[arg(long, value_enum, value_name = "WHAT")]
    allow: Option<Permission>,
    #[command(flatten)]
    loading: Loading,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Permission {
    OutsideFiles,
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
        if matches!(form, Form::Page) && self.allow != Some(Permission::OutsideFiles) {
            publish::reject_outside_files(&project, &self.shader, &options)?;
        }

        interrupt::exit_on_signal(|| ());
        let mut output = Output::create(&self.output)?;
        inputs.protect_from(&self.output)?;
        let bundled = form.build(&project)?;
        let mut files = bundle::contributing_files(&project)?;
        files.extend(bundled.media_files);
        output.write(|file| file.write_all(&bundled.bytes))?;
        output.replace()?;

        for warning in bundled.warnings {
            terminal::print_notice(warning);
        }
        print_contents(&project, &files);
        terminal::print_written_path(&self.output);
        Ok(())
    }

    /// Returns the form that the output's extension and `--standalone` select, or a usage error.
    fn form(&self) -> Result<Form, String> {
        let name = self.output.display();
        let extension = extension(&self.output);
        match (self.standalone, extension.as_str(), Format::from_extension(&extension)) {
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

/// Tells the user what others will see of them: the credit, and the files that the bundle was made from.
fn print_contents(project: &Project, files: &[PathBuf]) {
    let credit = credit::collect(project);
    terminal::print_notice("credit:");
    for line in credit.text_or_title().lines() {
        terminal::print_notice(format!("  {line}"));
    }
    if !files.is_empty() {
        terminal::print_notice("embedded files:");
    }
    for file in files {
        terminal::print_notice(format!("  {}", printable(&file.to_string_lossy())));
    }
}

impl Form {
    fn build(self, project: &Project) -> Result<Bundled> {
        let checked = || project.check().map(|()| project);
        let (bytes, warnings) = match self {
            Self::Page => return publish::build_page(project),
            Self::Standalone(format) => publish::build_standalone(project, format)?,
            Self::Glsl => bundle::glsl(checked()?)?,
            Self::Wgsl => (bundle::wgsl(checked()?)?, Vec::new()),
            Self::Json => {
                let (json, warnings) = bundle::json(checked()?)?;
                let json = terminal::printable_json(&String::from_utf8_lossy(&json));
                (json.into_bytes(), warnings)
            }
        };
        Ok(Bundled {
            bytes,
            warnings,
            media_files: Vec::new(),
        })
    }
}
