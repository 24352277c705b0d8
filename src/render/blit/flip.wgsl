// Copies a texture with a vertical flip. If the sizes differ, it is stretched without filtering.

// The GPU decodes an sRGB texture when it is read, and encodes it when it is written. The shader undoes both, so that
// the stored values are copied.
override is_source_srgb: bool;
override is_target_srgb: bool;

@group(0) @binding(0) var source: texture_2d<f32>;

fn linear_to_srgb(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, 12.92 * color, color <= vec3f(0.0031308));
}

fn srgb_to_linear(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
}

@fragment
fn flip(input: VertexOutput) -> @location(0) vec4f {
    let size = textureDimensions(source);
    let flipped_uv = vec2f(input.uv.x, 1.0 - input.uv.y);
    let nearest = min(vec2u(flipped_uv * vec2f(size)), size - 1u);
    let texel = textureLoad(source, nearest, 0);
    var color = texel.rgb;
    if is_source_srgb {
        color = linear_to_srgb(color);
    }
    if is_target_srgb {
        color = srgb_to_linear(color);
    }
    return vec4f(color, texel.a);
}
