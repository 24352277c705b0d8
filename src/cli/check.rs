//! `halfshade check` compiles shaders without a GPU, and prints their diagnostics as text or as JSON.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueEnum};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::error::{CommandError, CommandResult};
use super::help::heading;
use super::options::{CompileArguments, LoadArguments, Timeout};
use crate::compile::Backend;
use crate::diagnostic::{Result, printable};
use crate::export::inputs::Inputs;
use crate::formats::{LoadResult, entry};
use crate::syntax::lexer::tokenize;
use crate::syntax::source::Sources;
use crate::syntax::{Language, files};
use crate::{Diagnostic, Error, Fix, LoadOptions, Location, Severity, disk, limits, terminal};

/// The number of shaders that are checked in parallel before their results are printed, in order.
const BATCH_SIZE: usize = 64;

#[derive(Args)]
pub struct Check {
    /// .glsl, .wgsl or Shadertoy .json files, gallery:NAME, or - for standard input
    #[arg(required = true, value_name = "SHADER")]
    shaders: Vec<PathBuf>,
    /// Print one line of JSON for each shader, with its errors and warnings
    #[arg(long, help_heading = heading::OUTPUT)]
    json: bool,
    #[command(flatten)]
    loading: LoadArguments,
    /// Also translate each pass for this graphics API, to find errors that occur only there
    #[arg(long, value_enum, help_heading = heading::GPU)]
    target: Option<TargetApi>,
    #[command(flatten)]
    compiling: CompileArguments,
    #[command(flatten)]
    timeout: Timeout,
}

#[derive(Clone, Copy, ValueEnum)]
enum TargetApi {
    Vulkan,
    Metal,
    Dx12,
    All,
}

/// The state that the threads which check shaders share.
struct Checker {
    arguments: Check,
    load_options: LoadOptions,
    /// The name under which the text of standard input is loaded.
    stdin_name: Option<PathBuf>,
}

impl Check {
    /// Checks all shaders in parallel, and prints their results in the order given. Fails if any shader has an error.
    pub(super) fn run(self) -> CommandResult {
        let checker = Arc::new(Checker::new(self)?);
        let arguments = &checker.arguments;
        // Protect all the shaders from stdout now. Otherwise, one batch's results could be written into a later shader.
        let mut shader_files = Inputs::default();
        shader_files.add(&arguments.shaders, "to be checked");
        shader_files.protect_from_stdout()?;

        // These threads block while they wait for a check, so they cannot be those of the global pool, which a check
        // needs to decode an image.
        let pool = rayon::ThreadPoolBuilder::new()
            .build()
            .map_err(|cause| Error::new(format!("cannot start threads: {cause}")))?;
        let mut all_ok = true;
        for batch in arguments.shaders.chunks(BATCH_SIZE) {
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
        if all_ok {
            Ok(())
        } else {
            Err(CommandError::AlreadyReported)
        }
    }

    /// Prints one shader's diagnostics and whether it passed, as JSON with `--json` and otherwise as text.
    fn print_result(&self, shader: &Path, ok: bool, diagnostics: &[Diagnostic]) {
        if self.json {
            return terminal::print_json(&result_as_json(shader, ok, diagnostics));
        }
        for diagnostic in diagnostics {
            terminal::print_notice(diagnostic);
        }
        let status = if ok { "ok" } else { "failed" };
        terminal::print_result(format!("{}: {status}", printable(&shader.to_string_lossy())));
    }

    /// Returns the back ends that `--target` asks each pass to be translated for.
    fn backends(&self) -> &'static [Backend] {
        match self.target {
            None => &[],
            Some(TargetApi::Vulkan) => &[Backend::Vulkan],
            Some(TargetApi::Metal) => &[Backend::Metal],
            Some(TargetApi::Dx12) => &[Backend::Dx12],
            Some(TargetApi::All) => &[Backend::Vulkan, Backend::Metal, Backend::Dx12],
        }
    }
}

impl Checker {
    /// Prepares the options for loading. If one of the shaders is `-`, reads standard input and adds it as a file in
    /// memory.
    fn new(arguments: Check) -> Result<Self> {
        let mut load_options = arguments.loading.load_options()?;
        let mut stdin_name = None;
        if arguments.shaders.contains(&"-".into()) {
            let (name, text) = read_standard_input()?;
            stdin_name = Some(name.clone());
            load_options.unsaved.insert(name, text);
        }
        Ok(Self {
            arguments,
            load_options,
            stdin_name,
        })
    }

    /// Checks `shader` on a new thread. If that takes longer than `--timeout`, the only diagnostic is a timeout error.
    fn check_within_time_limit(self: &Arc<Self>, shader: &Path) -> Result<Vec<Diagnostic>> {
        let timeout = self.arguments.timeout;
        let checker = Arc::clone(self);
        let path = shader.to_owned();
        let result = timeout.run("check", move || checker.check(&path));
        result.unwrap_or_else(|| Ok(vec![timeout.error(shader)]))
    }

