//! Links a pass's validated module to the glue, applies the rewrites, and chooses between a fragment and a compute
//! shader.

use naga::{Module, Span};

use super::analyzed::AnalyzedPass;
use super::glue::{self, Glue, LinkedModule};
use super::instrument::Instrumenter;
use super::options::StagePreference;
use super::rewrite::compute::ComputeRewrite;
use super::rewrite::derivative_prepass::DerivativePrepass;
use super::rewrite::fast_math::FastMathRewrite;
use super::rewrite::guard::GuardRewrite;
use super::rewrite::{discard, exact_sampling};
use super::{operation_estimate, uniformity};
use crate::diagnostic::{Error, Result};
use crate::plan::adaptive::ShadingUnit;
use crate::plan::trace::TraceLayout;
use crate::plan::{Binding, Stage, TargetFormat};
use crate::project::Role;

/// The most storage buffers of its own that an adaptive pass may use. Every GPU can bind eight, and the glue needs up
/// to four.
const MAX_ADAPTIVE_STORAGES: usize = 4;

/// A complete shader with an entry point.
pub struct LinkedPass {
    pub code: LinkedModule,
    pub stage: Stage,
    pub adaptive_unit: Option<ShadingUnit>,
    /// The bindings that the glue declares. The user's code may have more.
    pub glue_bindings: Vec<Binding>,
    /// The span of each loop that has a guard, indexed by the loop number in the guard's reports.
    pub guarded_loops: Vec<Span>,
    pub trace_layout: Option<TraceLayout>,
}

/// The outcome of trying to run a pass that renders pixels as a compute shader.
enum ComputeAttempt {
    Linked(Box<LinkedPass>),
    /// The code at `span` prevents it, for the given `reason`.
    Impossible {
        span: Span,
        reason: &'static str,
    },
}

/// Turns `module`, the user's code, into a complete shader.
///
/// A compute pass always becomes a compute shader. Any other pass does so only if the options ask for that and its code
/// allows it, and otherwise becomes a fragment shader.
pub fn link_pass(analyzed: &AnalyzedPass, module: Module) -> Result<LinkedPass> {
    if analyzed.pass.role == Role::Compute {
        return link_compute_pass(analyzed, module);
    }
    let preference = analyzed.options.stage_preference;
    if preference != StagePreference::Fragment {
        match try_link_as_compute(analyzed, module.clone())? {
            ComputeAttempt::Linked(linked) => return Ok(*linked),
            ComputeAttempt::Impossible { span, reason } if preference == StagePreference::Compute => {
                let message = format!("this pass cannot take the compute path: {reason}");
                return Err(analyzed.map.error(span, &message, analyzed.sources).into());
            }
            ComputeAttempt::Impossible { .. } => {}
        }
    }
    link_for_stage(analyzed, module, Stage::Fragment, None)
}

/// Links a compute pass, such as one declared with `#iCompute`. It is an error if the pass takes a derivative, or has a
/// barrier or subgroup operation outside uniform control flow.
fn link_compute_pass(analyzed: &AnalyzedPass, module: Module) -> Result<LinkedPass> {
    let error = |span, message| Error::from(analyzed.map.error(span, message, analyzed.sources));

    let rewrite = ComputeRewrite::analyze(&module, &analyzed.info, analyzed.functions, analyzed.pass);
    if let Some(span) = rewrite.first_quad_use {
        let message = "a compute pass has no neighbouring pixels to take a derivative of";
        return Err(error(span, message));
    }
    let linked = link_for_stage(analyzed, module, Stage::Compute, None)?;
    if analyzed.usage.synchronizes
        && let Err(span) = prove_uniformity(&linked.code)
    {
        let message = "the whole workgroup must reach this operation together, but some invocations may not: an \
            earlier branch, loop or `return` depends on the invocation, or on memory that other invocations write";
        return Err(error(span, message));
    }
    Ok(linked)
}

/// Tries to link a pass that renders pixels as a compute shader instead of a fragment shader.
///
/// A compute shader emulates derivatives with quad operations, which are safe only in uniform control flow. If that
/// cannot be proved for the code as written, a second attempt moves the quad operations into a derivative pre-pass.
fn try_link_as_compute(analyzed: &AnalyzedPass, module: Module) -> Result<ComputeAttempt> {
    let rewrite = ComputeRewrite::analyze(&module, &analyzed.info, analyzed.functions, analyzed.pass);
    if let Some((span, reason)) = find_unsupported_in_compute(analyzed, &rewrite) {
        return Ok(ComputeAttempt::Impossible { span, reason });
    }
    let has_derivatives = rewrite.first_quad_use.is_some();
    if !has_derivatives {
        let linked = link_for_stage(analyzed, module, Stage::Compute, None)?;
        return Ok(ComputeAttempt::Linked(Box::new(linked)));
    }

    let mut linked = link_for_stage(analyzed, module.clone(), Stage::Compute, None)?;
    let mut proof = prove_uniformity(&linked.code);
    // A pre-pass runs the shader twice, and an instrument would count both runs.
    if proof.is_err()
        && !analyzed.pass.is_instrumented()
        && let Some(prepass) =
            DerivativePrepass::analyze(&module, &analyzed.info, analyzed.functions, rewrite.derivative_sites())
    {
        linked = link_for_stage(analyzed, module, Stage::Compute, Some(&prepass))?;
        proof = prove_uniformity(&linked.code);
    }
    Ok(match proof {
        Ok(()) => ComputeAttempt::Linked(Box::new(linked)),
        Err(span) => ComputeAttempt::Impossible {
            span,
            reason: "it takes a derivative, or looks up a mipmapped channel, in code that a \
                neighbouring pixel may skip",
        },
    })
}

