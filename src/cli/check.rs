//! `halfshade check`

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use rayon::prelude::*;
use serde_json::json;

use super::options::{Compiling, Loading};
use super::{Failure, Outcome};
use crate::compile::Backend;
use crate::diagnostic::{Result, printable};
use crate::export::inputs::Inputs;
use crate::formats::{Loaded, entry};
use crate::project::Pass;
use crate::syntax::lexer::tokenize;
use crate::syntax::source::Sources;
use crate::syntax::{Language, files};
use crate::{Diagnostic, Error, LoadOptions, Location, Severity, limits, terminal};

/// Shaders that are checked together before their results are printed, in order.
const BATCH: usize = 64;

#[derive(Args)]
pub struct Check {
    /// .glsl, .wgsl or Shadertoy .json files, gallery:NAME, or - for standard input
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
        let (mut loading, compiling) = (self.loading.options()?, self.compiling.options());
        let piped = self
            .shaders
            .contains(&"-".into())
            .then(read_standard_input)
            .transpose()?;
        loading.unsaved.extend(piped.clone());
        let check = |shader: &PathBuf| -> Result<Vec<Diagnostic>> {
            let shader = piped
                .as_ref()
                .filter(|_| shader == Path::new("-"))
                .map_or(shader, |(name, _)| name);
            let mut loaded = load_in_its_entry(shader, &loading);
            loaded.allow_library_file();
            self.loading.inputs(&loaded.dependencies).protect_from_stdout()?;
            Ok(loaded.diagnostics(|project| project.check_for(&compiling, backends)))
        };
        // A shader of a later batch is an input too.
        let mut named = Inputs::default();
        named.add(&self.shaders, "to be checked");
        named.protect_from_stdout()?;
        let mut all_ok = true;
        for batch in self.shaders.chunks(BATCH) {
            for (shader, diagnostics) in batch
                .iter()
                .zip(batch.par_iter().map(check).collect::<Result<Vec<_>>>()?)
            {
                let ok = diagnostics
                    .iter()
                    .all(|diagnostic| diagnostic.severity != Severity::Error);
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

/// The text, under a name in the working folder that tells its language.
fn read_standard_input() -> Result<(PathBuf, String)> {
    let (name, mut bytes) = (Path::new("standard input"), Vec::new());
    std::io::stdin()
        .take(limits::SOURCE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| Error::file("read", name, cause))?;
    let text = files::decode(&bytes, name)?;
    let tokens = tokenize(&text, Language::Wgsl, Sources::default().generated());
    let is_wgsl = tokens
        .windows(3)
        .any(|three| three[0].is("fn") && three[1].is_word() && three[2].is("("));
    let extension = if text.trim_start().starts_with(['{', '[']) {
        "json"
    } else if is_wgsl {
        "wgsl"
    } else {
        "glsl"
    };
    Ok((format!("stdin.{extension}").into(), text))
}

/// A file that draws no picture by itself is checked as part of a shader near it that uses it.
fn load_in_its_entry(shader: &Path, options: &LoadOptions) -> Loaded {
    let alone = Loaded::of(shader, options);
    let is_part = |pass: &Pass| !pass.written.defines("mainImage") && !pass.written.defines("main");
    if alone.errors.is_empty() || !alone.project.passes.last().is_some_and(is_part) {
        return alone;
    }
    let own = shader
        .parent()
        .filter(|folder| *folder != Path::new(""))
        .unwrap_or(Path::new("."));
    // Its own folder, the working one if that holds it, or else the one above.
    let outer = if shader.is_relative() && own != Path::new(".") {
        PathBuf::from(".")
    } else {
        own.join("..")
    };
    let entry = entry::find(shader, &[own.to_owned(), outer], options);
    let whole = (entry != shader).then(|| Loaded::of(entry.strip_prefix(".").unwrap_or(&entry), options));
    whole
        .filter(|whole| !whole.project.passes.last().is_some_and(is_part))
        .unwrap_or(alone)
}

fn place(at: &Location) -> serde_json::Value {
    json!({ "file": at.file, "pass": at.pass, "line": at.line, "column": at.column, "length": at.length })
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
            "length": at.map_or(0, |at| at.length),
            "kind": diagnostic.code,
            "notes": diagnostic.notes.iter().map(|note| json!({ "label": note.label, "at": place(&note.location) })).collect::<Vec<_>>(),
            "fix": diagnostic.fix.as_ref().map(|fix| {
                let edits: Vec<_> = fix.edits.iter().map(|(at, text)| json!({ "at": place(at), "text": text })).collect();
                json!({ "title": fix.title, "edits": edits })
            }),
        })
    };
    json!({ "file": file, "ok": ok, "diagnostics": diagnostics.iter().map(describe).collect::<Vec<_>>() })
}
