// Computes a PNG's Paeth-filtered scanlines. Each invocation writes one 32-bit word of them.
// packer.rs defines IS_DEEP and KEEPS_ALPHA.

// The filter-type byte that starts each scanline.
const FILTER_TYPE_PAETH = 4u;
const COMPONENT_BYTES = select(1u, 2u, IS_DEEP);
const PIXEL_BYTES = COMPONENT_BYTES * select(3u, 4u, KEEPS_ALPHA);
const MAX_COMPONENT = select(255.0, 65535.0, IS_DEEP);

// Returns byte number `offset` of the pixel at `position`, before filtering. 16-bit components are big-endian.
// Above and to the left of the image, PNG defines every byte as 0.
fn unfiltered_byte(position: vec2i, offset: u32) -> i32 {
    let component = i32(load_pixel(position)[offset / COMPONENT_BYTES] * MAX_COMPONENT + 0.5);
    let shift = 8u * (COMPONENT_BYTES - 1u - offset % COMPONENT_BYTES);
    let is_outside = any(position < vec2i());
    return select((component >> shift) & 255, 0, is_outside);
}

// Returns the neighbour that is closest to `left + above - above_left`. A tie goes to the earlier argument.
fn paeth_predictor(left: i32, above: i32, above_left: i32) -> i32 {
    let estimate = left + above - above_left;
    let left_distance = abs(estimate - left);
    let above_distance = abs(estimate - above);
    let above_left_distance = abs(estimate - above_left);
    let best_of_upper_row = select(above_left, above, above_distance <= above_left_distance);
    return select(best_of_upper_row, left, left_distance <= min(above_distance, above_left_distance));
}

// Returns byte number `index` of the filtered image.
fn filtered_byte(index: u32) -> u32 {
    let scanline_bytes = 1u + textureDimensions(frame).x * PIXEL_BYTES;
    let row = index / scanline_bytes;
    let index_in_row = index % scanline_bytes;
    if index_in_row == 0u {
        return FILTER_TYPE_PAETH;
    }
    let position = vec2i(vec2u((index_in_row - 1u) / PIXEL_BYTES, row));
    let offset = (index_in_row - 1u) % PIXEL_BYTES;
    let left = unfiltered_byte(position - vec2i(1, 0), offset);
    let above = unfiltered_byte(position - vec2i(0, 1), offset);
    let above_left = unfiltered_byte(position - vec2i(1, 1), offset);
    let difference = unfiltered_byte(position, offset) - paeth_predictor(left, above, above_left);
    return u32(difference & 255);
}

@compute @workgroup_size(256)
fn pack(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let word_index = id.y * workgroups.x * 256u + id.x;
    if word_index >= arrayLength(&output) {
        return;
    }
    let first_byte = 4u * word_index;
    var word = filtered_byte(first_byte);
    word |= filtered_byte(first_byte + 1u) << 8u;
    word |= filtered_byte(first_byte + 2u) << 16u;
    word |= filtered_byte(first_byte + 3u) << 24u;
    output[word_index] = word;
}
