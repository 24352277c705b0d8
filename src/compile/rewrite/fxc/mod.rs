//! Rewrites for FXC, the compiler that DirectX 12 uses where a program brings no other. Each avoids one of its errors.

mod gradients;
mod indexing;
mod levels;

use naga::valid::ModuleInfo;
use naga::{Block, Expression, Function, Module, Statement};

use crate::compile::ir;
use crate::diagnostic::Result;

pub fn apply(module: &mut Module, validate: impl Fn(&Module) -> Result<ModuleInfo>) -> Result<()> {
    let info = validate(module)?;
    for (handle, function) in module.functions.iter_mut() {
        indexing::apply(function, &info[handle], &module.types);
        if function
            .name
            .as_ref()
            .is_some_and(|name| name.starts_with("hs_texelFetch"))
        {
            fetch_unchecked(function);
        }
        ir::for_each_statement_mut(&mut function.body, &mut |statement| {
            if let Statement::Loop { body, .. } = statement {
                drop_last_continue(body);
            }
        });
    }
    gradients::apply(module);
    naga::compact::compact(module, naga::compact::KeepUnused::No);
    let info = validate(module)?;
    levels::apply(module, &info);
    Ok(())
}

/// X8000: after `if (c) { ...; continue; } else { break; }`, which is how a loop comes from SPIR-V, FXC writes code that
/// its own validator refuses.
fn drop_last_continue(body: &mut Block) {
    match body.last_mut() {
        Some(Statement::Continue) => body.cull(body.len() - 1..),
        Some(last @ (Statement::If { .. } | Statement::Block(_))) => {
            ir::child_blocks_mut(last).into_iter().for_each(drop_last_continue)
        }
        _ => {}
    }
}

/// X3511: FXC may have to unroll a loop that asks for a texture's size. Our `texelFetch` asks only so as to give zero
/// outside the texture, which DirectX does by itself.
fn fetch_unchecked(function: &mut Function) {
    let fetched = function
        .expressions
        .fetch_if(|expression| matches!(expression, Expression::ImageLoad { .. }));
    if let Some(Statement::Return { value }) = function.body.last_mut() {
        *value = fetched.or(*value);
    }
}
