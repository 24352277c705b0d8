//! Makes a lookup at a texel's centre give that texel alone. A float misses the centre of one of many, and with 16 bits
//! the neighbour's share would show.

use naga::{Expression, ImageDimension, TypeInner};

use super::compute::needs_derivatives;
use crate::compile::glue::LinkedModule;
use crate::compile::ir;
use crate::project::Pass;

pub const GLUE: &str = "fn sample_exactly(image: texture_2d<f32>, filtering: sampler, at: vec2f) -> vec4f {
    let texel = at * vec2f(textureDimensions(image));
    if all(abs(fract(texel) - 0.5) < vec2f(1.0 / 256.0)) && all(at == saturate(at)) {
        return textureLoad(image, vec2i(texel), 0);
    }
    return textureSampleLevel(image, filtering, at, 0.0);
}\n";

pub fn apply(linked: &mut LinkedModule, pass: &Pass) {
    let helper = linked.glue_function("sample_exactly");
    for &handle in &linked.user_functions {
        let (module, function) = (&linked.module, &linked.module.functions[handle]);
        let calls = function.expressions.iter().filter_map(|(at, expression)| {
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
            let ty = match function.expressions[image] {
                Expression::GlobalVariable(global) => module.global_variables[global].ty,
                Expression::FunctionArgument(index) => function.arguments[index as usize].ty,
                _ => return None,
            };
            let is_flat = matches!(
                module.types[ty].inner,
                TypeInner::Image {
                    dim: ImageDimension::D2,
                    arrayed: false,
                    ..
                }
            );
            (is_flat && !needs_derivatives(module, &function.expressions[sampler], pass))
                .then(|| (at, helper, vec![image, sampler, coordinate]))
        });
        let calls = calls.collect();
        ir::turn_into_calls(&mut linked.module.functions[handle], calls);
    }
}
