// Emulates derivatives in a compute shader, using the values in the other pixels of a 2x2 quad.

// For each axis, +1 if this pixel is on the quad's left or bottom side, and -1 if it is on the other.
var<private> quad_side: vec2f;

// These three functions replace textureSampleBias, which needs implicit derivatives to choose a mip level.
fn sample_2d(image: texture_2d<f32>, image_sampler: sampler, uv: vec2f, bias: f32) -> vec4f {
    return textureSampleGrad(image, image_sampler, uv, dx2(uv) * exp2(bias), dy2(uv) * exp2(bias));
}

fn sample_3d(image: texture_3d<f32>, image_sampler: sampler, uv: vec3f, bias: f32) -> vec4f {
    return textureSampleGrad(image, image_sampler, uv, dx3(uv) * exp2(bias), dy3(uv) * exp2(bias));
}

fn sample_cube(image: texture_cube<f32>, image_sampler: sampler, uv: vec3f, bias: f32) -> vec4f {
    return textureSampleGrad(image, image_sampler, uv, dx3(uv) * exp2(bias), dy3(uv) * exp2(bias));
}
