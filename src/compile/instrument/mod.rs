//! Instruments a pass, so that it measures itself for the debug views and the profiler.
//!
//! Each instrument inserts calls into the user's functions on naga's IR, and generates the WGSL functions that those
//! calls go to. That WGSL becomes part of the glue, the code that halfshade links around the user's. Results are drawn
//! as the pass's colour or written to a trace buffer, whose layout `plan::trace` describes.
//!
//! Start with `instrumenter.rs`, which has the shared tools, and `iterations.rs`, the simplest instrument. The others
//! are `origins` (where a NaN starts), `probe` (one line's value), `values` (every line's value) and `work` (the
//! profiler).

mod costs;
mod instrumenter;
mod invariants;
mod iterations;
mod loop_counters;
mod marches;
mod origins;
mod probe;
mod queries;
mod rows;
mod surface;
mod values;
mod work;

use self::instrumenter::InstrumentOutput;
pub use self::instrumenter::{Instrumentation, Instrumenter};
pub(super) use self::queries::root_pointer;
use crate::diagnostic::Result;
use crate::project::inspection::Instrument;

impl Instrumenter<'_> {
    /// Inserts the instrument that the pass asks for into the module, and returns the code that the glue needs for it.
    /// A pass without an instrument is left unchanged. `as_compute` says that the pass will run as a compute shader.
    pub fn instrument(mut self, as_compute: bool) -> Result<Instrumentation> {
        let output = match &self.pass.instrument {
            None | Some(Instrument::Unclamped) => InstrumentOutput {
                trace_layout: None,
                entry_statements: "hs_main();".into(),
            },
            Some(Instrument::LoopIterations) => iterations::instrument(&mut self),
            Some(Instrument::NanOrigins) => origins::instrument(&mut self),
            Some(Instrument::Work { function }) => work::instrument(&mut self, function.as_deref()),
            Some(Instrument::Probe {
                line,
                field,
                requires_march,
            }) => probe::instrument(&mut self, *line, field.as_deref(), *requires_march)?,
            Some(Instrument::Values) => values::instrument(&mut self, as_compute),
        };
        Ok(self.finish(output))
    }
}
