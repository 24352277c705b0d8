// Converts a frame to raw video: interleaved RGBA, or planar YUV. Each invocation writes one 32-bit word of it.
// packer.rs defines IS_YUV, IS_DEEP, KEEPS_ALPHA, and SUBSAMPLING, which is the size of a chroma sample in pixels.

// The weights of red, green and blue in BT.709 luma.
const LUMA_WEIGHTS = vec3f(0.2126, 0.7152, 0.0722);
// The factor from 8-bit YUV levels to the output's, which have 8 or 10 bits.
const LEVEL_SCALE = select(1.0, 4.0, IS_DEEP);
const COMPONENTS_PER_WORD = select(4u, 2u, IS_DEEP);

// Returns component number `index` of the RGBA frame. A 16-bit component has its bytes swapped, to be big-endian.
fn rgba_component(index: u32) -> u32 {
    let color = load_pixel(grid_position(index / 4u, textureDimensions(frame).x));
    let alpha = select(1.0, color.a, KEEPS_ALPHA);
    let value = vec4f(color.rgb, alpha)[index % 4u];
    let level = u32(value * select(255.0, 65535.0, IS_DEEP) + 0.5);
    let swapped = (level >> 8u) | ((level & 255u) << 8u);
    return select(level, swapped, IS_DEEP);
}

// Returns the filtered RGB colour for the chroma sample at `position` in its plane. The sample is sited as players
// expect: horizontally on the left one of its pixels, and vertically between their rows.
fn chroma_sample_color(position: vec2i) -> vec3f {
    let sample_size = vec2i(SUBSAMPLING);
    // Without horizontal subsampling, all three taps fall on the same pixel.
    let tap_offset = vec2i(sample_size.x - 1, 0);
    var sum = vec3f();
    for (var row = 0; row < sample_size.y; row++) {
        let center = position * sample_size + vec2i(0, row);
        let neighbours = load_pixel(center - tap_offset).rgb + load_pixel(center + tap_offset).rgb;
        sum += 0.5 * load_pixel(center).rgb + 0.25 * neighbours;
    }
    return sum / f32(sample_size.y);
}

// Returns the threshold of a 4x4 Bayer matrix, between 0 and 1. Limited-range video has fewer levels than the frame,
// and ordered dithering keeps a gradient from getting wider bands.
fn dither_threshold(position: vec2i) -> f32 {
    let y = u32(position.y);
    let x_xor_y = u32(position.x) ^ y;
    let rank = (x_xor_y & 1u) * 8u + (y & 1u) * 4u + (x_xor_y & 2u) + (y & 2u) / 2u;
    return (f32(rank) + 0.5) / 16.0;
}

// Returns component number `index` of the YUV frame, whose planes are Y, U, V and alpha. The first three have limited
// range, and alpha has full range.
fn yuv_component(index: u32) -> u32 {
    let size = textureDimensions(frame);
    let chroma_size = (size + SUBSAMPLING - 1u) / SUBSAMPLING;
    let chroma_plane_length = chroma_size.x * chroma_size.y;
    let chroma_start = size.x * size.y;
    let alpha_start = chroma_start + 2u * chroma_plane_length;

    if index < chroma_start {
        let position = grid_position(index, size.x);
        let luma = dot(LUMA_WEIGHTS, load_pixel(position).rgb);
        return u32(LEVEL_SCALE * (16.0 + 219.0 * luma) + dither_threshold(position));
    }
    if index < alpha_start {
        let plane = (index - chroma_start) / chroma_plane_length;
        let position = grid_position((index - chroma_start) % chroma_plane_length, chroma_size.x);
        let color = chroma_sample_color(position);
        let chroma = (color.br - dot(LUMA_WEIGHTS, color)) / (2.0 - 2.0 * LUMA_WEIGHTS.br);
        return u32(LEVEL_SCALE * (128.0 + 224.0 * chroma[plane]) + dither_threshold(position));
    }
    let alpha = load_pixel(grid_position(index - alpha_start, size.x)).a;
    return u32(alpha * (256.0 * LEVEL_SCALE - 1.0) + 0.5);
}

@compute @workgroup_size(256)
fn pack(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let word_index = id.y * workgroups.x * 256u + id.x;
    if word_index >= arrayLength(&output) {
        return;
    }
    var word = 0u;
    for (var slot = 0u; slot < COMPONENTS_PER_WORD; slot++) {
        let index = word_index * COMPONENTS_PER_WORD + slot;
        var component: u32;
        if IS_YUV {
            component = yuv_component(index);
        } else {
            component = rgba_component(index);
        }
        word |= component << (slot * 32u / COMPONENTS_PER_WORD);
    }
    output[word_index] = word;
}