/// Looks for fragment shader behaviour in the pass that a compute shader cannot emulate. Returns the span of the
/// offending code and the reason to give the user.
fn find_unsupported_in_compute(analyzed: &AnalyzedPass, rewrite: &ComputeRewrite) -> Option<(Span, &'static str)> {
    if let Some(span) = rewrite.first_offset_lookup {
        return Some((span, "it looks up a mipmapped channel with an offset"));
    }
    if let Some(span) = rewrite.first_quad_use
        && !analyzed.options.has_quad_operations
    {
        return Some((span, "it needs derivatives, and this GPU has no quad operations"));
    }
    // In a compute shader, discarded pixels and those that only complete a 2x2 quad keep running. Unlike a fragment
    // shader's helper invocations, they would write to storage.
    let has_helper_pixels = rewrite.first_quad_use.is_some() || analyzed.usage.discards;
    let writes_storage = analyzed.usage.storages.iter().any(|storage| storage.is_written);
    if has_helper_pixels && writes_storage {
        let span = rewrite.first_quad_use.unwrap_or_default();
        return Some((span, "it writes storage, and also discards or takes derivatives"));
    }
    None
}

/// Proves that all invocations of a workgroup reach each barrier, subgroup operation and quad operation together.
/// Otherwise returns the span of the user's code that some invocations may skip.
fn prove_uniformity(linked: &LinkedModule) -> Result<(), Span> {
    // The user's functions come after the glue's in the module.
    let first_user_function = linked.user_functions.first();
    let is_user_function = |function| first_user_function.is_some_and(|&first| function >= first);
    uniformity::prove(&linked.module, is_user_function)
}

/// Returns the unit in which the pass is shaded adaptively, or `None` if it must or should shade every pixel. Skipping
/// a pixel must have no effect other than on its colour, and must be able to save time.
fn choose_adaptive_unit(analyzed: &AnalyzedPass, module: &Module, has_derivatives: bool) -> Option<ShadingUnit> {
    let storages = &analyzed.usage.storages;
    let is_suitable = analyzed.options.shades_adaptively
        && analyzed.options.target_format(analyzed.pass) != TargetFormat::Half
        && storages.len() <= MAX_ADAPTIVE_STORAGES
        && !storages.iter().any(|storage| storage.is_written)
        && operation_estimate::may_be_expensive(module, analyzed.functions);
    if !is_suitable {
        None
    } else if has_derivatives {
        Some(ShadingUnit::Quad)
    } else {
        Some(ShadingUnit::Pixel)
    }
}

/// Instruments `module`, links it to glue with an entry point for `stage`, and applies the rewrites that it needs.
fn link_for_stage(
    analyzed: &AnalyzedPass,
    mut module: Module,
    stage: Stage,
    prepass: Option<&DerivativePrepass>,
) -> Result<LinkedPass> {
    let AnalyzedPass {
        pass,
        options,
        functions,
        ref info,
        ref usage,
        ..
    } = *analyzed;
    let is_compute = stage == Stage::Compute;

    // Each rewrite analyses the user's code first, because the glue depends on what it finds.
    let guard = GuardRewrite::analyze(&module, functions, options);
    let compute = ComputeRewrite::analyze(&module, info, functions, pass);
    let has_derivatives = compute.first_quad_use.is_some();
    let adaptive_unit = choose_adaptive_unit(analyzed, &module, has_derivatives);
    let fast_math = FastMathRewrite::analyze(&module, info, functions);
    let instrumentation = Instrumenter::new(analyzed, info, &mut module).instrument(is_compute)?;

    let mut extra_declarations = String::new();
    if pass.samples_exactly {
        extra_declarations += exact_sampling::GLUE;
    }
    extra_declarations += &instrumentation.glue;
    let glue = Glue {
        pass,
        variables: &usage.variables,
        extra_declarations: &extra_declarations,
        run_user_code: &instrumentation.entry_statements,
        writes_trace: instrumentation.trace_layout.is_some(),
        loop_budget: guard.is_some().then_some(options.loop_budget),
        guarded_loop_count: guard.as_ref().map_or(0, GuardRewrite::guarded_loop_count),
        driver_limits_loops: options.driver_limits_loops,
        for_dx12: options.for_dx12,
        is_compute,
        target_format: options.target_format(pass),
        adaptive_unit,
        has_derivatives,
        prepass_declarations: prepass.map(DerivativePrepass::glue),
        synchronizes: usage.synchronizes,
    };
    let glue_bindings = glue.bindings();
    let glue_module = naga::front::wgsl::parse_str(&(glue.to_wgsl() + &fast_math.glue()))
        .map_err(|cause| Error::new(format!("internal error: {cause}")))?;
    let mut linked = glue::link(module, analyzed.main, glue_module, instrumentation.stub_count);

    // The rewrites insert calls to functions of the glue, so they are applied after linking.
    if let Some(prepass) = prepass {
        prepass.apply(&mut linked);
    }
    let guarded_loops = match guard {
        Some(guard) => guard.apply(&mut linked, usage.synchronizes),
        None => Vec::new(),
    };
    if is_compute || pass.is_instrumented() {
        discard::replace(&mut linked, is_compute && has_derivatives);
    }
    if is_compute {
        compute.apply(&mut linked);
    } else if options.for_dx12 || adaptive_unit.is_some() {
        compute.level_zero_only().apply(&mut linked);
    }
    fast_math.apply(&mut linked);
    if pass.samples_exactly {
        exact_sampling::apply(&mut linked, pass);
    }

    Ok(LinkedPass {
        code: linked,
        stage,
        adaptive_unit,
        glue_bindings,
        guarded_loops,
        trace_layout: instrumentation.trace_layout,
    })
}
