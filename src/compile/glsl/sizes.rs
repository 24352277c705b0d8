//! Rejects variables that are obviously too large before glslang sees them, because it would expand every element.
//!
//! Only array lengths that are written as plain numbers count here. Other sizes are checked later, on naga's IR.

use crate::compile::size_limits::too_large_message;
use crate::diagnostic::Result;
use crate::limits;
use crate::syntax::Code;
use crate::syntax::source::Sources;
use crate::syntax::tree::{ExpressionKind, Variable};
use crate::syntax::types::BaseType;

/// Returns an error if a variable or a struct field in `code` is certain to exceed `limits::VARIABLE_BYTES`.
pub fn check(code: &Code, sources: &Sources) -> Result<()> {
    let tree = code.tree();
    // A struct can only contain structs that are declared before it, so their sizes are known by then.
    let mut struct_sizes = Vec::new();
    for structure in &tree.structs {
        let mut size = 0;
        for field in structure.fields.iter().flat_map(|declaration| &declaration.variables) {
            size += check_variable(code, field, &struct_sizes, sources)?;
        }
        struct_sizes.push(size);
    }
    for variable in tree.declarations().flat_map(|declaration| &declaration.variables) {
        check_variable(code, variable, &struct_sizes, sources)?;
    }
    Ok(())
}

/// Returns a lower bound on the size of `variable` in bytes, or an error if even that exceeds the limit. `struct_sizes`
/// has such a bound for each struct. Any other element type counts as one float.
fn check_variable(code: &Code, variable: &Variable, struct_sizes: &[u64], sources: &Sources) -> Result<u64> {
    let tree = code.tree();
    let symbol = &tree[variable.symbol];
    let mut bytes = match symbol.ty.base {
        BaseType::Struct(index) if index < struct_sizes.len() => struct_sizes[index],
        _ => size_of::<f32>() as u64,
    };

    // GLSL allows array brackets both after the type and after the name.
    let lengths_after_type = match symbol.declared_type.map(|ty| &tree[ty].kind) {
        Some(ExpressionKind::Type { lengths, .. }) => &lengths[..],
        _ => &[],
    };
    for &length in lengths_after_type.iter().chain(&symbol.array_lengths).flatten() {
        let tokens = &tree[length].tokens;
        if tokens.len() == 1
            && let Ok(number) = code.text(tokens.start).parse()
        {
            bytes = bytes.saturating_mul(number);
        }
    }

    if bytes > limits::VARIABLE_BYTES.into() {
        let name = &code[variable.name];
        return Err(sources.error(name.span, too_large_message(&name.text)));
    }
    Ok(bytes)
}
