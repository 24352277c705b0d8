//! Compiles a project's passes and creates their pipelines, in parallel. Passes that have not changed are reused.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};

use super::{SceneOptions, cache};
use crate::compile::{self, Backend, CompiledPass, PassInterface};
use crate::diagnostic::{Error, Result};
use crate::project::{Pass, Project};
use crate::render::{Gpu, Pipeline};
use crate::syntax::Code;

/// How many passes one build compiles at a time. Each compile takes a large stack and a child process. A Shadertoy
/// shader has at most seven passes.
const MAX_PARALLEL_COMPILES: usize = 7;
/// How many characters of a pass's name go into the names of its dumped files.
const MAX_DUMP_NAME_CHARS: usize = 40;

/// How long the stages of a build took. A scene's times are summed over its passes.
#[derive(Clone, Copy, Debug, Default)]
pub struct BuildTimes {
    /// The time spent compiling the source to a naga module.
    pub compile: Duration,
    /// The time that wgpu and the driver spent creating the pipeline.
    pub pipeline: Duration,
}

/// A pass that has been compiled, and its pipeline.
#[derive(Clone)]
pub struct BuiltPass {
    /// A hash that is equal for two passes that compile to the same program.
    fingerprint: u64,
    /// The tokens that the source locations in `interface` refer to.
    code: Code,
    pub interface: Arc<PassInterface>,
    pub pipeline: Arc<Pipeline>,
    /// How long the build took. The times are zero if the pass was reused.
    pub times: BuildTimes,
}

impl BuiltPass {
    /// Reuses this pass for `code`, which is the same program but may be on other lines after an edit.
    fn reused_for(&self, code: &Code) -> Self {
        Self {
            fingerprint: self.fingerprint,
            code: code.clone(),
            interface: Arc::new(self.interface.relocated(&self.code, code)),
            pipeline: Arc::clone(&self.pipeline),
            times: BuildTimes::default(),
        }
    }
}

/// Builds the passes of one project.
pub struct Builder<'a> {
    pub gpu: &'a Gpu,
    pub project: &'a Project,
    pub options: &'a SceneOptions,
    pub settings: compile::Options,
    /// The passes of the previous build, which are reused where the program is the same.
    pub known: &'a [BuiltPass],
}

impl Builder<'_> {
    /// Builds every pass, or returns the errors of all that fail. The parameters that `live` marks are read from the
    /// uniforms.
    ///
    /// Each call starts its own threads. In a shared pool, a newer build would have to queue behind an older one.
    pub fn build_all(&self, live: &[bool]) -> Result<Vec<BuiltPass>> {
        let indices: Vec<usize> = (0..self.project.passes.len()).collect();
        let passes_per_thread = indices.len().div_ceil(MAX_PARALLEL_COMPILES).max(1);
        thread::scope(|scope| {
            let mut threads = Vec::new();
            for chunk in indices.chunks(passes_per_thread) {
                let build_chunk = move || chunk.iter().map(|&index| self.build(index, live)).collect::<Vec<_>>();
                let thread = thread::Builder::new()
                    .name("pass builder".into())
                    .spawn_scoped(scope, build_chunk)
                    .expect("failed to spawn thread");
                threads.push(thread);
            }
            collect_all_errors(threads.into_iter().flat_map(join_or_resume_panic))
        })
    }

    /// Returns the compiler's options for the pass at `index`. Only the final image may be shaded adaptively, because
    /// other passes read buffers as data, and a debug view shows numbers. Both must be exact.
    fn settings_for(&self, index: usize) -> compile::Options {
        let is_final_image = self.project.passes.iter().rposition(Pass::draws_canvas) == Some(index);
        compile::Options {
            shades_adaptively: self.settings.shades_adaptively && is_final_image && self.project.inspected.is_none(),
            ..self.settings.clone()
        }
    }

    /// Builds the project's pass at `index`, unless the previous build has the same program.
    fn build(&self, index: usize, live: &[bool]) -> Result<BuiltPass> {
        let sources = &self.project.sources;
        let pass = bind(&self.project.passes[index], self.project, live);
        let settings = self.settings_for(index);
        let fingerprint = compile::fingerprint(&pass, &settings);
        if let Some(unchanged) = self.known.iter().find(|known| known.fingerprint == fingerprint) {
            log::debug!("{:?} has not changed", pass.name);
            return Ok(unchanged.reused_for(&pass.code));
        }

        compile::run_on_compiler_thread(&pass, sources, || {
            let start = Instant::now();
            let compiled = compile::compile(&pass, sources, &settings)?;
            let compile_time = start.elapsed();

            // The variant with live parameters would overwrite the files of the one with constants.
            if live.is_empty()
                && let Some(folder) = &self.options.dump_folder
            {
                dump(folder, index, self.project, &compiled, &Backend::ALL)?;
            }

            let CompiledPass { program, interface, .. } = compiled;
            let cache_folder = self.options.cache_folder.as_deref();
            let pipeline = cache::with_cache(self.gpu, cache_folder, fingerprint, |cache| {
                Pipeline::new(
                    self.gpu,
                    &pass.name,
                    program,
                    &interface.bindings,
                    interface.format,
                    cache,
                )
            })?;
            let times = BuildTimes {
                compile: compile_time,
                pipeline: start.elapsed() - compile_time,
            };
            log::info!("built {:?} for the {:?} stage: {times:?}", pass.name, interface.stage);
            Ok(BuiltPass {
                fingerprint,
                code: pass.code.clone(),
                interface: Arc::new(interface),
                pipeline: Arc::new(pipeline),
                times,
            })
        })
    }
}

/// Returns `pass` rewritten so that it reads the parameters that `live` marks from the uniforms.
pub fn bind<'a>(pass: &'a Pass, project: &Project, live: &[bool]) -> Cow<'a, Pass> {
    if live.contains(&true) {
        Cow::Owned(compile::live::bind_to_uniform(pass, &project.parameters, live))
    } else {
        Cow::Borrowed(pass)
    }
}

/// Writes the generated source of the pass at `index` into `folder`, and its translation for each of `backends`.
///
/// The files are named like `0-Image.generated.glsl`, so that they cannot replace one of the user's by accident.
pub fn dump(
    folder: &Path,
    index: usize,
    project: &Project,
    compiled: &CompiledPass,
    backends: &[Backend],
) -> Result<()> {
    let pass = &project.passes[index];
    let name: String = pass
        .name
        .chars()
        .take(MAX_DUMP_NAME_CHARS)
        .map(|letter| if letter.is_alphanumeric() { letter } else { '-' })
        .collect();
    let write = |extension: &str, bytes: &[u8]| {
        let path = folder.join(format!("{index}-{name}.generated.{extension}"));
        cache::write_atomically(folder, &path, bytes).map_err(|cause| Error::file("write", &path, cause))
    };
    write(pass.language().extension(), compiled.text.as_bytes())?;
    let translations = compiled.translate(backends, &project.sources)?;
    for (backend, translation) in backends.iter().zip(translations) {
        write(backend.extension(), &translation)?;
    }
    Ok(())
}

/// Waits for `thread` and returns its result. If the thread panicked, the panic continues on the calling thread.
pub fn join_or_resume_panic<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Collects the values of `results`. If any has failed, returns one error with the diagnostics of all failures.
pub fn collect_all_errors<T>(results: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut values = Vec::new();
    let mut diagnostics = Vec::new();
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(error) => diagnostics.extend_from_slice(error.diagnostics()),
        }
    }
    Error::fail_if_any(diagnostics)?;
    Ok(values)
}
