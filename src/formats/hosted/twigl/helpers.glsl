#define FC gl_FragCoord
const float PI = 3.141592653589793;
const float PI2 = 6.283185307179586;

// The colour of a hue, a saturation and a value, each from 0 to 1.
vec3 hsv(float hue, float saturation, float value) {
    vec3 pure = clamp(abs(fract(hue + vec3(3.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0);
    return value * mix(vec3(1.0), pure, saturation);
}

// The matrix that rotates anticlockwise by an angle in radians.
mat2 rotate2D(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }

// The matrix that rotates by an angle in radians about an axis, which need not be normalised.
mat3 rotate3D(float angle, vec3 axis) {
    vec3 unit = normalize(axis);
    mat3 across = mat3(0.0, unit.z, -unit.y, -unit.z, 0.0, unit.x, unit.y, -unit.x, 0.0);
    return mat3(cos(angle)) + sin(angle) * across + (1.0 - cos(angle)) * outerProduct(unit, unit);
}

// A random number from 0 to 1.
float fsnoise(vec2 seed) { return fract(sin(dot(seed, vec2(12.9898, 78.233))) * 43758.5453); }
// A random number from 0 to 1, computed with smaller constants for GPUs of low precision.
float fsnoiseDigits(vec2 seed) { return fract(sin(dot(seed, vec2(0.129898, 0.78233))) * 437.585453); }

// Simplex noise by the formulas of McEwan, Sheets, Gustavson and Richardson, "Efficient computational noise in GLSL".
float twigl_permute(float x) { x *= 34.0 * x + 1.0; return x - floor(x * (1.0 / 289.0)) * 289.0; }
// The contribution of one simplex corner, from the offset to that corner and the corner's gradient.
float twigl_corner(float radiusSquared, vec4 offset, vec4 gradient) {
    float weight = max(radiusSquared - dot(offset, offset), 0.0);
    weight *= weight;
    return weight * weight * dot(gradient, offset) * (1.79284291400159 - 0.85373472095314 * dot(gradient, gradient));
}

// 2D simplex noise, from -1 to 1.
float snoise2D(vec2 position) {
    const float SKEW = 0.366025403784439, UNSKEW = 0.211324865405187;
    vec2 cell = floor(position + (position.x + position.y) * SKEW);
    vec2 inside = position - cell + (cell.x + cell.y) * UNSKEW;
    vec2 rank = inside.x > inside.y ? vec2(1.0, 0.0) : vec2(0.0, 1.0);
    float sum = 0.0;
    for (int corner = 0; corner < 3; corner++) {
        vec2 move = step(float(2 - corner), rank), id = mod(cell, 289.0) + move;
        float x = 2.0 * fract(twigl_permute(twigl_permute(id.y) + id.x) * 0.024390243902439) - 1.0;
        vec2 gradient = vec2(x - floor(x + 0.5), abs(x) - 0.5);
        sum += twigl_corner(0.5, vec4(inside - move + float(corner) * UNSKEW, 0.0, 0.0), vec4(gradient, 0.0, 0.0));
    }
    return 130.0 * sum;
}

// 3D simplex noise, from -1 to 1.
float snoise3D(vec3 position) {
    vec3 cell = floor(position + dot(position, vec3(1.0 / 3.0)));
    vec3 inside = position - cell + dot(cell, vec3(1.0 / 6.0));
    vec3 leads = step(inside.yzx, inside), rank = leads + 1.0 - leads.zxy;
    float sum = 0.0;
    for (int corner = 0; corner < 4; corner++) {
        vec3 move = step(float(3 - corner), rank), id = mod(cell, 289.0) + move;
        int hash = int(twigl_permute(twigl_permute(twigl_permute(id.z) + id.y) + id.x)) % 49;
        vec3 gradient = vec3((vec2(hash / 7, hash % 7) * 2.0 + 0.5) / 7.0 - 1.0, 0.0);
        gradient.z = 1.0 - abs(gradient.x) - abs(gradient.y);
        if (gradient.z <= 0.0) gradient.xy -= sign(gradient.xy);
        sum += twigl_corner(0.6, vec4(inside - move + float(corner) / 6.0, 0.0), vec4(gradient, 0.0));
    }
    return 42.0 * sum;
}

// 4D simplex noise, from -1 to 1.
float snoise4D(vec4 position) {
    const float SKEW = 0.309016994374947, UNSKEW = 0.138196601125011;
    vec4 cell = floor(position + dot(position, vec4(SKEW)));
    vec4 inside = position - cell + dot(cell, vec4(UNSKEW)), rank = vec4(0.0);
    for (int one = 0; one < 4; one++)
        for (int other = 0; other < one; other++) rank[inside[other] >= inside[one] ? other : one] += 1.0;
    float sum = 0.0;
    for (int corner = 0; corner < 5; corner++) {
        vec4 move = step(float(4 - corner), rank), id = mod(cell, 289.0) + move;
        float hash = twigl_permute(twigl_permute(twigl_permute(twigl_permute(id.w) + id.z) + id.y) + id.x);
        vec4 gradient = vec4(floor(fract(hash / vec3(294.0, 49.0, 7.0)) * 7.0) / 7.0 - 1.0, 0.0);
        gradient.w = 1.5 - dot(abs(gradient.xyz), vec3(1.0));
        if (gradient.w < 0.0) gradient.xyz -= sign(gradient.xyz);
        sum += twigl_corner(0.6, inside - move + float(corner) * UNSKEW, gradient);
    }
    return 49.0 * sum;
}
