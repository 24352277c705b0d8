//! Joins a pass's validated module to the glue, and carries out the rewrites.

use naga::valid::ModuleInfo;
use naga::{Function, Handle, Module, Span};

use super::front::SourceMap;
use super::glue::{self, Glue, Linked};
use super::instrument::Workshop;
use super::rewrite::rehearsal::Rehearsal;
use super::rewrite::{compute, discard, exact, fast_math, guard};
use super::{Options, Usage, uniformity};
use crate::diagnostic::{Error, Result};
use crate::plan::Binding;
use crate::plan::gauge::Gauge;
use crate::project::Pass;
use crate::syntax::source::Sources;

pub struct Linker<'a> {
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
    pub linked: Linked,
    /// Those that the glue declares.
    pub bindings: Vec<Binding>,
    pub guarded_loops: Vec<Span>,
    pub gauge: Option<Gauge>,
}

/// Why a pass cannot be a compute shader.
pub struct Obstacle {
    pub span: Span,
    pub cause: &'static str,
}

/// If invocations wait for one another in it, all of them must provably arrive.
fn proved(finished: Finished, waits: bool, cause: &'static str) -> Result<Finished, Obstacle> {
    let Linked {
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

impl Linker<'_> {
    pub fn link_as_compute(&self, module: Module) -> Result<Result<Finished, Obstacle>> {
        let plan = compute::Plan::of(&module, &self.info, self.functions, self.pass);
        if let Some(span) = plan.first_offset_lookup {
            return Ok(Err(Obstacle {
                span,
                cause: "it looks up a mipmapped channel with an offset",
            }));
        } else if let Some(span) = plan.first_quad_use.filter(|_| !self.options.has_quads) {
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
        let rehearse = || Rehearsal::of(&module, &self.info, self.functions, plan.sites());
        match (direct.is_err() && !self.pass.is_measured()).then(rehearse).flatten() {
            Some(rehearsal) => Ok(proved(self.link(module, true, Some(&rehearsal))?, true, cause)),
            None => Ok(direct),
        }
    }

    /// For a pass that has a grid of its own.
    pub fn link_as_dispatch(&self, module: Module) -> Result<Result<Finished, Obstacle>> {
        if let Some(span) = compute::Plan::of(&module, &self.info, self.functions, self.pass).first_quad_use {
            return Ok(Err(Obstacle {
                span,
                cause: "a compute pass has no neighbouring pixels to take a derivative of",
            }));
        }
        let cause = "the whole workgroup must come here together, and some of it may not: a branch, a loop or a \
            `return` on the way depends on the invocation, or on memory that others write";
        Ok(proved(self.link(module, true, None)?, self.usage.waits, cause))
    }

    pub fn link(&self, mut module: Module, as_compute: bool, rehearsal: Option<&Rehearsal>) -> Result<Finished> {
        let Self { pass, options, .. } = *self;
        let guard = guard::Plan::of(&module, self.functions, options);
        let compute = compute::Plan::of(&module, &self.info, self.functions, pass);
        let has_derivatives = compute.first_quad_use.is_some();
        let fast_math = fast_math::Plan::of(&module, &self.info, self.functions);
        let instrument = Workshop::new(self, &self.info, &mut module).fit(as_compute)?;
        let glue = Glue {
            instrument: &instrument,
            pass,
            variables: &self.usage.variables,
            budget: guard.is_some().then_some(options.loop_budget),
            driver_cuts_loops: options.driver_cuts_loops,
            for_dx12: options.for_dx12,
            compute: as_compute.then_some(options.format_of(pass)),
            has_derivatives,
            rehearsal,
            waits: self.usage.waits,
            guarded_loops: guard.as_ref().map_or(0, guard::Plan::count),
        };
        let bindings = glue.bindings();
        let glue = naga::front::wgsl::parse_str(&(glue.text() + &fast_math.glue()))
            .map_err(|cause| Error::new(format!("internal error: {cause}")))?;
        let mut linked = glue::link(module, self.main, glue, instrument.stubs);
        rehearsal.into_iter().for_each(|rehearsal| rehearsal.apply(&mut linked));
        let guarded_loops = guard
            .map(|plan| plan.apply(&mut linked, self.usage.waits))
            .unwrap_or_default();
        if as_compute || pass.is_measured() {
            discard::replace(&mut linked, as_compute && has_derivatives);
        }
        if as_compute {
            compute.apply(&mut linked);
        } else if options.for_dx12 {
            compute.levels_only().apply(&mut linked);
        }
        fast_math.apply(&mut linked);
        if pass.samples_exactly {
            exact::apply(&mut linked, pass);
        }
        Ok(Finished {
            linked,
            bindings,
            guarded_loops,
            gauge: instrument.gauge,
        })
    }
}
