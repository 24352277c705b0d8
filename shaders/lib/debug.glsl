// Debug views of a ray march. Define HS_DEBUG before any include to highlight NaNs and rays out of steps.

// The problems found so far in this pixel.
bool hsRanOutOfSteps = false;
bool hsMetNan = false;

// The colour unchanged, after noting whether it contains a NaN or an infinity, which a clamp would hide.
vec3 hsWatch(vec3 color) {
    uvec3 exponent = floatBitsToUint(color) & uvec3(0x7f800000u);
    hsMetNan = hsMetNan || max(exponent.x, max(exponent.y, exponent.z)) == 0x7f800000u;
    return color;
}

// The colour unchanged, or with HS_DEBUG: pure green after a NaN, pure magenta after an exhausted march.
vec3 hsMarkFaults(vec3 color) {
#ifdef HS_DEBUG
    if (hsMetNan) return vec3(0.0, 1.0, 0.0);
    if (hsRanOutOfSteps) return vec3(1.0, 0.0, 1.0);
#endif
    return color;
}

// A grey for a depth: white at `near`, black at `far`.
vec3 hsViewDepth(float depth, float near, float far) {
    return vec3(clamp((far - depth) / (far - near), 0.0, 1.0));
}

// A colour for a unit normal: x, y and z as red, green and blue, from 0 to 1.
vec3 hsViewNormal(vec3 normal) {
    return 0.5 + 0.5 * normal;
}

// A heat colour for a count of steps: black at 0, through red and yellow, to white at `most`.
vec3 hsViewSteps(int steps, int most) {
    return clamp(3.0 * float(steps) / float(most) - vec3(0.0, 1.0, 2.0), vec3(0.0), vec3(1.0));
}

// A colour for two shadows of one point: white or black where they agree, red or cyan where they do not.
vec3 hsViewAgreement(float a, float b) {
    return step(vec3(0.5), vec3(a, b, b));
}
