//! `halfshade bundle` packs a shader into one file: a web page, source code, or a shader for another engine.

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::error::{CommandError, CommandResult};
use super::help::heading;
use super::options::LoadArguments;
use crate::diagnostic::{Result, printable};
use crate::disk::extension;
use crate::export::output::Output;
use crate::formats::{bundle, credit};
use crate::publish::{self, Bundled, Format};
use crate::{Project, interrupt, terminal};

#[derive(Args)]
pub struct Bundle {
    /// A .glsl, .wgsl or Shadertoy .json file, or gallery:NAME
    shader: PathBuf,
    /// The file to write: .html for a web page that plays the shader, .glsl or .wgsl for its source in one file, or
    /// .json for the format that shadertoy.com exports
    #[arg(short, long, value_name = "OUT", help_heading = heading::OUTPUT)]
    output: PathBuf,
    /// Write a complete shader for another engine, as .glsl, .wgsl, .hlsl, .metal or .spv (SPIR-V)
    #[arg(long, help_heading = heading::OUTPUT)]
    standalone: bool,
    /// Let a web page embed media files from outside the shader's folder and the --media folders
    #[arg(long, value_enum, value_name = "WHAT", help_heading = heading::OUTPUT)]
    allow: Option<Permission>,
    #[command(flatten)]
    loading: LoadArguments,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Permission {
    OutsideFiles,
}

/// The kind of file that a shader is bundled into.
#[derive(Clone, Copy)]
enum BundleKind {
    Page,
    Glsl,
    Wgsl,
    Json,
    Standalone(Format),
}

impl Bundle {
    /// Writes the bundle, and prints its warnings, the credit and the files that it embeds, and its path.
    pub(super) fn run(self) -> CommandResult {
        let kind = self.kind().map_err(CommandError::Usage)?;
        let options = self.loading.load_options()?;
        let (project, inputs) = self.loading.load(&self.shader, &options)?;
        if matches!(kind, BundleKind::Page) && self.allow != Some(Permission::OutsideFiles) {
            publish::reject_outside_files(&project, &self.shader, &options)?;
        }

        interrupt::exit_on_signal(|| ());
        let mut output = Output::create(&self.output)?;
        inputs.protect_from(&self.output)?;
        let bundled = kind.build(&project)?;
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

    /// Returns the kind of bundle that the output's extension and `--standalone` select, or a usage error.
    fn kind(&self) -> Result<BundleKind, String> {
        let name = self.output.display();
        let extension = extension(&self.output);
        let standalone_format = Format::from_extension(&extension);
        if self.standalone {
            return match standalone_format {
                Some(format) => Ok(BundleKind::Standalone(format)),
                None => Err(format!(
                    "with --standalone, end the name {name} in .glsl, .wgsl, .hlsl, .metal or .spv"
                )),
            };
        }
        match extension.as_str() {
            "html" | "htm" => Ok(BundleKind::Page),
            "glsl" => Ok(BundleKind::Glsl),
            "wgsl" => Ok(BundleKind::Wgsl),
            "json" => Ok(BundleKind::Json),
            _ if standalone_format.is_some() => Err(format!("{name} is a format for other engines; add --standalone")),
            _ => Err(format!("end the name {name} in .html, .glsl, .wgsl or .json")),
        }
    }
}

/// Prints the author credit that a bundle contains and the `files` that it was made from, so that the user knows what
/// sharing the bundle reveals.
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

impl BundleKind {
    /// Builds this kind of bundle from `project`, in memory. Fails if the shader does not compile.
    fn build(self, project: &Project) -> Result<Bundled> {
        let (bytes, warnings) = match self {
            Self::Page => return publish::build_page(project),
            Self::Standalone(format) => publish::build_standalone(project, format)?,
            Self::Glsl => {
                project.check()?;
                bundle::glsl(project)?
            }
            Self::Wgsl => {
                project.check()?;
                (bundle::wgsl(project)?, Vec::new())
            }
            Self::Json => {
                project.check()?;
                let (json, warnings) = bundle::json(project)?;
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
