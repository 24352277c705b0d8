// From the three planes of 4:2:0 video in limited range, top row first, to RGBA.

@group(0) @binding(0) var<storage> words: array<u32>;
@group(0) @binding(1) var picture: texture_storage_2d<rgba8unorm, write>;

// The shares of red and blue in luma.
override red_share: f32;
override blue_share: f32;
override flips: bool;

fn byte(index: u32) -> f32 {
    return f32(extractBits(words[index / 4u], index % 4u * 8u, 8u));
}

// Catmull-Rom
fn weights(share: f32) -> vec4f {
    let rest = 1.0 - share;
    let outer = -0.5 * share * rest;
    return vec4f(outer * rest, rest + share * rest * (1.0 - 1.5 * share), share + share * rest * (1.0 - 1.5 * rest), outer * share);
}

@compute @workgroup_size(16, 16)
fn unpack(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(picture);
    if any(id.xy >= size) { return; }
    // A shared colour lies on the left one of its pixels, and between their rows.
    let place = (vec2f(id.xy) - vec2f(0.0, 0.5)) / 2.0;
    let across = weights(fract(place.x));
    let down = weights(fract(place.y));
    let half = size / 2u;
    var color = vec2f();
    for (var tap = 0; tap < 16; tap++) {
        let at = vec2u(clamp(vec2i(floor(place)) + vec2i(tap % 4, tap / 4) - 1, vec2i(), vec2i(half) - 1));
        let index = size.x * size.y + at.y * half.x + at.x;
        color += across[tap % 4] * down[tap / 4] * vec2f(byte(index), byte(index + half.x * half.y));
    }
    let shares = vec2f(blue_share, red_share);
    let luma = (byte(id.y * size.x + id.x) - 16.0) / 219.0;
    let blue_and_red = luma + (color - 128.0) / 112.0 * (1.0 - shares);
    let green = (luma - dot(shares, blue_and_red)) / (1.0 - blue_share - red_share);
    let at = vec2u(id.x, select(id.y, size.y - 1u - id.y, flips));
    textureStore(picture, at, vec4f(blue_and_red.y, green, blue_and_red.x, 1.0));
}
