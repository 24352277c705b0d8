//! Turns each pass into one validated naga module, or into diagnostics, and lays the passes out as a plan.

mod array_reads;
mod backends;
mod builtins;
mod constants;
mod frontend;
mod glsl;
mod glue;
mod inlined_size;
mod instrument;
mod ir;
mod key_usage;
mod linker;
pub(crate) mod live;
pub(crate) mod planning;
#[cfg(feature = "app")]
pub(crate) mod portable;
mod probe_edits;
mod probe_target;
mod rewrite;
mod storage;
mod uniformity;
mod usage;
mod wgsl;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

pub(crate) use self::backends::Backend;
pub use self::glsl::worker::isolate_compiler;
use self::linker::{AnalyzedPass, Finished, Obstacle};
pub(crate) use self::probe_target::ProbeTarget;
use self::usage::Usage;
use crate::diagnose;
pub(crate) use crate::diagnose::undefined_behavior_warnings;
use crate::diagnostic::{Error, ErrorKind, Result};
use crate::plan::trace::TraceLayout;
use crate::plan::{Binding, Program, ProgramTraits, Stage, TargetFormat};
use crate::project::inspection::Instrument;
use crate::project::{Input, Pass, Role};
use crate::syntax::Language;
use crate::syntax::lexer::Token;
use crate::syntax::source::{SourceSpan, Sources};
use crate::syntax::tree::NameResolution;

/// glslang, naga and drivers recurse as deep as an expression is long, which `limits::OPERATORS` bounds.
pub(crate) const STACK_BYTES: usize = 64 << 20;
/// The name of the threads whose panics are caught and become diagnostics.
pub(crate) const THREAD_NAME: &str = "halfshade-compile";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Options {
    /// How many rounds of its loops one pixel may run.
    pub loop_budget: u32,
    /// Whether the driver may end a loop by itself, as Mesa's software driver does. That one also has a lower limit on
    /// the size of code.
    pub driver_limits_loops: bool,
    /// Whether the code becomes HLSL, and so may meet FXC.
    pub for_dx12: bool,
    pub stage_preference: StagePreference,
    /// Whether compute shaders have quad operations.
    pub has_quad_operations: bool,
    /// Whether the image is drawn in floats and not in bytes.
    pub float_image: bool,
    /// For code that has the canvas's size as a constant.
    pub canvas: [u32; 2],
}

/// The kind of shader that a pass becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum StagePreference {
    Fragment,
    ComputeWherePossible,
    Compute,
}

impl Options {
    fn target_format(&self, pass: &Pass) -> TargetFormat {
        match pass.role {
            _ if pass.instrument.is_some() => TargetFormat::Float,
            Role::Image if !self.float_image => TargetFormat::Byte,
            Role::Cube => TargetFormat::Half,
            Role::Image | Role::Buffer | Role::Sound | Role::Compute => pass.format.unwrap_or(TargetFormat::Float),
        }
    }

    #[cfg(test)]
    fn for_tests() -> Self {
        Self {
            loop_budget: 1_000_000,
            driver_limits_loops: false,
            for_dx12: false,
            stage_preference: StagePreference::Fragment,
            has_quad_operations: true,
            float_image: false,
            canvas: [1, 1],
        }
    }
}

pub(crate) struct CompiledPass {
    pub program: Program,
    pub interface: PassInterface,
    /// What glslang or naga was given.
    pub text: String,
}

/// What a plan needs to know of a program.
#[derive(Clone)]
pub(crate) struct PassInterface {
    pub stage: Stage,
    pub format: TargetFormat,
    pub bindings: Vec<Binding>,
    pub storages: Vec<storage::Used>,
    pub traits: ProgramTraits,
    /// Where each guarded loop is, in the order that the guard's reports count them.
    pub guarded_loops: Vec<Option<SourceSpan>>,
    pub gauge: Option<Arc<TraceLayout>>,
}

impl PassInterface {
    /// That of a pass with the same fingerprint, whose tokens may stand elsewhere.
    pub fn relocated(&self, from: &[Token], to: &[Token]) -> Self {
        let moved =
            |place: &Option<SourceSpan>| Some(to[from.iter().position(|token| Some(token.span) == *place)?].span);
        Self {
            guarded_loops: self.guarded_loops.iter().map(moved).collect(),
            ..self.clone()
        }
    }
}

impl CompiledPass {
    /// Does without a GPU what wgpu would: validates the module, and translates it for each of `backends`.
    pub fn translate(&self, backends: &[Backend], sources: &Sources) -> Result<Vec<Vec<u8>>> {
        let module = &self.program.module;
        let info = frontend::validate(module, &frontend::SourceMap(Vec::new()), sources)?;
        backends
            .iter()
            .map(|backend| backend.translate(module, &info).map_err(Error::new))
            .collect()
    }
}

