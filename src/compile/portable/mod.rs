//! Compiles a pass for a host other than our renderer: the web player, or another engine.
//!
//! It is always a fragment shader, with no loop guard and with its tables in the code, so it needs no storage buffer.

mod hosts;
mod loops;
mod stand_ins;
pub mod standalone;
mod tables;
mod webgl;
mod writers;

use naga::valid::ModuleInfo;
use naga::{Function, Handle, Module};

use self::stand_ins::StandIns;
pub use self::webgl::WebProgram;
use super::frontend::{self, ParsedPass, SourceMap, USER_PREFIX};
use super::glsl::{self, TablePlacement};
use super::usage::{self, Usage};
use super::{Options, PassInterface, channel_bindings, explain_error, glue, ir, wgsl};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::plan::{Binding, Stage};
use crate::project::Pass;
use crate::syntax::Language;
use crate::syntax::source::Sources;

/// A pass's own code, before it has an entry point.
struct Unlinked<'a> {
    sources: &'a Sources,
    parsed: ParsedPass,
    info: ModuleInfo,
    /// Those that the entry point reaches.
    functions: Vec<Handle<Function>>,
    usage: Usage,
}

/// A whole shader.
struct Whole {
    module: Module,
    info: ModuleInfo,
}

/// The pass as the web player runs it. Call it within [`super::contained`].
pub fn compile_for_player(pass: &Pass, sources: &Sources, options: &Options) -> Result<(WebProgram, PassInterface)> {
    let unlinked = Unlinked::parse(pass, sources, "WebGL2")?;
    let Unlinked { usage, .. } = &unlinked;
    let channels = channel_bindings(pass, |channel| usage.channels.contains(&channel));
    let interface = PassInterface {
        stage: Stage::Fragment,
        format: options.target_format(pass),
        bindings: [Binding::Uniforms].into_iter().chain(channels).collect(),
        storages: Vec::new(),
        traits: usage.traits(pass),
        guarded_loops: Vec::new(),
        gauge: None,
    };
    let glue = hosts::player(pass, &usage.variables);
    Ok((webgl::translate(unlinked, &glue)?, interface))
}

impl<'a> Unlinked<'a> {
    /// `host` is what a refusal says cannot run it.
    fn parse(pass: &Pass, sources: &'a Sources, host: &str) -> Result<Self> {
        if let Some(dispatch) = &pass.dispatch {
            let refusal = Error::new(format!("`{}` is a compute pass, and {host} has none", pass.name));
            return Err(refusal.with_default_location(dispatch.location.clone()));
        }
        let parse = || {
            let parsed = match pass.language() {
                Language::Glsl => glsl::parse_with_tables(pass, sources, TablePlacement::InCode)?,
                Language::Wgsl => wgsl::parse(pass, sources)?,
            };
            frontend::validate(&parsed.module, &parsed.map, sources).map(|info| (parsed, info))
        };
        let (parsed, info) = parse().map_err(|refusal| explain_error(refusal, pass, sources))?;
        let functions = ir::reachable_functions(&parsed.module, parsed.main);
        let usage = Usage::analyze(pass, &parsed, &info, &functions, sources)?;
        if let Some(storage) = usage.storages.first().map(|used| &pass.storages[used.slot]) {
            let refusal = Diagnostic::error(format!("`{}` is a storage buffer, and {host} has none", storage.name));
            return Err(refusal.at(storage.location.clone()).into());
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

    /// Joins it to the WGSL of a host's entry points, and drops what those do not reach.
    fn link(self, host: &str, stand_ins: StandIns) -> Result<Whole> {
        let glue = naga::front::wgsl::parse_str(&(stand_ins.definitions() + host))
            .map_err(|cause| Error::new(format!("internal error: {cause}")))?;
        let mut linked = glue::link(self.parsed.module, self.parsed.main, glue, 0);
        stand_ins.apply(&mut linked);
        let mut module = linked.module;
        tables::make_global(&mut module);
        naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
        restore_names(&mut module);

        let info = frontend::validate(&module, &SourceMap(Vec::new()), self.sources)?;
        let settled = naga::back::pipeline_constants::process_overrides(&module, &info, None, &Default::default());
        let (module, info) = settled.map_err(|cause| Error::new(cause.to_string()))?;
        Ok(Whole {
            module: module.into_owned(),
            info: info.into_owned(),
        })
    }
}

/// Takes off our prefix, and the parameter types that glslang adds. naga's writers keep names apart by themselves.
fn restore_names(module: &mut Module) {
    let restore = |name: &mut Option<String>| {
        if let Some(name) = name {
            *name = name.split('(').next().unwrap_or_default().replace(USER_PREFIX, "");
        }
    };
    for (_, function) in module.functions.iter_mut() {
        restore(&mut function.name);
        function
            .arguments
            .iter_mut()
            .for_each(|argument| restore(&mut argument.name));
        function
            .local_variables
            .iter_mut()
            .for_each(|(_, local)| restore(&mut local.name));
    }
    module
        .global_variables
        .iter_mut()
        .for_each(|(_, global)| restore(&mut global.name));
    // An engine would take it for the entry point.
    for (_, function) in module
        .functions
        .iter_mut()
        .filter(|(_, function)| function.name.as_deref() == Some("main"))
    {
        function.name = Some("hs_main".into());
    }
}
