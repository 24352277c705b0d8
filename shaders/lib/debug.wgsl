// Debug views of a ray march. Define HS_DEBUG before any include to highlight NaNs and rays out of steps.

// The problems found so far in this pixel.
var<private> hsRanOutOfSteps = false;
var<private> hsMetNan = false;

// The colour unchanged, after noting whether it contains a NaN or an infinity, which a clamp would hide.
fn hsWatch(color: vec3f) -> vec3f {
    let exponent = bitcast<vec3u>(color) & vec3u(0x7f800000u);
    hsMetNan = hsMetNan || max(exponent.x, max(exponent.y, exponent.z)) == 0x7f800000u;
    return color;
}

// The colour unchanged, or with HS_DEBUG: pure green after a NaN, pure magenta after an exhausted march.
fn hsMarkFaults(color: vec3f) -> vec3f {
#ifdef HS_DEBUG
    if hsMetNan { return vec3f(0.0, 1.0, 0.0); }
    if hsRanOutOfSteps { return vec3f(1.0, 0.0, 1.0); }
#endif
    return color;
}

// A grey for a depth: white at `near`, black at `far`.
fn hsViewDepth(depth: f32, near: f32, far: f32) -> vec3f {
    return vec3f(clamp((far - depth) / (far - near), 0.0, 1.0));
}

// A colour for a unit normal: x, y and z as red, green and blue, from 0 to 1.
fn hsViewNormal(normal: vec3f) -> vec3f {
    return 0.5 + 0.5 * normal;
}

// A heat colour for a count of steps: black at 0, through red and yellow, to white at `most`.
fn hsViewSteps(steps: i32, most: i32) -> vec3f {
    return clamp(3.0 * f32(steps) / f32(most) - vec3f(0.0, 1.0, 2.0), vec3f(0.0), vec3f(1.0));
}

// A colour for two shadows of one point: white or black where they agree, red or cyan where they do not.
fn hsViewAgreement(a: f32, b: f32) -> vec3f {
    return step(vec3f(0.5), vec3f(a, b, b));
}
