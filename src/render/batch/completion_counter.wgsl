// Increments a counter at the end of a pass, to prove that the pass was not killed.

@group(0) @binding(0) var<storage, read_write> counter: atomic<u32>;

// This must equal `TILE_SIDE` in completion_counter.rs.
const TILE_SIDE = 16u;

// Ends a compute pass.
@compute @workgroup_size(1)
fn count_dispatch() {
    atomicAdd(&counter, 1u);
}

// Places one point in each tile of the target. The instance index holds the target's width in its high 16 bits, and
// its height in the low 16 bits.
@vertex
fn point_in_tile(
    @builtin(vertex_index) tile: u32,
    @builtin(instance_index) packed_size: u32,
) -> @builtin(position) vec4f {
    let size = vec2u(packed_size >> 16u, packed_size & 0xffffu);
    let tiles_per_row = (size.x + TILE_SIDE - 1u) / TILE_SIDE;
    let tile_corner = vec2u(tile % tiles_per_row, tile / tiles_per_row) * TILE_SIDE;
    let pixel_center = vec2f(tile_corner) + 0.5;
    return vec4f(pixel_center / vec2f(size) * 2.0 - 1.0, 0.0, 1.0);
}

// Ends one tile of a render pass.
@fragment
fn count_tile() {
    atomicAdd(&counter, 1u);
}
