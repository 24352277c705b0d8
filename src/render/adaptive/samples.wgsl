// Averages the samples of each pixel, and selects the pixels whose mean is still too uncertain.

// The layout must match `SampleSettings` in samples.rs.
struct Settings {
    size: vec2u,
    // The standard error of a pixel's mean above which it gets more samples.
    max_error: f32,
    alpha_weight: f32,
}

// How much the samples of one pixel have differed so far.
struct Spread {
    // The sum of the squared distances of the samples from their mean, in sRGB.
    squares: f32,
    sample_count: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read_write> pixels: array<StoredPixel>;
@group(0) @binding(2) var<storage> work_list: WorkList;
@group(0) @binding(3) var<storage, read_write> sums: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> spreads: array<Spread>;

// The share of a neighbour's error that counts as a pixel's own. A few samples can miss an edge that only clips a
// pixel, but they seldom miss it in the pixels around it too.
const NEIGHBOUR_SHARE = 0.25;

// Adds the colour in the pixel buffer to the sums of the pixel `at`, by Welford's method.
fn add_sample(at: vec2u) {
    if any(at >= settings.size) {
        return;
    }
    let index = pixel_index(at, settings.size.x);
    let linear = sample_to_linear(decode_pixel(pixels[index]));
    let previous = spreads[index];
    let sum = sums[index];

    // The square root is close enough to the sRGB curve for an estimate.
    let mean = sum / max(previous.sample_count, 1.0);
    let distance = vec4f(sqrt(abs(linear.rgb)) - sqrt(abs(mean.rgb)), (linear.a - mean.a) * settings.alpha_weight);
    let sample_count = previous.sample_count + 1.0;
    let squares = previous.squares + dot(distance, distance) * previous.sample_count / sample_count;
    sums[index] = sum + linear;
    spreads[index] = Spread(squares, sample_count);
}

@compute @workgroup_size(8, 8)
fn add_all(@builtin(global_invocation_id) id: vec3u) {
    add_sample(id.xy);
}

// This is dispatched with the work list's own arguments, which give each chunk four workgroups.
@compute @workgroup_size(64)
fn add_listed(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) lane: u32) {
    add_sample(listed_pixel(workgroup.x * CHUNK_PIXELS + workgroup.y * 64u + lane));
}

// Replaces the last sample in the pixel buffer with the mean of all.
@compute @workgroup_size(8, 8)
fn resolve(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < settings.size) {
        let index = pixel_index(id.xy, settings.size.x);
        pixels[index] = encode_pixel(mean_of_sum(sums[index], spreads[index].sample_count));
    }
}

fn candidate_unit(candidate: vec2u) -> vec2u {
    return candidate;
}

@compute @workgroup_size(64)
fn select_units(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) lane: u32) {
    let block = block_of_invocation(workgroup.xy, lane);
    let wanted = wanted_candidates(block);
    write_candidates(block, wanted, reserve_units(lane, countOneBits(wanted)));
}

// Returns the variance of the samples of the pixel `at`, or of the nearest pixel on the canvas.
fn variance(at: vec2i) -> f32 {
    let on_canvas = vec2u(clamp(at, vec2i(), vec2i(settings.size) - 1));
    let spread = spreads[pixel_index(on_canvas, settings.size.x)];
    return spread.squares / (spread.sample_count - 1.0);
}

fn needs_shading(unit: vec2u) -> bool {
    let corner = unit * unit_side;
    var largest = 0.0;
    for (var pixel = 0u; pixel < unit_side * unit_side; pixel++) {
        let at = vec2i(pixel_of_unit(unit, pixel));
        let in_row = max(variance(at - vec2i(1, 0)), variance(at + vec2i(1, 0)));
        let in_column = max(variance(at - vec2i(0, 1)), variance(at + vec2i(0, 1)));
        largest = max(largest, max(variance(at), NEIGHBOUR_SHARE * NEIGHBOUR_SHARE * max(in_row, in_column)));
    }
    let sample_count = spreads[pixel_index(corner, settings.size.x)].sample_count;
    return largest > settings.max_error * settings.max_error * sample_count;
}
