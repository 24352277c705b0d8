// Derivatives for the compute path, from the other pixels of a 2x2 quad.

// +1 on the quad's left or bottom side, -1 on the other.
var<private> quad_side: vec2f;

fn sample_2d(image: texture_2d<f32>, lookup: sampler, at: vec2f, bias: f32) -> vec4f {
    return textureSampleGrad(image, lookup, at, dx2(at) * exp2(bias), dy2(at) * exp2(bias));
}

fn sample_3d(image: texture_3d<f32>, lookup: sampler, at: vec3f, bias: f32) -> vec4f {
    return textureSampleGrad(image, lookup, at, dx3(at) * exp2(bias), dy3(at) * exp2(bias));
}

fn sample_cube(image: texture_cube<f32>, lookup: sampler, at: vec3f, bias: f32) -> vec4f {
    return textureSampleGrad(image, lookup, at, dx3(at) * exp2(bias), dy3(at) * exp2(bias));
}
