//! Joins a pass's validated module to the glue, and carries out the rewrites.

use naga::valid::ModuleInfo;
use naga::{Function, Handle, Module, Span};

use super::frontend::SourceMap;
use super::glue::{self, Glue, LinkedModule};
use super::instrument::Instrumenter;
use super::rewrite::derivative_prepass::DerivativePrepass;
use super::rewrite::{compute, discard, exact_sampling, fast_math, guard};
use super::{Options, Usage, uniformity};
use crate::diagnostic::{Error, Result};
use crate::plan::Binding;
use crate::plan::trace::TraceLayout;
use crate::project::Pass;
use crate::syntax::source::Sources;

pub struct AnalyzedPass<'a> {
    pub pass: &'a Pass,
    pub options: &'a Options,
    pub main: Handle<Function>,
    pub info: ModuleInfo,
    /// Those that `main` reaches, callees first.
    pub functions: &'a [Handle<Function>],
    pub map: &'a SourceMap,
    pub sources: &'a Sources,
    pub usage: Usage,
}

pub struct Finished {
    pub linked: LinkedModule,
    /// Those that the glue declares.
    pub bindings: Vec<Binding>,
    pub guarded_loops: Vec<Span>,
    pub gauge: Option<TraceLayout>,
}

/// Why a pass cannot be a compute shader.
pub struct Obstacle {
    pub span: Span,
    pub cause: &'static str,
}

/// If invocations wait for one another in it, all of them must provably arrive.
fn proved(finished: Finished, waits: bool, cause: &'static str) -> Result<Finished, Obstacle> {
    let LinkedModule {
        module, user_functions, ..
    } = &finished.linked;
    let is_users = |function| user_functions.first().is_some_and(|&first| function >= first);
    let proof = if waits {
        uniformity::prove(module, is_users)
    } else {
        Ok(())
    };
    proof.map(|()| finished).map_err(|span| Obstacle { span, cause })
}

impl AnalyzedPass<'_> {
    pub fn link_as_compute(&self, module: Module) -> Result<Result<Finished, Obstacle>> {
        let plan = compute::ComputeRewrite::analyze(&module, &self.info, self.functions, self.pass);
        if let Some(span) = plan.first_offset_lookup {
            return Ok(Err(Obstacle {
                span,
                cause: "it looks up a mipmapped channel with an offset",
            }));
        } else if let Some(span) = plan.first_quad_use.filter(|_| !self.options.has_quad_operations) {
            return Ok(Err(Obstacle {
                span,
                cause: "it needs derivatives, and this GPU has no quad operations",
            }));
        }
        // Pixels that only complete a quad, and discarded ones, run on in a compute shader.
        let runs_spare_pixels = plan.first_quad_use.is_some() || self.usage.discards;
        if runs_spare_pixels && self.usage.storages.iter().any(|used| used.is_written) {
            let span = plan.first_quad_use.unwrap_or_default();
            return Ok(Err(Obstacle {
                span,
                cause: "it writes storage, and also discards or takes derivatives",
            }));
        }
        let cause = "it takes a derivative, or looks up a mipmapped channel, where a neighbouring pixel may not";
        if plan.first_quad_use.is_none() {
            return self.link(module, true, None).map(Ok);
        }
        let direct = proved(self.link(module.clone(), true, None)?, true, cause);
        // An instrument would count both runs.
        let rehearse = || DerivativePrepass::analyze(&module, &self.info, self.functions, plan.derivative_sites());
        match (direct.is_err() && !self.pass.is_instrumented())
            .then(rehearse)
            .flatten()
        {
            Some(rehearsal) => Ok(proved(self.link(module, true, Some(&rehearsal))?, true, cause)),
            None => Ok(direct),
        }
    }

    /// For a pass that has a grid of its own.
    pub fn link_as_dispatch(&self, module: Module) -> Result<Result<Finished, Obstacle>> {
        if let Some(span) =
            compute::ComputeRewrite::analyze(&module, &self.info, self.functions, self.pass).first_quad_use
        {
            return Ok(Err(Obstacle {
                span,
                cause: "a compute pass has no neighbouring pixels to take a derivative of",
            }));
        }
        let cause = "the whole workgroup must come here together, and some of it may not: a branch, a loop or a \
            `return` on the way depends on the invocation, or on memory that others write";
        Ok(proved(self.link(module, true, None)?, self.usage.waits, cause))
    }

    pub fn link(
        &self,
        mut module: Module,
        as_compute: bool,
        rehearsal: Option<&DerivativePrepass>,
    ) -> Result<Finished> {
        let Self { pass, options, .. } = *self;
        let guard = guard::GuardRewrite::analyze(&module, self.functions, options);
        let compute = compute::ComputeRewrite::analyze(&module, &self.info, self.functions, pass);
        let has_derivatives = compute.first_quad_use.is_some();
        let fast_math = fast_math::FastMathRewrite::analyze(&module, &self.info, self.functions);
        let instrument = Instrumenter::new(self, &self.info, &mut module).instrument(as_compute)?;
        let glue = Glue {
            instrument: &instrument,
            pass,
            variables: &self.usage.variables,
            budget: guard.is_some().then_some(options.loop_budget),
            driver_cuts_loops: options.driver_limits_loops,
            for_dx12: options.for_dx12,
            compute: as_compute.then_some(options.target_format(pass)),
            has_derivatives,
            rehearsal,
            waits: self.usage.waits,
            guarded_loops: guard.as_ref().map_or(0, guard::GuardRewrite::guarded_loop_count),
        };
        let bindings = glue.bindings();
        let glue = naga::front::wgsl::parse_str(&(glue.text() + &fast_math.glue()))
            .map_err(|cause| Error::new(format!("internal error: {cause}")))?;
        let mut linked = glue::link(module, self.main, glue, instrument.stub_count);
        rehearsal.into_iter().for_each(|rehearsal| rehearsal.apply(&mut linked));
        let guarded_loops = guard
            .map(|plan| plan.apply(&mut linked, self.usage.waits))
            .unwrap_or_default();
        if as_compute || pass.is_instrumented() {
            discard::replace(&mut linked, as_compute && has_derivatives);
        }
        if as_compute {
            compute.apply(&mut linked);
        } else if options.for_dx12 {
            compute.level_zero_only().apply(&mut linked);
        }
        fast_math.apply(&mut linked);
        if pass.samples_exactly {
            exact_sampling::apply(&mut linked, pass);
        }
        Ok(Finished {
            linked,
            bindings,
            guarded_loops,
            gauge: instrument.trace_layout,
        })
    }
}