    /// Loads and compiles `shader`, and returns its errors and warnings. The function itself fails only if stdout is
    /// redirected to one of the shader's files.
    fn check(&self, shader: &Path) -> Result<Vec<Diagnostic>> {
        let shader = match &self.stdin_name {
            Some(name) if shader == "-" => name,
            _ => shader,
        };
        let mut loaded = load_in_context(shader, &self.load_options);
        loaded.allow_library_file();
        let inputs = self.arguments.loading.shader_inputs(&loaded.dependencies);
        inputs.protect_from_stdout()?;
        let scene_options = self.arguments.compiling.scene_options();
        Ok(loaded.diagnostics(|project| project.check_for(&scene_options, self.arguments.backends())))
    }
}

/// Reads a shader from standard input. Returns a made-up file name such as `stdin.glsl`, whose extension gives the
/// shader's format, and the text.
fn read_standard_input() -> Result<(PathBuf, String)> {
    let label = Path::new("standard input");
    let mut bytes = Vec::new();
    std::io::stdin()
        .take(limits::SOURCE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| Error::file("read", label, cause))?;
    let text = files::decode(&bytes, label)?;
    let name = format!("stdin.{}", guess_extension(&text));
    Ok((name.into(), text))
}

/// Guesses the file extension for a shader's `text`. It is JSON if it starts with a bracket, WGSL if it contains
/// `fn name(`, and otherwise GLSL.
fn guess_extension(text: &str) -> &'static str {
    if text.trim_start().starts_with(['{', '[']) {
        return "json";
    }
    let tokens = tokenize(text, Language::Wgsl, Sources::default().generated_file());
    let has_wgsl_function = tokens
        .windows(3)
        .any(|window| window[0].is("fn") && window[1].is_word() && window[2].is("("));
    if has_wgsl_function { "wgsl" } else { "glsl" }
}

/// Loads `file` for checking. If it fails to load and has no entry point, it is probably an include file or a pass. In
/// that case, this loads a nearby shader that uses the file instead, if there is one.
fn load_in_context(file: &Path, options: &LoadOptions) -> LoadResult {
    let alone = LoadResult::load(file, options);
    if alone.errors.is_empty() || !lacks_entry_point(&alone) {
        return alone;
    }

    // Search the file's own folder, and one more: the working folder if the file is below it, or else the parent.
    let own_folder = disk::parent_folder(file);
    let outer_folder = if file.is_relative() && own_folder != Path::new(".") {
        PathBuf::from(".")
    } else {
        own_folder.join("..")
    };
    let main_file = entry::find(file, &[own_folder.to_owned(), outer_folder], options);
    if main_file == file {
        return alone;
    }

    let whole = LoadResult::load(main_file.strip_prefix(".").unwrap_or(&main_file), options);
    if lacks_entry_point(&whole) { alone } else { whole }
}

/// Returns whether the last pass of a loaded shader defines neither `mainImage` nor `main`. It is false if no pass was
/// loaded.
fn lacks_entry_point(loaded: &LoadResult) -> bool {
    let Some(pass) = loaded.project.passes.last() else {
        return false;
    };
    !pass.original_code.defines("mainImage") && !pass.original_code.defines("main")
}

/// Returns the object that `check --json` prints for one shader.
fn result_as_json(shader: &Path, ok: bool, diagnostics: &[Diagnostic]) -> Value {
    let file = shader.to_string_lossy();
    let diagnostics: Vec<_> = diagnostics
        .iter()
        .map(|diagnostic| diagnostic_as_json(diagnostic, &file))
        .collect();
    json!({ "file": file, "ok": ok, "diagnostics": diagnostics })
}

/// Returns the JSON for one error or warning. A diagnostic without a source location is placed at the start of
/// `shader_file`.
fn diagnostic_as_json(diagnostic: &Diagnostic, shader_file: &str) -> Value {
    let location = diagnostic.location.as_ref();
    let notes: Vec<_> = diagnostic
        .notes
        .iter()
        .map(|note| json!({ "label": note.label, "at": location_as_json(&note.location) }))
        .collect();
    json!({
        "severity": diagnostic.severity.to_string(),
        "file": location.map_or(shader_file, |location| &location.file),
        "pass": location.and_then(|location| location.pass.as_ref()),
        "line": location.map_or(1, |location| location.line),
        "column": location.map_or(1, |location| location.column),
        "message": diagnostic.message,
        "hints": diagnostic.hints,
        "length": location.map_or(0, |location| location.length),
        "kind": diagnostic.code,
        "notes": notes,
        "fix": diagnostic.fix.as_ref().map(fix_as_json),
    })
}

/// Returns the JSON for a suggested fix: its title, and the source ranges to replace with their new text.
fn fix_as_json(fix: &Fix) -> Value {
    let edits: Vec<_> = fix
        .edits
        .iter()
        .map(|(location, text)| json!({ "at": location_as_json(location), "text": text }))
        .collect();
    json!({ "title": fix.title, "edits": edits })
}

fn location_as_json(location: &Location) -> Value {
    json!({
        "file": location.file,
        "pass": location.pass,
        "line": location.line,
        "column": location.column,
        "length": location.length,
    })
}
