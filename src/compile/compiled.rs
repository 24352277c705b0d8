//! The result of compiling one pass.

use std::sync::Arc;

use super::backends::Backend;
use super::frontend::{self, SourceMap};
use super::storage::UsedStorage;
use crate::diagnostic::{Error, Result};
use crate::plan::adaptive::ShadingUnit;
use crate::plan::trace::TraceLayout;
use crate::plan::{Binding, Program, ProgramTraits, Stage, TargetFormat};
use crate::syntax::lexer::Token;
use crate::syntax::source::{SourceSpan, Sources};

pub(crate) struct CompiledPass {
    pub program: Program,
    pub interface: PassInterface,
    /// The source text that was given to glslang or to naga's WGSL parser.
    pub text: String,
}

impl CompiledPass {
    /// Validates the module and translates it for each of `backends`, as wgpu would, but without a GPU. Returns the
    /// translations in the same order.
    pub fn translate(&self, backends: &[Backend], sources: &Sources) -> Result<Vec<Vec<u8>>> {
        let module = &self.program.module;
        let info = frontend::validate(module, &SourceMap(Vec::new()), sources)?;
        backends
            .iter()
            .map(|backend| backend.translate(module, &info).map_err(Error::new))
            .collect()
    }
}

/// Everything that a plan needs to know about a compiled pass, apart from its code.
#[derive(Clone)]
pub(crate) struct PassInterface {
    pub stage: Stage,
    /// The unit in which the pass is shaded adaptively, or `None` if it shades every pixel.
    pub adaptive_unit: Option<ShadingUnit>,
    /// The format of the texture that the pass renders to.
    pub format: TargetFormat,
    pub bindings: Vec<Binding>,
    pub storages: Vec<UsedStorage>,
    pub traits: ProgramTraits,
    /// The source location of each loop that has a guard, indexed by the loop number in the guard's reports.
    pub guarded_loops: Vec<Option<SourceSpan>>,
    /// The layout of the trace buffer, if the pass is instrumented to write one.
    pub trace_layout: Option<Arc<TraceLayout>>,
}

impl PassInterface {
    /// Returns this interface with its source locations moved from `old_tokens` to the corresponding `new_tokens`.
    ///
    /// This lets a compiled pass be reused after an edit that only moves its tokens, such as a new comment. The two
    /// lists must come from passes with the same fingerprint, so that they correspond one to one.
    pub fn relocated(&self, old_tokens: &[Token], new_tokens: &[Token]) -> Self {
        let relocate = |span: &Option<SourceSpan>| {
            let index = old_tokens.iter().position(|token| Some(token.span) == *span)?;
            Some(new_tokens[index].span)
        };
        Self {
            guarded_loops: self.guarded_loops.iter().map(relocate).collect(),
            ..self.clone()
        }
    }
}
