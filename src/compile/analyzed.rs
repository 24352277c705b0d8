//! What is known about a pass once it has been parsed, validated and analysed.

use naga::valid::ModuleInfo;
use naga::{Function, Handle};

use super::frontend::SourceMap;
use super::options::Options;
use super::usage::Usage;
use crate::project::Pass;
use crate::syntax::source::Sources;

/// The facts about a pass's module that linking and instrumenting need.
///
/// The module itself is passed separately, because each attempt to link consumes a copy of it.
pub struct AnalyzedPass<'a> {
    pub pass: &'a Pass,
    pub options: &'a Options,
    /// The function that runs the user's entry point.
    pub main: Handle<Function>,
    pub info: ModuleInfo,
    /// `main` and the functions that it can reach, with callees before their callers.
    pub functions: &'a [Handle<Function>],
    pub map: &'a SourceMap,
    pub sources: &'a Sources,
    pub usage: Usage,
}
