// One triangle covers a whole target. A frame that is cut up is drawn as an instance a tile.
@vertex fn cover(@builtin(vertex_index) vertex: u32, @builtin(instance_index) tile: u32) -> @builtin(position) vec4f {
    var at = vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0;
    if frame.tiles.z > 1u {
        let corner = vec2u((0x32u >> vertex) & 1u, (0x2cu >> vertex) & 1u);
        at = vec2f(min(tile_corner(tile) + corner * 32u, frame.size)) / vec2f(frame.size);
    }
    return vec4f(at.x * 2.0 - 1.0, 1.0 - at.y * 2.0, 0.0, 1.0);
}
