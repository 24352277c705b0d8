// Random numbers and value noise, built on an integer hash so that every GPU renders the same image.

// The 32 bits of n scrambled, one to one; the high bits are the best mixed.
fn hsHash(n: u32) -> u32 {
    let x = (n ^ (n >> 16u)) * 0x9e3779b1u;
    return (x ^ (x >> 15u)) * 0x85ebca6bu;
}

// A random number from 0 up to 1 for an integer.
fn hsRandom(n: i32) -> f32 {
    return f32(hsHash(u32(n) + 0x3c6ef372u) >> 8u) / 16777216.0;
}

// One integer for the unit cube that contains p: the sum of its coordinates, each times a large odd number.
fn hsCell(p: vec3f) -> i32 {
    let cell = vec3i(floor(p));
    return cell.x * 1518500249 + cell.y * 1859775393 + cell.z * 1200959853;
}

// A random number from 0 up to 1 for the unit square that contains p.
fn hsRandom2(p: vec2f) -> f32 {
    return hsRandom(hsCell(vec3f(p, 0.0)));
}

// A random number from 0 up to 1 for the unit cube that contains p.
fn hsRandom3(p: vec3f) -> f32 {
    return hsRandom(hsCell(p));
}

// Numbers from 0 to 1 for a cell and its neighbours at +x, +y and both, from half of hsHash, for speed.
fn hsCorners(cell: i32) -> vec4f {
    let n = u32(cell) + vec4u(0u, 1518500249u, 1859775393u, 3378275642u);
    return vec4f((n ^ (n >> vec4u(15u))) * 0x85ebca6bu) / 4294967296.0;
}

// Value noise from 0 to 1 (x) with its slope along each axis (yz).
fn hsNoiseSlope(p: vec2f) -> vec3f {
    let corners = hsCorners(hsCell(vec3f(p, 0.0)));
    let f = fract(p);
    let ease = f * f * (3.0 - 2.0 * f);
    let rows = mix(corners.xz, corners.yw, ease.x);
    let rises = corners.yw - corners.xz;
    let slope = 6.0 * f * (1.0 - f) * vec2f(mix(rises.x, rises.y, ease.y), rows.y - rows.x);
    return vec3f(mix(rows.x, rows.y, ease.y), slope);
}

// Value noise from 0 to 1: a smooth blend of random numbers one unit apart in the plane.
fn hsNoise2(p: vec2f) -> f32 {
    return hsNoiseSlope(p).x;
}

// Value noise from 0 to 1 in space.
fn hsNoise3(p: vec3f) -> f32 {
    let cell = hsCell(p);
    let f = fract(p);
    let ease = f * f * (3.0 - 2.0 * f);
    let corners = mix(hsCorners(cell), hsCorners(cell + 1200959853), ease.z);
    let rows = mix(corners.xz, corners.yw, ease.x);
    return mix(rows.x, rows.y, ease.y);
}

// Where the next octave is read: twice as far out, and turned so that the grids of octaves never line up.
fn hsNextOctave(p: vec2f) -> vec2f {
    return vec2f(1.2 * p.x - 1.6 * p.y, 1.6 * p.x + 1.2 * p.y) + 7.0;
}

// Fractal noise from 0 to 1 in the plane: each octave is twice as fine and half as strong as the last.
fn hsFractal2(p: vec2f, octaves: i32) -> f32 {
    var q = p;
    var sum = 0.5;
    var weight = 0.5;
    for (var i = 0; i < octaves; i++) {
        sum += weight * (hsNoise2(q) - 0.5);
        weight *= 0.5;
        q = hsNextOctave(q);
    }
    return sum;
}

// Fractal noise from 0 to 1 in space.
fn hsFractal3(p: vec3f, octaves: i32) -> f32 {
    var q = p;
    var sum = 0.5;
    var weight = 0.5;
    for (var i = 0; i < octaves; i++) {
        sum += weight * (hsNoise3(q) - 0.5);
        weight *= 0.5;
        q = vec3f(2.0 * q.z, hsNextOctave(q.xy));
    }
    return sum;
}
