//! Takes passes through the compiler and the driver, side by side, reusing those that have not changed.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use super::scene::BuildTimes;
use super::{SceneOptions, cache};
use crate::compile::{self, Backend, Compiled, Interface};
use crate::diagnostic::{Error, Result};
use crate::project::{Pass, Project};
use crate::render::{Gpu, Pipeline};
use crate::syntax::Code;

/// Passes that are compiled at once. Each takes a large stack and a process. The site's shaders have seven at most.
const MOST_COMPILES: usize = 7;

#[derive(Clone)]
pub struct BuiltPass {
    /// Equal for two passes that compile to the same program.
    fingerprint: u64,
    /// What the places in `interface` are those of.
    code: Code,
    pub interface: Arc<Interface>,
    pub pipeline: Arc<Pipeline>,
    /// Zero for one that was reused.
    pub times: BuildTimes,
}

pub struct Builder<'a> {
    pub gpu: &'a Gpu,
    pub project: &'a Project,
    pub options: &'a SceneOptions,
    pub settings: compile::Options,
    pub known: &'a [BuiltPass],
}

impl Builder<'_> {
    /// With the parameters for which `live` is true read from the uniforms.
    ///
    /// It has threads of its own and not a pool, in which a newer build would queue behind an older one.
    pub fn build_all(&self, live: &[bool]) -> Result<Vec<BuiltPass>> {
        let passes: Vec<_> = self.project.passes.iter().enumerate().collect();
        let build_some = |some: &[(usize, &Pass)]| {
            some.iter()
                .map(|&(index, pass)| self.build(index, pass, live))
                .collect::<Vec<_>>()
        };
        std::thread::scope(|scope| {
            let shares = passes.chunks(passes.len().div_ceil(MOST_COMPILES).max(1));
            let threads: Vec<_> = shares.map(|some| scope.spawn(move || build_some(some))).collect();
            gather(threads.into_iter().flat_map(joined))
        })
    }

    fn build(&self, index: usize, pass: &Pass, live: &[bool]) -> Result<BuiltPass> {
        let (sources, pass) = (&self.project.sources, &*bind(pass, self.project, live));
        let fingerprint = compile::fingerprint(pass, &self.settings);
        if let Some(same) = self.known.iter().find(|old| old.fingerprint == fingerprint) {
            log::debug!("{:?} has not changed", pass.name);
            let interface = Arc::new(same.interface.moved(&same.code, &pass.code));
            return Ok(BuiltPass {
                times: BuildTimes::default(),
                code: pass.code.clone(),
                interface,
                ..same.clone()
            });
        }
        compile::contained(pass, sources, || {
            let start = Instant::now();
            let compiled = compile::compile(pass, sources, &self.settings)?;
            let compile = start.elapsed();
            if let Some(folder) = self.options.dump_folder.as_ref().filter(|_| live.is_empty()) {
                dump(folder, index, self.project, &compiled, &Backend::ALL)?;
            }
            let Compiled { program, interface, .. } = compiled;
            let pipeline = cache::with_cache(self.gpu, self.options.cache_folder.as_deref(), fingerprint, |cache| {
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
                compile,
                pipeline: start.elapsed() - compile,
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

/// `pass` with the parameters for which `live` is true read from the uniforms.
pub fn bind<'a>(pass: &'a Pass, project: &Project, live: &[bool]) -> Cow<'a, Pass> {
    if live.contains(&true) {
        Cow::Owned(compile::live::bind(pass, &project.parameters, live))
    } else {
        Cow::Borrowed(pass)
    }
}

/// Writes what the front end was given, and what each graphics API gets. The names cannot be those of a user's files
/// by chance.
pub fn dump(folder: &Path, index: usize, project: &Project, compiled: &Compiled, backends: &[Backend]) -> Result<()> {
    let pass = &project.passes[index];
    let name: String = pass
        .name
        .chars()
        .take(40)
        .map(|letter| if letter.is_alphanumeric() { letter } else { '-' })
        .collect();
    let write = |extension: &str, bytes: &[u8]| {
        let path = folder.join(format!("{index}-{name}.generated.{extension}"));
        let written = std::fs::create_dir_all(folder).and_then(|()| {
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            std::io::Write::write_all(&mut file, bytes)?;
            file.persist(&path).map(drop).map_err(|failure| failure.error)
        });
        written.map_err(|cause| Error::file("write", &path, cause))
    };
    write(pass.language().extension(), compiled.text.as_bytes())?;
    let translations = compiled.translate(backends, &project.sources)?;
    backends
        .iter()
        .zip(translations)
        .try_for_each(|(backend, bytes)| write(backend.extension(), &bytes))
}

pub fn joined<T>(thread: std::thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// All of the values, or the diagnostics of all that failed.
pub fn gather<T>(outcomes: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let (mut values, mut faults) = (Vec::new(), Vec::new());
    for outcome in outcomes {
        match outcome {
            Ok(value) => values.push(value),
            Err(error) => faults.extend_from_slice(error.diagnostics()),
        }
    }
    Error::check(faults).map(|()| values)
}
