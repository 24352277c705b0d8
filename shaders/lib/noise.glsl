// Random numbers and value noise, built on an integer hash so that every GPU renders the same image.

// The 32 bits of n scrambled, one to one; the high bits are the best mixed.
uint hsHash(uint n) {
    uint x = (n ^ (n >> 16u)) * 0x9e3779b1u;
    return (x ^ (x >> 15u)) * 0x85ebca6bu;
}

// A random number from 0 up to 1 for an integer.
float hsRandom(int n) {
    return float(hsHash(uint(n) + 0x3c6ef372u) >> 8u) / 16777216.0;
}

// One integer for the unit cube that contains p: the sum of its coordinates, each times a large odd number.
int hsCell(vec3 p) {
    ivec3 cell = ivec3(floor(p));
    return cell.x * 1518500249 + cell.y * 1859775393 + cell.z * 1200959853;
}

// A random number from 0 up to 1 for the unit square that contains p.
float hsRandom2(vec2 p) {
    return hsRandom(hsCell(vec3(p, 0.0)));
}

// A random number from 0 up to 1 for the unit cube that contains p.
float hsRandom3(vec3 p) {
    return hsRandom(hsCell(p));
}

// Numbers from 0 to 1 for a cell and its neighbours at +x, +y and both, from half of hsHash, for speed.
vec4 hsCorners(int cell) {
    uvec4 n = uint(cell) + uvec4(0u, 1518500249u, 1859775393u, 3378275642u);
    return vec4((n ^ (n >> uvec4(15u))) * 0x85ebca6bu) / 4294967296.0;
}

// Value noise from 0 to 1 (x) with its slope along each axis (yz).
vec3 hsNoiseSlope(vec2 p) {
    vec4 corners = hsCorners(hsCell(vec3(p, 0.0)));
    vec2 f = fract(p);
    vec2 ease = f * f * (3.0 - 2.0 * f);
    vec2 rows = mix(corners.xz, corners.yw, ease.x);
    vec2 rises = corners.yw - corners.xz;
    vec2 slope = 6.0 * f * (1.0 - f) * vec2(mix(rises.x, rises.y, ease.y), rows.y - rows.x);
    return vec3(mix(rows.x, rows.y, ease.y), slope);
}

// Value noise from 0 to 1: a smooth blend of random numbers one unit apart in the plane.
float hsNoise2(vec2 p) {
    return hsNoiseSlope(p).x;
}

// Value noise from 0 to 1 in space.
float hsNoise3(vec3 p) {
    int cell = hsCell(p);
    vec3 f = fract(p);
    vec3 ease = f * f * (3.0 - 2.0 * f);
    vec4 corners = mix(hsCorners(cell), hsCorners(cell + 1200959853), ease.z);
    vec2 rows = mix(corners.xz, corners.yw, ease.x);
    return mix(rows.x, rows.y, ease.y);
}

// Where the next octave is read: twice as far out, and turned so that the grids of octaves never line up.
vec2 hsNextOctave(vec2 p) {
    return vec2(1.2 * p.x - 1.6 * p.y, 1.6 * p.x + 1.2 * p.y) + 7.0;
}

// Fractal noise from 0 to 1 in the plane: each octave is twice as fine and half as strong as the last.
float hsFractal2(vec2 p, int octaves) {
    vec2 q = p;
    float sum = 0.5;
    float weight = 0.5;
    for (int i = 0; i < octaves; i++) {
        sum += weight * (hsNoise2(q) - 0.5);
        weight *= 0.5;
        q = hsNextOctave(q);
    }
    return sum;
}

// Fractal noise from 0 to 1 in space.
float hsFractal3(vec3 p, int octaves) {
    vec3 q = p;
    float sum = 0.5;
    float weight = 0.5;
    for (int i = 0; i < octaves; i++) {
        sum += weight * (hsNoise3(q) - 0.5);
        weight *= 0.5;
        q = vec3(2.0 * q.z, hsNextOctave(q.xy));
    }
    return sum;
}
