//! `halfshade check`

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use rayon::prelude::*;
use serde_json::json;

use super::options::{Compiling, Loading};
use super::{Failure, Outcome};
use crate::compile::Backend;
use crate::diagnostic::{Result, printable};
use crate::export::inputs::Inputs;
use crate::{Diagnostic, Project, Severity, terminal};

/// Shaders that are checked together before their results are printed, in order.
const BATCH: usize = 64;

#[derive(Args)]
pub struct Check {
    /// .glsl, .wgsl or Shadertoy .json files, or gallery:NAME
    #[arg(required = true, value_name = "SHADER")]
    shaders: Vec<PathBuf>,
    /// Prints one JSON object a line, one line a shader
    #[arg(long)]
    json: bool,
    /// Also translates each pass for this graphics API
    #[arg(long, value_enum)]
    target: Option<Target>,
    #[command(flatten)]
    loading: Loading,
    #[command(flatten)]
    compiling: Compiling,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    Vulkan,
    Metal,
    Dx12,
    All,
}

impl Check {
    pub(super) fn run(self) -> Outcome {
        let backends: &[Backend] = match self.target {
            None => &[],
            Some(Target::Vulkan) => &[Backend::Vulkan],
            Some(Target::Metal) => &[Backend::Metal],
            Some(Target::Dx12) => &[Backend::Dx12],
            Some(Target::All) => &[Backend::Vulkan, Backend::Metal, Backend::Dx12],
        };
        let (loading, compiling) = (self.loading.options()?, self.compiling.options());
        let check = |shader: &PathBuf| -> Result<Vec<Diagnostic>> {
            let (project, read) = Project::load_watched(shader, &loading);
            self.loading.inputs(&read).protect_from_stdout()?;
            Ok(match project {
                Ok(project) => {
                    let errors = project.check_for(&compiling, backends).err();
                    errors.iter().flat_map(|error| error.diagnostics()).cloned().chain(project.warnings()).collect()
                }
                Err(error) => error.diagnostics().to_vec(),
            })
        };
        // A shader of a later batch is an input too.
        let mut named = Inputs::default();
        named.add(&self.shaders, "to be checked");
        named.protect_from_stdout()?;
        let mut all_ok = true;
        for batch in self.shaders.chunks(BATCH) {
            for (shader, diagnostics) in batch.iter().zip(batch.par_iter().map(check).collect::<Result<Vec<_>>>()?) {
                let ok = diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error);
                all_ok &= ok;
                if self.json {
                    terminal::json(&report(shader, ok, &diagnostics));
                } else {
                    diagnostics.iter().for_each(terminal::notice);
                    terminal::result(format!(
                        "{}: {}",
                        printable(&shader.to_string_lossy()),
                        if ok { "ok" } else { "failed" }
                    ));
                }
            }
        }
        if all_ok { Ok(()) } else { Err(Failure::Reported) }
    }
}

fn report(shader: &Path, ok: bool, diagnostics: &[Diagnostic]) -> serde_json::Value {
    let file = shader.to_string_lossy();
    let describe = |diagnostic: &Diagnostic| {
        let at = diagnostic.location.as_ref();
        json!({
            "severity": diagnostic.severity.to_string(),
            "file": at.map_or(&*file, |at| &at.file),
            "pass": at.and_then(|at| at.pass.as_ref()),
            "line": at.map_or(1, |at| at.line),
            "column": at.map_or(1, |at| at.column),
            "message": diagnostic.message,
            "hints": diagnostic.hints,
        })
    };
    json!({ "file": file, "ok": ok, "diagnostics": diagnostics.iter().map(describe).collect::<Vec<_>>() })
}
