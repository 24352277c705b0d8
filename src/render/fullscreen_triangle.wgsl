// The vertex shader that covers a whole render target with one triangle. Draw it with three vertices.

struct VertexOutput {
    @builtin(position) position: vec4f,
    // The texture coordinate, which is (0, 0) at the start of the target's first row.
    @location(0) uv: vec2f,
    // The instance index, which selects the slice if the target is a 3D texture.
    @location(1) @interpolate(flat) slice: u32,
}

// Returns the texture coordinate of the triangle's vertex 0, 1 or 2.
fn fullscreen_uv(vertex: u32) -> vec2f {
    return vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0;
}

fn uv_to_clip_position(uv: vec2f) -> vec4f {
    return vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0);
}

@vertex
fn fullscreen_triangle(@builtin(vertex_index) vertex: u32, @builtin(instance_index) slice: u32) -> VertexOutput {
    let uv = fullscreen_uv(vertex);
    return VertexOutput(uv_to_clip_position(uv), uv, slice);
}
