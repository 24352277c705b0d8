// Placeholders for Bonzomatic's noise texture, its checkerboard and a demoparty's logo. Each one tiles without a seam.

// Returns a pseudo-random number from 0 to 1 for a grid cell.
fn random(cell: vec2u) -> f32 {
    var hash = (cell.x + (cell.y << 16u) + 1u) * 0x9e3779b9u;
    hash = (hash ^ (hash >> 15u)) * 0x85ebca6bu;
    return f32((hash ^ (hash >> 13u)) >> 8u) / 16777216.0;
}

// Returns five octaves of grey value noise, in linear colour.
fn clouds(uv: vec2f) -> vec4f {
    var sum = 0.0;
    for (var octave = 0u; octave < 5u; octave++) {
        let cells = 8u << octave;
        let low = vec2u(uv * f32(cells));
        let high = (low + 1u) % cells;
        let blend = smoothstep(vec2f(0.0), vec2f(1.0), fract(uv * f32(cells)));
        let below = mix(random(low), random(vec2u(high.x, low.y)), blend.x);
        let above = mix(random(vec2u(low.x, high.y)), random(high), blend.x);
        sum += mix(below, above, blend.y) / f32(2u << octave);
    }
    return vec4f(vec3f(pow(sum, 2.2)), 1.0);
}

// Returns a black and white checkerboard of two by two squares.
fn checker(uv: vec2f) -> vec4f {
    return vec4f(vec3f(f32((uv.x < 0.5) != (uv.y < 0.5))), 1.0);
}

// Returns white, broken, concentric rings on a transparent background.
fn logo(uv: vec2f) -> vec4f {
    let at = 2.0 * uv - 1.0;
    let ring = floor(length(at) * 8.0);
    let is_drawn = ring < 8.0 && ring % 2.0 == 1.0 && sin(atan2(at.y, at.x) * (ring + 1.0) / 2.0 + ring) > -0.6;
    return vec4f(f32(is_drawn));
}
