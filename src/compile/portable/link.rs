//! Links a pass to the entry points for another host.

use naga::Module;
use naga::valid::ModuleInfo;

use super::substitutes::Substitutes;
use super::tables;
use super::unlinked::UnlinkedPass;
use crate::compile::frontend::{self, SourceMap, USER_PREFIX};
use crate::compile::glue;
use crate::diagnostic::{Error, Result};

/// A validated module with its entry points, ready for one of naga's writers.
pub struct CompleteShader {
    pub module: Module,
    pub info: ModuleInfo,
}

/// Links a pass to the WGSL `entry_points` and applies `substitutes`. Code that the entry points do not reach is
/// removed, the user's own names are restored, and WGSL overrides are replaced by their defaults.
pub fn link(pass: UnlinkedPass, entry_points: &str, substitutes: Substitutes) -> Result<CompleteShader> {
    let glue = naga::front::wgsl::parse_str(&(substitutes.definitions() + entry_points))
        .map_err(|cause| Error::new(format!("internal error: {cause}")))?;
    let mut linked = glue::link(pass.parsed.module, pass.parsed.main, glue, 0);
    substitutes.apply(&mut linked);

    let mut module = linked.module;
    tables::make_global(&mut module);
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    restore_names(&mut module);

    let info = frontend::validate(&module, &SourceMap(Vec::new()), pass.sources)?;
    let (module, info) = naga::back::pipeline_constants::process_overrides(&module, &info, None, &Default::default())
        .map_err(|cause| Error::new(cause.to_string()))?;
    Ok(CompleteShader {
        module: module.into_owned(),
        info: info.into_owned(),
    })
}

/// Gives functions and variables the names that the user wrote, so that the output is readable. naga's writers resolve
/// any collisions by themselves.
fn restore_names(module: &mut Module) {
    for (_, function) in module.functions.iter_mut() {
        restore_name(&mut function.name);
        // An engine would mistake a function called `main` for the entry point.
        if function.name.as_deref() == Some("main") {
            function.name = Some("hs_main".into());
        }
        for argument in &mut function.arguments {
            restore_name(&mut argument.name);
        }
        for (_, local) in function.local_variables.iter_mut() {
            restore_name(&mut local.name);
        }
    }
    for (_, global) in module.global_variables.iter_mut() {
        restore_name(&mut global.name);
    }
}

/// Removes halfshade's prefix from a name, and the parameter types that glslang appends to a function's name.
fn restore_name(name: &mut Option<String>) {
    if let Some(name) = name {
        *name = name.split('(').next().unwrap_or_default().replace(USER_PREFIX, "");
    }
}
