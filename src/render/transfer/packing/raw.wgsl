// Each invocation makes one word of RGBA, or of planes in which `across` by `down` pixels share their colour.

// BT.709
const LUMA = vec3f(0.2126, 0.7152, 0.0722);

// Sixteen bits have their high byte first.
fn rgba(index: u32) -> u32 {
    let color = pixel(place(index / 4u, textureDimensions(picture).x));
    let value = vec4f(color.rgb, select(1.0, color.a, keeps_alpha))[index % 4u];
    let code = u32(value * select(255.0, 65535.0, is_deep) + 0.5);
    return select(code, (code >> 8u) | ((code & 255u) << 8u), is_deep);
}

// A shared colour lies on the left one of its pixels and between their rows, where players expect it.
fn shared_color(at: vec2i) -> vec3f {
    var sum = vec3f();
    for (var row = 0; row < i32(down); row++) {
        let left = at * vec2i(i32(across), i32(down)) + vec2i(0, row);
        let aside = vec2i(i32(across) - 1, 0);
        sum += 0.5 * pixel(left).rgb + 0.25 * (pixel(left - aside).rgb + pixel(left + aside).rgb);
    }
    return sum / f32(down);
}

// Video has fewer levels than the picture. An ordered dither keeps the mean of each, so ramps get no wider bands.
fn threshold(at: vec2i) -> f32 {
    let y = u32(at.y);
    let mixed = u32(at.x) ^ y;
    return (f32((mixed & 1u) * 8u + (y & 1u) * 4u + (mixed & 2u) + (y & 2u) / 2u) + 0.5) / 16.0;
}

// The planes Y, U, V and alpha, in limited range.
fn yuv(index: u32) -> u32 {
    let size = textureDimensions(picture);
    let shared_size = (size + vec2u(across, down) - 1u) / vec2u(across, down);
    let pixels = size.x * size.y;
    let shared_pixels = shared_size.x * shared_size.y;
    let step = select(1.0, 4.0, is_deep);
    if index < pixels {
        let at = place(index, size.x);
        return u32(step * (16.0 + 219.0 * dot(LUMA, pixel(at).rgb)) + threshold(at));
    } else if index < pixels + 2u * shared_pixels {
        let at = place((index - pixels) % shared_pixels, shared_size.x);
        let color = shared_color(at);
        let difference = (color.br - dot(LUMA, color)) / (2.0 - 2.0 * LUMA.br);
        return u32(step * (128.0 + 224.0 * difference[(index - pixels) / shared_pixels]) + threshold(at));
    }
    return u32(pixel(place(index - pixels - 2u * shared_pixels, size.x)).a * (256.0 * step - 1.0) + 0.5);
}

@compute @workgroup_size(256)
fn pack(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let word = id.y * groups.x * 256u + id.x;
    if word >= arrayLength(&words) { return; }
    let values = select(4u, 2u, is_deep);
    var packed = 0u;
    for (var part = 0u; part < values; part++) {
        var value: u32;
        if is_yuv { value = yuv(word * values + part); } else { value = rgba(word * values + part); }
        packed |= value << (part * 32u / values);
    }
    words[word] = packed;
}
