@group(0) @binding(0) var canvas: texture_2d<f32>;
@group(0) @binding(1) var<storage> verdict: u32;

@vertex fn cover(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment fn copy(@builtin(position) position: vec4f) -> @location(0) vec4f {
    if verdict != 0u {
        discard;
    }
    return textureLoad(canvas, vec2i(position.xy), 0);
}
