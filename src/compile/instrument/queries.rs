//! Small questions about names, pointers and types in naga's IR, which several instruments ask.

use naga::{Expression, Function, Handle, Scalar, TypeInner};

use crate::compile::frontend::USER_PREFIX;

/// Returns a name from the IR as the user wrote it, without halfshade's prefix and without the parameter types that
/// glslang appends to a function's name. A missing name gives an empty string.
pub fn source_name(name: &Option<String>) -> &str {
    let name = name.as_deref().unwrap_or_default();
    let name = name.split('(').next().unwrap_or_default();
    name.strip_prefix(USER_PREFIX).unwrap_or(name)
}

/// Returns whether halfshade supplies the function, as it does for some of GLSL's built-in functions.
pub fn is_supplied(function: &Function) -> bool {
    let name = function.name.as_deref().unwrap_or_default();
    name.starts_with("hs_") && !name.starts_with(USER_PREFIX)
}

/// Returns the pointer to the whole variable, given a pointer that may point to a member or an element of it.
pub fn root_pointer(function: &Function, mut pointer: Handle<Expression>) -> Handle<Expression> {
    while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } = function.expressions[pointer] {
        pointer = base;
    }
    pointer
}

/// Returns the component type and the number of components of a scalar or a vector, or None for any other type.
pub fn scalar_and_width(ty: &TypeInner) -> Option<(Scalar, usize)> {
    let (size, scalar) = ty.vector_size_and_scalar()?;
    Some((scalar, size.map_or(1, |size| size as usize)))
}

/// Returns the WGSL type that has `width` floats, from 1 to 4.
pub fn float_type(width: usize) -> &'static str {
    ["f32", "vec2f", "vec3f", "vec4f"][width - 1]
}
