//! The values that other viewers give to their built-in uniforms and varyings, expressed with Shadertoy's uniforms.

/// GLSL for the default value of a varying: x and y run from 0 to 1 across the canvas.
pub const CANVAS_UV: &str = "vec4(gl_FragCoord.xy / iResolution.xy, 0, 1)";

/// The value that a viewer gives to one of its built-in uniforms.
pub enum UniformValue {
    /// A GLSL expression of a scalar or a `vec4`, which is converted to the type that the shader declares.
    Expression(String),
    /// Numbers that stay constant unless the user changes them. A single number applies to all components.
    Constant(Vec<f64>),
    /// A GLSL expression of a `mat4`.
    Matrix(&'static str),
    /// A value that halfshade cannot provide. The text gives the reason.
    Unsupported(&'static str),
}

/// Returns a GLSL expression for the mouse pointer's position in pixels, which is `initial` until the pointer has
/// entered the canvas.
///
/// Until then `hs_pointer` is `Frame::NO_POINTER`, which differs from the corner (0, 0) only in the sign bit of its
/// zero.
pub fn pointer_position(initial: &str) -> String {
    format!("(floatBitsToUint(hs_pointer.x) == 0x80000000u ? vec2({initial}) : hs_pointer)")
}
