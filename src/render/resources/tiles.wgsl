// The vertex shaders of a shader's passes.

// Returns one of the six vertices of a unit square. Bit N of the two constants is the x and the y of vertex N.
fn square_corner(vertex: u32) -> vec2u {
    return vec2u((0x32u >> vertex) & 1u, (0x2cu >> vertex) & 1u);
}

// Covers the whole target with one triangle. If the frame is drawn in tiles, each instance covers one tile of 32x32
// pixels with two triangles instead.
@vertex
fn cover_target_or_tile(
    @builtin(vertex_index) vertex: u32,
    @builtin(instance_index) tile: u32,
) -> @builtin(position) vec4f {
    var uv = fullscreen_uv(vertex);
    if frame.tiles.z > 1u {
        uv = vec2f(min(tile_corner(tile) + square_corner(vertex) * 32u, frame.size)) / vec2f(frame.size);
    }
    return uv_to_clip_position(uv);
}

struct ChunkVertex {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) chunk: u32,
}

// Shades one chunk of an adaptive pass's work list in each instance, by covering one of 512 strips of 64x4 pixels on
// the scratch texture. The strips may overlap, because nothing reads the texture.
//
// A strip is the wide end of one long triangle, and the scissor rectangle cuts off the rest. Two triangles would split
// the quads along their diagonal, and the GPU would shade each of those twice.
@vertex
fn cover_chunk(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> ChunkVertex {
    // A GPU divides its work by screen area, so an odd stride spreads even a few chunks over the whole texture.
    let strip = instance * 197u % 512u;
    let uv = vec2f(f32(vertex % 2u), (f32(strip) + f32(vertex) / 2.0) / 512.0);
    return ChunkVertex(uv_to_clip_position(uv), tile_index(instance));
}
