// Copies a texture with a vertical flip. If the sizes differ, it is stretched without filtering.

// The GPU decodes an sRGB texture when it is read, and encodes it when it is written. The shader undoes both, so that
// the stored values are copied.
override is_source_srgb: bool;
override is_target_srgb: bool;

@group(0) @binding(0) var source: texture_2d<f32>;

struct VertexOutput {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

// Covers the target with one triangle. v is 0 in the target's last row, which is what flips the image.
@vertex
fn fullscreen_triangle(@builtin(vertex_index) vertex: u32) -> VertexOutput {
    let uv = vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0;
    return VertexOutput(vec4f(uv * 2.0 - 1.0, 0.0, 1.0), uv);
}

fn linear_to_srgb(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, 12.92 * color, color <= vec3f(0.0031308));
}

fn srgb_to_linear(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
}

@fragment
fn flip(input: VertexOutput) -> @location(0) vec4f {
    let size = textureDimensions(source);
    let nearest = min(vec2u(input.uv * vec2f(size)), size - 1u);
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