/// Equal for two passes that compile to the same program.
pub(crate) fn fingerprint(pass: &Pass, options: &Options) -> u64 {
    let mut hasher = DefaultHasher::new();
    (
        pass.role,
        pass.format,
        pass.samples_exactly,
        pass.language(),
        pass.version,
        &pass.instrument,
        options,
    )
        .hash(&mut hasher);
    (
        pass.storages.len(),
        pass.dispatch
            .as_ref()
            .map(|dispatch| (dispatch.workgroup_size, dispatch.is_top_down)),
    )
        .hash(&mut hasher);
    for token in pass.code_for_canvas(options.canvas).iter() {
        // What is measured is told by its line.
        (
            &token.text,
            token.generated,
            pass.is_instrumented().then_some((token.span, token.starts_line)),
        )
            .hash(&mut hasher);
    }
    for channel in &pass.channels {
        channel
            .as_ref()
            .map(|channel| {
                (
                    channel.input.shape(),
                    channel.sampling.needs_derivatives(),
                    channel.sampling.is_filtered(),
                    matches!(channel.input, Input::Keyboard { .. }),
                )
            })
            .hash(&mut hasher);
    }
    hasher.finish()
}

/// Runs `work` on a large stack, and turns a panic in it into an error at the start of the pass.
pub(crate) fn run_on_compiler_thread<T: Send>(
    pass: &Pass,
    sources: &Sources,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let outcome = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .name(THREAD_NAME.into())
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work);
        thread
            .map_err(|cause| Error::new(format!("cannot start a thread: {cause}")))?
            .join()
            .unwrap_or_else(|panic| {
                let cause = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref().copied());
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
    outcome.map_err(|error| {
        error
            .with_default_location(sources.file_location(pass.file))
            .with_default_kind(ErrorKind::Shader)
    })
}

fn parse(pass: &Pass, sources: &Sources) -> Result<frontend::ParsedPass> {
    match pass.language() {
        Language::Glsl => glsl::parse(pass, sources),
        Language::Wgsl => wgsl::parse(pass, sources),
    }
}

/// What the tree could not make sense of, or finds wrong. In a shader that compiles, each is a gap of ours.
fn log_gaps(pass: &Pass, sources: &Sources) {
    let code = &pass.code;
    for (at, _) in code
        .identifiers()
        .filter(|(at, mention)| mention.resolves_to == NameResolution::Unknown && !code[*at].generated)
    {
        log::debug!(
            "{}: the name `{}` is not resolved",
            sources.locate(code[at].span),
            code.text(at)
        );
    }
    for finding in diagnose::find_errors(pass, sources, glsl::converts_ints(code, pass)) {
        let place = code
            .get(finding.tokens.start)
            .map(|token| sources.locate(token.span))
            .unwrap_or_default();
        log::debug!("{place}: {}", finding.message);
    }
}

fn parse_and_validate(pass: &Pass, sources: &Sources) -> Result<(frontend::ParsedPass, naga::valid::ModuleInfo)> {
    let parsed = match &pass.instrument {
        Some(Instrument::Probe { line, .. }) => probe_edits::parse(pass, *line, sources)?,
        _ => parse(pass, sources)?,
    };
    let info = frontend::validate(&parsed.module, &parsed.map, sources)?;
    Ok((parsed, info))
}

/// A refusal with no place is of a limit or a crash, which more work would only meet again.
fn explain_error(refusal: Error, pass: &Pass, sources: &Sources) -> Error {
    let Some(first) = refusal.diagnostics().first().filter(|first| first.location.is_some()) else {
        return refusal;
    };
    let plain = Pass {
        instrument: None,
        ..pass.clone()
    };
    let compile = |code| {
        parse_and_validate(&Pass { code, ..plain.clone() }, sources)
            .err()?
            .diagnostics()
            .first()
            .cloned()
    };
    let mut errors: Vec<_> =
        diagnose::explain_compile_error(pass, sources, glsl::converts_ints(&pass.code, pass), first, compile)
            .into_iter()
            .collect();
    if let Some(first) = errors.first_mut().filter(|_| would_run_in_ghostty(&plain, sources)) {
        let option = crate::diagnostic::options::GHOSTTY;
        first.hints.push(format!(
            "desktop GLSL allows this; if the shader is for Ghostty, give {option}"
        ));
    }
    errors.into_iter().collect()
}

