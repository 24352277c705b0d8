//! Makes a texture lookup at the centre of a texel return exactly that texel.
//!
//! In a large texture, a float coordinate slightly misses the centre, so that linear filtering blends in a little of
//! the neighbouring texel. With 16 bits per component, that error would be visible in the output.

use naga::{Expression, Function, Handle, ImageDimension, Module, TypeInner};

use super::compute::needs_derivatives;
use crate::compile::glue::LinkedModule;
use crate::compile::ir;
use crate::project::Pass;

/// The WGSL of a lookup that loads the texel directly if the coordinate is within 1/256 of a texel of its centre.
pub const GLUE: &str = "fn sample_exactly(image: texture_2d<f32>, filtering: sampler, at: vec2f) -> vec4f {
    let texel = at * vec2f(textureDimensions(image));
    if all(abs(fract(texel) - 0.5) < vec2f(1.0 / 256.0)) && all(at == saturate(at)) {
        return textureLoad(image, vec2i(texel), 0);
    }
    return textureSampleLevel(image, filtering, at, 0.0);
}\n";

/// Replaces each plain 2D texture lookup in the user's code with a call to `sample_exactly`.
pub fn apply(linked: &mut LinkedModule, pass: &Pass) {
    let sample_exactly = linked.glue_function("sample_exactly");
    for &handle in &linked.user_functions {
        let function = &linked.module.functions[handle];
        let mut calls = Vec::new();
        for (value, expression) in function.expressions.iter() {
            if let Some(arguments) = plain_lookup_operands(&linked.module, function, expression, pass) {
                calls.push((value, sample_exactly, arguments));
            }
        }
        ir::turn_into_calls(&mut linked.module.functions[handle], calls);
    }
}

/// Returns the texture, sampler and coordinate of `expression` if it is a plain lookup: one in a 2D texture that has no
/// offset, is not a gather, and needs no derivatives.
fn plain_lookup_operands(
    module: &Module,
    function: &Function,
    expression: &Expression,
    pass: &Pass,
) -> Option<Vec<Handle<Expression>>> {
    let Expression::ImageSample {
        image,
        sampler,
        coordinate,
        gather: None,
        offset: None,
        ..
    } = *expression
    else {
        return None;
    };
    let image_type = match function.expressions[image] {
        Expression::GlobalVariable(global) => module.global_variables[global].ty,
        Expression::FunctionArgument(index) => function.arguments[index as usize].ty,
        _ => return None,
    };
    let TypeInner::Image {
        dim: ImageDimension::D2,
        arrayed: false,
        ..
    } = module.types[image_type].inner
    else {
        return None;
    };
    if needs_derivatives(module, &function.expressions[sampler], pass) {
        return None;
    }
    Some(vec![image, sampler, coordinate])
}
