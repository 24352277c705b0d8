//! Workarounds for FXC, the HLSL compiler that DirectX 12 uses unless a program ships its own.
//!
//! Each rewrite avoids one FXC error, whose code is given in its comment. [`apply`] runs all of them.

mod gradients;
mod indexing;
mod levels;

use naga::valid::ModuleInfo;
use naga::{Block, Expression, Function, Module, Statement};

use crate::compile::ir;
use crate::diagnostic::Result;

/// Rewrites a linked module so that FXC accepts it. `validate` supplies the type information that two rewrites need.
pub fn apply(module: &mut Module, validate: impl Fn(&Module) -> Result<ModuleInfo>) -> Result<()> {
    let info = validate(module)?;
    for (handle, function) in module.functions.iter_mut() {
        indexing::apply(function, &info[handle], &module.types);
        if function
            .name
            .as_ref()
            .is_some_and(|name| name.starts_with("hs_texelFetch"))
        {
            remove_bounds_check(function);
        }
        ir::for_each_statement_mut(&mut function.body, &mut |statement| {
            if let Statement::Loop { body, .. } = statement {
                remove_trailing_continue(body);
            }
        });
    }
    gradients::apply(module);

    naga::compact::compact(module, naga::compact::KeepUnused::No);
    let info = validate(module)?;
    levels::apply(module, &info);
    Ok(())
}

/// Removes a redundant `continue` at the end of a loop's body, including at the end of a final `if` or block.
///
/// This avoids error X8000. A loop from SPIR-V has the form `if (c) { ...; continue; } else { break; }`, for which FXC
/// generates code that its own validator rejects.
fn remove_trailing_continue(body: &mut Block) {
    match body.last_mut() {
        Some(Statement::Continue) => body.cull(body.len() - 1..),
        Some(last @ (Statement::If { .. } | Statement::Block(_))) => {
            for child in ir::child_blocks_mut(last) {
                remove_trailing_continue(child);
            }
        }
        _ => {}
    }
}

/// Makes halfshade's implementation of `texelFetch` return the loaded texel directly, without its bounds check.
///
/// This avoids error X3511: FXC may have to unroll a loop that queries a texture's size. The check only serves to
/// return zero outside the texture, which DirectX does by itself.
fn remove_bounds_check(texel_fetch: &mut Function) {
    let load = texel_fetch
        .expressions
        .fetch_if(|expression| matches!(expression, Expression::ImageLoad { .. }));
    if load.is_some()
        && let Some(Statement::Return { value }) = texel_fetch.body.last_mut()
    {
        *value = load;
    }
}