/// Such a file reads the terminal on a channel that it does not declare, and nothing else tells it from the site's.
fn would_run_in_ghostty(pass: &Pass, sources: &Sources) -> bool {
    let is_like_the_sites = pass.language() == Language::Glsl && pass.version.is_none() && !pass.is_adapted;
    is_like_the_sites
        && matches!(sources[pass.file].origin, crate::syntax::source::Origin::Disk(_))
        && pass.channels.iter().flatten().all(|channel| channel.location.is_none())
        && pass.code.free_names().any(|at| pass.code[at].is("iChannel0"))
        && parse_and_validate(
            &Pass {
                version: Some(crate::syntax::GlslProfile::Desktop),
                ..pass.clone()
            },
            sources,
        )
        .is_ok()
}

/// Call it within [`contained`].
pub(crate) fn compile(pass: &Pass, sources: &Sources, options: &Options) -> Result<CompiledPass> {
    let pass = &Pass {
        code: pass.code_for_canvas(options.canvas),
        ..pass.clone()
    };
    if log::log_enabled!(log::Level::Debug) {
        log_gaps(pass, sources);
    }
    let (mut parsed, mut info) =
        parse_and_validate(pass, sources).map_err(|refusal| explain_error(refusal, pass, sources))?;
    if array_reads::simplify(&mut parsed, &info, options.driver_limits_loops) {
        info = frontend::validate(&parsed.module, &parsed.map, sources)?;
    }
    let functions = ir::reachable_functions(&parsed.module, parsed.main);
    let usage = Usage::analyze(pass, &parsed, &info, &functions, sources)?;
    if options.driver_limits_loops {
        inlined_size::check(&parsed, &functions, inlined_size::SOFTWARE_DRIVER, sources)?;
    }
    let frontend::ParsedPass {
        module,
        main,
        map,
        tables,
        text,
    } = parsed;
    let linker = AnalyzedPass {
        pass,
        options,
        main,
        info,
        functions: &functions,
        map: &map,
        sources,
        usage,
    };

    let mut as_compute = None;
    if pass.role == Role::Compute {
        let linked = linker.link_as_dispatch(module.clone())?;
        as_compute = Some(linked.map_err(|Obstacle { span, cause }| map.error(span, cause, sources))?);
    } else if options.stage_preference != StagePreference::Fragment {
        match linker.link_as_compute(module.clone())? {
            Ok(finished) => as_compute = Some(finished),
            Err(Obstacle { span, cause }) if options.stage_preference == StagePreference::Compute => {
                let message = format!("this pass cannot take the compute path: {cause}");
                return Err(map.error(span, &message, sources).into());
            }
            Err(_) => {}
        }
    }
    let stage = if as_compute.is_some() {
        Stage::Compute
    } else {
        Stage::Fragment
    };
    let Finished {
        linked,
        mut bindings,
        guarded_loops,
        gauge,
    } = as_compute.map_or_else(|| linker.link(module, false, None), Ok)?;
    let mut module = linked.module;
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    if options.for_dx12 {
        // Only the newer compiler, which wgpu takes if it finds dxcompiler.dll, gives DirectX subgroups.
        let validate = if options.has_quad_operations {
            frontend::validate
        } else {
            frontend::validate_for_fxc
        };
        rewrite::fxc::apply(&mut module, |module| validate(module, &map, sources))?;
    }
    usage::check_list_lengths(&module, &map, sources)?;

    bindings.extend((!tables.is_empty()).then_some(Binding::Tables));
    bindings.extend(channel_bindings(pass, |channel| {
        linker.usage.channels.contains(&channel)
    }));
    bindings.extend(linker.usage.storages.iter().map(|used| Binding::Storage {
        slot: used.slot,
        access: used.access,
    }));
    let interface = PassInterface {
        storages: linker.usage.storages.clone(),
        stage,
        format: options.target_format(pass),
        bindings,
        traits: linker.usage.traits(pass),
        guarded_loops: guarded_loops.into_iter().map(|span| map.place(span)).collect(),
        gauge: gauge.map(Arc::new),
    };
    Ok(CompiledPass {
        program: Program { module, tables },
        interface,
        text,
    })
}

/// The textures and the samplers of those channels that are wanted.
fn channel_bindings(pass: &Pass, is_wanted: impl Fn(usize) -> bool) -> impl Iterator<Item = Binding> {
    pass.channel_shapes()
        .filter(move |(channel, _)| is_wanted(*channel))
        .flat_map(|(channel, shape)| {
            let is_filtered = pass.channels[channel]
                .as_ref()
                .map_or(planning::EMPTY_SAMPLING, |one| one.sampling)
                .is_filtered();
            [
                Binding::Texture {
                    channel,
                    shape,
                    is_filtered,
                },
                Binding::Sampler { channel, is_filtered },
            ]
        })
}
