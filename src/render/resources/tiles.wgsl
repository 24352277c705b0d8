// The vertex shader of a shader's passes. It covers the whole target with one triangle. If the frame is drawn in tiles,
// each instance covers one tile of 32x32 pixels with two triangles instead.
@vertex
fn cover_target_or_tile(
    @builtin(vertex_index) vertex: u32,
    @builtin(instance_index) tile: u32,
) -> @builtin(position) vec4f {
    var uv = fullscreen_uv(vertex);
    if frame.tiles.z > 1u {
        // Bit N of the two constants is the x and the y of the tile's vertex N.
        let corner = vec2u((0x32u >> vertex) & 1u, (0x2cu >> vertex) & 1u);
        uv = vec2f(min(tile_corner(tile) + corner * 32u, frame.size)) / vec2f(frame.size);
    }
    return uv_to_clip_position(uv);
}
