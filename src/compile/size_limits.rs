//! The limit on the size of a variable, and the messages for variables and lists that are too large.

use naga::{Function, Handle, Span, Type};

use super::frontend::ParsedPass;
use crate::diagnostic::{Error, Result};
use crate::limits;
use crate::syntax::source::Sources;

/// Returns the error message for a variable or type called `name` that takes more than `limits::VARIABLE_BYTES`.
pub fn too_large_message(name: &str) -> String {
    format!(
        "`{name}` is larger than the array size limit of {} KiB",
        limits::VARIABLE_BYTES >> 10
    )
}

/// Returns the error message for an array constructor with more than `limits::LIST_ELEMENTS` elements.
pub fn list_too_long_message() -> String {
    format!(
        "this list exceeds the limit of {} elements; a longer one must be a constant array of numbers or vectors",
        limits::LIST_ELEMENTS
    )
}

/// Returns an error if a global variable, or a local variable of one of `functions`, takes more memory than the limit.
/// Globals that have a binding, such as storage buffers, are exempt.
pub fn check_variable_sizes(parsed: &ParsedPass, functions: &[Handle<Function>], sources: &Sources) -> Result<()> {
    let module = &parsed.module;
    let is_too_large = |ty: Handle<Type>| {
        let size = module.types[ty].inner.try_size(module.to_ctx());
        size.is_none_or(|size| size > limits::VARIABLE_BYTES)
    };
    let error = |name: &Option<String>, span: Span| {
        let message = too_large_message(name.as_deref().unwrap_or_default());
        Error::from(parsed.map.error(span, &message, sources))
    };

    for (handle, global) in module.global_variables.iter() {
        if global.binding.is_none() && is_too_large(global.ty) {
            return Err(error(&global.name, module.global_variables.get_span(handle)));
        }
    }
    for &function in functions {
        let locals = &module.functions[function].local_variables;
        for (handle, local) in locals.iter() {
            if is_too_large(local.ty) {
                return Err(error(&local.name, locals.get_span(handle)));
            }
        }
    }
    Ok(())
}
