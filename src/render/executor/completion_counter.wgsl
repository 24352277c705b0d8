@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;

// The twin of `SPACING` in receipts.rs.
const SPACING = 16u;

@compute @workgroup_size(1) fn sign_once() {
    atomicAdd(&count, 1u);
}

// One point in each square of the target, whose width and height come as the instance's two halves.
@vertex fn scatter(@builtin(vertex_index) point: u32, @builtin(instance_index) packed: u32) -> @builtin(position) vec4f {
    let size = vec2u(packed >> 16u, packed & 0xffffu);
    let in_a_row = (size.x + SPACING - 1u) / SPACING;
    let pixel = vec2f(vec2u(point % in_a_row, point / in_a_row) * SPACING) + 0.5;
    return vec4f(pixel / vec2f(size) * 2.0 - 1.0, 0.0, 1.0);
}

@fragment fn sign_square() {
    atomicAdd(&count, 1u);
}
