//! Parses and validates a pass that is to run outside halfshade.

use naga::valid::ModuleInfo;
use naga::{Function, Handle};

use crate::compile::frontend::{self, ParsedPass};
use crate::compile::glsl::{self, TablePlacement};
use crate::compile::usage::{self, Usage};
use crate::compile::{explain_error, ir, wgsl};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::project::Pass;
use crate::syntax::Language;
use crate::syntax::source::Sources;

/// The validated code of a pass, which has no entry point yet.
pub struct UnlinkedPass<'a> {
    pub sources: &'a Sources,
    pub parsed: ParsedPass,
    pub info: ModuleInfo,
    /// The functions that the pass's main function can reach.
    pub functions: Vec<Handle<Function>>,
    pub usage: Usage,
}

impl<'a> UnlinkedPass<'a> {
    /// Parses and validates a pass, and rejects compute passes and storage buffers, which no other host supports.
    /// `host` names the destination in those errors, such as "WebGL2".
    pub fn parse(pass: &Pass, sources: &'a Sources, host: &str) -> Result<Self> {
        if let Some(dispatch) = &pass.dispatch {
            let error = Error::new(format!("`{}` is a compute pass, and {host} has none", pass.name));
            return Err(error.with_default_location(dispatch.location.clone()));
        }

        let (parsed, info) = parse_and_validate(pass, sources).map_err(|error| explain_error(error, pass, sources))?;
        let functions = ir::reachable_functions(&parsed.module, parsed.main);
        let usage = Usage::analyze(pass, &parsed, &info, &functions, sources)?;
        if let Some(used) = usage.storages.first() {
            let storage = &pass.storages[used.slot];
            let error = Diagnostic::error(format!("`{}` is a storage buffer, and {host} has none", storage.name));
            return Err(error.at(storage.location.clone()).into());
        }
        usage::check_list_lengths(&parsed.module, &parsed.map, sources)?;

        Ok(Self {
            sources,
            parsed,
            info,
            functions,
            usage,
        })
    }
}

/// Compiles a pass in either language to a validated naga module, keeping its constant arrays in the code.
fn parse_and_validate(pass: &Pass, sources: &Sources) -> Result<(ParsedPass, ModuleInfo)> {
    let parsed = match pass.language() {
        Language::Glsl => glsl::parse_with_tables(pass, sources, TablePlacement::InCode)?,
        Language::Wgsl => wgsl::parse(pass, sources)?,
    };
    let info = frontend::validate(&parsed.module, &parsed.map, sources)?;
    Ok((parsed, info))
}
