// Computes the quantised DCT coefficients of a JPEG. Each workgroup transforms one block of 8x8 pixels, with one
// invocation for each pixel. No invocation returns early, because all must reach every barrier.
//
// packer.rs defines ZIGZAG, which has one entry for each coefficient in zigzag order: the horizontal and vertical
// frequencies in x and y, and the quantisation steps for luma and chroma in z and w.

// A component's 64 coefficients have 16 bits each.
const WORDS_PER_COMPONENT = 32u;
const WORDS_PER_BLOCK = 3u * WORDS_PER_COMPONENT;

// Each element of these arrays holds Y, Cb and Cr.
var<workgroup> samples: array<vec3f, 64>;
var<workgroup> row_transforms: array<vec3f, 64>;
var<workgroup> coefficients: array<vec3i, 64>;

// Returns the orthonormal DCT-II basis function of `frequency` at sample `position`. Both are from 0 to 7.
fn dct_basis(frequency: u32, position: u32) -> f32 {
    // The angle is reduced to one turn in integers, because `cos` loses precision for large arguments.
    let angle = f32(frequency * (2u * position + 1u) % 32u) * (3.14159265 / 16.0);
    return select(0.5 * cos(angle), sqrt(0.125), frequency == 0u);
}

@compute @workgroup_size(64)
fn pack(
    @builtin(workgroup_id) block: vec3u,
    @builtin(num_workgroups) block_count: vec3u,
    @builtin(local_invocation_index) index: u32,
) {
    // Convert this invocation's pixel to full-range BT.601 YCbCr, centred on zero.
    let position = 8 * vec2i(block.xy) + grid_position(index, 8u);
    let color = round(255.0 * load_pixel(position).rgb);
    let luma = dot(color, vec3f(0.299, 0.587, 0.114));
    let chroma = (color.br - luma) / vec2f(1.772, 1.402);
    samples[index] = vec3f(luma - 128.0, chroma);
    workgroupBarrier();

    // Transform the rows. This invocation computes one horizontal frequency of one row.
    let row = index / 8u;
    let horizontal_frequency = index % 8u;
    var row_sum = vec3f();
    for (var x = 0u; x < 8u; x++) {
        row_sum += dct_basis(horizontal_frequency, x) * samples[8u * row + x];
    }
    row_transforms[index] = row_sum;
    workgroupBarrier();

    // Transform the columns and quantise. This invocation computes coefficient number `index` of the zigzag.
    let entry = ZIGZAG[index];
    let frequency = entry.xy;
    let quantisation_steps = vec3f(entry.zww);
    var column_sum = vec3f();
    for (var y = 0u; y < 8u; y++) {
        column_sum += dct_basis(frequency.y, y) * row_transforms[8u * y + frequency.x];
    }
    coefficients[index] = clamp(vec3i(round(column_sum / quantisation_steps)), vec3i(-1023), vec3i(1023));
    workgroupBarrier();

    // Write the block, with two coefficients in each word: first all of Y, then Cb, then Cr.
    if index < WORDS_PER_COMPONENT {
        let low_halves = coefficients[2u * index] & vec3i(0xffff);
        let high_halves = coefficients[2u * index + 1u] << vec3u(16u);
        let words = bitcast<vec3u>(low_halves | high_halves);
        let block_start = WORDS_PER_BLOCK * (block.y * block_count.x + block.x);
        output[block_start + index] = words.x;
        output[block_start + WORDS_PER_COMPONENT + index] = words.y;
        output[block_start + 2u * WORDS_PER_COMPONENT + index] = words.z;
    }
}
