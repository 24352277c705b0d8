// Converts a frame of 8-bit, limited-range YUV 4:2:0 video to RGBA. Each invocation writes one pixel.

// The planes Y, U and V, one after another, each with its top row first. The width and the height are even.
@group(0) @binding(0) var<storage> planes: array<u32>;
@group(0) @binding(1) var output: texture_storage_2d<rgba8unorm, write>;

// The weights of red and blue in luma, which the standards call Kr and Kb.
override red_weight: f32;
override blue_weight: f32;
// Whether the output has its bottom row first.
override flips: bool;

// Returns byte number `index` of the planes.
fn load_byte(index: u32) -> f32 {
    return f32(extractBits(planes[index / 4u], index % 4u * 8u, 8u));
}

// Returns the Catmull-Rom weights of four samples, for a point that is `t` of the way from the second to the third.
fn catmull_rom_weights(t: f32) -> vec4f {
    let s = 1.0 - t;
    let outer = -0.5 * t * s;
    return vec4f(
        outer * s,
        s + t * s * (1.0 - 1.5 * t),
        t + t * s * (1.0 - 1.5 * s),
        outer * t,
    );
}

// Returns the levels of U and V at `pixel`, upsampled with a bicubic filter. `size` is the frame's size.
fn upsample_chroma(pixel: vec2u, size: vec2u) -> vec2f {
    let chroma_size = size / 2u;
    let u_plane_start = size.x * size.y;
    let chroma_plane_length = chroma_size.x * chroma_size.y;

    // A chroma sample is sited horizontally on the left one of its pixels, and vertically between their rows.
    let position = (vec2f(pixel) - vec2f(0.0, 0.5)) / 2.0;
    let first_tap = vec2i(floor(position)) - 1;
    let column_weights = catmull_rom_weights(fract(position.x));
    let row_weights = catmull_rom_weights(fract(position.y));

    var chroma = vec2f();
    for (var tap = 0; tap < 16; tap++) {
        let column = tap % 4;
        let row = tap / 4;
        let texel = vec2u(clamp(first_tap + vec2i(column, row), vec2i(), vec2i(chroma_size) - 1));
        let u_index = u_plane_start + texel.y * chroma_size.x + texel.x;
        let levels = vec2f(load_byte(u_index), load_byte(u_index + chroma_plane_length));
        chroma += column_weights[column] * row_weights[row] * levels;
    }
    return chroma;
}

@compute @workgroup_size(16, 16)
fn unpack(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(output);
    if any(id.xy >= size) {
        return;
    }
    let luma = (load_byte(id.y * size.x + id.x) - 16.0) / 219.0;
    let chroma = (upsample_chroma(id.xy, size) - 128.0) / 112.0;

    let weights = vec2f(blue_weight, red_weight);
    let blue_and_red = luma + chroma * (1.0 - weights);
    let green = (luma - dot(weights, blue_and_red)) / (1.0 - blue_weight - red_weight);

    let row = select(id.y, size.y - 1u - id.y, flips);
    textureStore(output, vec2u(id.x, row), vec4f(blue_and_red.y, green, blue_and_red.x, 1.0));
}
