//! Turns one pass into one validated naga module, or into diagnostics. Nothing here knows wgpu or the disk.

mod backends;
mod front;
mod glsl;
mod glue;
mod hints;
pub(crate) mod interface;
mod ir;
mod linker;
pub(crate) mod live;
mod lookups;
mod probe;
mod rewrite;
mod uniformity;
mod usage;
mod wgsl;

use std::hash::{DefaultHasher, Hash, Hasher};

pub(crate) use self::backends::Backend;
pub use self::glsl::worker::isolate_compiler;
pub(crate) use self::glue::FRAME as FRAME_WGSL;
use self::interface::TargetFormat;
use self::linker::{Finished, Linker, Obstacle};
pub(crate) use self::usage::Usage;
use crate::diagnostic::{Error, Result};
use crate::project::inspect::Instrument;
use crate::project::source::{Place, Sources};
use crate::project::{Language, Pass};

/// glslang, naga and drivers recurse as deep as an expression is long, which `limits::OPERATORS` bounds.
pub(crate) const STACK_BYTES: usize = 64 << 20;
/// The name of the threads whose panics are caught and become diagnostics.
pub(crate) const THREAD_NAME: &str = "halfshade-compile";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Options {
    /// How many rounds of its loops one pixel may run.
    pub loop_budget: u32,
    /// Whether the driver may end a loop by itself, as Mesa's software driver does.
    pub driver_cuts_loops: bool,
    pub path: Path,
    /// Whether compute shaders have quad operations.
    pub has_quads: bool,
    /// Whether the image is drawn in floats and not in bytes.
    pub float_image: bool,
}

/// The kind of shader that a pass becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Path {
    Fragment,
    ComputeWherePossible,
    Compute,
}

/// A pass that is ready for wgpu.
pub(crate) struct Program {
    pub module: naga::Module,
    /// The contents of the buffer of constant arrays, if it has one.
    pub tables: Vec<u32>,
    pub facts: Facts,
}

impl Program {
    /// Does without a GPU what wgpu would: validates the module, and translates it for `backends`.
    pub fn check(&self, backends: &[Backend], sources: &Sources) -> Result<()> {
        let info = front::validate(&self.module, &front::SourceMap(Vec::new()), sources)?;
        backends.iter().try_for_each(|backend| backend.translate(&self.module, &info).map_err(Error::new))
    }
}

/// What the renderer needs to know of a pass once it has the pipeline.
pub(crate) struct Facts {
    pub usage: Usage,
    pub format: TargetFormat,
    pub compute: bool,
    pub is_guarded: bool,
    /// Where each guarded loop is, in the order that the guard's reports count them.
    pub guarded_loops: Vec<Option<Place>>,
}

/// Equal for two passes that compile to the same program.
pub(crate) fn fingerprint(pass: &Pass, options: &Options) -> u64 {
    let mut hasher = DefaultHasher::new();
    (pass.role, pass.language, pass.version, &pass.instrument, options).hash(&mut hasher);
    pass.tokens.iter().for_each(|token| (&token.text, token.place).hash(&mut hasher));
    for channel in &pass.channels {
        channel
            .as_ref()
            .map(|channel| (channel.input.shape(), channel.sampling.needs_derivatives(), channel.sampling.filters()))
            .hash(&mut hasher);
    }
    hasher.finish()
}

/// Runs `work` on a large stack, and turns a panic in it into an error at the start of the pass.
pub(crate) fn contained<T: Send>(pass: &Pass, sources: &Sources, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let outcome = std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().name(THREAD_NAME.into()).stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread.map_err(|cause| Error::new(format!("cannot start a thread: {cause}")))?.join().unwrap_or_else(|panic| {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            // naga's SPIR-V reader unwraps this error.
            if cause.is_some_and(|cause| cause.contains("TooLarge")) {
                return Err(Error::new(usage::too_large("a type")));
            }
            Err(Error::new(format!(
                "the shader compiler crashed on this shader: {}",
                cause.unwrap_or("no cause given")
            )))
        })
    });
    outcome.map_err(|error| error.or_at(sources.start_of(pass.file)))
}

fn parse(pass: &Pass, sources: &Sources) -> Result<front::Parsed> {
    match pass.language {
        Language::Glsl => glsl::parse(pass, sources),
        Language::Wgsl => wgsl::parse(pass, sources),
    }
}

/// Call it within [`contained`].
pub(crate) fn compile(pass: &Pass, sources: &Sources, options: &Options) -> Result<Program> {
    let mut parsed = match &pass.instrument {
        Some(Instrument::Probe(line)) => probe::parse(pass, *line, sources)?,
        _ => parse(pass, sources)?,
    };
    let mut info = front::validate(&parsed.module, &parsed.map, sources)?;
    if lookups::simplify(&mut parsed, &info, options.driver_cuts_loops) {
        info = front::validate(&parsed.module, &parsed.map, sources)?;
    }
    let functions = ir::reachable(&parsed.module, parsed.main);
    let usage = Usage::of(&parsed, &info, &functions, sources)?;
    let front::Parsed { module, main, map, tables } = parsed;
    let linker = Linker { pass, options, main, info, functions, usage };

    let mut as_compute = None;
    if options.path != Path::Fragment {
        match linker.link_as_compute(module.clone())? {
            Ok(finished) => as_compute = Some(finished),
            Err(Obstacle { span, cause }) if options.path == Path::Compute => {
                let message = format!("this pass cannot take the compute path: {cause}");
                return Err(map.error(span, &message, sources).into());
            }
            Err(_) => {}
        }
    }
    let compute = as_compute.is_some();
    let Finished { linked, guarded_loops } = as_compute.map_or_else(|| linker.link(module, false), Ok)?;
    let mut module = linked.module;
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    usage::check_lists(&module, &map, sources)?;

    let facts = Facts {
        usage: linker.usage,
        format: TargetFormat::of(pass, options.float_image),
        compute,
        is_guarded: guarded_loops.is_some(),
        guarded_loops: guarded_loops.into_iter().flatten().map(|span| map.place(span)).collect(),
    };
    Ok(Program { module, tables, facts })
}
