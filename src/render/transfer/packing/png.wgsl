// Each invocation makes one word of a PNG's filtered rows.

const PAETH = 4u;
const VALUE_BYTES = select(1u, 2u, is_deep);
const PIXEL_BYTES = VALUE_BYTES * select(3u, 4u, keeps_alpha);

// One byte of a pixel. Sixteen bits have their high byte first.
fn byte(at: vec2i, part: u32) -> i32 {
    let code = i32(pixel(at)[part / VALUE_BYTES] * select(255.0, 65535.0, is_deep) + 0.5);
    return select((code >> (8u * (VALUE_BYTES - 1u - part % VALUE_BYTES))) & 255, 0, any(at < vec2i()));
}

fn filtered(index: u32) -> u32 {
    let in_rows = vec2u(place(index, 1u + textureDimensions(picture).x * PIXEL_BYTES));
    if in_rows.x == 0u { return PAETH; }
    let at = vec2i(vec2u((in_rows.x - 1u) / PIXEL_BYTES, in_rows.y));
    let part = (in_rows.x - 1u) % PIXEL_BYTES;
    // The prediction is whichever of left, above and between them is nearest to their plane.
    let near = vec3i(byte(at - vec2i(1, 0), part), byte(at - vec2i(0, 1), part), byte(at - 1, part));
    let off = abs(near.x + near.y - near.z - near);
    let predicted = select(select(near.z, near.y, off.y <= off.z), near.x, off.x <= min(off.y, off.z));
    return u32((byte(at, part) - predicted) & 255);
}

@compute @workgroup_size(256)
fn pack(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let word = id.y * groups.x * 256u + id.x;
    if word >= arrayLength(&words) { return; }
    let first = 4u * word;
    words[word] = filtered(first) | (filtered(first + 1u) << 8u) | (filtered(first + 2u) << 16u) | (filtered(first + 3u) << 24u);
}
