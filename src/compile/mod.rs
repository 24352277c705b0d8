//! Compiles each pass of a project to one validated naga module, and assembles the passes into a plan.
//!
//! Start reading at [`compile`], which takes one pass through these stages:
//!
//! 1. `parse` runs the front end for the pass's language (`glsl` or `wgsl`), which produces a naga module.
//! 2. `usage` finds what the module reads and writes, and checks it against the limits.
//! 3. `linker` adds the `glue`, which is our WGSL code with the real entry point. It also applies the passes in
//!    `rewrite`, such as the loop guard, and any debugging code from `instrument`.
//!
//! [`planning`] then turns the compiled passes into a plan. `portable` compiles a pass for a web page or another
//! engine.

mod analyzed;
mod array_reads;
mod backends;
mod builtins;
mod channels;
mod compiled;
mod constants;
mod fingerprint;
mod frontend;
mod glsl;
mod glue;
mod inlined_size;
mod instrument;
mod ir;
mod key_usage;
mod linker;
pub(crate) mod live;
mod operation_estimate;
mod options;
mod parse;
pub(crate) mod planning;
#[cfg(feature = "app")]
pub(crate) mod portable;
mod probe_edits;
mod probe_target;
mod rewrite;
mod size_limits;
mod storage;
mod thread;
mod uniform_usage;
mod uniformity;
mod usage;
mod wgsl;

use std::sync::Arc;

use self::analyzed::AnalyzedPass;
pub(crate) use self::backends::Backend;
use self::channels::channel_bindings;
pub(crate) use self::compiled::{CompiledPass, PassInterface};
pub(crate) use self::fingerprint::fingerprint;
use self::frontend::SourceMap;
pub use self::glsl::worker::isolate_compiler;
pub(crate) use self::options::{Options, StagePreference};
use self::parse::explain_error;
pub(crate) use self::probe_target::ProbeTarget;
#[cfg(feature = "app")]
pub(crate) use self::thread::THREAD_NAME;
pub(crate) use self::thread::run_on_compiler_thread;
use self::usage::Usage;
pub(crate) use crate::diagnose::undefined_behavior_warnings;
use crate::diagnostic::Result;
use crate::plan::{Binding, Program};
use crate::project::Pass;
use crate::syntax::source::Sources;

/// Compiles one pass to a complete shader module, or returns the errors in its code.
///
/// Call this inside [`run_on_compiler_thread`], because it needs a large stack and naga may panic.
pub(crate) fn compile(pass: &Pass, sources: &Sources, options: &Options) -> Result<CompiledPass> {
    let pass = &Pass {
        code: pass.code_for_canvas(options.canvas),
        ..pass.clone()
    };
    if log::log_enabled!(log::Level::Debug) {
        parse::log_syntax_tree_problems(pass, sources);
    }

    let (mut parsed, mut info) =
        parse::parse_and_validate(pass, sources).map_err(|error| explain_error(error, pass, sources))?;
    let is_software_driver = options.driver_limits_loops;
    let has_changed = array_reads::replace_with_calls(&mut parsed, &info, is_software_driver);
    if has_changed {
        info = frontend::validate(&parsed.module, &parsed.map, sources)?;
    }

    let functions = ir::reachable_functions(&parsed.module, parsed.main);
    let usage = Usage::analyze(pass, &parsed, &info, &functions, sources)?;
    if is_software_driver {
        inlined_size::check(&parsed, &functions, inlined_size::SOFTWARE_DRIVER, sources)?;
    }

    let map = &parsed.map;
    let analyzed = AnalyzedPass {
        pass,
        options,
        main: parsed.main,
        info,
        functions: &functions,
        map,
        sources,
        usage,
    };
    let linked = linker::link_pass(&analyzed, parsed.module)?;
    let mut module = linked.code.module;
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    if options.for_dx12 {
        rewrite_for_dx12(&mut module, options, map, sources)?;
    }
    usage::check_list_lengths(&module, map, sources)?;

    let usage = analyzed.usage;
    let mut bindings = linked.glue_bindings;
    bindings.extend(user_code_bindings(pass, &usage, !parsed.tables.is_empty()));
    let interface = PassInterface {
        stage: linked.stage,
        adaptive_unit: linked.adaptive_unit,
        format: options.target_format(pass),
        bindings,
        traits: usage.traits(pass),
        storages: usage.storages,
        guarded_loops: linked.guarded_loops.into_iter().map(|span| map.place(span)).collect(),
        trace_layout: linked.trace_layout.map(Arc::new),
    };
    Ok(CompiledPass {
        program: Program {
            module,
            tables: parsed.tables,
        },
        interface,
        text: parsed.text,
    })
}

/// Rewrites the constructs in `module` that FXC, DirectX 12's older shader compiler, cannot compile.
fn rewrite_for_dx12(module: &mut naga::Module, options: &Options, map: &SourceMap, sources: &Sources) -> Result<()> {
    // DirectX has quad and subgroup operations only with the newer compiler, which wgpu uses if it finds
    // dxcompiler.dll. Without them, the module must keep to FXC's smaller set of features.
    let validate = if options.has_quad_operations {
        frontend::validate
    } else {
        frontend::validate_for_fxc
    };
    rewrite::fxc::apply(module, |module| validate(module, map, sources))
}

/// Returns the bindings that the user's code needs: the buffer of constant arrays if `has_tables`, and the channels and
/// storage buffers that the code uses.
fn user_code_bindings(pass: &Pass, usage: &Usage, has_tables: bool) -> Vec<Binding> {
    let mut bindings = Vec::new();
    if has_tables {
        bindings.push(Binding::Tables);
    }
    bindings.extend(channel_bindings(pass, |channel| usage.channels.contains(&channel)));
    for storage in &usage.storages {
        bindings.push(Binding::Storage {
            slot: storage.slot,
            access: storage.access,
        });
    }
    bindings
}
