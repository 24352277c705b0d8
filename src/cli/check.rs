//! `halfshade check`

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueEnum};
use rayon::prelude::*;
use serde_json::json;

use super::options::{Compiling, Loading};
use super::timeout::Timeout;
use super::{Failure, Outcome};
use crate::compile::Backend;
use crate::diagnostic::{Result, printable};
use crate::export::inputs::Inputs;
use crate::formats::{LoadResult, entry};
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
    timeout: Timeout,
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

/// What the checks of all shaders share.
struct Checker {
    arguments: Check,
    load_options: LoadOptions,
    /// The name under which the text of standard input is loaded.
    piped_name: Option<PathBuf>,
}

impl Check {
    pub(super) fn run(self) -> Outcome {
        let checker = Arc::new(Checker::new(self)?);
        let arguments = &checker.arguments;
        // A shader of a later batch is an input too.
        let mut named = Inputs::default();
        named.add(&arguments.shaders, "to be checked");
        named.protect_from_stdout()?;

        // These threads block while they wait for a check, so they cannot be those of the global pool, which a check
        // needs to decode an image.
        let pool = rayon::ThreadPoolBuilder::new()
            .build()
            .map_err(|cause| Error::new(format!("cannot start threads: {cause}")))?;
        let mut all_ok = true;
        for batch in arguments.shaders.chunks(BATCH) {
            let check = |shader: &PathBuf| checker.check_within_time_limit(shader);
            let results: Result<Vec<_>> = pool.install(|| batch.par_iter().map(check).collect());
            for (shader, diagnostics) in batch.iter().zip(results?) {
                let ok = diagnostics
                    .iter()
                    .all(|diagnostic| diagnostic.severity != Severity::Error);
                all_ok &= ok;
                arguments.print_result(shader, ok, &diagnostics);
            }
        }
        if all_ok { Ok(()) } else { Err(Failure::Reported) }
    }

    fn print_result(&self, shader: &Path, ok: bool, diagnostics: &[Diagnostic]) {
        if self.json {
            return terminal::print_json(&report(shader, ok, diagnostics));
        }
        for diagnostic in diagnostics {
            terminal::print_notice(diagnostic);
        }
        let verdict = if ok { "ok" } else { "failed" };
        terminal::print_result(format!("{}: {verdict}", printable(&shader.to_string_lossy())));
    }

    fn backends(&self) -> &'static [Backend] {
        match self.target {
            None => &[],
            Some(Target::Vulkan) => &[Backend::Vulkan],
            Some(Target::Metal) => &[Backend::Metal],
            Some(Target::Dx12) => &[Backend::Dx12],
            Some(Target::All) => &[Backend::Vulkan, Backend::Metal, Backend::Dx12],
        }
    }
}

impl Checker {
    fn new(arguments: Check) -> Result<Self> {
        let mut load_options = arguments.loading.options()?;
        let mut piped_name = None;
        if arguments.shaders.contains(&"-".into()) {
            let (name, text) = read_standard_input()?;
            piped_name = Some(name.clone());
            load_options.unsaved.insert(name, text);
        }
        Ok(Self {
            arguments,
            load_options,
            piped_name,
        })
    }

    fn check_within_time_limit(self: &Arc<Self>, shader: &Path) -> Result<Vec<Diagnostic>> {
        let timeout = self.arguments.timeout;
        let checker = Arc::clone(self);
        let path = shader.to_owned();
        let result = timeout.run("check", move || checker.check(&path));
        result.unwrap_or_else(|| Ok(vec![timeout.error(shader)]))
    }

    fn check(&self, shader: &Path) -> Result<Vec<Diagnostic>> {
        let shader = match &self.piped_name {
            Some(name) if shader == "-" => name,
            _ => shader,
        };
        let mut loaded = load_in_its_entry(shader, &self.load_options);
        loaded.allow_library_file();
        let inputs = self.arguments.loading.inputs(&loaded.dependencies);
        inputs.protect_from_stdout()?;
        let compiling = self.arguments.compiling.options();
        Ok(loaded.diagnostics(|project| project.check_for(&compiling, self.arguments.backends())))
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
    let tokens = tokenize(&text, Language::Wgsl, Sources::default().generated_file());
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
fn load_in_its_entry(shader: &Path, options: &LoadOptions) -> LoadResult {
    let alone = LoadResult::load(shader, options);
    let is_part = |pass: &Pass| !pass.original_code.defines("mainImage") && !pass.original_code.defines("main");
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
    let whole = (entry != shader).then(|| LoadResult::load(entry.strip_prefix(".").unwrap_or(&entry), options));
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
